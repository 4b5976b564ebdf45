//! Handles for modules and declarations: the way in for the layers above.

use std::num::NonZeroU32;
use std::sync::Arc;

use salsa::plumbing::{AsId, FromId};
use syntax::ast::{Body, Item, ItemId, ItemKind, ItemPlace, Modifiers};
use syntax::{FileId, Location, Name};

use crate::composition::{Import, composition};
use crate::db::Db;
use crate::diagnostic::{Part, Site};
use crate::frozen;
use crate::ir::Ir;
use crate::limits::lower_within_limits;
use crate::ty::List;
use crate::unit::Unit;

/// A built-in module, or one of the user's. It is one number, since nearly every type, node and key holds some.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ModuleId(NonZeroU32);

/// A declaration. It stays valid while its module's item trees are unchanged, so across edits to bodies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Def {
    pub module: ModuleId,
    /// Counts through the module's units, in order of declaration.
    pub index: u32,
}

/// A declaration with arguments for the generic parameters in its scope, outermost first.
/// An interface's `This` follows the interface's own parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DefRef {
    pub def: Def,
    pub args: List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    Private,
    Internal,
    Public,
}

impl ModuleId {
    pub const CORE: ModuleId = ModuleId(NonZeroU32::new(1).unwrap());
    pub const GLSL: ModuleId = ModuleId(NonZeroU32::new(2).unwrap());
    const FIRST_OF_USER: NonZeroU32 = NonZeroU32::new(3).unwrap();

    /// The user's module whose primary unit this is.
    pub fn of(primary: Unit) -> ModuleId {
        ModuleId(ModuleId::FIRST_OF_USER.saturating_add(primary.as_id().index()))
    }

    #[inline]
    pub fn is_builtin(self) -> bool {
        self.0 < ModuleId::FIRST_OF_USER
    }

    pub fn builtin(self) -> Option<&'static builtins::BuiltinModule> {
        match self {
            ModuleId::CORE => Some(&builtins::library().core),
            ModuleId::GLSL => Some(&builtins::library().glsl),
            _ => None,
        }
    }

    #[inline]
    pub fn primary_unit(self) -> Option<Unit> {
        let index = self.0.get().checked_sub(ModuleId::FIRST_OF_USER.get())?;
        // No unit is freed, so an index has only its first generation.
        Some(Unit::from_id(salsa::Id::from_index(index)))
    }

    /// The primary unit, then those that it `__include`s.
    pub fn units(self, db: &dyn Db) -> impl Iterator<Item = Unit> {
        self.data(db).parts.iter().map(|part| part.unit)
    }

    /// The files whose text makes up the module.
    pub fn files(self, db: &dyn Db) -> impl Iterator<Item = FileId> {
        self.units(db).flat_map(move |unit| unit.preprocessed(db).files.iter().copied())
    }

    /// Every declaration, members included; parents come first.
    pub fn defs(self, db: &dyn Db) -> impl Iterator<Item = Def> + use<> {
        (0..self.data(db).item_count()).map(move |index| Def { module: self, index })
    }

    /// As [`ModuleId::defs`], with their items. The module is looked up once, and not for each of them.
    pub fn items(self, db: &dyn Db) -> impl Iterator<Item = (Def, &Item)> {
        let module = self.data(db);
        (0..module.item_count()).map(move |index| (Def { module: self, index }, module.item(index)))
    }

    /// The declaration that an item of one of the module's units is.
    pub fn def(self, db: &dyn Db, unit: Unit, item: ItemId) -> Option<Def> {
        let part = self.data(db).parts.iter().find(|part| part.unit == unit)?;
        Some(Def { module: self, index: part.first + item.0 })
    }

    /// Its `import`, `__include` and `implementing` declarations, with what each one names.
    pub fn imports(self, db: &dyn Db) -> &[Import] {
        self.primary_unit().map_or(&[], |unit| &composition(db, unit).imports)
    }

    /// This module and all that it imports, directly or not, each once. Built-in modules are left out.
    pub fn with_dependencies(self, db: &dyn Db) -> Vec<ModuleId> {
        let mut found = vec![self];
        let mut seen = rustc_hash::FxHashSet::from_iter([self]);
        let mut next = 0;
        while let Some(module) = found.get(next) {
            let imported = module.imports(db).iter().filter_map(|import| import.module);
            found.extend(imported.filter(|module| !module.is_builtin() && seen.insert(*module)));
            next += 1;
        }
        found
    }

    /// 2018 for a legacy module, in which everything is public by default.
    pub fn language_version(self, db: &dyn Db) -> u32 {
        self.data(db).language_version
    }

    pub fn is_legacy(self, db: &dyn Db) -> bool {
        self.data(db).is_legacy()
    }

    /// An import or include that it sees is missing, so unknown names prove nothing.
    pub fn is_incomplete(self, db: &dyn Db) -> bool {
        self.data(db).is_incomplete
    }

    /// False if nothing is `extern` in it, or in what it imports, directly or not.
    pub fn may_have_externs(self, db: &dyn Db) -> bool {
        self.data(db).may_have_externs
    }

    /// It has no source. At most its declarations are known, without their bodies and attributes.
    pub fn is_precompiled(self, db: &dyn Db) -> bool {
        !self.is_builtin() && self.data(db).is_precompiled
    }
}

impl std::fmt::Debug for ModuleId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.primary_unit() {
            Some(unit) => unit.fmt(formatter),
            None if *self == ModuleId::CORE => formatter.write_str("Core"),
            None => formatter.write_str("Glsl"),
        }
    }
}

