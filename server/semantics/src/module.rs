//! A module's declarations, and the facts about them that are worked out on demand.
//!
//! A `Module` is rebuilt whenever its item trees or those of any module below it change, so whatever
//! it caches is a pure function of what salsa tracks for it. That gives a body a handful of
//! dependencies in place of thousands, and is what makes revalidation after an edit fast.

use std::sync::{Arc, LazyLock, OnceLock};

use itertools::Itertools;
use once_cell::race::OnceBox;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use syntax::ast::{Item, ItemId, ItemKind, ItemTree, Modifiers};
use syntax::{Code, Name, Severity};

use crate::codes;
use crate::composition::{closes_cycle, composition};
use crate::db::{Contents, Db};
use crate::def::{Def, ModuleId, Visibility};
use crate::frozen::Entry;
use crate::locate::is_precompiled;
use crate::memo::with_stack;
use crate::options::CompileOptions;
use crate::solve::{Caches, Facts};
use crate::unit::Unit;

const LEGACY: u32 = 2018;
const FACTS_PER_RUN: usize = 4;
/// After an `#include` that was not found, an `#error`, which mostly says that a macro is missing, or a macro that
/// could not be expanded, declarations may be missing too.
const MISSING_TEXT: [Code; 3] = [codes::MISSING_HEADER, codes::ERROR_DIRECTIVE, codes::MACRO_ARGUMENT_COUNT];

pub(crate) struct ModulePart {
    pub(crate) unit: Unit,
    tree: Arc<ItemTree>,
    /// The index of its first declaration.
    pub(crate) first: u32,
}

pub(crate) struct Module {
    pub(crate) id: ModuleId,
    pub(crate) parts: Vec<ModulePart>,
    builtin: Option<&'static builtins::BuiltinModule>,
    pub(crate) language_version: u32,
    default_visibility: Visibility,
    pub(crate) is_glsl: bool,
    pub(crate) sees_glsl: bool,
    pub(crate) is_incomplete: bool,
    pub(crate) is_precompiled: bool,
    /// False if nothing is `extern` in it, or in what it imports, directly or not.
    pub(crate) may_have_externs: bool,
    /// As in [`CompileOptions`].
    pub(crate) no_short_circuit: bool,
    pub(crate) unknown_image_formats: bool,
    /// The user's modules whose names it sees: its imports, and what those export.
    pub(crate) visible: Vec<ModuleId>,
    /// The same, at hand. It is rebuilt with each of them, so whoever has read it need not ask salsa for those.
    neighbours: FxHashMap<ModuleId, Arc<Module>>,
    exported: Vec<ModuleId>,
    exports_incomplete: bool,
    /// Imports that were left out because they lead back here.
    pub(crate) cyclic_imports: Vec<Def>,
    /// By the path of their namespace, which is empty at the top level, and their name.
    names: FxHashMap<(Name, Name), SmallVec<[u32; 2]>>,
    /// Declarations that attach a derivative to another function.
    pub(crate) derivatives: Vec<Def>,
    extensions: Vec<Def>,
    /// By the path of their namespace.
    pub(crate) usings: FxHashMap<Name, Vec<Def>>,
    /// The paths of the namespaces that declare each name.
    spaces_by_name: OnceLock<FxHashMap<Name, Vec<Name>>>,
    item_count: u32,
    /// In runs, since neighbours are asked about together, and most built-ins never.
    facts: Box<[OnceBox<[Facts; FACTS_PER_RUN]>]>,
    pub(crate) caches: Caches,
}

impl ModuleId {
    #[inline]
    pub(crate) fn data(self, db: &dyn Db) -> &Module {
        static CORE: LazyLock<Module> = LazyLock::new(|| Module::of_builtins(ModuleId::CORE));
        static GLSL: LazyLock<Module> = LazyLock::new(|| Module::of_builtins(ModuleId::GLSL));
        match self.primary_unit() {
            Some(unit) => source_module(db, unit),
            None if self == ModuleId::CORE => &CORE,
            None => &GLSL,
        }
    }
}

