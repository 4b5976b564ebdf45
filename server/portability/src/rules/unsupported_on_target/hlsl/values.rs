//! The types and atomics that HLSL lacks, or has only from some shader model on.

use semantics::Ty;
use semantics::binding::Storage;
use semantics::resource::TypeClass;
use syntax::ast::{ItemKind, Scalar};

use super::from_model;
use crate::needs::destination::{Destination, destination};
use crate::needs::step::{AtomicOperation, Place};
use crate::refusal::Obstacle;
use crate::rules::Checker;
use crate::rules::unsupported_on_target::{Verdict, lacking, missing_type};

pub(super) fn value(checker: &Checker<'_>, ty: Ty, place: Place) -> Option<Verdict> {
    let uses = || format!("uses `{}`, which", ty.display(checker.db));
    if let Some(scalar) = ty.as_scalar() {
        return match scalar.bits() {
            8 => missing_type(checker, ty),
            // Without 16-bit types, `half` is another name for `float`.
            16 if scalar.is_integer() => from_model(checker, 2, &uses()),
            _ => None,
        };
    }
    let requests = |capability| checker.reach.context.requests(capability);
    match ty.class()? {
        TypeClass::Pointer if is_unused_pointer(checker, place) => None,
        TypeClass::Pointer => lacking(Obstacle::Type(ty), "uses a pointer, which does not exist there: use a buffer"),
        TypeClass::BFloat16 | TypeClass::Float8 => missing_type(checker, ty),
        TypeClass::DescriptorHandle if place.node.is_some() => from_model(checker, 6, &uses()),
        TypeClass::CooperativeMatrix if spans_groups(ty) => lacking(
            Obstacle::Type(ty),
            "uses a cooperative matrix whose scope is wider than a group, which does not exist there",
        ),
        TypeClass::RayQuery => from_model(checker, 5, &uses()),
        TypeClass::HitObject if !requests("hlsl_nvapi") && !requests("sm_6_9") => {
            lacking(Obstacle::Type(ty), "uses `HitObject`, which needs `hlsl_nvapi` or `sm_6_9` to be requested")
        }
        _ => None,
    }
}

fn spans_groups(matrix: Ty) -> bool {
    /// `Workgroup`, `Subgroup` and `Invocation` of `MemoryScope`.
    const WITHIN_GROUP: std::ops::RangeInclusive<i64> = 2..=4;
    let scope = matrix.as_named().and_then(|named| named.args.get(1)?.as_int());
    scope.is_some_and(|scope| !WITHIN_GROUP.contains(&scope))
}

/// A global that is itself a pointer stays out of the buffer of globals, and so is written only if it is used. A use
/// is met before the declaration.
fn is_unused_pointer(checker: &Checker<'_>, place: Place) -> bool {
    let (scope, def) = (checker.reach.scope(), place.site.def);
    place.node.is_none()
        && def.kind(checker.db) == ItemKind::Variable
        && scope.storage(def) == Storage::Uniform
        && scope.type_of(scope.identity(def)).as_pointer().is_some()
}

pub(super) fn atomic(checker: &Checker<'_>, operation: AtomicOperation, ty: Ty, place: Place) -> Option<Verdict> {
    use AtomicOperation::{CompareExchange, Exchange, Load, Store};
    let scalar = ty.element_scalar()?;
    match (scalar, operation) {
        (_, Load | Store) => return None,
        (Scalar::Float, Exchange | CompareExchange) => {}
        _ if scalar.is_float() => {
            return lacking(Obstacle::Atomic, format!("is not atomic for `{}` there", ty.display(checker.db)));
        }
        _ => {}
    }
    if let Destination::Image(Some(texture)) = destination(checker.db, place)
        && texture.channels().is_some_and(|(_, count)| count > 1)
    {
        return lacking(Obstacle::Atomic, "needs a texture of one channel there");
    }
    if scalar.bits() == 64 { from_model(checker, 6, "on 64 bits") } else { None }
}
