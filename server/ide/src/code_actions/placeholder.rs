//! Values and types to stand in new members until the user writes the real ones. Each must compile where it stands.

use semantics::{DefRef, Known, Scope, Ty};
use syntax::ast::{ItemKind, Scalar};

/// Types are looked into this far to see whether `{}` fills them.
const MAX_DEPTH: usize = 8;

/// An expression of the type; none if it has no obvious one, as an interface, a texture or a generic type has not.
pub(super) fn value(scope: Scope<'_>, ty: Ty) -> Option<String> {
    let text = match ty.element_scalar() {
        Some(Scalar::Bool) => "false",
        Some(_) => "0",
        None if ty.is(Known::Optional) => "none",
        None if ty.is(Known::Ptr) => "nullptr",
        None if is_filled_by_braces(scope, ty, MAX_DEPTH) => "{}",
        None if scope.kind_of(ty) == Some(ItemKind::Enum) => {
            let case = ty.as_named()?.def.children(scope.db).find(|it| it.kind(scope.db) == ItemKind::EnumCase)?;
            return Some(format!("{}.{}", ty.display(scope.db), case.name(scope.db)));
        }
        None => return None,
    };
    Some(text.to_owned())
}

/// Numbers, and arrays and structs of them that have no constructor.
fn is_filled_by_braces(scope: Scope<'_>, ty: Ty, depth: usize) -> bool {
    if ty.element_scalar().is_some() {
        return true;
    }
    let Some(depth) = depth.checked_sub(1) else { return false };
    if let Some((element, length)) = ty.as_array() {
        return length.as_int().is_some_and(|length| length != semantics::UNSIZED)
            && is_filled_by_braces(scope, element, depth);
    }
    let Some(DefRef { def, .. }) = ty.as_named().filter(|named| !named.def.is_builtin()) else { return false };
    let (db, item) = (scope.db, def.item(scope.db));
    // A conformance may need a constructor, which this very fix may be about to write.
    let is_plain = item.kind == ItemKind::Struct && item.has_body && item.bases.is_empty();
    let is_as_visible = |field: DefRef| field.def.visibility(db) >= def.visibility(db);
    is_plain
        && scope.constructors(ty).iter().all(|it| it.def.kind(db) != ItemKind::Constructor)
        && scope
            .fields(ty)
            .iter()
            .copied()
            .all(|(field, ty)| is_as_visible(field) && is_filled_by_braces(scope, ty, depth))
}

/// The interfaces that an associated type must conform to.
pub(super) fn bounds(scope: Scope<'_>, requirement: DefRef) -> Vec<Ty> {
    let subject = scope.type_of(requirement);
    let inherited = scope.bases(requirement.def).into_iter().map(|base| scope.subst(base, &requirement.args));
    let constraints = scope.constraints(requirement.def).filter(|constraint| !constraint.is_optional);
    let written = constraints.filter(|it| scope.subst(it.subject, &requirement.args) == subject);
    inherited.chain(written.map(|it| scope.subst(it.bound, &requirement.args))).collect()
}

/// An existing type that can be an associated type of `this`.
pub(super) fn associated_type(scope: Scope<'_>, bounds: &[Ty], this: Ty) -> Option<Ty> {
    let candidates = [Ty::scalar(Scalar::Int), Ty::scalar(Scalar::Float), Ty::bool(), this];
    let fits = |ty: &Ty| bounds.iter().all(|bound| scope.conforms(*ty, *bound) || scope.same_type(*ty, *bound));
    candidates.into_iter().chain(bounds.iter().copied().filter(|bound| !scope.is_interface(*bound))).find(fits)
}
