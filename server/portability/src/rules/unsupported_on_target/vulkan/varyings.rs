//! Vulkan's rules for the inputs and outputs of a stage. The compiler leaves out the inputs that nothing reads.

use capabilities::{Stage, Target};
use semantics::binding::Interpolation;
use syntax::ast::Scalar;

use crate::needs::interface::{StageVariable, is_ray_tracing};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::varyings::scalar_of;
use crate::rules::unsupported_on_target::{Verdict, lacking, miscompiled};

pub(super) fn check(checker: &mut Checker<'_>) {
    if is_ray_tracing(checker.entry_point.stage) {
        return;
    }
    let variables = &checker.signature().variables;
    for (index, variable) in variables.iter().enumerate() {
        let verdict = match variable.system_value() {
            Some("wavelaneindex" | "wavelanecount" | "waveindex") => miscompiled(
                Obstacle::InvalidSemantic(Some(variable.declaration)),
                format!(
                    "has `{}`, which is given no code there",
                    variable.semantic.map(|it| it.text).unwrap_or_default()
                ),
            ),
            Some("instanceid" | "rendertargetarrayindex" | "viewportarrayindex")
                if checker.entry_point.stage == Stage::Geometry && variable.is_used && !variable.is_output =>
            {
                lacking(Obstacle::Signature, "has a system value that a geometry shader cannot read there")
            }
            _ if variable.is_used && variable.has_location() => located(checker, variable, &variables[..index]),
            _ => None,
        };
        checker.judge_declaration(variable.declaration, verdict);
    }
}

fn located(checker: &Checker<'_>, variable: &StageVariable, earlier: &[StageVariable]) -> Option<Verdict> {
    let (stage, declaration) = (checker.entry_point.stage, variable.declaration);
    let is_glsl = checker.target == Target::Glsl;
    if stage == Stage::Compute && (variable.is_output || is_glsl) {
        let predicate = "is no system value, and a compute shader has no other inputs or outputs";
        return lacking(Obstacle::InvalidSemantic(Some(declaration)), predicate);
    }
    let place = |other: &StageVariable| (other.is_output, other.location, other.blend_source.unwrap_or(0));
    if let Some(location) = variable.location
        && matches!(stage, Stage::Vertex | Stage::Fragment)
        && earlier.iter().any(|other| other.is_used && place(other) == place(variable))
    {
        return lacking(Obstacle::DuplicateVarying(declaration), format!("takes location {location} a second time"));
    }

    // SPIR-V has no decoration for `linear`, which is the default.
    let has_mode = variable.interpolation.is_some_and(|mode| is_glsl || mode != Interpolation::Linear);
    match (stage, variable.is_output) {
        (Stage::Vertex, false) | (Stage::Fragment, true) if has_mode => {
            let what = if variable.is_output { "a render target" } else { "a vertex attribute" };
            miscompiled(
                Obstacle::NeedlessInterpolation(declaration),
                format!("names a mode of interpolation, which {what} cannot there"),
            )
        }
        (Stage::Fragment, false) if !is_flat(variable, scalar_of(checker, variable)?, checker.target) => lacking(
            Obstacle::NotFlat(declaration),
            "has a type that cannot be interpolated, so it needs `nointerpolation`",
        ),
        _ => None,
    }
}

/// Whether a fragment shader's input is flat if it must be. The compiler sees to that for some integers.
fn is_flat(variable: &StageVariable, scalar: Scalar, target: Target) -> bool {
    match variable.interpolation {
        Some(Interpolation::Flat | Interpolation::PerVertex) => true,
        Some(_) => !scalar.is_integer() && scalar != Scalar::Double,
        None if scalar.is_integer() => target == Target::Spirv || scalar.bits() < 64,
        None => scalar != Scalar::Double,
    }
}
