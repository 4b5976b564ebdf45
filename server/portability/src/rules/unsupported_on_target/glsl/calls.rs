//! The built-ins and operators that GLSL lacks for some operands, or that the compiler gets wrong there.

use semantics::ir::NodeKind;
use semantics::resource::{Texture, TypeClass};
use syntax::ast::Scalar;

use crate::fixes::source::ancestors;
use crate::needs::reach::Reached;
use crate::needs::step::Place;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Call, Verdict, as_warning, textures};

pub(super) fn verdict(checker: &Checker<'_>, call: Call, reached: Reached) -> Option<Verdict> {
    match call.texture() {
        Some(texture)
            if call.name == "__subscript"
                && !texture.is_storage()
                && checker.reach.differentiation(reached.visit).is_some() =>
        {
            call.miscompiled("indexes a texture in a derivative, which crashes the compiler there: use `Load`")
        }
        Some(texture) => textures::verdict(call, texture).or_else(|| method(call, texture)),
        None if call.name == "beginInvocationInterlock" => interlock(checker, call, reached.found.place),
        None => forgotten_extension(checker, call).or_else(|| function(call)),
    }
}

fn method(call: Call, texture: Texture) -> Option<Verdict> {
    let (scalar, _) = texture.channels()?;
    let is_plain_read = call.is_filtering() || call.is_fetch();
    match call.name {
        "__getTexture" | "__getSampler" => call.miscompiled("has no code there, where a combined sampler stays whole"),
        _ if call.is_comparison() && scalar.is_integer() => call.lacking("cannot compare a texture of integers"),
        _ if call.is_comparison() && texture.is_combined && !texture.is_depth => {
            call.lacking("needs the other kind of sampler than this texture has")
        }
        _ if texture.is_depth && texture.is_combined && is_plain_read => {
            call.lacking("needs the other kind of sampler than this texture has")
        }
        // It yields a vector in the place of a scalar, which some expressions take.
        _ if texture.is_depth && is_plain_read => {
            as_warning(call.miscompiled("is given the wrong type there for a depth texture"))
        }
        _ if call.starts_with(&["Gather"]) && scalar == Scalar::Half => call.invalid_for_type(),
        _ if call.starts_with(&["Gather"]) && !call.is_comparison() && call.offsets() == 4 => {
            call.miscompiled("becomes invalid code there with four offsets")
        }
        "Sample" if texture.is_combined && call.operands.len() == 3 && call.offsets() == 1 => {
            call.miscompiled("becomes invalid code there with an offset: use a texture and a sampler")
        }
        "Load" if texture.is_multisampled && !texture.is_storage() && call.operands.len() == 4 => {
            call.lacking("takes no offset there for a multisampled texture")
        }
        "InterlockedAddF32" => call.miscompiled("becomes invalid code there: use `InterlockedAdd` on the texel"),
        "GetDimensions" if texture.is_multisampled && texture.is_storage() => call.invalid_for_type(),
        _ => None,
    }
}

/// `GL_ARB_fragment_shader_interlock` allows it only in `main`, outside all flow control.
fn interlock(checker: &Checker<'_>, call: Call, place: Place) -> Option<Verdict> {
    let (db, def) = (checker.db, place.site.def);
    let ir = def.ir(db, place.site.part);
    let is_in_helper = def != checker.entry_point.def && !crate::needs::summary::is_inlined(def.item(db));
    let is_in_branch =
        ancestors(ir, place.node?).into_iter().any(|node| matches!(ir[node].kind, NodeKind::If | NodeKind::Loop));
    if is_in_helper || is_in_branch {
        return call.lacking("must stand in the entry point itself there, outside any branch or loop");
    }
    None
}

/// Some calls need an extension that the compiler declares only for others.
fn forgotten_extension(checker: &Checker<'_>, call: Call) -> Option<Verdict> {
    const DECLARE_HALF: [&str; 11] = [
        "WaveActiveProduct",
        "WaveActiveSum",
        "WaveBroadcast",
        "WaveClustered",
        "WaveMask",
        "WaveMulti",
        "WavePrefix",
        "WaveReadLane",
        "WaveRotate",
        "WaveShuffle",
        "subgroup",
    ];
    let moves_values = ["WaveActive", "WavePrefix", "WaveReadLane", "WaveBroadcastLaneAt", "WaveShuffle", "QuadRead"];
    let declared_by: &[&str] = match call.name {
        "WaveMatch" => &["WaveMulti", "subgroupPartition"],
        "GroupMemoryBarrierWithWaveSync" | "AllMemoryBarrierWithWaveSync" => &["Wave", "Quad", "subgroup"],
        _ if call.starts_with(&moves_values) && call.has_integers_of(&[8, 16, 64]) => {
            &["WaveMulti", "WaveRotate", "WaveClusteredRotate", "subgroup"]
        }
        "WaveActiveAllEqual" | "WaveActiveMax" | "WaveActiveMin" if call.has(Scalar::Half) => &DECLARE_HALF,
        _ if call.starts_with(&["QuadRead"]) && call.has(Scalar::Half) => &DECLARE_HALF,
        _ => return None,
    };
    if checker.may_call(declared_by) || checker.may_call(&["__requireTargetExtension"]) {
        return None;
    }
    call.miscompiled("needs an extension there that is not declared")
}

fn function(call: Call) -> Option<Verdict> {
    let is_double = |ty: &semantics::Ty| ty.element_scalar() == Some(Scalar::Double);
    match (call.name, call.operands) {
        ("IsHelperLane" | "EvaluateAttributeAtSample" | "EvaluateAttributeSnapped" | "msad4", _) => call.invalid(),
        ("printf", [_, values @ ..])
            if values.iter().flat_map(|it| it.walk()).any(|it| it.class() == Some(TypeClass::String)) =>
        {
            call.lacking("prints only numbers there")
        }
        ("exp2" | "ldexp", operands) if operands.iter().all(is_double) => call.invalid_for_type(),
        // GLSL has it only for signed types and floats, so whether it is refused depends on what takes the result.
        ("abs", _) if call.has(Scalar::UInt) => {
            as_warning(call.miscompiled("gives a `float` there for a `uint`, which is never negative: remove the call"))
        }
        ("%", _) if call.has_matrix() && !call.has_integers() => call.invalid_for_type(),
        ("bitfieldExtract", _) if call.has_integers_of(&[64]) => call.invalid_for_type(),
        ("<<" | ">>", [value, count]) if value.as_scalar().is_some() && count.is(semantics::Known::Vector) => {
            call.miscompiled("cannot shift a scalar by a vector there")
        }
        ("<" | "<=" | ">" | ">=", _) if call.has(Scalar::Bool) => call.miscompiled("does not apply to `bool` there"),
        _ if call.is_mistyped_for_integers() => call.invalid_for_type(),
        _ if call.is_integer_product() => call.lacking("multiplies only floating-point matrices there"),
        _ => None,
    }
}
