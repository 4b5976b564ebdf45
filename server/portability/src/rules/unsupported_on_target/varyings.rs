//! Inputs and outputs of a stage that a target cannot pass.

use capabilities::Stage;
use capabilities::Target::{Glsl, Spirv, Wgsl};
use capabilities::vulkan::Need;
use semantics::Shape;
use syntax::ast::Scalar;

use super::{Checker, Verdict, error};
use crate::needs::spirv;
use crate::needs::step::{Passing, Varying};

pub(super) fn verdict(checker: &Checker<'_>, varying: Varying) -> Verdict {
    let (stage, passing) = (checker.entry_point.stage, varying.passing?);
    let name = varying.system_value.map(|name| name.as_str().trim_start_matches("sv_"));
    let invalid = || error(format!("has `SV_{}`, which becomes invalid code there", name?.to_uppercase()));
    match (checker.target, name) {
        (Wgsl, _) if passing.is_out_parameter => error("has an `out` parameter: return the outputs in a struct"),
        (Wgsl, None) => located(stage, varying, passing),
        (Wgsl | Glsl, Some("instanceid")) if stage == Stage::Fragment && varying.is_used => invalid(),
        (Glsl, Some("culldistance" | "stencilref")) => invalid(),
        (Glsl, Some("shadingrate" | "viewportarrayindex")) if stage == Stage::Vertex && varying.is_output => invalid(),
        (Spirv, Some("culldistance")) if varying.is_used && passing.ty.as_array().is_none() => {
            error("has an `SV_CullDistance` that is no array")
        }
        (Spirv | Glsl, Some(name @ ("wavelaneindex" | "wavelanecount" | "waveindex"))) => {
            error(format!("has `SV_{}`, which does not exist there", name.to_uppercase()))
        }
        (Spirv, None) if passing.is_per_sample && varying.is_used && !has_sample_rate(checker) => {
            error("has a `sample` input, whose capability is declared only beside `SV_SampleIndex`")
        }
        _ => None,
    }
}

/// WGSL's rules for what has a `@location`.
fn located(stage: Stage, varying: Varying, passing: Passing) -> Verdict {
    let is_interpolated = stage == if varying.is_output { Stage::Vertex } else { Stage::Fragment };
    if passing.ty.as_array().is_some() || matches!(passing.ty.shape().1, Shape::Matrix { .. }) {
        error("passes an array or a matrix between stages, which is not possible there")
    } else if is_interpolated && !passing.is_flat && passing.ty.element_scalar().is_some_and(Scalar::is_integer) {
        error("passes an integer between stages, which needs `nointerpolation` there")
    } else {
        None
    }
}

fn has_sample_rate(checker: &Checker<'_>) -> bool {
    let is_it = |need: &Need| matches!(need, Need::Capability(it, _) if it.name() == "SampleRateShading");
    checker.reach.is_partial || spirv::needs(checker.reach).iter().any(|(need, _)| is_it(need))
}