/// Keeps salsa's long lookup out of the callers, most of which ask for a built-in module.
#[inline(never)]
fn source_module(db: &dyn Db, primary: Unit) -> &Module {
    let Some(frozen) = &db.files().frozen else { return module(db, primary) };
    if let Some(entry) = frozen.get(primary) {
        return &entry.module;
    }
    let module = module(db, primary);
    frozen.insert(primary, || Entry::new(module.clone(), primary.preprocessed(db).clone(), primary.parsed(db).clone()));
    module
}

#[salsa::tracked(returns(ref), no_eq)]
fn module(db: &dyn Db, primary: Unit) -> Arc<Module> {
    let composition = composition(db, primary);
    let mut module = Module::empty(ModuleId::of(primary));
    let mut count = 0;
    for &unit in &composition.units {
        db.sharing().note_analysed(unit);
        let tree = unit.item_tree(db).clone();
        let first = count;
        count += tree.items.len() as u32;
        module.may_have_externs |= tree.items.iter().any(|item| item.decorations.modifiers.contains(Modifiers::EXTERN));
        module.parts.push(ModulePart { unit, tree, first });
        module.exports_incomplete |= *lacks_text(db, unit);
    }
    module.set_item_count(count);
    module.is_glsl = primary.is_glsl(db);
    module.sees_glsl = module.is_glsl;
    let options = primary.options(db).get(db);
    module.choose_language(options.language_version);
    module.index_names(options);
    module.no_short_circuit = options.no_short_circuit;
    module.unknown_image_formats = options.unknown_image_formats;
    module.is_precompiled = is_precompiled(db.path(primary.file(db)));
    if module.is_precompiled {
        module.exports_incomplete |= primary.parsed(db).problems.iter().any(|it| it.severity == Severity::Error);
    }

    for import in composition.imports.iter().filter(|import| import.kind != ItemKind::Implementing) {
        let mut is_incomplete = import.is_missing();
        match import.module {
            Some(id) if id.primary_unit().is_some_and(|unit| closes_cycle(db, primary, unit)) => {
                module.cyclic_imports.push(import.def);
                module.may_have_externs = true;
                is_incomplete = true;
            }
            Some(id) => {
                let imported = with_stack(|| id.data(db));
                let seen = std::iter::once(id).chain(imported.exported.iter().copied());
                module.visible.extend(seen.clone());
                if import.is_exported {
                    module.exported.extend(seen);
                }
                module.may_have_externs |= imported.may_have_externs;
                is_incomplete = imported.exports_incomplete;
            }
            None => {}
        }
        module.is_incomplete |= is_incomplete;
        module.exports_incomplete |= is_incomplete && (import.is_exported || import.kind == ItemKind::Include);
    }
    module.is_incomplete |= module.exports_incomplete;
    module.sees_glsl |= module.visible.contains(&ModuleId::GLSL);
    module.visible = module.visible.iter().copied().filter(|id| !id.is_builtin()).unique().collect();
    module.exported = module.exported.iter().copied().unique().collect();
    let neighbours = module.visible.iter().filter_map(|&id| Some((id, self::module(db, id.primary_unit()?).clone())));
    module.neighbours = neighbours.collect();
    Arc::new(module)
}

crate::query!(fn lacks_text(Unit) -> bool = has_missing_text);

fn has_missing_text(db: &dyn Db, unit: Unit) -> bool {
    let preprocessed = unit.preprocessed(db);
    preprocessed.problems.iter().any(|problem| MISSING_TEXT.contains(&problem.code))
        || preprocessed.files.iter().any(|&file| matches!(db.contents(file), Contents::Unreadable(_)))
}

