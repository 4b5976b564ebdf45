//! What Direct3D demands of hull and domain shaders: their attributes, their patches and their factors.

use capabilities::Stage;
use itertools::Itertools;
use semantics::resource::StageArray;
use syntax::ast::Scalar;

use super::stages::{demands, has_attribute};
use crate::needs::interface::{Parameter, Role, Signature, StageVariable, attribute_number, attribute_text};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Verdict, lacking};
use crate::wording::{all, quoted};

const CONTROL_POINTS: i64 = 32;
const PARTITIONINGS: [&str; 4] = ["integer", "pow2", "fractional_even", "fractional_odd"];

pub(super) fn check(checker: &mut Checker<'_>) {
    let is_hull = checker.entry_point.stage == Stage::Hull;
    let attributes: &[&str] = if is_hull {
        &["domain", "partitioning", "outputtopology", "outputcontrolpoints", "patchconstantfunc"]
    } else {
        &["domain"]
    };
    let missing = attributes.iter().filter(|name| !has_attribute(checker, name)).collect_vec();
    if !missing.is_empty() {
        let names = all(missing.iter().map(|name| format!("`[{name}]`")));
        return checker.judge_entry_point(demands(format!("needs {names} there")));
    }
    domain(checker);
    for signature in checker.signatures() {
        patches(checker, signature);
    }
    if is_hull {
        checker.judge_entry_point(partitioning(checker));
        checker.judge_entry_point(control_points(checker));
        hull_inputs(checker);
    }
}

fn domain(checker: &mut Checker<'_>) {
    let (db, def, is_hull) = (checker.db, checker.entry_point.def, checker.entry_point.stage == Stage::Hull);
    let domain = attribute_text(db, def, "domain").unwrap_or_default();
    let (edges, insides) = match domain.as_str() {
        "isoline" => (2, 0),
        "tri" => (3, 1),
        "quad" => (4, 2),
        "" => return,
        other => {
            let predicate = format!("has the domain {}, which must be `tri`, `quad` or `isoline` there", quoted(other));
            return checker.judge_entry_point(demands(predicate));
        }
    };
    if let (true, Some(topology)) = (is_hull, attribute_text(db, def, "outputtopology"))
        && topology != "point"
        && (topology == "line") != (domain == "isoline")
    {
        checker.judge_entry_point(demands(format!(
            "has the topology `{topology}`, which a `{domain}` domain cannot give"
        )));
    }
    let signatures = checker.signatures();
    for (name, written, count) in
        [("tessfactor", "SV_TessFactor", edges), ("insidetessfactor", "SV_InsideTessFactor", insides)]
    {
        let variables = signatures.iter().flat_map(|signature| &signature.variables);
        match variables.filter(|variable| variable.system_value() == Some(name)).collect_vec()[..] {
            [] if is_hull && count > 0 && signatures.iter().all(|signature| !signature.is_partial) => {
                checker.judge_entry_point(demands(format!("needs `{written}` among its patch constants")));
            }
            [variable] => {
                checker.judge_declaration(variable.declaration, factors(variable, &domain, count));
            }
            _ => {}
        }
    }
}

fn factors(variable: &StageVariable, domain: &str, count: i64) -> Option<Verdict> {
    let element = variable.ty.without_arrays();
    let is_float = matches!(element.element_scalar()?, Scalar::Half | Scalar::Float);
    let is_scalar = element.as_scalar().is_some();
    let given = variable.ty.as_array().map_or(Some(1), |(_, length)| length.as_int())?;
    if is_scalar && given != count {
        let predicate = format!("has the wrong number of factors for a `{domain}` domain, which takes {count}");
        lacking(Obstacle::FactorCount(variable.declaration, count), predicate)
    } else if variable.is_output && (!is_float || !is_scalar && count > 1) {
        demands("must be an array of `float` there, with an element for each factor")
    } else {
        None
    }
}

fn partitioning(checker: &Checker<'_>) -> Option<Verdict> {
    let mode = attribute_text(checker.db, checker.entry_point.def, "partitioning")?;
    if PARTITIONINGS.contains(&mode.to_lowercase().as_str()) {
        return None;
    }
    demands(format!("has the partitioning {}, which does not exist there", quoted(mode)))
}

fn control_points(checker: &Checker<'_>) -> Option<Verdict> {
    let count = attribute_number(checker.db, checker.entry_point.def, "outputcontrolpoints")?;
    if (1..=CONTROL_POINTS).contains(&count) {
        return None;
    }
    lacking(Obstacle::Limit, format!("gives {count} control points, and Direct3D allows 1 to {CONTROL_POINTS}"))
}

fn patches(checker: &mut Checker<'_>, signature: &Signature) {
    for kind in [StageArray::InputPatch, StageArray::OutputPatch] {
        for (position, patch) in signature.parameters.iter().filter(|it| it.role == Role::Array(kind)).enumerate() {
            let verdict = match patch.length() {
                _ if position > 0 => demands("is a second patch of its kind, and a function takes only one there"),
                Some(count) if count > CONTROL_POINTS => lacking(
                    Obstacle::Limit,
                    format!("has {count} control points, and Direct3D allows {CONTROL_POINTS}"),
                ),
                _ => None,
            };
            checker.judge_declaration(patch.declaration, verdict);
        }
    }
}

/// A hull shader reads one patch, and its patch constant function sees that and the patch that it writes.
fn hull_inputs(checker: &mut Checker<'_>) {
    let signatures = checker.signatures();
    for signature in &signatures {
        for variable in signature.variables.iter().filter(|variable| !variable.is_output) {
            if signature.parameter_of(variable).role == Role::Varying && variable.system_value().is_none() {
                checker
                    .judge_declaration(variable.declaration, demands("is no system value, so it must be in the patch"));
            }
        }
    }
    let &[own, of_constants] = signatures.as_slice() else { return };
    for (index, parameter) in of_constants.parameters.iter().enumerate() {
        let verdict = shared_patch_length(checker, parameter).or_else(|| shared_semantics(own, of_constants, index));
        checker.judge_declaration(parameter.declaration, verdict);
    }
}

fn shared_patch_length(checker: &Checker<'_>, patch: &Parameter) -> Option<Verdict> {
    let (expected, verb) = match patch.role {
        Role::Array(StageArray::InputPatch) => (checker.signature().input_patch()?.length()?, "takes"),
        Role::Array(StageArray::OutputPatch) => {
            (attribute_number(checker.db, checker.entry_point.def, "outputcontrolpoints")?, "gives")
        }
        _ => return None,
    };
    let count = patch.length().filter(|&count| count != expected)?;
    demands(format!("has {count} control points, but the hull shader {verb} {expected}"))
}

/// For the parameter at this index of the patch constant function.
fn shared_semantics(own: &Signature, of_constants: &Signature, index: usize) -> Option<Verdict> {
    let is_output = match of_constants.parameters[index].role {
        _ if own.is_partial => return None,
        Role::Array(StageArray::InputPatch) => false,
        Role::Array(StageArray::OutputPatch) => true,
        _ => return None,
    };
    let has = |name: &str| {
        let of_side = own.variables.iter().filter(|variable| variable.is_output == is_output);
        of_side.filter_map(|variable| variable.semantic).any(|semantic| semantic.name.eq_ignore_ascii_case(name))
    };
    let in_patch = of_constants.variables.iter().filter(|variable| variable.parameter == index);
    let stray = in_patch.filter_map(|variable| variable.semantic).find(|semantic| !has(&semantic.name))?;
    demands(format!("has `{}`, which the hull shader's own patch lacks", stray.text))
}
