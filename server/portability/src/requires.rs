//! The capability sets that the compiler infers, quirks included. Its inference is in slang-check-decl.cpp.
//!
//! A function's IR is reduced to its [`uses`]. The [`schedule`] of its module says which of those the compiler
//! misses because of the order in which it checks declarations; what remains has no cycle. [`evaluate`] joins them.

mod cause;
pub(crate) mod declared;
pub(crate) mod evaluate;
pub(crate) mod implementations;
mod schedule;
pub(crate) mod uses;

use capabilities::CapabilitySet;
use semantics::{Db, Def, DefKey, Scope, Visibility};
use syntax::ast::{ItemId, ItemKind, Modifiers};

pub use self::cause::Cause;
use self::declared::declared_in;
use self::evaluate::Evaluator;

/// The set that the users of a declaration take on.
pub fn requires(db: &dyn Db, def: Def) -> CapabilitySet {
    answer(Scope::of(db, def), def).set
}

/// Whether something in or below the declaration is unresolved, so that it may require more than is known.
pub fn is_partial(db: &dyn Db, def: Def) -> bool {
    answer(Scope::of(db, def), def).is_partial
}

/// All that a caller depends on. It has no positions, so that most edits leave it equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Answer {
    pub(crate) set: CapabilitySet,
    pub(crate) is_partial: bool,
}

pub(crate) fn is_function(kind: ItemKind) -> bool {
    matches!(kind, ItemKind::Function | ItemKind::Constructor | ItemKind::Accessor | ItemKind::FunctionExtension)
}

/// The set of a built-in, from the index.
pub(crate) fn recorded(def: Def) -> Option<CapabilitySet> {
    def.module.builtin()?.requires(ItemId(def.index))
}

/// The set of a declaration, unless that has to be inferred.
fn stated(scope: Scope<'_>, def: Def) -> Option<CapabilitySet> {
    if let Some(set) = recorded(def) {
        return Some(set);
    }
    let scope = scope.inside(def);
    match scope.kind(def) {
        ItemKind::Variable if holds_only_numbers(scope, def) && declared_in(scope, def).is_empty() => {
            Some(CapabilitySet::EMPTY)
        }
        ItemKind::Variable => None,
        kind if is_function(kind) => {
            let set = declared_in(scope, def);
            if set.is_empty() || scope.visibility(def) != Visibility::Public { None } else { Some(set) }
        }
        ItemKind::Alias | ItemKind::EnumCase => Some(CapabilitySet::EMPTY),
        _ => Some(declared_in(scope, def)),
    }
}

/// A variable uses nothing but its type, so such a one has no uses.
pub(crate) fn holds_only_numbers(scope: Scope<'_>, variable: Def) -> bool {
    scope.item(variable).ty.is_some() && uses::requires_nothing(scope.type_of(scope.identity(variable)))
}

fn answer(scope: Scope<'_>, def: Def) -> Answer {
    let db = scope.db;
    if scope.is_precompiled(def) {
        let is_global =
            def.kind(db) == ItemKind::Variable && def.parent(db).is_none() && !def.has(db, Modifiers::CONST);
        return Answer { set: CapabilitySet::EMPTY, is_partial: is_function(def.kind(db)) || is_global };
    }
    if let Some(set) = stated(scope, def) {
        return Answer { set, is_partial: false };
    }
    settle(db, schedule::key(db, def.module));
    infer(db, DefKey::new(db, def))
}

/// Infers the tall parts of a module's call graph from the bottom up. salsa verifies a query by recursing into
/// those it depends on, which a chain of thousands of calls would not survive.
#[salsa::tracked(returns(copy), cycle_result = settled)]
fn settle(db: &dyn Db, module: DefKey) {
    for &def in &schedule::schedule(db, module).tall {
        infer(db, DefKey::new(db, def));
    }
}

#[salsa::tracked(returns(copy), cycle_result = unknown)]
fn infer(db: &dyn Db, key: DefKey) -> Answer {
    let def = key.def(db);
    let scope = Scope::of(db, def);
    let mut evaluator = Evaluator::new(scope, def);
    let body = evaluator.run();
    Answer { set: body.join(declared_in(scope, def)), is_partial: evaluator.is_partial }
}

// Only modules that import each other, which is an error, make a cycle.
fn settled(_: &dyn Db, _: salsa::Id, _: DefKey) {}

fn unknown(_: &dyn Db, _: salsa::Id, _: DefKey) -> Answer {
    Answer { set: CapabilitySet::EMPTY, is_partial: true }
}

/// Runs one level of a recursion whose depth the input decides.
pub(crate) fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, level)
}
