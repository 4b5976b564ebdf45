//! Implicit-LOD sampling, or a derivative, in a stage that has no neighbours to take it from.

use capabilities::{Stage, Target};

use super::Checker;
use crate::codes;
use crate::needs::reach::Reached;
use crate::needs::step::{Effect, Operation};
use crate::refusal::ShaderModel;

pub(super) fn check(checker: &mut Checker<'_>, reached: Reached) {
    let Effect::Operation(operation) = reached.found.effect else { return };
    let stage = checker.entry_point.stage;
    let has_derivatives = match (operation, checker.target, stage) {
        (_, _, Stage::Fragment) => true,
        (Operation::DerivativeInstruction, Target::Spirv, _) => stage == Stage::Compute,
        (Operation::Derivatives, Target::Glsl, _) => {
            let name = reached.found.builtin.map(|builtin| builtin.def.name(checker.db)).unwrap_or_default();
            // GLSL has plain sampling in every stage, where it reads the base level.
            let needs_neighbours = ["SampleBias", "CalculateLevelOfDetail", "ddx", "ddy", "fwidth"];
            stage == Stage::Compute || !needs_neighbours.iter().any(|beginning| name.starts_with(beginning))
        }
        (Operation::Derivatives, Target::Hlsl, Stage::Compute | Stage::Mesh | Stage::Amplification | Stage::Node) => {
            return check_direct3d_group(checker, reached);
        }
        (Operation::Derivatives, Target::Hlsl | Target::Wgsl, _) => false,
        _ => true,
    };
    if !has_derivatives {
        report(checker, reached, &format!("the {stage} stage does not have"));
    }
}

/// Shader Model 6.6 forms quads from a row of threads, or from a grid.
fn check_direct3d_group(checker: &mut Checker<'_>, reached: Reached) {
    let (stage, model) = (checker.entry_point.stage, ShaderModel(6));
    if checker.request.is_before(model) {
        return report(checker, reached, &format!("the {stage} stage has only from {model} on"));
    }
    match checker.reach.group_size() {
        Some([x, 1, 1]) if x % 4 != 0 => report(checker, reached, "needs a multiple of 4 threads in a group"),
        Some([_, 1, 1]) => {}
        Some([x, y, _]) if x % 2 != 0 || y % 2 != 0 => {
            report(checker, reached, "needs an even number of threads in x and in y");
        }
        _ => {}
    }
}

fn report(checker: &mut Checker<'_>, reached: Reached, trouble: &str) {
    let reason = format!("{} takes derivatives, which {trouble}", checker.culprit(reached));
    checker.error(codes::IMPLICIT_DERIVATIVES, reached, reason);
}
