//! The point of view from which names and types are resolved.

use syntax::Name;
use syntax::ast::{Item, ItemId, ItemKind};

use crate::db::Db;
use crate::def::{Def, ModuleId, Visibility};
use crate::module::Module;
use crate::ty::Ty;
use crate::unit::Unit;

/// A place in a program: its module decides which names and extensions are visible, and its
/// declaration which generic constraints hold.
///
/// Its methods answer every question about declarations and types. They are spread over `solve/`,
/// by subject.
#[derive(Clone, Copy)]
pub struct Scope<'db> {
    pub db: &'db dyn Db,
    pub(crate) module: &'db Module,
    pub(crate) owner: Option<Def>,
}

impl<'db> Scope<'db> {
    /// The top level of a module.
    pub fn of_module(db: &'db dyn Db, module: ModuleId) -> Scope<'db> {
        Scope { db, module: module.data(db), owner: None }
    }

    /// The inside of a declaration.
    pub fn of(db: &'db dyn Db, def: Def) -> Scope<'db> {
        Scope { db, module: def.module.data(db), owner: Some(def) }
    }

    /// As [`Scope::of`], but mostly without asking salsa for the module.
    pub fn inside(self, def: Def) -> Scope<'db> {
        Scope { module: self.module_of(def), owner: Some(def), ..self }
    }

    #[inline]
    pub(crate) fn module_of(self, def: Def) -> &'db Module {
        if def.module == self.module.id { self.module } else { self.module.other(self.db, def.module) }
    }

    #[inline(always)]
    pub fn item(self, def: Def) -> &'db Item {
        self.module_of(def).item(def.index)
    }

    #[inline]
    pub fn kind(self, def: Def) -> ItemKind {
        self.item(def).kind
    }

    pub fn parent(self, def: Def) -> Option<Def> {
        self.module_of(def).parent(def)
    }

    pub(crate) fn children(self, def: Def) -> impl Iterator<Item = Def> + use<'db> {
        self.module_of(def).children(def)
    }

    pub fn name(self, def: Def) -> Name {
        self.item(def).name.name
    }

    /// As [`Def::origin`].
    pub fn origin(self, def: Def) -> Option<(Unit, ItemId)> {
        self.module_of(def).origin(def)
    }

    pub fn visibility(self, def: Def) -> Visibility {
        self.module_of(def).visibility(def)
    }

    /// As [`ModuleId::is_precompiled`], for the declaration's module.
    pub fn is_precompiled(self, def: Def) -> bool {
        self.module_of(def).is_precompiled
    }

    /// The enclosing declarations, innermost first.
    pub(crate) fn enclosing(self) -> impl Iterator<Item = Def> + use<'db> {
        std::iter::successors(self.owner, move |def| self.parent(*def))
    }

    /// The kind of declaration that a type names.
    pub fn kind_of(self, ty: Ty) -> Option<ItemKind> {
        if ty.is_vector_matrix_or_array() {
            return Some(ItemKind::Struct);
        }
        ty.as_named().map(|named| self.kind(named.def))
    }

    pub fn is_interface(self, ty: Ty) -> bool {
        self.kind_of(ty) == Some(ItemKind::Interface)
    }

    pub(crate) fn is_requirement(self, def: Def) -> bool {
        self.parent(def).is_some_and(|parent| self.kind(parent) == ItemKind::Interface)
    }
}