impl Def {
    pub fn item(self, db: &dyn Db) -> &Item {
        self.module.data(db).item(self.index)
    }

    pub fn kind(self, db: &dyn Db) -> ItemKind {
        self.item(db).kind
    }

    pub fn name(self, db: &dyn Db) -> Name {
        self.item(db).name.name
    }

    /// Whether the host means it by this name, which may be qualified with `.` or `::`.
    pub fn is_called(self, db: &dyn Db, name: &str) -> bool {
        let mut own = self.ancestors(db);
        let mut steps = name.rsplit(['.', ':']).filter(|step| !step.is_empty());
        !name.is_empty() && steps.all(|step| own.next().is_some_and(|def| def.name(db) == step.trim()))
    }

    #[inline]
    pub fn is_builtin(self) -> bool {
        self.module.is_builtin()
    }

    pub fn parent(self, db: &dyn Db) -> Option<Def> {
        self.module.data(db).parent(self)
    }

    /// This declaration, then its parents.
    pub fn ancestors(self, db: &dyn Db) -> impl Iterator<Item = Def> {
        let module = self.module.data(db);
        std::iter::successors(Some(self), |def| module.parent(*def))
    }

    pub fn children(self, db: &dyn Db) -> impl Iterator<Item = Def> {
        self.module.data(db).children(self)
    }

    pub fn visibility(self, db: &dyn Db) -> Visibility {
        self.module.data(db).visibility(self)
    }

    /// Whether it is used without an instance: all but the instance members of types.
    pub fn is_static(self, db: &dyn Db) -> bool {
        self.module.data(db).is_static(self)
    }

    pub fn has(self, db: &dyn Db, modifiers: Modifiers) -> bool {
        self.item(db).decorations.modifiers.intersects(modifiers)
    }

    /// Its unit, and its item there. None for a built-in.
    pub fn origin(self, db: &dyn Db) -> Option<(Unit, ItemId)> {
        self.module.data(db).origin(self)
    }

    /// Changes with every edit to its unit.
    pub fn place(self, db: &dyn Db) -> Option<ItemPlace> {
        let (unit, item) = self.origin(db)?;
        Some(unit.parsed(db).places[item.0 as usize])
    }

    pub fn name_site(self, db: &dyn Db) -> Site {
        Site::new(self, Part::Header, self.item(db).name.span())
    }

    pub fn name_location(self, db: &dyn Db) -> Option<Location> {
        self.name_site(db).location(db)
    }

    pub fn body(self, db: &dyn Db) -> Option<&Arc<Body>> {
        match self.module.builtin() {
            Some(builtin) => builtin.body(ItemId(self.index)),
            None if !self.item(db).has_body => None,
            None if self.frozen(db).is_some() => self.parsed_body(db),
            None => body(db, DefKey::new(db, self)).as_ref(),
        }
    }

    fn parsed_body(self, db: &dyn Db) -> Option<&Arc<Body>> {
        let (unit, item) = self.origin(db)?;
        unit.parsed(db).bodies[item.0 as usize].as_ref()
    }

    /// Its types, attribute arguments, default arguments and initialiser, checked.
    pub fn header_ir(self, db: &dyn Db) -> &Ir {
        self.ir(db, Part::Header)
    }

    /// Its body, checked; empty if it has none.
    pub fn body_ir(self, db: &dyn Db) -> &Ir {
        self.ir(db, Part::Body)
    }

    pub fn ir(self, db: &dyn Db, part: Part) -> &Ir {
        match (self.frozen(db), part) {
            (Some(declaration), _) => declaration.ir(part, || self.lower(db, part)),
            (None, Part::Header) => header_ir(db, DefKey::intern(db, self)),
            (None, Part::Body) => body_ir(db, DefKey::intern(db, self)),
        }
    }

    #[inline(never)]
    fn lower(self, db: &dyn Db, part: Part) -> Ir {
        lower_within_limits(db, self, || match part {
            Part::Header => crate::lower::header(db, self),
            Part::Body => crate::lower::body(db, self),
        })
    }

    #[inline]
    fn frozen(self, db: &dyn Db) -> Option<&frozen::Declaration> {
        db.frozen(self.module.primary_unit()?)?.declarations.get(self.index as usize)
    }
}

/// A [`Def`] as the key of a query.
// SAFETY: with `revisions = usize::MAX` salsa frees no key while its database lives, and none is kept longer.
#[salsa::interned(unsafe(no_lifetime), revisions = usize::MAX, debug, constructor = intern)]
pub struct DefKey {
    #[returns(copy)]
    pub def: Def,
}

impl DefKey {
    pub fn new(db: &dyn Db, def: Def) -> DefKey {
        match def.frozen(db) {
            Some(declaration) => *declaration.key.get_or_init(|| DefKey::intern(db, def)),
            None => DefKey::intern(db, def),
        }
    }
}

/// The firewall between an edit to one body and the others of its unit.
#[salsa::tracked(returns(ref))]
fn body(db: &dyn Db, key: DefKey) -> Option<Arc<Body>> {
    key.def(db).parsed_body(db).cloned()
}

#[salsa::tracked(returns(ref))]
fn header_ir(db: &dyn Db, key: DefKey) -> Ir {
    key.def(db).lower(db, Part::Header)
}

#[salsa::tracked(returns(ref))]
fn body_ir(db: &dyn Db, key: DefKey) -> Ir {
    key.def(db).lower(db, Part::Body)
}