impl Module {
    fn empty(id: ModuleId) -> Module {
        Module {
            id,
            parts: Vec::new(),
            builtin: None,
            language_version: LEGACY,
            default_visibility: Visibility::Public,
            is_glsl: false,
            sees_glsl: false,
            is_incomplete: false,
            is_precompiled: false,
            may_have_externs: false,
            no_short_circuit: false,
            unknown_image_formats: false,
            visible: Vec::new(),
            neighbours: FxHashMap::default(),
            exported: Vec::new(),
            exports_incomplete: false,
            cyclic_imports: Vec::new(),
            names: FxHashMap::default(),
            derivatives: Vec::new(),
            extensions: Vec::new(),
            usings: FxHashMap::default(),
            spaces_by_name: OnceLock::new(),
            item_count: 0,
            facts: Box::default(),
            caches: Caches::default(),
        }
    }

    fn of_builtins(id: ModuleId) -> Module {
        let builtin = id.builtin().expect("only built-in modules come here");
        let is_glsl = id == ModuleId::GLSL;
        let mut module = Module {
            builtin: Some(builtin),
            language_version: 2025,
            default_visibility: if is_glsl { Visibility::Internal } else { Visibility::Public },
            sees_glsl: is_glsl,
            ..Module::empty(id)
        };
        module.set_item_count(builtin.item_count() as u32);
        module
    }

    fn set_item_count(&mut self, count: u32) {
        self.item_count = count;
        self.facts = (0..(count as usize).div_ceil(FACTS_PER_RUN)).map(|_| OnceBox::new()).collect();
    }

    /// A module stops being legacy by saying so, or by using `module`, `__include` or a visibility.
    fn choose_language(&mut self, requested: Option<u32>) {
        let tree = self.parts[0].tree.clone();
        let visibilities = Modifiers::PUBLIC | Modifiers::INTERNAL | Modifiers::PRIVATE;
        let is_modern = tree.items.iter().any(|item| {
            matches!(item.kind, ItemKind::Module | ItemKind::Include)
                || item.decorations.modifiers.intersects(visibilities)
        });
        let version = tree.language_version.or(requested).unwrap_or(LEGACY);
        self.language_version = if version == LEGACY && is_modern { 2025 } else { version };
        let header = tree.items.iter().find(|item| item.kind == ItemKind::Module);
        if !self.is_legacy() && !header.is_some_and(|item| item.decorations.modifiers.contains(Modifiers::PUBLIC)) {
            self.default_visibility = Visibility::Internal;
        }
    }

    fn index_names(&mut self, options: &CompileOptions) {
        // The namespace in which each declaration's children are found, if any.
        let mut spaces: Vec<Option<Name>> = Vec::with_capacity(self.item_count as usize);
        for index in 0..self.item_count() {
            let def = Def { module: self.id, index };
            let item = self.item(index);
            let (kind, name) = (item.kind, item.name.name);
            let space = self.parent(def).map_or(Some(Name::default()), |parent| spaces[parent.index as usize]);
            let is_unscoped = options.unscoped_enums
                && kind == ItemKind::Enum
                && !item.decorations.modifiers.contains(Modifiers::CLASS);
            let is_derivative = kind == ItemKind::FunctionExtension
                || item.decorations.attributes.iter().any(|attribute| {
                    attribute.name.ends_with("DerivativeOf") || attribute.name == "PrimalSubstituteOf"
                });
            spaces.push(match kind {
                ItemKind::Namespace => space.map(|outer| join_path(outer, name)),
                _ if is_transparent(item) || is_unscoped => space,
                _ => None,
            });
            match (kind, space) {
                (ItemKind::Extension, _) => self.extensions.push(def),
                (ItemKind::Using, Some(space)) => self.usings.entry(space).or_default().push(def),
                (_, Some(space)) if declares_name(kind) => self.names.entry((space, name)).or_default().push(index),
                _ => {}
            }
            if is_derivative {
                self.derivatives.push(def);
            }
        }
    }

    /// Another module, for a query that has read this one.
    #[inline]
    pub(crate) fn other<'db>(&'db self, db: &'db dyn Db, id: ModuleId) -> &'db Module {
        if id.is_builtin() { id.data(db) } else { self.other_of_user(db, id) }
    }

