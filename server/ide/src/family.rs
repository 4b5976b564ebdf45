//! Declarations that belong together: redeclarations, overloads, requirements and implementations.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use semantics::{Db, Def, DefRef, ModuleId, Scope};
use syntax::ast::ItemKind;
use syntax::{Location, Name};

use crate::kinds::{is_member, is_type_like};
use crate::names::{Meaning, spelled_name};

/// What is declared, from whichever module it is seen: a header is part of each module that includes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Source(Location, Name),
    Builtin(Def),
    /// A capability, or a macro of the command line.
    Word(Name),
    /// By its path, since any file may reopen it.
    Namespace(Name),
}

impl Identity {
    pub(crate) fn of(db: &dyn Db, meaning: Meaning) -> Option<Identity> {
        match meaning {
            Meaning::Def(target) => Identity::of_def(db, target.def),
            Meaning::Value(_) => None,
            _ => Some(match meaning.declaration(db) {
                Some(location) => Identity::Source(location, meaning.name(db)),
                None => Identity::Word(meaning.name(db)),
            }),
        }
    }

    pub(crate) fn of_def(db: &dyn Db, def: Def) -> Option<Identity> {
        if def.is_builtin() {
            return Some(Identity::Builtin(def));
        }
        if def.kind(db) == ItemKind::Namespace {
            return Some(Identity::Namespace(Name::new(&def.ancestors(db).map(|def| def.name(db)).join("."))));
        }
        Some(Identity::Source(spelled_name(db, def)?, def.name(db)))
    }
}

/// The declarations of the same name in the same type, or in the same namespace of its module; itself included.
pub(crate) fn namesakes(db: &dyn Db, def: Def) -> Vec<Def> {
    let home = |def: Def| def.parent(db).and_then(|parent| Identity::of_def(db, parent));
    let (name, own_home) = (def.name(db), home(def));
    if def.is_builtin() {
        return vec![def];
    }
    def.module.defs(db).filter(|other| other.name(db) == name && home(*other) == own_home).collect()
}

/// A function's prototypes and its definition; itself included.
pub(crate) fn redeclarations(db: &dyn Db, def: Def) -> Vec<Def> {
    if def.kind(db) != ItemKind::Function {
        return vec![def];
    }
    let definition = |def| Scope::of(db, def).definition(def);
    namesakes(db, def).into_iter().filter(|other| *other == def || definition(*other) == definition(def)).collect()
}

/// A member that has the name of a requirement which its type must meet.
#[derive(Clone, Copy)]
pub(crate) struct Implementation {
    pub(crate) requirement: Def,
    pub(crate) member: Def,
    /// It is the member that meets the requirement, rather than another overload.
    pub(crate) is_chosen: bool,
}

/// The types and extensions that state a base.
pub(crate) fn derived_types<'a>(db: &'a dyn Db, modules: &'a [ModuleId]) -> impl Iterator<Item = Def> + 'a {
    let defs = modules.iter().flat_map(move |module| module.defs(db));
    defs.filter(move |def| {
        let item = def.item(db);
        (is_type_like(item.kind) || item.kind == ItemKind::Interface) && !item.bases.is_empty()
    })
}

pub(crate) fn implementations(db: &dyn Db, modules: &[ModuleId], name: Name) -> Vec<Implementation> {
    let mut found = Vec::new();
    for def in derived_types(db, modules) {
        let scope = Scope::of(db, def);
        let Some(facets) = scope.self_type(def).map(|ty| scope.facets(ty)) else { continue };
        let named = |owner: DefRef| owner.def.children(db).filter(move |child| child.name(db) == name);
        let is_implementer = |owner: Def| owner == def || owner.kind(db) != ItemKind::Interface;
        let (own, inherited): (Vec<_>, Vec<_>) =
            facets.iter().map(|it| it.owner).partition(|it| is_implementer(it.def));
        let requirements = inherited.into_iter().flat_map(|owner| named(owner).map(move |def| DefRef { def, ..owner }));
        for requirement in requirements {
            let members = own.iter().copied().flat_map(named).collect_vec();
            let chosen = (members.len() > 1).then(|| scope.implementation(requirement)).flatten();
            found.extend(members.into_iter().map(|member| Implementation {
                requirement: requirement.def,
                member,
                is_chosen: chosen.is_none_or(|chosen| chosen.def == member),
            }));
        }
    }
    found
}

/// The declarations whose uses count as uses of `def`: its redeclarations, and the other side of a requirement.
pub(crate) fn for_references(db: &dyn Db, modules: &[ModuleId], def: Def) -> FxHashSet<Identity> {
    let mut family = redeclarations(db, def);
    if is_member(db, def) && !def.is_builtin() {
        let is_own = |other| Identity::of_def(db, other) == Identity::of_def(db, def);
        for link in implementations(db, modules, def.name(db)).into_iter().filter(|link| link.is_chosen) {
            family.extend(is_own(link.requirement).then_some(link.member));
            family.extend((is_own(link.member) && !link.requirement.is_builtin()).then_some(link.requirement));
        }
    }
    family.into_iter().filter_map(|def| Identity::of_def(db, def)).collect()
}
