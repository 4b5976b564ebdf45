//! Looking a name up from the inside outwards.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use syntax::Name;
use syntax::ast::{ExprId, ExprKind, ItemKind, Modifiers};

use super::Candidates;
use crate::def::{Def, DefRef, ModuleId};
use crate::diagnostic::Part;
use crate::module::{has_this, is_callable, is_type, join_path, share_declaration};
use crate::scope::Scope;
use crate::ty::{List, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Want {
    Anything,
    /// Functions are passed over, and so is a variable that stands beside a type of its name.
    Type,
}

pub(crate) enum Found {
    /// A generic parameter, of a type or a value, or `This`.
    Type(Ty),
    /// Never empty; nearest first.
    Defs(Candidates),
}

/// A namespace, and those that `using` opens in it, by their paths.
#[derive(Default)]
pub(super) struct OpenSpaces {
    spaces: Vec<Name>,
    positions: FxHashMap<Name, usize>,
    /// Those in which the built-in modules may declare something.
    of_library: Vec<Name>,
}

impl OpenSpaces {
    fn add(&mut self, space: Name) {
        if self.positions.contains_key(&space) {
            return;
        }
        self.positions.insert(space, self.spaces.len());
        self.spaces.push(space);
        let (library, root) = (builtins::library(), space.split(':').next().unwrap_or_default());
        if root.is_empty() || !library.core.named(root).is_empty() || !library.glsl.named(root).is_empty() {
            self.of_library.push(space);
        }
    }
}

/// Gathers overloads until a declaration hides what lies further out.
struct Gathered<'db> {
    scope: Scope<'db>,
    want: Want,
    /// The alias or variable being declared, whose type may be an outer one of its name, as in `Light Light;`.
    declared: Option<Def>,
    found: Option<Candidates>,
}

impl Gathered<'_> {
    /// Returns whether the search is over.
    fn add(&mut self, mut level: Candidates) -> bool {
        let scope = self.scope;
        let is_wanted = |it: &DefRef| is_type(scope.kind(it.def)) || scope.kind(it.def) == ItemKind::Namespace;
        if level.iter().any(|it| self.is_being_declared(it.def)) {
            level = level.iter().copied().filter(|it| !self.is_being_declared(it.def)).collect();
        }
        if self.want == Want::Type && !level.iter().all(is_wanted) {
            let has_type = level.iter().any(is_wanted);
            let counts = |it: &DefRef| if has_type { is_wanted(it) } else { !is_callable(scope.kind(it.def)) };
            level = level.iter().copied().filter(counts).collect();
        }
        let Some(first) = level.first().map(|first| first.def) else { return false };
        let hides = !is_callable(scope.kind(first)) && scope.is_visible(first);
        self.found = Some(match self.found.take() {
            None => level,
            Some(inner) => inner.iter().chain(level.iter().filter(|outer| !inner.contains(outer))).copied().collect(),
        });
        hides
    }

    /// In `Light Light, spare;` the type is read once, for the first variable.
    fn is_being_declared(&self, def: Def) -> bool {
        let scope = self.scope;
        let Some(declared) = self.declared else { return false };
        if def == declared || def.module != declared.module {
            return def == declared;
        }
        let item = scope.item(def);
        let has_namesake_type = item.code.exprs.first().is_some_and(|ty| ty.kind == ExprKind::Name(item.name.name));
        has_namesake_type
            && scope.parent(def) == scope.parent(declared)
            && share_declaration(item, scope.item(declared))
    }
}

impl<'db> Scope<'db> {
    /// The declarations that a name means here, locals and generic parameters aside.
    pub fn lookup(self, name: Name) -> Vec<DefRef> {
        match self.resolve_name(name, Want::Anything, Part::Body) {
            Some(Found::Defs(found)) => found.to_vec(),
            _ => Vec::new(),
        }
    }

    /// Whether a function at the top level has an overload or a prototype in its module, or the name of a function or
    /// a type of the core module.
    pub fn shares_its_name(self, function: Def) -> bool {
        let is_rival = |other: Def| match self.kind(other) {
            _ if other == function => false,
            ItemKind::Function => other.module == function.module || other.module == ModuleId::CORE,
            ItemKind::Struct | ItemKind::Alias => other.module == ModuleId::CORE,
            _ => false,
        };
        self.parent(function).is_none() && self.lookup(self.name(function)).iter().any(|other| is_rival(other.def))
    }

