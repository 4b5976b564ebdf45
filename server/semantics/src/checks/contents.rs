//! What a type holds, as far as that limits where it may be used.

use syntax::ast::{ItemKind, Modifiers};

use super::Checker;
use crate::def::Def;
use crate::handle::Handle;
use crate::memo::with_stack;
use crate::scope::Scope;
use crate::ty::{Ty, UNSIZED};

#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    /// An array with no length.
    pub(super) has_unsized: bool,
    pub(super) has_resource: bool,
    /// An array with no length, or a parameter block: neither can be an element.
    pub(super) has_unaddressable: bool,
}

/// The type with every array taken off.
pub(super) fn innermost(ty: Ty) -> Ty {
    std::iter::successors(Some(ty), |ty| Some(ty.as_array()?.0)).last().unwrap_or(ty)
}

pub(super) fn first_argument(ty: Ty) -> Ty {
    ty.as_named().and_then(|named| named.args.first().copied()).unwrap_or(Ty::error())
}

pub(super) fn is_unsized_array(ty: Ty) -> bool {
    ty.as_array().is_some_and(|(_, length)| length.as_int() == Some(UNSIZED))
}

/// The instance fields that a struct itself declares, with their types as it writes them.
pub(super) fn own_fields(scope: Scope<'_>, def: Def) -> impl Iterator<Item = (Def, Ty)> {
    let is_field = move |field: &Def| {
        let item = scope.item(*field);
        item.kind == ItemKind::Variable && !item.decorations.modifiers.contains(Modifiers::STATIC)
    };
    scope.children(def).filter(is_field).map(move |field| (field, scope.type_of(scope.identity(field))))
}

impl Checker<'_> {
    /// As in the compiler, what a struct holds does not depend on its generic arguments.
    pub(super) fn contents(&mut self, ty: Ty) -> Contents {
        if let Some((element, _)) = ty.as_array() {
            let mut contents = with_stack(|| self.contents(element));
            contents.has_unsized |= is_unsized_array(ty);
            contents.has_unaddressable |= is_unsized_array(ty);
            return contents;
        }
        match (Handle::of(self.scope, ty), ty.as_named()) {
            (Some(Handle::ParameterBlock), _) => Contents { has_unaddressable: true, ..Contents::default() },
            (Some(handle), _) => Contents { has_resource: handle.is_resource(), ..Contents::default() },
            (None, Some(named)) if !named.def.is_builtin() => with_stack(|| self.contents_of_fields(named.def)),
            _ => Contents::default(),
        }
    }

    pub(super) fn is_copyable(&self, ty: Ty) -> bool {
        ty.as_named()
            .is_none_or(|named| self.scope.item(named.def).decorations.attribute("__NonCopyableType").is_none())
    }

    fn contents_of_fields(&mut self, def: Def) -> Contents {
        if let Some(known) = self.found.contents.get(&def) {
            return *known;
        }
        let mut all = Contents::default();
        self.found.contents.insert(def, all);
        for (_, ty) in own_fields(self.scope, def) {
            let field = self.contents(ty);
            all.has_unsized |= field.has_unsized;
            all.has_resource |= field.has_resource;
            all.has_unaddressable |= field.has_unaddressable;
        }
        self.found.contents.insert(def, all);
        all
    }
}
