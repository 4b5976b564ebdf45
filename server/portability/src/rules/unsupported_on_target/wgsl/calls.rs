//! The built-ins and operators that WGSL lacks for some operands or stages, or that the compiler gets wrong there.

use capabilities::Stage;
use semantics::resource::{Dimension, Texture};
use syntax::ast::Scalar;

use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Call, Verdict, textures};

pub(super) fn verdict(checker: &Checker<'_>, call: Call) -> Option<Verdict> {
    match call.texture() {
        Some(texture) => textures::verdict(call, texture).or_else(|| method(call, texture)),
        None => of_stage(call, checker.entry_point.stage).or_else(|| arithmetic(checker, call)),
    }
}

fn method(call: Call, texture: Texture) -> Option<Verdict> {
    let (scalar, _) = texture.channels()?;
    let has_offset = call.offsets() > 0;
    match call.name {
        // The compiler takes the sampler for the first argument.
        _ if texture.is_combined && (call.name == "GetDimensions" || call.is_fetch()) => {
            call.miscompiled("becomes invalid code there for a combined sampler: use a texture and a sampler")
        }
        _ if call.is_comparison() && !texture.is_depth => {
            call.lacking("needs a depth texture there, such as `DepthTexture2D`")
        }
        _ if call.is_comparison() => None,
        _ if call.is_filtering() && scalar.is_integer() => call.lacking("cannot filter a texture of integers there"),
        _ if texture.is_combined && texture.is_depth && call.starts_with(&["Sample", "Gather"]) => {
            call.lacking("does not compare, but the sampler of this texture does")
        }
        "SampleBias" | "SampleGrad" if texture.is_depth || texture.dimension == Dimension::One => {
            call.lacking("does not exist there for depth textures and those of one dimension")
        }
        "SampleLevel" if texture.is_depth => call.miscompiled("becomes invalid code there for a depth texture"),
        "Sample" | "SampleLevel" if has_offset && texture.dimension == Dimension::One => {
            call.lacking("takes no offset there for a texture of one dimension")
        }
        _ => None,
    }
}

fn of_stage(call: Call, stage: Stage) -> Option<Verdict> {
    if stage != Stage::Compute && call.name.contains("MemoryBarrier") {
        call.lacking("needs a group of threads, which this stage does not have")
    } else if stage == Stage::Vertex && call.starts_with(&["Wave", "Quad", "subgroup"]) {
        call.lacking("is only for compute and fragment shaders there")
    } else {
        None
    }
}

fn arithmetic(checker: &Checker<'_>, call: Call) -> Option<Verdict> {
    let scope = checker.reach.scope();
    match call.name {
        "-" if call.operands.len() == 1 && call.operands[0].as_scalar() == Some(Scalar::UInt) => {
            call.miscompiled("cannot negate a `uint` there: subtract it from zero")
        }
        "^" | "<" | "<=" | ">" | ">=" if call.has(Scalar::Bool) => call.miscompiled("does not apply to `bool` there"),
        "-" if call.operands.len() == 1 && call.has_matrix() && !call.has_integers() => {
            call.miscompiled("cannot negate a matrix there: multiply it by -1")
        }
        "select" if call.has_scalar() && (call.has_matrix() || call.selects_composite(scope)) => {
            call.miscompiled("takes only scalars and vectors there: use `?:`")
        }
        "%" if call.has_matrix() && !call.has_integers() => call.invalid_for_type(),
        "dot" | "faceforward" | "normalize" | "reflect" | "refract" if call.has_scalar() && !call.has_integers() => {
            call.miscompiled("takes only vectors there")
        }
        "WaveReadLaneAt" | "WaveReadLaneFirst" if call.has(Scalar::Bool) => call.invalid_for_type(),
        _ if call.is_mistyped_for_integers() => call.invalid_for_type(),
        "D3DCOLORtoUBYTE4" => call.invalid(),
        "countbits" | "bitfieldExtract" if call.has_integers_of(&[64]) => call.invalid_for_type(),
        _ if call.is_integer_product() => call.lacking("multiplies only floating-point matrices there"),
        _ if call.starts_with(&["ddx", "ddy", "fwidth"]) && call.has(Scalar::Half) => {
            call.lacking("takes only `float` there")
        }
        // It enables `subgroups_f16`, which the specification has dropped.
        _ if call.starts_with(&["Wave", "Quad"]) && call.has(Scalar::Half) => call.invalid_for_type(),
        _ => None,
    }
}
