//! Vulkan's rules for the inputs and outputs of a stage. The compiler leaves out the inputs that nothing reads.

use capabilities::{Stage, Target};
use semantics::binding::Interpolation;
use syntax::ast::Scalar;

use crate::needs::interface::{StageVariable, is_ray_tracing};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::varyings::{is_composite, scalar_of};
use crate::rules::unsupported_on_target::{Verdict, lacking, miscompiled};

pub(super) fn check(checker: &mut Checker<'_>) {
    if is_ray_tracing(checker.entry_point.stage) {
        return;
    }
    if matches!(checker.entry_point.stage, Stage::Vertex | Stage::Fragment) {
        shared_locations(checker);
        misplaced_targets(checker);
    }
    for variable in &checker.signature().variables {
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
            _ if variable.is_used && variable.has_location() => located(checker, variable),
            _ => None,
        };
        checker.judge_declaration(variable.declaration, verdict);
    }
}

/// A field's `[[vk::location]]` counts from the first location of its struct, so only the layout can tell.
fn shared_locations(checker: &mut Checker<'_>) {
    let variables = &checker.signature().variables;
    let is_placed = |variable: &StageVariable| variable.is_used && variable.location.is_some();
    let may_meet = |a: &StageVariable, b: &StageVariable| {
        is_placed(a)
            && is_placed(b)
            && (a.is_output, a.blend_source.unwrap_or(0)) == (b.is_output, b.blend_source.unwrap_or(0))
            && (a.location == b.location || is_composite(a) || is_composite(b))
    };
    let mut locations = None;
    for (later, variable) in variables.iter().enumerate().filter(|(_, variable)| is_placed(variable)) {
        for earlier in (0..later).filter(|&earlier| may_meet(&variables[earlier], variable)) {
            let locations = locations.get_or_insert_with(|| checker.locations());
            if let (Some(taken), Some(own)) = (&locations[earlier], &locations[later])
                && taken.start < own.end
                && own.start < taken.end
            {
                let predicate = format!("takes location {} a second time", taken.start.max(own.start));
                let declaration = variable.declaration;
                checker.judge_declaration(declaration, lacking(Obstacle::DuplicateVarying(declaration), predicate));
                break;
            }
        }
    }
}

/// `SV_Target` on anything but a fragment shader's output is put at location 0, whatever else is there.
fn misplaced_targets(checker: &mut Checker<'_>) {
    let (variables, stage) = (&checker.signature().variables, checker.entry_point.stage);
    let is_misplaced = |it: &StageVariable| {
        it.is_used && it.system_value() == Some("target") && !(stage == Stage::Fragment && it.is_output)
    };
    for (index, variable) in variables.iter().enumerate().filter(|(_, variable)| is_misplaced(variable)) {
        let locations = checker.locations();
        let is_in_the_way = |(position, other): (usize, &StageVariable)| {
            let is_first = locations[position].as_ref().is_some_and(|taken| taken.start == 0);
            other.is_used
                && other.is_output == variable.is_output
                && (is_first || is_misplaced(other) && position < index)
        };
        if variables.iter().enumerate().any(is_in_the_way) {
            let predicate = "has `SV_Target` but is no render target, so it takes location 0 a second time: \
                             use a semantic such as `COLOR`";
            let obstacle = Obstacle::InvalidSemantic(Some(variable.declaration));
            checker.judge_declaration(variable.declaration, lacking(obstacle, predicate));
        }
    }
}

fn located(checker: &Checker<'_>, variable: &StageVariable) -> Option<Verdict> {
    let (stage, declaration) = (checker.entry_point.stage, variable.declaration);
    let is_glsl = checker.target == Target::Glsl;
    if stage == Stage::Compute && (variable.is_output || is_glsl) {
        let predicate = "is no system value, and a compute shader has no other inputs or outputs";
        return lacking(Obstacle::InvalidSemantic(Some(declaration)), predicate);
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
