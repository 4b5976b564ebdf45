//! WGSL's rules for the inputs and outputs of a stage.

use capabilities::Stage;
use itertools::Itertools;
use layout::{Kind, Origin, program_layout};
use rustc_hash::FxHashSet;
use semantics::binding::Interpolation;
use semantics::{Known, Shape, Ty};
use syntax::ast::Scalar;

use super::structs::interpolate_keyword;
use crate::entry_point::EntryPoint;
use crate::needs::interface::{Role, Signature, StageVariable};
use crate::needs::reach::Reached;
use crate::needs::step::{Effect, Varying};
use crate::refusal::{Declaration, Obstacle};
use crate::rules::Checker;
use crate::rules::unsupported_on_target::varyings::{is_composite, is_interpolated, scalar_of};
use crate::rules::unsupported_on_target::{Verdict, lacking, miscompiled};

pub(super) fn check(checker: &mut Checker<'_>) {
    let signature = checker.signature();
    for (index, parameter) in signature.parameters.iter().enumerate() {
        if parameter.role != Role::Result && parameter.direction.writes() && signature.passes_data(index) {
            let predicate = "is an `out` parameter, which becomes invalid code there: return the outputs in a struct";
            checker.judge_declaration(
                parameter.declaration,
                miscompiled(Obstacle::OutParameter(parameter.declaration), predicate),
            );
        }
    }
    for (index, variable) in signature.variables.iter().enumerate() {
        let verdict = if is_position_by_default(checker, variable) {
            position(checker, variable)
        } else if variable.has_location() {
            located(checker, variable)
        } else {
            built_in(checker, variable, &signature.variables[..index])
        };
        checker.judge_declaration(variable.declaration, verdict);
    }
    shared_locations(checker, signature);
    checker.judge_entry_point(missing_position(checker, signature));
}

/// The compiler numbers the outputs that have a semantic without regard to those that have none.
fn shared_locations(checker: &mut Checker<'_>, signature: &Signature) {
    let outputs = signature.variables.iter().filter(|variable| variable.is_output && variable.has_location());
    if outputs.map(|variable| variable.semantic.is_some()).all_equal() {
        return;
    }
    let EntryPoint { def, stage } = checker.entry_point;
    let program = program_layout(checker.db, def.module, &[(def, stage)], &checker.request.layout_target());
    let mut taken = FxHashSet::default();
    for variable in program.variables.iter().filter(|variable| variable.entry_point == Some(def)) {
        let binding = variable.bindings.iter().find(|binding| binding.kind == Kind::VaryingOutput);
        if let (Origin::Declaration(field), Some(location)) = (variable.origin, binding.and_then(|it| it.index.known()))
            && variable.varying().is_some()
            && !taken.insert(location)
        {
            let declaration = Declaration::Field(field);
            let predicate =
                format!("is given location {location} a second time: give every output a semantic, or none");
            checker.judge_declaration(declaration, miscompiled(Obstacle::DuplicateVarying(declaration), predicate));
        }
    }
}

/// For GLSL's global inputs and outputs.
pub(super) fn global(checker: &Checker<'_>, varying: Varying, reached: Reached) -> Option<Verdict> {
    let (scope, def) = (checker.reach.scope(), reached.found.place.site.def);
    let is_interpolated = checker.entry_point.stage == if varying.is_output { Stage::Vertex } else { Stage::Fragment };
    if varying.system_value.is_some() || reached.found.builtin.is_some() || !is_interpolated {
        return None;
    }
    let scalar = scope.type_of(scope.identity(def)).element_scalar()?;
    if scalar.is_integer() && !scope.bindings(def).is_interpolated(Interpolation::Flat) {
        return lacking(
            Obstacle::NotFlat(Declaration::Global(def)),
            "passes an integer between stages, which needs `flat` there",
        );
    }
    None
}