    fn other_of_user<'db>(&'db self, db: &'db dyn Db, id: ModuleId) -> &'db Module {
        match self.neighbours.get(&id) {
            Some(neighbour) => neighbour,
            None => id.data(db),
        }
    }

    pub(crate) fn is_legacy(&self) -> bool {
        self.language_version == LEGACY
    }

    pub(crate) fn item_count(&self) -> u32 {
        self.item_count
    }

    pub(crate) fn origin(&self, def: Def) -> Option<(Unit, ItemId)> {
        let part = self.part(def.index)?;
        Some((part.unit, ItemId(def.index - part.first)))
    }

    fn part(&self, index: u32) -> Option<&ModulePart> {
        match self.parts.as_slice() {
            [only] => Some(only),
            parts => parts[..parts.partition_point(|part| part.first <= index)].last(),
        }
    }

    #[inline(always)]
    pub(crate) fn item(&self, index: u32) -> &Item {
        match (self.parts.as_slice(), self.builtin) {
            ([only], _) => &only.tree[ItemId(index)],
            (_, Some(builtin)) => builtin.item(ItemId(index)),
            _ => self.item_among_many(index),
        }
    }

    pub(crate) fn kind_and_name(&self, index: u32) -> (ItemKind, Name) {
        match self.builtin {
            Some(builtin) => builtin.kind_and_name(ItemId(index)),
            None => (self.item(index).kind, self.item(index).name.name),
        }
    }

    #[cold]
    fn item_among_many(&self, index: u32) -> &Item {
        let part = self.part(index).expect("a module has a unit");
        &part.tree[ItemId(index - part.first)]
    }

    #[inline]
    fn sibling(&self, def: Def, item: ItemId) -> Def {
        let first = if self.parts.len() > 1 { self.part(def.index).map_or(0, |part| part.first) } else { 0 };
        Def { index: first + item.0, ..def }
    }

    #[inline]
    pub(crate) fn parent(&self, def: Def) -> Option<Def> {
        Some(self.sibling(def, self.item(def.index).parent?))
    }

    pub(crate) fn children(&self, def: Def) -> impl Iterator<Item = Def> {
        self.item(def.index).children.iter().map(move |child| self.sibling(def, *child))
    }

    pub(crate) fn facts(&self, def: Def) -> &Facts {
        let index = def.index as usize;
        &self.facts[index / FACTS_PER_RUN].get_or_init(Box::default)[index % FACTS_PER_RUN]
    }

    /// The module's own declarations of a name in a namespace.
    pub(crate) fn named(&self, space: Name, name: Name) -> SmallVec<[Def; 2]> {
        let def = |index| Def { module: self.id, index };
        let Some(builtin) = self.builtin else { return self.own_named(space, name).collect() };
        let mut path = space.split(':').filter(|step| !step.is_empty()).chain([name.as_str()]);
        let roots = builtin.named(path.next().unwrap_or_default()).into_iter().map(|id| def(id.0)).collect();
        let mut found: SmallVec<[Def; 2]> = path.fold(roots, |outer, step| {
            outer
                .iter()
                .flat_map(|def| self.children(*def))
                .filter(|def| self.item(def.index).name.name == step)
                .collect()
        });
        found.retain(|def| declares_name(builtin.kind(ItemId(def.index))));
        found
    }

    /// As [`Module::named`], for one of the user's modules.
    pub(crate) fn own_named(&self, space: Name, name: Name) -> impl Iterator<Item = Def> {
        let indices = self.names.get(&(space, name)).map_or(&[][..], SmallVec::as_slice);
        indices.iter().map(|&index| Def { module: self.id, index })
    }

