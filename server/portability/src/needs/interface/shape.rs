//! What the type of an entry point's parameter or result is made of.

use semantics::{Scope, Ty, TyKind};
use syntax::ast::{ItemKind, Modifiers};

use crate::needs::MOST_VARYINGS;

/// What is left of a value once the compiler has removed each `Conditional` that is off.
pub(super) enum Presence {
    Present(Ty),
    Absent,
    /// A generic argument or the linker decides, or the type has an error.
    Unknown,
}

pub(super) fn presence(scope: Scope<'_>, mut ty: Ty) -> Presence {
    while let Some(named) = ty.as_named()
        && named.def.is_builtin()
        && named.def.name(scope.db) == "Conditional"
        && let [value, is_on] = named.args[..]
    {
        match is_on.as_int() {
            Some(0) => return Presence::Absent,
            Some(_) => ty = value,
            None => return Presence::Unknown,
        }
    }
    let element = ty.without_arrays();
    let is_linked = element.as_named().is_some_and(|named| named.def.has(scope.db, Modifiers::EXTERN));
    let is_open = !matches!(element.kind(), TyKind::Scalar(_) | TyKind::Named(_)) || scope.is_interface(element);
    if is_linked || is_open || ty.has_errors() { Presence::Unknown } else { Presence::Present(ty) }
}

/// Whether a value is certain to remain once empty structs, and `Conditional`s that are off, are removed.
pub(crate) fn holds_data(scope: Scope<'_>, ty: Ty) -> bool {
    let mut pending = vec![ty];
    for _ in 0..MOST_VARYINGS {
        let Some(ty) = pending.pop() else { break };
        let Presence::Present(ty) = presence(scope, ty.without_arrays()) else { continue };
        let Some(inner) = passed_struct(scope, ty) else { return true };
        pending.extend(scope.fields(inner).iter().copied().map(|(_, field)| field));
    }
    false
}

/// The user's struct that a type passes, by itself or as the element of an array.
pub(crate) fn passed_struct(scope: Scope<'_>, ty: Ty) -> Option<Ty> {
    let inner = ty.without_arrays();
    let is_written = inner.as_named().is_some_and(|named| !named.def.is_builtin());
    (is_written && scope.kind_of(inner) == Some(ItemKind::Struct)).then_some(inner)
}
