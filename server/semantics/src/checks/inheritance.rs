//! What a type may inherit from, and what an extension may extend.

use syntax::ast::{ExprId, ItemKind, Modifiers, Scalar};

use super::Checker;
use crate::codes;
use crate::ty::{Ty, TyKind};

/// From this version on structs do not inherit, and `dyn` restricts an interface.
const STRICT_VERSION: u32 = 2026;

pub(super) fn check(checker: &mut Checker<'_>) {
    if !crate::module::has_this(checker.item.kind) {
        return;
    }
    for (position, (written, base)) in written_bases(checker).into_iter().enumerate() {
        if checker.scope.is_interface(base) {
            check_interface_base(checker, written, base);
        } else if !base.has_errors() && !matches!(base.kind(), TyKind::Conjunction(_)) {
            check_concrete_base(checker, written, base, position);
        }
    }
    match checker.item.kind {
        ItemKind::Extension => check_extension(checker),
        ItemKind::Interface => check_interface(checker),
        _ => {}
    }
}

/// Empty if one of them depends on itself.
pub(super) fn written_bases(checker: &Checker<'_>) -> Vec<(ExprId, Ty)> {
    let (written, bases) = (&checker.item.bases, checker.scope.bases(checker.def));
    if written.len() == bases.len() { written.iter().copied().zip(bases).collect() } else { Vec::new() }
}

fn check_concrete_base(checker: &mut Checker<'_>, written: ExprId, base: Ty, position: usize) {
    let is_first = position == 0;
    let (def, shown) = (checker.def, checker.show(base));
    let kind = base.as_scalar().map(|_| ItemKind::Struct).or(checker.scope.kind_of(base));
    let is_strict = checker.scope.module.language_version >= STRICT_VERSION;
    let not_an_interface = format!("`{shown}` is not an interface");
    let not_first = format!("`{shown}` must come before the interfaces");
    match (checker.item.kind, kind) {
        (ItemKind::Interface, _) => checker.error(codes::INVALID_INTERFACE_BASE, def, not_an_interface),
        (ItemKind::Extension, _) => checker.error(codes::INVALID_EXTENSION_BASE, written, not_an_interface),
        (ItemKind::Struct, Some(ItemKind::Struct)) if is_strict => {
            let message = format!("a struct cannot inherit in Slang 2026; make `{shown}` a field");
            checker.error(codes::INVALID_STRUCT_BASE, def, message);
        }
        (ItemKind::Struct, Some(ItemKind::Struct)) if is_closed(checker, base) => {
            let message = format!("`{shown}` is of another module, so it must be `[open]` to be a base");
            checker.error(codes::BASE_NOT_OPEN, written, message);
        }
        (ItemKind::Struct, Some(ItemKind::Struct)) if is_first => {
            let message = format!("Slang 2026 will not let a struct inherit; make `{shown}` a field");
            checker.warning(codes::STRUCT_INHERITANCE, written, message);
        }
        (ItemKind::Struct, Some(ItemKind::Struct)) => checker.error(codes::STRUCT_BASE_NOT_FIRST, written, not_first),
        (ItemKind::Struct, _) => checker.error(codes::INVALID_STRUCT_BASE, def, not_an_interface),
        (ItemKind::Class, Some(ItemKind::Class)) if is_first => {}
        (ItemKind::Class, Some(ItemKind::Class)) => checker.error(codes::CLASS_BASE_NOT_FIRST, written, not_first),
        (ItemKind::Class, _) => {
            checker.error(codes::INVALID_CLASS_BASE, def, format!("`{shown}` is neither a class nor an interface"))
        }
        (_, Some(ItemKind::Struct)) if !is_first => checker.error(codes::ENUM_BASE_NOT_FIRST, written, not_first),
        (_, Some(ItemKind::Struct)) => {
            if !base.as_scalar().is_some_and(|scalar| scalar.is_integer() || scalar == Scalar::Bool) {
                let message = format!("an enum's values are integers, not `{shown}`");
                checker.error(codes::ENUM_TAG_NOT_INTEGER, written, message);
            }
        }
        _ => checker.error(
            codes::INVALID_ENUM_BASE,
            def,
            format!("`{shown}` is neither an integer type nor an interface"),
        ),
    }
}

fn is_closed(checker: &Checker<'_>, base: Ty) -> bool {
    base.as_named().is_none_or(|named| {
        named.def.module != checker.def.module && checker.scope.item(named.def).decorations.attribute("open").is_none()
    })
}