    pub(crate) fn spaces_declaring(&self, name: Name) -> &[Name] {
        let index = self.spaces_by_name.get_or_init(|| {
            let mut index: FxHashMap<Name, Vec<Name>> = FxHashMap::default();
            for &(space, name) in self.names.keys() {
                index.entry(name).or_default().push(space);
            }
            index
        });
        index.get(&name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn declared_names(&self) -> impl Iterator<Item = Name> {
        self.names.keys().map(|(_, name)| *name)
    }

    /// The user's declarations in a namespace.
    pub(crate) fn all_in(&self, space: Name) -> impl Iterator<Item = Def> {
        let indices = self.names.iter().filter(|(key, _)| key.0 == space).flat_map(|(_, indices)| indices);
        indices.sorted().map(|index| Def { module: self.id, index: *index })
    }

    pub(crate) fn extensions(&self) -> Vec<Def> {
        let Some(builtin) = self.builtin else { return self.extensions.clone() };
        builtin.named("extension").into_iter().map(|id| Def { module: self.id, index: id.0 }).collect()
    }

    pub(crate) fn visibility(&self, def: Def) -> Visibility {
        let item = self.item(def.index);
        let written = [
            (Modifiers::PUBLIC, Visibility::Public),
            (Modifiers::INTERNAL, Visibility::Internal),
            (Modifiers::PRIVATE, Visibility::Private),
        ];
        if let Some((_, written)) = written.iter().find(|(flag, _)| item.decorations.modifiers.contains(*flag)) {
            return *written;
        }
        let inherited = self.parent(def).filter(|parent| match self.item(parent.index).kind {
            ItemKind::Interface | ItemKind::Enum | ItemKind::Property | ItemKind::Subscript => true,
            ItemKind::Buffer => self.builtin.is_some() || self.language_version >= 2026,
            ItemKind::Struct | ItemKind::Class => self.language_version >= 2026,
            _ => false,
        });
        match inherited {
            Some(parent) => self.visibility(parent),
            None if item.kind == ItemKind::Namespace => Visibility::Public,
            None => self.default_visibility,
        }
    }

    pub(crate) fn is_static(&self, def: Def) -> bool {
        let item = self.item(def.index);
        let Some(parent) = self.parent(def) else { return true };
        match item.kind {
            ItemKind::Accessor => self.is_static(parent),
            ItemKind::Variable
            | ItemKind::Function
            | ItemKind::Property
            | ItemKind::Subscript
            | ItemKind::AssociatedFunction => {
                item.decorations.modifiers.contains(Modifiers::STATIC) || !has_this(self.item(parent.index).kind)
            }
            _ => true,
        }
    }
}

pub(crate) fn join_path(outer: Name, name: Name) -> Name {
    if outer.is_empty() { name } else { Name::new(&format!("{outer}::{name}")) }
}

/// Its children are found in the scope that holds it.
pub(crate) fn is_transparent(item: &Item) -> bool {
    item.kind == ItemKind::Buffer || item.kind == ItemKind::Enum && item.decorations.attribute("UnscopedEnum").is_some()
}

/// It has members, and `This` means something inside it.
pub(crate) fn has_this(kind: ItemKind) -> bool {
    matches!(kind, ItemKind::Struct | ItemKind::Class | ItemKind::Interface | ItemKind::Enum | ItemKind::Extension)
}

pub(crate) fn is_type(kind: ItemKind) -> bool {
    use ItemKind::*;
    matches!(kind, Struct | Class | Interface | Enum | Alias | AssociatedType | GlobalTypeParam)
}

/// As in `int a, b;`, whose items have the same type expression and their names at different tokens.
pub(crate) fn share_declaration(one: &Item, other: &Item) -> bool {
    one.name.token != other.name.token && one.code.exprs.first() == other.code.exprs.first()
}

pub(crate) fn is_callable(kind: ItemKind) -> bool {
    matches!(kind, ItemKind::Function | ItemKind::Constructor | ItemKind::Subscript | ItemKind::AssociatedFunction)
}

/// An expression can name it.
pub(crate) fn declares_name(kind: ItemKind) -> bool {
    use ItemKind::*;
    is_type(kind) || is_callable(kind) || matches!(kind, Variable | Property | EnumCase | Namespace)
}
