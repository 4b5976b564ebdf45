//! What the compiler's prelude for C++ lacks.

use semantics::Ty;
use semantics::resource::{Dimension, ResourceAccess, TypeClass};

use super::{Call, Checker, Verdict, as_warning, kernels, lacking, missing_type};
use crate::needs::reach::Reached;
use crate::needs::step::{AtomicOperation, Effect, Operation, ResourceDeclaration};
use crate::refusal::Obstacle;

pub(super) fn verdict(checker: &Checker<'_>, reached: Reached) -> Option<Verdict> {
    match reached.found.effect {
        Effect::Type(ty) if matches!(ty.class(), Some(TypeClass::BFloat16 | TypeClass::Float8)) => {
            missing_type(checker, ty)
        }
        Effect::Atomic(operation, ty) => atomic(operation, ty),
        Effect::Resource(declaration) => declared(declaration),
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
        Operation::HalfVectorOperator => "computes with vectors of `half`, which have no operators there",
        Operation::Append => "has no code there",
        _ => return None,
    };
    lacking(Obstacle::Construct, predicate)
}

fn atomic(operation: AtomicOperation, ty: Ty) -> Option<Verdict> {
    let scalar = ty.as_scalar()?;
    if operation == AtomicOperation::Add && scalar.is_integer() {
        return None;
    }
    lacking(Obstacle::Atomic, format!("is not atomic for `{}` there", scalar.name()))
}

fn declared(declaration: ResourceDeclaration) -> Option<Verdict> {
    let (texture, obstacle) = (declaration.texture()?, Obstacle::Resource(declaration.ty));
    if texture.norm.is_some() {
        lacking(obstacle, "has `unorm` or `snorm` texels, which do not exist there")
    } else if texture.is_multisampled {
        lacking(obstacle, "is a multisampled texture, which does not exist there")
    } else {
        None
    }
}

fn call(call: Call) -> Option<Verdict> {
    const NO_HEADER: &str = "needs a header there that is not included";
    let is_read_only =
        call.texture().is_some_and(|it| it.access == ResourceAccess::Read && it.dimension != Dimension::Buffer);
    match call.name {
        "SampleBias" | "SampleGrad" => call.lacking("does not exist there"),
        "Sample" | "SampleLevel" if call.offsets() > 0 => call.lacking("takes no offset there"),
        "__subscript" if is_read_only => call.lacking("indexes a read-only texture, which has only `Load` there"),
        "abs" | "firstbithigh" | "firstbitlow" | "reversebits" if call.has_integers_of(&[8, 16]) => {
            call.invalid_for_type()
        }
        "getRealtimeClock" | "getRealtimeClockLow" => call.miscompiled(NO_HEADER),
        "printf" => as_warning(call.miscompiled(NO_HEADER)),
        _ => None,
    }
}