/// The compiler makes the position of whatever a vertex shader returns outside a struct.
fn is_position_by_default(checker: &Checker<'_>, variable: &StageVariable) -> bool {
    checker.entry_point.stage == Stage::Vertex && matches!(variable.declaration, Declaration::Result(_))
}

fn position(checker: &Checker<'_>, variable: &StageVariable) -> Option<Verdict> {
    // A tuple is taken apart like a struct.
    if variable.ty.shape() == (Ty::scalar(Scalar::Float), Shape::Vector(Ty::int(4))) || variable.ty.is(Known::Tuple) {
        return None;
    }
    let predicate =
        format!("is the position, which must be a `float4` there, not `{}`", variable.ty.display(checker.db));
    lacking(Obstacle::VaryingType(variable.declaration), predicate)
}

fn missing_position(checker: &Checker<'_>, signature: &Signature) -> Option<Verdict> {
    if checker.entry_point.stage != Stage::Vertex || signature.is_partial {
        return None;
    }
    // GLSL's `gl_Position` is no part of the signature.
    let writes_position = checker.reach.uses.iter().any(|reached| match reached.found.effect {
        Effect::Varying(varying) => varying.is_output && varying.system_value.is_some_and(|name| name == "sv_position"),
        _ => false,
    });
    if writes_position || signature.variables.iter().any(|variable| is_position_by_default(checker, variable)) {
        return None;
    }
    lacking(Obstacle::MissingPosition, "returns no `SV_Position`, which every vertex shader must there")
}

/// What has a `@location` is a numeric scalar or vector, and an integer is not interpolated.
fn located(checker: &Checker<'_>, variable: &StageVariable) -> Option<Verdict> {
    let (stage, declaration) = (checker.entry_point.stage, variable.declaration);
    if stage == Stage::Compute {
        let predicate = "is no system value, and a compute shader has no other inputs or outputs";
        return lacking(Obstacle::InvalidSemantic(Some(declaration)), predicate);
    }
    if is_composite(variable) {
        let predicate = "passes a matrix or an array, but only scalars and vectors pass between stages there";
        return lacking(Obstacle::CompositeVarying(declaration), predicate);
    }
    let scalar = scalar_of(checker, variable)?;
    let is_flat = match variable.interpolation {
        Some(interpolation) => interpolation == Interpolation::Flat,
        None => !is_interpolated(stage, variable),
    };
    if scalar == Scalar::Bool {
        lacking(Obstacle::VaryingType(declaration), "is a `bool`, which cannot pass between stages there")
    } else if scalar.is_integer() && !is_flat {
        lacking(Obstacle::NotFlat(declaration), "passes an integer between stages, which needs `nointerpolation` there")
    } else {
        None
    }
}

fn built_in(checker: &Checker<'_>, variable: &StageVariable, earlier: &[StageVariable]) -> Option<Verdict> {
    let (name, written) = (variable.system_value()?, variable.semantic?.text);
    let invalid = Obstacle::InvalidSemantic(Some(variable.declaration));
    if earlier.iter().any(|other| other.is_output == variable.is_output && other.system_value() == Some(name)) {
        let predicate = format!("is a second `{written}`, and each may appear only once there");
        return lacking(Obstacle::DuplicateVarying(variable.declaration), predicate);
    }
    match name {
        "position" if variable.is_output && variable.interpolation.and_then(interpolate_keyword).is_some() => {
            miscompiled(
                Obstacle::NeedlessInterpolation(variable.declaration),
                "is the position, which can have no mode of interpolation there",
            )
        }
        "position" if variable.is_output => position(checker, variable),
        "instanceid" if variable.is_output || checker.entry_point.stage != Stage::Vertex => {
            lacking(invalid, format!("has `{written}`, which is only an input of a vertex shader there"))
        }
        "wavelaneindex" | "wavelanecount" if !checker.may_call(&["Wave", "Quad", "subgroup"]) => {
            miscompiled(invalid, format!("has `{written}`, for which `subgroups` is not enabled"))
        }
        _ => None,
    }
}
