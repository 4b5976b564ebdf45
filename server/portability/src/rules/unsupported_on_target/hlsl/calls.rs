//! The built-ins and operators that HLSL lacks for some operands, stages or shader models, or that the compiler gets
//! wrong there.

use capabilities::Stage;
use semantics::resource::{ResourceAccess, SamplerKind, Texture};
use semantics::{Known, Ty};
use syntax::ast::Scalar;

use super::from_model;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Call, Verdict, has_group, textures};

pub(super) fn verdict(checker: &Checker<'_>, call: Call) -> Option<Verdict> {
    let verdict = match call.texture() {
        Some(texture) => textures::verdict(call, texture).or_else(|| method(call, texture)),
        None => of_stage(call, checker.entry_point.stage).or_else(|| function(checker, call)),
    };
    verdict.or_else(|| from_model(checker, first_model(call)?, ""))
}

/// The minor version of Shader Model 6 that brought a built-in.
fn first_model(call: Call) -> Option<u8> {
    let compares = |ty: &Ty| ty.as_resource().and_then(|it| it.sampler) == Some(SamplerKind::Comparison);
    Some(match call.name {
        "dot2add" | "dot4add_i8packed" | "dot4add_u8packed" => 4,
        "WaveMatch" => 5,
        "SampleCmpLevel" => 7,
        "GetDimensions" | "Load" if call.texture().is_some_and(|it| it.is_multisampled && it.is_storage()) => 7,
        "SampleCmpBias" | "SampleCmpGrad" => 8,
        _ if call.starts_with(&["WaveMultiPrefix"]) => 5,
        _ if call.starts_with(&["pack_", "unpack_"]) => 6,
        _ if call.starts_with(&["CalculateLevelOfDetail"]) && call.operands.iter().any(compares) => 8,
        _ => return None,
    })
}

fn method(call: Call, texture: Texture) -> Option<Verdict> {
    let is_query = matches!(call.name, "GetDimensions" | "GetSamplePosition" | "textureSize" | "textureQueryLevels");
    if texture.is_combined && (is_query || call.is_fetch()) {
        // The compiler passes the sampler as the first argument.
        call.miscompiled("becomes invalid code there for a combined sampler: use a texture and a sampler")
    } else if texture.is_combined && call.starts_with(&["Sample", "Gather"]) && call.is_comparison() != texture.is_depth
    {
        call.lacking("needs the other kind of sampler than this texture has")
    } else if texture.is_multisampled && call.name == "__subscript" && call.operands.len() == 2 && !texture.is_storage()
    {
        call.miscompiled("indexes a multisampled texture, which becomes invalid code there: use `Load`")
    } else {
        None
    }
}

fn of_stage(call: Call, stage: Stage) -> Option<Verdict> {
    if call.starts_with(&["GetRenderTargetSample"]) && stage != Stage::Fragment {
        call.lacking("is only for the fragment stage there")
    } else if has_group(stage) {
        None
    } else if call.starts_with(&["AllMemoryBarrier", "GroupMemoryBarrier"]) || call.is_group_barrier() {
        call.lacking("needs a group of threads, which this stage does not have")
    } else if call.starts_with(&["Quad"]) && stage != Stage::Fragment {
        call.lacking("needs quads of threads, which this stage does not have")
    } else {
        None
    }
}

fn function(checker: &Checker<'_>, call: Call) -> Option<Verdict> {
    let is_number = |ty: &Ty| ty.without_arrays().element_scalar().is_some();
    match call.name {
        "abort" => call.lacking("does not exist in DXIL"),
        "EvaluateAttributeAtCentroid" => call.invalid(),
        "select" if call.selects_composite(checker.reach.scope()) => {
            call.miscompiled("takes only numbers there, and crashes the compiler for anything else: use `?:`")
        }
        "fma" if !call.has(Scalar::Double) && !call.has_scalar() => {
            call.miscompiled("takes vectors and matrices only of `double` there: use `mad`")
        }
        "acosh" | "asinh" | "atanh" if call.has_matrix() => call.invalid_for_type(),
        "WaveActiveBitAnd" | "WaveActiveBitOr" | "WaveActiveBitXor"
            if call.scalar()?.is_signed() || call.has(Scalar::Bool) =>
        {
            call.lacking("takes only unsigned integers there")
        }
        "Append" | "Consume" if call.operands.first().is_some_and(|&buffer| holds_matrices(buffer)) => {
            call.miscompiled("becomes invalid code there for a buffer of matrices: put the matrix in a struct")
        }
        "%" if call.has(Scalar::Double) => call.lacking("does not apply to `double` there"),
        "CallShader" | "DispatchMesh" | "ReportHit" if call.operands.last().is_some_and(is_number) => {
            call.lacking("must be given a struct there, as its last argument")
        }
        _ => None,
    }
}

fn holds_matrices(buffer: Ty) -> bool {
    let Some(resource) = buffer.as_resource() else { return false };
    matches!(resource.access, ResourceAccess::Append | ResourceAccess::Consume)
        && resource.element.is_some_and(|element| element.is(Known::Matrix))
}
