//! Direct3D's rules for the signature of a stage that is not one of ray tracing.

use capabilities::Stage;
use semantics::Shape;
use semantics::binding::Interpolation;
use semantics::resource::{MatrixOrder, StageArray};
use syntax::ast::Scalar;

use super::from_model;
use crate::needs::interface::{Role, Signature, StageVariable, is_ray_tracing};
use crate::needs::step::{Passing, Varying};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::varyings::{is_beside_primitive, is_interpolated, is_matrix, scalar_of};
use crate::rules::unsupported_on_target::{Verdict, has_group, lacking};

const RENDER_TARGETS: u32 = 8;
/// Each element of an array takes a register.
const DISTANCE_REGISTERS: i64 = 2;

/// The minor version of Shader Model 6 that brought a system value; none if Direct3D lacks it.
fn first_model(system_value: &str) -> Option<u8> {
    Some(match system_value {
        "clipdistance"
        | "coverage"
        | "culldistance"
        | "depth"
        | "depthgreaterequal"
        | "depthlessequal"
        | "dispatchthreadid"
        | "domainlocation"
        | "groupid"
        | "groupindex"
        | "groupthreadid"
        | "gsinstanceid"
        | "innercoverage"
        | "insidetessfactor"
        | "instanceid"
        | "isfrontface"
        | "outputcontrolpointid"
        | "position"
        | "primitiveid"
        | "rendertargetarrayindex"
        | "sampleindex"
        | "stencilref"
        | "target"
        | "tessfactor"
        | "vertexid"
        | "viewportarrayindex" => 0,
        "barycentrics" | "viewid" => 1,
        "shadingrate" => 4,
        "cullprimitive" => 5,
        "startinstancelocation" | "startvertexlocation" => 8,
        _ => return None,
    })
}

pub(super) fn has_signature(stage: Stage) -> bool {
    !is_ray_tracing(stage) && !matches!(stage, Stage::Node | Stage::Dispatch)
}

pub(super) fn check(checker: &mut Checker<'_>) {
    if !has_signature(checker.entry_point.stage) {
        return;
    }
    for signature in checker.signatures() {
        let claims = claims(signature);
        for (index, variable) in signature.variables.iter().enumerate() {
            if signature.parameter_of(variable).role == Role::Array(StageArray::Indices) {
                continue;
            }
            let verdict = semantic(checker, variable)
                .or_else(|| value(checker, variable))
                .or_else(|| position_beside_conservative_depth(signature, variable));
            checker.judge_declaration(variable.declaration, verdict);
            overlap(checker, signature, &claims, index);
        }
    }
}

/// For GLSL's built-in variables, such as `gl_DrawID`.
pub(super) fn of_global(checker: &Checker<'_>, varying: Varying) -> Option<Verdict> {
    if varying.passing != Passing::Global || !has_signature(checker.entry_point.stage) {
        return None;
    }
    let name = varying.system_value?;
    system_value(checker, name.strip_prefix("sv_")?, &name.to_uppercase(), Obstacle::InvalidSemantic(None))
}

fn system_value(checker: &Checker<'_>, name: &str, written: &str, obstacle: Obstacle) -> Option<Verdict> {
    match first_model(name) {
        None => lacking(obstacle, format!("has `{written}`, which Direct3D lacks")),
        Some(0) => None,
        Some(minor) => from_model(checker, minor, &format!("has `{written}`, which")),
    }
}

