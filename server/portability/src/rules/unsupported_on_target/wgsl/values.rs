//! The types, atomics and constants that WGSL cannot hold.

use capabilities::vulkan::StorageClass;
use semantics::Ty;
use semantics::resource::TypeClass;
use syntax::Name;
use syntax::ast::Scalar;

use crate::needs::destination::{Destination, destination};
use crate::needs::step::{AtomicOperation, ConstantFault, Place};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Verdict, as_warning, lacking, miscompiled, missing_type};

pub(super) fn value(checker: &Checker<'_>, ty: Ty) -> Option<Verdict> {
    match (ty.as_scalar(), ty.class()) {
        (Some(scalar), _) if scalar.is_integer() && scalar.bits() == 64 && checker.request.device.is_none() => {
            let predicate = format!("uses `{}`, which WebGPU lacks, and only wgpu accepts", scalar.name());
            as_warning(lacking(Obstacle::Type(ty), predicate))
        }
        (Some(scalar), _) if scalar.is_integer() || scalar == Scalar::Double => missing_type(checker, ty),
        (_, Some(TypeClass::BFloat16 | TypeClass::Float8 | TypeClass::Pointer)) => missing_type(checker, ty),
        (_, Some(TypeClass::Atomic)) if ty.element().as_scalar() == Some(Scalar::Half) => missing_type(checker, ty),
        (_, Some(TypeClass::DescriptorHandle)) => {
            lacking(Obstacle::Type(ty), "uses a `DescriptorHandle`, but there is no heap of resources there")
        }
        _ => None,
    }
}

/// A `bool` is not host-shareable.
pub(super) fn stored(scalar: Scalar, storage: StorageClass) -> Option<Verdict> {
    match (scalar, storage) {
        (Scalar::Bool, StorageClass::InputOutput) => None,
        (Scalar::Bool, _) => lacking(Obstacle::Type(Ty::bool()), "cannot keep a `bool` in a buffer there: use `uint`"),
        _ => None,
    }
}

/// A byte buffer is an array of `u32`, from which the compiler casts the bits.
pub(super) fn in_byte_buffer(scalar: Scalar) -> Option<Verdict> {
    if scalar == Scalar::Half || scalar.is_integer() && scalar.bits() == 64 {
        let predicate = format!("cannot keep `{}` in a byte buffer there", scalar.name());
        return miscompiled(Obstacle::Type(Ty::scalar(scalar)), predicate);
    }
    None
}

pub(super) fn atomic(checker: &Checker<'_>, operation: AtomicOperation, ty: Ty, place: Place) -> Option<Verdict> {
    use AtomicOperation::{Add, Exchange, Load, Store, Subtract};
    let scalar = ty.as_scalar().filter(|scalar| scalar.is_float())?;
    let is_in_wgpu = scalar == Scalar::Float
        && matches!(operation, Load | Store | Exchange | Add | Subtract)
        && destination(checker.db, place) != Destination::Shared;
    if is_in_wgpu && checker.request.device.is_none() {
        return as_warning(lacking(Obstacle::Atomic, "is not atomic for `float` in WebGPU, and only wgpu accepts it"));
    }
    lacking(Obstacle::Atomic, format!("is not atomic for `{}` there", scalar.name()))
}

/// WGSL evaluates a const-expression when the module is created, and refuses the module if it has no value.
pub(super) fn constant(name: Name, fault: ConstantFault) -> Option<Verdict> {
    let predicate = match fault {
        ConstantFault::NotFinite => format!("makes an infinity or a NaN with `{name}`, which no constant can be there"),
        ConstantFault::OutOfDomain => format!("gives `{name}` a constant for which it is not defined"),
        ConstantFault::ReversedBounds => format!("gives `{name}` a lower bound above its upper bound"),
        ConstantFault::EqualBounds => format!("gives `{name}` two equal edges"),
        ConstantFault::WideShift => "shifts by a constant that is negative, or not less than the width".to_owned(),
        ConstantFault::WideOffset => format!("gives `{name}` an offset outside the range from -8 to 7"),
    };
    lacking(Obstacle::Constant, predicate)
}
