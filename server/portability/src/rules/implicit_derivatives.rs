//! Implicit-LOD sampling, or a derivative, in a stage that has no neighbours to take it from.

use capabilities::{Stage, Target};

use super::{Checker, Rule};
use crate::needs::reach::Reached;
use crate::needs::step::{Effect, Operation};

pub(super) const RULE: Rule = Rule {
    name: "implicit-derivatives",
    compiler_codes: &[],
    explanation: "\
`Sample` and its like choose a mip level from derivatives, which come from neighbouring invocations. The compiler
lets them into any stage, and writes code that the next tool rejects.

| Target | Stages with derivatives |
|---|---|
| spirv | fragment, and compute with derivative groups |
| glsl | The same, for `SampleBias` and `CalculateLevelOfDetail` |
| hlsl | fragment, compute, mesh and amplification |
| wgsl | fragment |

Elsewhere level 0 is sampled. Name the level with `SampleLevel`, or pass gradients to `SampleGrad`.",
    example: r#"Sampler2D<float> heights;

[shader("vertex")]
float4 lift(float2 at : POSITION) : SV_Position
{
    return float4(at.x, heights.Sample(at), at.y, 1);
}
"#,
    flags: "-target spirv",
};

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
        checker.error(RULE.code(), reached, reason);
    }
}