fn semantic(checker: &Checker<'_>, variable: &StageVariable) -> Option<Verdict> {
    let (stage, invalid) = (checker.entry_point.stage, Obstacle::InvalidSemantic(Some(variable.declaration)));
    let is_fragment_output = stage == Stage::Fragment && variable.is_output;
    let Some(semantic) = variable.semantic else {
        let example = if is_fragment_output { "SV_Target" } else { "TEXCOORD0" };
        let predicate = format!("needs a semantic there, such as `: {example}`");
        return lacking(Obstacle::MissingSemantic(variable.declaration), predicate);
    };
    let has = |rule: &str| lacking(invalid, format!("has `{}`, but {rule}", semantic.text));
    match variable.system_value() {
        None if is_fragment_output => has("a fragment shader writes only system values there, such as `SV_Target`"),
        None if has_group(stage) && !variable.is_output => has("this stage has only system values as its inputs"),
        None if is_beside_primitive(checker, variable) => has("only a system value can be given beside the primitive"),
        None => None,
        Some("target") if !is_fragment_output => has("that is only for the outputs of a fragment shader"),
        Some("target") if semantic.index >= RENDER_TARGETS => has("the last render target is `SV_Target7`"),
        Some("position") if semantic.index > 0 => has("there is only one position"),
        Some("depth" | "isfrontface" | "primitiveid" | "rendertargetarrayindex" | "vertexid") if semantic.index > 0 => {
            has("there is only one of these")
        }
        Some(name) => system_value(checker, name, &semantic.text, invalid),
    }
}

/// It must then be interpolated at a sample, or as `noperspective centroid`, which Slang does not allow together.
fn position_beside_conservative_depth(signature: &Signature, variable: &StageVariable) -> Option<Verdict> {
    if variable.is_output || variable.system_value() != Some("position") {
        return None;
    }
    let is_conservative =
        |other: &StageVariable| matches!(other.system_value(), Some("depthgreaterequal" | "depthlessequal"));
    let is_per_sample = |other: &StageVariable| {
        other.system_value() == Some("sampleindex")
            || other != variable && other.interpolation == Some(Interpolation::Sample)
    };
    if !signature.variables.iter().any(is_conservative) || signature.variables.iter().any(is_per_sample) {
        return None;
    }
    lacking(
        Obstacle::Signature,
        "is an `SV_Position`, which cannot be taken beside a conservative depth there: use `SV_Depth`",
    )
}

fn value(checker: &Checker<'_>, variable: &StageVariable) -> Option<Verdict> {
    let (scalar, declaration) = (scalar_of(checker, variable)?, variable.declaration);
    let is_unsigned = matches!(
        variable.system_value(),
        Some(
            "instanceid"
                | "primitiveid"
                | "rendertargetarrayindex"
                | "sampleindex"
                | "stencilref"
                | "vertexid"
                | "viewportarrayindex"
        )
    );
    // Between stages, an instance's index is a varying like any other.
    let is_passed_on = variable.system_value() == Some("instanceid")
        && (variable.is_output || checker.entry_point.stage != Stage::Vertex);
    let is_smooth =
        variable.interpolation.is_some_and(|mode| !matches!(mode, Interpolation::Flat | Interpolation::PerVertex));
    if scalar.bits() == 64 {
        let predicate = format!("has `{}` in it, and no 64-bit type passes between stages there", scalar.name());
        lacking(Obstacle::VaryingType(declaration), predicate)
    } else if is_unsigned && !is_passed_on && scalar == Scalar::Int {
        lacking(
            Obstacle::VaryingType(declaration),
            format!("has `{}`, which must be a `uint` there", variable.semantic?.text),
        )
    } else if variable.system_value() == Some("position") && has_under_four_components(variable) {
        lacking(Obstacle::Signature, "is the position, which must have four components there")
    } else if variable.system_value() == Some("position")
        && variable.is_output
        && variable.interpolation == Some(Interpolation::Flat)
    {
        lacking(
            Obstacle::NeedlessInterpolation(declaration),
            "is the position, which cannot be `nointerpolation` there",
        )
    } else if matches!(variable.system_value(), Some("clipdistance" | "culldistance"))
        && variable.ty.as_array().and_then(|(_, length)| length.as_int()) > Some(DISTANCE_REGISTERS)
    {
        let predicate = format!(
            "is an array of more than {DISTANCE_REGISTERS} distances, which DXC has no room for: use a vector, as in `float4`"
        );
        lacking(Obstacle::Limit, predicate)
    } else if variable.system_value() == Some("target") && is_matrix(variable) {
        lacking(Obstacle::CompositeVarying(declaration), "is a matrix, which no render target holds")
    } else if scalar.is_integer() && is_smooth && is_interpolated(checker.entry_point.stage, variable) {
        lacking(Obstacle::NotFlat(declaration), "is an integer, which cannot be interpolated")
    } else {
        None
    }
}

