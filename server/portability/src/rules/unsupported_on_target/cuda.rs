//! What CUDA lacks, and what the compiler gets wrong there.

mod parameters;

use semantics::resource::{Dimension, ResourceKind, SamplerKind, Texture, TypeClass};
use semantics::{Known, Ty};
use syntax::ast::Scalar;

use super::{Call, Checker, Verdict, kernels, lacking, miscompiled};
use crate::needs::destination::{Destination, destination};
use crate::needs::reach::Reached;
use crate::needs::step::{AtomicOperation, Effect, Operation, Place};
use crate::refusal::Obstacle;

pub(super) fn check(checker: &mut Checker<'_>) {
    kernels::check(checker);
    parameters::check(checker);
}

pub(super) fn verdict(checker: &Checker<'_>, reached: Reached) -> Option<Verdict> {
    match reached.found.effect {
        Effect::Atomic(operation, ty) => atomic(checker, operation, ty, reached.found.place),
        Effect::Type(ty) if ty.class() == Some(TypeClass::CooperativeMatrix) => cooperative_matrix(ty),
        Effect::Resource(declaration) => declared(declaration.ty),
        Effect::Varying(varying) => kernels::global(varying, reached.found.place),
        Effect::Intrinsic(..) => call(Call::of(reached.found.effect)?),
        Effect::Operation(operation) => construct(operation),
        _ => None,
    }
}

fn construct(operation: Operation) -> Option<Verdict> {
    let predicate = match operation {
        Operation::TexelPart | Operation::TexelPartUpdate => {
            "changes a part of a texel, which must be written as a whole there"
        }
        Operation::ConvertedTexel => {
            "reads a texel in another `[format]` than its type's, which works there only for `float`, and not in an array"
        }
        Operation::PreciseVariable => "has a `precise` variable, which becomes invalid code there",
        Operation::UnfoldedTable => {
            "indexes a constant array that is nested, computed or of `half`, which becomes invalid code there: \
             write one flat list of plain numbers"
        }
        Operation::MixedConstant => {
            "uses a `static const` that combines a vector with a scalar, which becomes invalid code there: \
             compute each component by itself"
        }
        Operation::ConvertedConstant => {
            "needs a `static const` vector converted to other elements, which becomes invalid code there: \
             write or convert each component by itself"
        }
        _ => return None,
    };
    miscompiled(Obstacle::Construct, predicate)
}

fn cooperative_matrix(ty: Ty) -> Option<Verdict> {
    const ACCUMULATOR: i64 = 2;
    let &[element, _, rows, columns, role] = ty.as_named()?.args.as_slice() else { return None };
    if rows.as_int()? != 16 || columns.as_int()? != 16 {
        return lacking(Obstacle::Type(ty), "uses a cooperative matrix that is not 16×16, the only size there");
    }
    let predicate = match (role.as_int()?, element.as_scalar()?) {
        (ACCUMULATOR, Scalar::Half | Scalar::Float | Scalar::Int) => return None,
        (ACCUMULATOR, _) => "uses a cooperative accumulator, which must be of `half`, `float` or `int` there",
        (_, Scalar::Half | Scalar::Int8 | Scalar::UInt8) => return None,
        _ => "uses a cooperative matrix as a factor, which must be of `half`, `BFloat16` or 8 bits there",
    };
    lacking(Obstacle::Type(ty), predicate)
}

fn declared(ty: Ty) -> Option<Verdict> {
    let resource = ty.without_arrays().as_resource()?;
    if resource.kind == ResourceKind::Sampler && resource.sampler == Some(SamplerKind::Comparison) {
        return lacking(Obstacle::Resource(ty), "is a comparison sampler, which does not exist there");
    }
    None
}

fn atomic(checker: &Checker<'_>, operation: AtomicOperation, ty: Ty, place: Place) -> Option<Verdict> {
    if matches!(destination(checker.db, place), Destination::Image(_)) {
        return lacking(Obstacle::Atomic, "is not atomic on a texture there: use a structured buffer");
    }
    match (ty.as_scalar()?, operation) {
        (Scalar::Half | Scalar::Float | Scalar::Double, AtomicOperation::MinMax)
        | (Scalar::Half | Scalar::Double, AtomicOperation::Exchange) => {
            lacking(Obstacle::Atomic, format!("is not atomic for `{}` there", ty.display(checker.db)))
        }
        _ => None,
    }
}

fn call(call: Call) -> Option<Verdict> {
    if let Some(texture) = call.texture() {
        return method(call, texture);
    }
    match call.name {
        "abort" | "dst" => call.invalid(),
        "coopMatMulAdd" => cooperative_product(call),
        "mad" | "sign" if call.has_integers() => call.invalid_for_type(),
        "%" if call.has(Scalar::Half) && call.operands.iter().any(|ty| ty.is(Known::Vector)) => call.invalid_for_type(),
        "acosh" | "asinh" | "atanh" if call.has(Scalar::Double) => call.invalid_for_type(),
        "abs" | "firstbitlow" | "max" | "min" | "reversebits" if call.has_integers_of(&[16]) => call.invalid_for_type(),
        "!" | "<<" | ">>" | "<" | "<=" | ">" | ">=" | "==" | "!=" | "&&" | "||" if call.has_matrix() => {
            call.miscompiled("does not apply to matrices there")
        }
        _ => None,
    }
}

/// Tensor cores multiply factors of one type, and add integers only to integers.
fn cooperative_product(call: Call) -> Option<Verdict> {
    let &[left, right, sum] = call.operands else { return None };
    let is_of_integers = |matrix: Ty| matrix.element().as_scalar().is_some_and(Scalar::is_integer);
    if left.element() != right.element() {
        call.lacking("needs two factors of the same element type there")
    } else if is_of_integers(left) != is_of_integers(sum) {
        call.lacking("cannot mix matrices of integers and of floats there")
    } else {
        None
    }
}

/// CUDA's arrays have one, two or four channels.
fn method(call: Call, texture: Texture) -> Option<Verdict> {
    let (scalar, channels) = texture.channels()?;
    let is_gather = call.starts_with(&["Gather"]);
    let is_access = call.is_fetch() || call.is_filtering() || call.name == "Store";
    match call.name {
        _ if texture.dimension == Dimension::Buffer => None,
        "__getTexture" | "__getSampler" => call.miscompiled("has no code there, where a combined sampler stays whole"),
        "GetDimensions" if texture.is_multisampled => call.invalid_for_type(),
        _ if channels == 3 && (is_access || is_gather) => {
            call.lacking("uses a texture of three channels, which does not exist there: declare four")
        }
        _ if is_gather && (channels < 4 || scalar.bits() != 32) => call.invalid_for_type(),
        _ if texture.is_storage() || texture.is_multisampled => None,
        _ if call.is_fetch() && scalar.bits() != 32 => call.invalid_for_type(),
        _ if call.is_filtering() && (scalar == Scalar::Half || scalar.bits() == 64) => call.invalid_for_type(),
        _ => None,
    }
}
