//! The shapes of a stage's parameters and result that the compiler gets wrong on several targets.

use capabilities::{Stage, Target};

use super::{Checker, as_warning, miscompiled};
use crate::needs::interface::{Parameter, Role, StageVariable, is_ray_tracing, passed_struct};
use crate::needs::types;
use crate::refusal::{Declaration, Obstacle};

pub(super) fn check(checker: &mut Checker<'_>) {
    if matches!(checker.target, Target::Hlsl | Target::Cuda | Target::Cpp) || is_ray_tracing(checker.entry_point.stage)
    {
        return;
    }
    for (index, parameter) in checker.signature().parameters.iter().enumerate() {
        if matches!(parameter.role, Role::Varying | Role::Result) {
            base_struct(checker, parameter);
        }
        if parameter.role == Role::Result && matches!(checker.target, Target::Metal | Target::Wgsl) {
            nested_outputs(checker, index);
            bare_result(checker);
        }
    }
}

fn base_struct(checker: &mut Checker<'_>, parameter: &Parameter) {
    let Some(derived) = types::derived_struct(checker.reach.scope(), parameter.ty) else { return };
    // For Metal and WGSL it flattens the outputs, and the structs inside an input.
    if matches!(checker.target, Target::Spirv | Target::Glsl)
        || derived == parameter.ty && !parameter.direction.writes()
    {
        let predicate = format!(
            "passes `{}` between stages, whose base struct crashes the compiler there: repeat the fields instead",
            derived.display(checker.db)
        );
        checker.judge_declaration(parameter.declaration, miscompiled(Obstacle::Construct, predicate));
    }
}

/// The compiler flattens a result. For a field with no semantic, it then takes the location of the outer struct's field
/// at the same position, of which there may be none.
fn nested_outputs(checker: &mut Checker<'_>, result: usize) {
    let signature = checker.signature();
    let outputs = || signature.variables.iter().filter(|variable| variable.parameter == result);
    let is_unnamed = |variable: &&StageVariable| variable.semantic.is_none() && variable.location.is_none();
    let whole = signature.parameters[result].ty;
    if !outputs().any(|variable| is_unnamed(&variable)) || passed_struct(checker.reach.scope(), whole) != Some(whole) {
        return;
    }
    for variable in outputs().skip(checker.reach.scope().fields(whole).len()).filter(is_unnamed) {
        let predicate = "needs a semantic there, because the result has a nested struct";
        checker.judge_declaration(
            variable.declaration,
            miscompiled(Obstacle::MissingSemantic(variable.declaration), predicate),
        );
    }
}

/// The compiler makes the first colour of whatever a fragment shader returns outside a struct.
fn bare_result(checker: &mut Checker<'_>) {
    let Some(result) = checker.signature().variables.last() else { return };
    if checker.entry_point.stage == Stage::Fragment
        && matches!(result.declaration, Declaration::Result(_))
        && let Some(semantic) = result.semantic.filter(|_| !result.has_location())
    {
        let predicate = format!("becomes a colour there, and not `{}`: return it in a struct", semantic.text);
        checker.judge_declaration(result.declaration, as_warning(miscompiled(Obstacle::Construct, predicate)));
    }
}