    /// In a header, the owner's own members are out of reach: they depend on it. So is its `This`.
    pub(crate) fn resolve_name(self, name: Name, want: Want, part: Part) -> Option<Found> {
        let in_header = part == Part::Header;
        let declared = self.owner.filter(|owner| {
            in_header && matches!(self.kind(*owner), ItemKind::Alias | ItemKind::Variable | ItemKind::Property)
        });
        let mut gathered = Gathered { scope: self, want, declared, found: None };
        for def in self.enclosing() {
            let item = self.item(def);
            let position = item.generics.iter().position(|param| param.name.name == name);
            if let Some(position) = position
                && gathered.found.is_none()
            {
                return self.own_params(def).get(position).copied().map(Found::Type);
            }
            let is_own_header = in_header && Some(def) == self.owner;
            let level = match item.kind {
                _ if is_own_header => continue,
                kind if has_this(kind) && name == "This" => return self.self_type(def).map(Found::Type),
                kind if has_this(kind) => {
                    let ty = self.self_type(def)?;
                    // Most names in a type are none of its members, and are not worth remembering as that.
                    if !self.has_member(ty, name) {
                        continue;
                    }
                    self.members_named(ty, name)
                }
                ItemKind::Namespace => self.in_namespace(self.namespace_path(def), name),
                _ if item.children.is_empty()
                    || !item.has_body
                    || matches!(item.kind, ItemKind::Property | ItemKind::Subscript) =>
                {
                    continue;
                }
                _ => {
                    let args = self.identity(def).args;
                    self.member_table(def)
                        .get(&name)
                        .into_iter()
                        .flatten()
                        .map(|def| DefRef { def: *def, args })
                        .collect()
                }
            };
            if gathered.add(level) {
                return gathered.found.map(Found::Defs);
            }
        }
        let top_level = self.in_namespace(Name::default(), name);
        // Most names are found here alone, and mean one thing.
        if let ([only], None) = (&*top_level, &gathered.found)
            && !gathered.is_being_declared(only.def)
            && (want == Want::Anything || is_type(self.kind(only.def)))
        {
            return Some(Found::Defs(top_level));
        }
        gathered.add(top_level);
        gathered.found.map(Found::Defs)
    }

    pub(crate) fn namespace_path(self, namespace: Def) -> Name {
        let outer = self.parent(namespace).map(|parent| self.namespace_path(parent)).unwrap_or_default();
        join_path(outer, self.item(namespace).name.name)
    }

