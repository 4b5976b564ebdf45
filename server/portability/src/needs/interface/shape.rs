//! What the type of an entry point's parameter or result is made of.

use semantics::{Db, Def, Scope, Ty};
use syntax::ast::ItemKind;

use super::MOST_VARYINGS;

pub(super) fn is_system_value(db: &dyn Db, field: Def) -> bool {
    Scope::of(db, field).bindings(field).system_value().is_some()
}

/// Whether a value is certain to remain once empty structs, and `Conditional`s that are off, are removed.
pub(super) fn holds_data(scope: Scope<'_>, ty: Ty) -> bool {
    let mut pending = vec![ty];
    for _ in 0..MOST_VARYINGS {
        let Some(ty) = pending.pop().map(Ty::without_arrays) else { break };
        let conditional = ty.as_named().filter(|it| it.def.is_builtin() && it.def.name(scope.db) == "Conditional");
        if let Some(&[value, is_on]) = conditional.as_ref().map(|it| &it.args[..]) {
            pending.extend((is_on.as_int() == Some(1)).then_some(value));
        } else if let Some(inner) = passed_struct(scope, ty) {
            pending.extend(scope.fields(inner).into_iter().map(|(_, field)| field));
        } else if !ty.has_errors() {
            return true;
        }
    }
    false
}

/// The struct that a type passes, by itself or as the element of an array or a stream.
pub(super) fn passed_struct(scope: Scope<'_>, ty: Ty) -> Option<Ty> {
    let inner = if ty.stage_array().is_some() { ty.element() } else { ty }.without_arrays();
    let is_written = inner.as_named().is_some_and(|named| !named.def.is_builtin());
    (is_written && scope.kind_of(inner) == Some(ItemKind::Struct)).then_some(inner)
}

/// The fields of a passed struct, with those of nested structs in their place. An empty struct is a field itself.
pub(super) fn leaf_fields(scope: Scope<'_>, ty: Ty) -> Vec<Def> {
    let fields = |ty| passed_struct(scope, ty).map(|inner| scope.fields(inner)).unwrap_or_default();
    let (mut pending, mut leaves) = (fields(ty), Vec::new());
    for _ in 0..MOST_VARYINGS {
        let Some((field, ty)) = pending.pop() else { break };
        match fields(ty) {
            nested if nested.is_empty() || is_system_value(scope.db, field.def) => leaves.push(field.def),
            nested => pending.extend(nested),
        }
    }
    leaves
}
