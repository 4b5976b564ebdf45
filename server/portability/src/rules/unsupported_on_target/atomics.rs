//! Atomic operations that a target lacks for a type, or for a texture's format.

use capabilities::Target::{Cpp, Glsl, Spirv, Wgsl};
use semantics::Ty;
use semantics::resource::Texture;
use syntax::Severity;
use syntax::ast::Scalar;

use super::{Checker, Verdict, error};
use crate::needs::destination::{Destination, destination};
use crate::needs::step::AtomicOperation::{self, Add, CompareExchange, Exchange, Load, MinMax, Store, Subtract};
use crate::needs::step::Place;

pub(super) fn verdict(checker: &Checker<'_>, operation: AtomicOperation, ty: Ty, place: Place) -> Verdict {
    let (scalar, destination) = (ty.as_scalar()?, destination(checker.db, place));
    let is_missing = match (checker.target, scalar, operation) {
        (Wgsl, Scalar::Float, Load | Store | Exchange | Add | Subtract) if destination != Destination::Shared => {
            return Some((Severity::Warning, "is atomic for `float` in only some implementations".to_owned()));
        }
        (Wgsl, ..) | (Spirv | Glsl, _, CompareExchange) | (Spirv, _, Subtract) | (Glsl, _, MinMax) => scalar.is_float(),
        (Glsl, Scalar::Half, _) => !matches!(operation, Load | Store),
        (Cpp, _, Add) => !scalar.is_integer(),
        (Cpp, ..) => true,
        _ => false,
    };
    match destination {
        _ if is_missing => error(format!("is not atomic for `{}` there", scalar.name())),
        Destination::Image(Some(texture)) => image(checker, texture, scalar),
        _ => None,
    }
}

fn image(checker: &Checker<'_>, texture: Texture, scalar: Scalar) -> Verdict {
    let format = texture.effective_format();
    let has_atomics = format.is_some_and(|format| ["r32f", "r32i", "r32ui", "r64i", "r64ui"].contains(&format.name()));
    // GLSL is given a format where SPIR-V has none.
    let is_wrong = checker.target == Spirv || checker.target == Glsl && format.is_some() && scalar.is_integer();
    if has_atomics || !is_wrong {
        return None;
    }
    error("needs a texture whose `[format]` has one channel of 32 or 64 bits")
}