    fn user_modules(self) -> impl Iterator<Item = &'db crate::module::Module> {
        let own = Some(self.module).filter(|module| !module.id.is_builtin());
        own.into_iter().chain(self.module.visible.iter().map(move |&id| self.module.other(self.db, id)))
    }

    /// With very many imports, asking each for every name would take quadratic time.
    fn modules_that_may_declare(self, name: Name) -> impl Iterator<Item = &'db crate::module::Module> {
        const FEW_IMPORTS: usize = 128;
        let index = || {
            let mut declarers: FxHashMap<Name, Vec<ModuleId>> = FxHashMap::default();
            for module in self.module.visible.iter().map(|id| id.data(self.db)) {
                module.declared_names().unique().for_each(|name| declarers.entry(name).or_default().push(module.id));
            }
            declarers
        };
        let imported = match self.module.visible.len() {
            ..=FEW_IMPORTS => &self.module.visible[..],
            _ => self.module.caches.declarers.get_or_init(index).get(&name).map_or(&[][..], Vec::as_slice),
        };
        std::iter::once(self.module).chain(imported.iter().map(move |&id| self.module.other(self.db, id)))
    }

    /// Own declarations first, then imported ones, then built-ins.
    pub(crate) fn in_namespace(self, space: Name, name: Name) -> Candidates {
        // Most names in a module that stands alone are the library's, whose own cache serves.
        let module = self.module;
        let stands_alone = !module.id.is_builtin() && module.visible.is_empty() && module.usings.is_empty();
        if stands_alone && space.is_empty() && module.own_named(space, name).next().is_none() {
            return self.library().in_namespace(space, name);
        }
        module.caches.names.get_plain((space, name), || {
            let unapplied = |def: Def| DefRef { def, args: List::default() };
            let (mut found, below) = match self.module.id {
                ModuleId::CORE => (self.module.named(space, name), Candidates::default()),
                ModuleId::GLSL => {
                    let core = Scope::of_module(self.db, ModuleId::CORE);
                    (self.module.named(space, name), core.in_namespace(space, name))
                }
                _ if space.is_empty() && self.module.usings.is_empty() => {
                    (self.declared_by_user(&[space], name), self.library().in_namespace(space, name))
                }
                _ => {
                    let open = self.with_used_namespaces(space);
                    let levels = open.of_library.iter().map(|&space| self.library().in_namespace(space, name));
                    let join = |all: Candidates, more: Candidates| all.iter().chain(more.iter()).copied().collect();
                    let below = levels.filter(|level| !level.is_empty()).reduce(join).unwrap_or_default();
                    (self.declared_by_user(&self.spaces_that_may_declare(&open, name), name), below)
                }
            };
            // An `extern` declaration gives way to the one that it stands for.
            if self.module.id != ModuleId::CORE {
                found.sort_by_key(|def| self.item(*def).decorations.modifiers.contains(Modifiers::EXTERN));
            }
            if found.is_empty() {
                below
            } else {
                found.into_iter().map(unapplied).chain(below.iter().copied()).collect()
            }
        })
    }

    fn declared_by_user(self, spaces: &[Name], name: Name) -> SmallVec<[Def; 2]> {
        let mut found = SmallVec::new();
        for &space in spaces {
            self.modules_that_may_declare(name).for_each(|module| found.extend(module.own_named(space, name)));
        }
        found
    }

    /// With very many `using`s, asking each namespace for every name would take quadratic time.
    fn spaces_that_may_declare(self, open: &OpenSpaces, name: Name) -> SmallVec<[Name; 4]> {
        const FEW_USINGS: usize = 16;
        if open.spaces.len() <= FEW_USINGS {
            return open.spaces.as_slice().into();
        }
        let declaring = self.modules_that_may_declare(name).flat_map(|module| module.spaces_declaring(name));
        let positions = declaring.filter_map(|space| open.positions.get(space)).sorted().dedup();
        positions.map(|&position| open.spaces[position]).collect()
    }

    fn with_used_namespaces(self, space: Name) -> Arc<OpenSpaces> {
        self.module.caches.used_namespaces.get_plain(space, || Arc::new(self.follow_usings(space)))
    }

    fn follow_usings(self, space: Name) -> OpenSpaces {
        let mut open = OpenSpaces::default();
        open.add(space);
        let mut next = 0;
        while let Some(&space) = open.spaces.get(next) {
            // What an imported module opens at its top level stays its own affair.
            let modules = self.user_modules().take(if space.is_empty() { 1 } else { usize::MAX });
            for using in modules.filter_map(|module| module.usings.get(&space)).flatten() {
                if let Some(used) = self.inside(*using).used_namespace(*using, &open.spaces) {
                    open.add(used);
                }
            }
            next += 1;
        }
        open
    }

    /// The path that a `using` names, relative to a namespace around it or to one that is already open.
    pub(crate) fn used_namespace(self, using: Def, open: &[Name]) -> Option<Name> {
        let item = self.item(using);
        let written = written_path(&item.code, item.value?)?;
        let around =
            self.enclosing().filter(|def| self.kind(*def) == ItemKind::Namespace).map(|def| self.namespace_path(def));
        let mut paths =
            around.chain([Name::default()]).chain(open.iter().copied()).map(|outer| join_path(outer, written));
        paths.find(|path| {
            let (outer, name) = path.rsplit_once("::").unwrap_or(("", path));
            let modules = self.user_modules().chain([ModuleId::CORE.data(self.db)]);
            modules
                .flat_map(|module| module.named(Name::new(outer), Name::new(name)))
                .any(|def| self.kind(def) == ItemKind::Namespace)
        })
    }

    /// The members of every visible declaration of the namespace.
    pub fn namespace_members(self, namespace: Def) -> Vec<DefRef> {
        let builtin = namespace.is_builtin().then(|| self.children(namespace)).into_iter().flatten();
        let builtin = builtin.filter(|def| crate::module::declares_name(self.kind(*def)));
        builtin
            .map(|def| DefRef { def, args: List::default() })
            .chain(self.all_in(self.namespace_path(namespace)))
            .collect()
    }

    pub(super) fn all_in(self, space: Name) -> Vec<DefRef> {
        let spaces = self.with_used_namespaces(space);
        let defs =
            spaces.spaces.iter().flat_map(|&space| self.user_modules().flat_map(move |module| module.all_in(space)));
        defs.filter(|def| self.is_visible(*def)).map(|def| DefRef { def, args: List::default() }).collect()
    }

    /// All that a bare name can mean here, nearest first, but for locals, generic parameters and top-level built-ins.
    pub fn visible_defs(self) -> Vec<DefRef> {
        [self.defs_in_enclosing(), self.all_in(Name::default())].concat()
    }

    pub(super) fn defs_in_enclosing(self) -> Vec<DefRef> {
        let mut found = Vec::new();
        for def in self.enclosing() {
            match self.kind(def) {
                ItemKind::Namespace => found.extend(self.namespace_members(def)),
                kind if has_this(kind) => found.extend(self.self_type(def).into_iter().flat_map(|ty| self.members(ty))),
                _ => found.extend(
                    self.children(def)
                        .filter(|def| is_type(self.kind(*def)))
                        .map(|def| DefRef { def, args: self.outer_args(def) }),
                ),
            }
        }
        found
    }

    /// The `attribute_syntax` or `semantic` declarations of a name.
    pub fn builtin_syntax(self, name: &str, kind: ItemKind) -> Option<Def> {
        ModuleId::CORE.data(self.db).caches.syntax.get_plain((Name::new(name), kind), || {
            let ids = builtins::library().core.named(name).into_iter();
            ids.map(|id| Def { module: ModuleId::CORE, index: id.0 }).find(|def| self.kind(*def) == kind)
        })
    }
}

fn written_path(code: &syntax::ast::Code, expr: ExprId) -> Option<Name> {
    match code[expr].kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::GlobalName(name) => Some(name.name),
        ExprKind::Member { base, member, .. } => Some(join_path(written_path(code, base)?, member.name)),
        _ => None,
    }
}