fn has_under_four_components(variable: &StageVariable) -> bool {
    match variable.ty.shape().1 {
        Shape::Scalar => variable.ty.as_scalar().is_some(),
        Shape::Vector(count) => count.as_int().is_some_and(|count| count < 4),
        Shape::Matrix { .. } => false,
    }
}

/// No two variables of one signature may share a name and an index.
fn overlap(checker: &mut Checker<'_>, signature: &Signature, claims: &[Option<Claim>], index: usize) {
    let variable = &signature.variables[index];
    // Each patch, stream and kind of mesh output has a signature of its own.
    let home = |variable: &StageVariable| match signature.parameter_of(variable).role {
        Role::Array(_) => (variable.is_output, Some(variable.parameter)),
        _ => (variable.is_output, None),
    };
    let (Some((semantic, indices)), before) = (&claims[index], &signature.variables[..index]) else { return };
    if has_group(checker.entry_point.stage) && !variable.is_output {
        return;
    }
    for (earlier, claim) in before.iter().zip(claims).filter(|(earlier, _)| home(earlier) == home(variable)) {
        let Some((other, taken)) = claim else { continue };
        if other.eq_ignore_ascii_case(semantic) && taken.start < indices.end && indices.start < taken.end {
            let shared = format!("{semantic}{}", taken.start.max(indices.start));
            let verdict =
                lacking(Obstacle::DuplicateVarying(variable.declaration), format!("takes `{shared}` a second time"));
            if let Some(fault) = checker.judge_declaration(variable.declaration, verdict) {
                fault.notes.push((earlier.site, format!("this has `{shared}` already")));
            }
            return;
        }
    }
}

/// The name of a variable's semantic, and the indices that it takes at least: one for each register.
type Claim = (&'static str, std::ops::Range<i64>);

/// The fields that inherit one semantic are numbered in a run.
fn claims(signature: &Signature) -> Vec<Option<Claim>> {
    let mut claims = Vec::with_capacity(signature.variables.len());
    let shares_semantic = |earlier: &StageVariable, later: &StageVariable| {
        earlier.is_inherited
            && later.is_inherited
            && (earlier.semantic, earlier.is_output) == (later.semantic, later.is_output)
    };
    for run in signature.variables.chunk_by(shares_semantic) {
        let mut next = run[0].semantic.map(|semantic| i64::from(semantic.index));
        for variable in run {
            let claim = next.and_then(|first| claim(variable, first));
            next = claim.as_ref().map(|(_, indices)| indices.end);
            claims.push(claim);
        }
    }
    claims
}

fn claim(variable: &StageVariable, first: i64) -> Option<Claim> {
    let semantic = variable.semantic?;
    if variable.is_inherited && variable.is_in_array {
        return None;
    }
    Some((semantic.name.as_str(), first..first.saturating_add(registers(variable)?)))
}

/// As many as it takes at least.
pub(super) fn registers(variable: &StageVariable) -> Option<i64> {
    let element = variable.ty.without_arrays();
    let mut registers = match (element.shape().1, element.matrix_order()) {
        (Shape::Matrix { rows, .. }, Some(MatrixOrder::RowMajor)) => rows.as_int()?,
        (Shape::Matrix { columns, .. }, Some(MatrixOrder::ColumnMajor)) => columns.as_int()?,
        (Shape::Matrix { rows, columns, .. }, None) => rows.as_int()?.min(columns.as_int()?),
        _ => 1,
    };
    if let Some((_, length)) = variable.ty.as_array() {
        registers = registers.saturating_mul(length.as_int()?);
    }
    Some(registers)
}
