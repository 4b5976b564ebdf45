//! Types that a target lacks, anywhere or in its buffers.

use capabilities::Target::{Cpp, Glsl, Hlsl, Metal, Spirv, Wgsl};
use capabilities::vulkan::StorageClass;
use semantics::resource::TypeClass;
use semantics::{Shape, Ty};
use syntax::Severity;
use syntax::ast::Scalar;

use super::{Checker, Verdict, error};
use crate::wording::quoted;

pub(super) fn value(checker: &Checker<'_>, ty: Ty) -> Verdict {
    let db = checker.db;
    let lacks = || error(format!("uses {}, which does not exist there", quoted(ty.display(db))));
    let size = |position: usize| ty.as_named().and_then(|named| named.args.get(position)?.as_int());
    let is_integer_matrix =
        || matches!(ty.shape().1, Shape::Matrix { .. }) && ty.element_scalar().is_some_and(Scalar::is_integer);
    match (checker.target, ty.as_scalar(), ty.class()) {
        (Metal | Wgsl, Some(Scalar::Double), _) => lacks(),
        (Wgsl, Some(scalar), _) if scalar.is_integer() && scalar.bits() == 64 => {
            Some((Severity::Warning, format!("uses `{}`, which only some implementations accept", scalar.name())))
        }
        (Wgsl, Some(scalar), _) if scalar.is_integer() => lacks(),
        // Only matrices of 32-bit integers, which are not notable, are rewritten as arrays.
        (Spirv | Glsl, None, _) if is_integer_matrix() => lacks(),
        (Glsl | Wgsl | Cpp, _, Some(TypeClass::BFloat16 | TypeClass::Float8)) | (Wgsl, _, Some(TypeClass::Pointer)) => {
            lacks()
        }
        (Wgsl, _, Some(TypeClass::Atomic)) if ty.element().as_scalar() == Some(Scalar::Half) => lacks(),
        (Hlsl, _, Some(TypeClass::HitObject))
            if !["hlsl_nvapi", "sm_6_9"].iter().any(|it| checker.reach.context.requests(it)) =>
        {
            error("uses `HitObject`, which needs `hlsl_nvapi` or `sm_6_9` to be requested")
        }
        (Metal, _, Some(TypeClass::CooperativeMatrix))
            if [size(2), size(3)].iter().flatten().any(|side| *side != 8) =>
        {
            error("uses a cooperative matrix that is not 8×8, the only size there")
        }
        _ => None,
    }
}

pub(super) fn stored(checker: &Checker<'_>, scalar: Scalar, storage: StorageClass) -> Verdict {
    match (checker.target, scalar, storage) {
        (Wgsl | Glsl, Scalar::Bool, StorageClass::InputOutput) => error("cannot pass a `bool` between stages there"),
        (Wgsl, Scalar::Bool, _) => error("cannot keep a `bool` in a buffer there"),
        _ => None,
    }
}

/// WGSL's byte buffers are arrays of `u32`.
pub(super) fn raw(checker: &Checker<'_>, scalar: Scalar) -> Verdict {
    let is_missing = checker.target == Wgsl && (scalar == Scalar::Half || scalar.is_integer() && scalar.bits() == 64);
    is_missing.then(|| (Severity::Error, format!("cannot keep `{}` in a byte buffer there", scalar.name())))
}