fn check_interface_base(checker: &mut Checker<'_>, written: ExprId, base: Ty) {
    let Some(interface) = base.as_named().map(|named| named.def) else { return };
    let (decorations, name) = (&checker.scope.item(interface).decorations, checker.name_of(interface));
    let is_com = decorations.attribute("COM").is_some();
    let is_dyn = decorations.modifiers.contains(Modifiers::DYN);
    match checker.item.kind {
        _ if interface.module != checker.def.module && decorations.attribute("sealed").is_some() => {
            let message = format!("`{name}` is sealed: only its own module's types conform to it");
            checker.error(codes::SEALED_BASE, written, message);
        }
        ItemKind::Interface if is_com && checker.attribute("COM").is_none() => {
            let message = format!("`{name}` is a COM interface, so this must be one too");
            checker.error(codes::COM_BASE_OF_PLAIN_INTERFACE, written, message);
        }
        ItemKind::Struct if is_com => checker.error(
            codes::COM_NEEDS_CLASS,
            written,
            format!("only a class can conform to the COM interface `{name}`"),
        ),
        _ if !restricts_dyn(checker) => {}
        ItemKind::Interface if checker.has(Modifiers::DYN) && !is_dyn => {
            let message = format!("a `dyn` interface cannot inherit from `{name}`, which is not `dyn`");
            checker.error(codes::DYN_WITH_PLAIN_BASE, written, message);
        }
        ItemKind::Extension if is_dyn => checker.error(
            codes::DYN_BY_EXTENSION,
            written,
            format!("an extension cannot add the `dyn` interface `{name}`"),
        ),
        ItemKind::Struct | ItemKind::Interface if is_dyn && !checker.item.generics.is_empty() => {
            let message = format!("a generic type cannot conform to the `dyn` interface `{name}`");
            checker.error(codes::DYN_TYPE_GENERIC, written, message);
        }
        ItemKind::Struct if is_dyn => check_dyn_fields(checker, name),
        _ => {}
    }
}

/// A `dyn` value is copied as plain bytes.
fn check_dyn_fields(checker: &mut Checker<'_>, interface: syntax::Name) {
    for (field, ty) in super::contents::own_fields(checker.scope, checker.def) {
        let (code, what) = match checker.contents(ty) {
            contents if contents.has_unsized => (codes::DYN_TYPE_UNSIZED, "an array with no length"),
            contents if contents.has_resource => (codes::DYN_TYPE_WITH_RESOURCE, "a resource"),
            _ if !checker.is_copyable(ty) => (codes::DYN_TYPE_UNCOPYABLE, "something that cannot be copied"),
            _ => continue,
        };
        checker.error(code, field, format!("a type with the `dyn` interface `{interface}` cannot hold {what}"));
    }
}

fn restricts_dyn(checker: &Checker<'_>) -> bool {
    let db = checker.scope.db;
    let is_lifted = || checker.def.module.primary_unit().is_some_and(|unit| unit.options(db).get(db).experimental);
    checker.scope.module.language_version >= STRICT_VERSION && !is_lifted()
}

fn check_extension(checker: &mut Checker<'_>) {
    let scope = checker.scope;
    let target = scope.type_of(scope.identity(checker.def));
    if let Some(written) = checker.item.ty
        && scope.is_interface(target)
    {
        let shown = checker.show(target);
        let message =
            format!("an interface cannot be extended; `extension<T : {shown}> T` extends the types that conform");
        checker.error(codes::EXTENSION_OF_INTERFACE, written, message);
    }
    let is_nameless = match target.kind() {
        TyKind::Param(_) => checker.item.constraints.is_empty(),
        kind => matches!(kind, TyKind::Conjunction(_) | TyKind::Function { .. }),
    };
    if let Some(written) = checker.item.ty
        && is_nameless
    {
        let message = "only a named type, or a parameter with a bound, can be extended";
        checker.error(codes::NOT_EXTENSIBLE, written, message);
    }
    for member in scope.children(checker.def) {
        let item = scope.item(member);
        if item.kind == ItemKind::Constructor && item.has_body && item.params.is_empty() && item.generics.is_empty() {
            let message = "an extension cannot add a constructor with no parameters";
            checker.error(codes::DEFAULT_CONSTRUCTOR_IN_EXTENSION, member, message);
        } else if item.kind == ItemKind::Variable
            && item.decorations.modifiers & (Modifiers::EXTERN | Modifiers::STATIC) == Modifiers::EXTERN
            // The compiler looks for the field before it has resolved the extended type (slang-check-modifier.cpp).
&& (checker.item.bases.is_empty() || scope.members_named(target, item.name.name).len() < 2)
        {
            let message =
                format!("an extension cannot declare a field of `{}`, not even as `extern`", checker.show(target));
            checker.error(codes::EXTERN_MISMATCH, member, message);
        }
    }
}

fn check_interface(checker: &mut Checker<'_>) {
    let scope = checker.scope;
    let is_dyn = checker.has(Modifiers::DYN) && restricts_dyn(checker);
    if is_dyn && !checker.item.generics.is_empty() {
        checker.error(codes::GENERIC_DYN_INTERFACE, checker.def, "a `dyn` interface cannot be generic");
    }
    for member in scope.children(checker.def) {
        let item = scope.item(member);
        let (code, what) = match item.kind {
            ItemKind::AssociatedType if checker.attribute("COM").is_some() => {
                checker.error(codes::COM_ASSOCIATED_TYPE, member, "a COM interface cannot have an associated type");
                continue;
            }
            _ if !is_dyn => continue,
            ItemKind::AssociatedType => (codes::DYN_ASSOCIATED_TYPE, "an associated type"),
            ItemKind::Function if !item.generics.is_empty() => (codes::DYN_GENERIC_METHOD, "a generic method"),
            ItemKind::Function if item.decorations.attribute("mutating").is_some() => {
                (codes::DYN_MUTATING_METHOD, "a mutating method")
            }
            ItemKind::Function if !super::derivatives::Modes::marked(item).is_none() => {
                (codes::DYN_DIFFERENTIABLE_METHOD, "a differentiable method")
            }
            _ => continue,
        };
        checker.error(code, member, format!("a `dyn` interface cannot have {what}"));
    }
}
