//! Implicit-LOD sampling, or a derivative, in a stage that has no neighbours to take it from.

use capabilities::{Stage, Target};

use super::Checker;
use crate::codes;
use crate::needs::reach::Reached;
use crate::needs::step::{Effect, Operation};

pub(super) fn check(checker: &mut Checker<'_>, reached: Reached) {
    let stage = checker.entry_point.stage;
    let has_derivatives = match (reached.found.effect, checker.target) {
        (Effect::Operation(Operation::DerivativeInstruction), Target::Spirv) => {
            matches!(stage, Stage::Fragment | Stage::Compute)
        }
        (Effect::Operation(Operation::Derivatives), Target::Glsl) => {
            let name = reached.found.builtin.map(|builtin| builtin.def.name(checker.db)).unwrap_or_default();
            matches!(stage, Stage::Fragment | Stage::Compute)
                || name != "SampleBias" && !name.starts_with("CalculateLevelOfDetail")
        }
        (Effect::Operation(Operation::Derivatives), Target::Hlsl) => {
            matches!(stage, Stage::Fragment | Stage::Compute | Stage::Mesh | Stage::Amplification | Stage::Node)
        }
        (Effect::Operation(Operation::Derivatives), Target::Wgsl) => stage == Stage::Fragment,
        _ => true,
    };
    if !has_derivatives {
        let reason = format!("{} takes derivatives, which the {stage} stage does not have", checker.culprit(reached));
        checker.error(codes::IMPLICIT_DERIVATIVES, reached, reason);
    }
}
