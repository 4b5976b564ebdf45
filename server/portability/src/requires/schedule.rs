//! The order in which the compiler checks a module, and what it misses because of that order.
//!
//! It takes declarations as they are written, and breaks off to check one that is referred to early. Two reads
//! then find nothing: that of a function which is still being checked, and the very read that starts a check.
//! The order is that of `SemanticsDeclCapabilityVisitor`, in slang-check-decl.cpp.

use rustc_hash::FxHashMap;
use semantics::{Db, Def, DefKey, ModuleId, Scope};
use syntax::ast::ItemKind;

use super::declared::{declared, is_aggregate};
use super::implementations::implementations;
use super::uses::{Use, UseKind, uses};
use super::{deeper, is_function};

/// Chains of calls up to this length are inferred by plain recursion.
const SHORT_CHAIN: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Missed {
    FirstRead,
    AllReads,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Schedule {
    /// For each declaration, those of its own module that it reads too early.
    pub(super) missed: FxHashMap<Def, Vec<(Def, Missed)>>,
    /// Functions above a long chain of calls, callees first.
    pub(super) tall: Vec<Def>,
}

/// Stands for the module as the key of a query.
pub(super) fn key(db: &dyn Db, module: ModuleId) -> DefKey {
    DefKey::new(db, Def { module, index: 0 })
}

pub(super) fn missed(db: &dyn Db, def: Def) -> &[(Def, Missed)] {
    missed_by(db, DefKey::new(db, def))
}

semantics::query! {
    /// The firewall between a change of the schedule and the functions that it leaves alone.
    fn missed_by(DefKey) -> Vec<(Def, Missed)> = find_missed
}

fn find_missed(db: &dyn Db, function: DefKey) -> Vec<(Def, Missed)> {
    let def = function.def(db);
    schedule(db, key(db, def.module)).missed.get(&def).cloned().unwrap_or_default()
}

#[salsa::tracked(returns(ref))]
pub(super) fn schedule(db: &dyn Db, key: DefKey) -> Schedule {
    let module = key.def(db).module;
    let states = vec![State::Unchecked; module.defs(db).count()];
    let mut checker = Checker { db, module, states, schedule: Schedule::default() };
    let order = in_checking_order(db, module);
    let scope = Scope::of_module(db, module);
    let has_constrained_types = order.iter().any(|&def| is_aggregate(scope.kind(def)) && !declared(db, def).is_empty());
    for def in order {
        let kind = scope.kind(def);
        if kind != ItemKind::Variable || has_constrained_types {
            checker.check(def);
        }
        // A conformance precedes the members, and is checked with the functions that satisfy it.
        if !scope.item(def).bases.is_empty() && kind != ItemKind::Interface && !module.is_legacy(db) {
            for (_, implementation) in implementations(Scope::of(db, def), def) {
                if implementation.module == module {
                    checker.check(implementation);
                }
            }
        }
    }
    checker.schedule
}

/// As written, but that a namespace's members all follow its first opening.
fn in_checking_order(db: &dyn Db, module: ModuleId) -> Vec<Def> {
    if module.items(db).all(|(_, item)| item.kind != ItemKind::Namespace) {
        return module.defs(db).collect();
    }
    let mut first_openings = FxHashMap::default();
    let mut paths: Vec<(Vec<u32>, Def)> = Vec::new();
    let mut namespace_paths: FxHashMap<Def, Vec<u32>> = FxHashMap::default();
    for def in module.defs(db) {
        let namespace = def.ancestors(db).skip(1).find_map(|outer| namespace_paths.get(&outer));
        let mut path = namespace.cloned().unwrap_or_default();
        if def.kind(db) == ItemKind::Namespace {
            let unit = def.origin(db).map(|(unit, _)| unit);
            path.push(*first_openings.entry((unit, path.clone(), def.name(db))).or_insert(def.index));
            namespace_paths.insert(def, path);
        } else {
            path.push(def.index);
            paths.push((path, def));
        }
    }
    paths.sort_by(|left, right| left.0.cmp(&right.0));
    paths.into_iter().map(|(_, def)| def).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unchecked,
    BeingChecked,
    /// With the length of the longest chain of calls below it.
    Checked(u32),
}

struct Checker<'db> {
    db: &'db dyn Db,
    module: ModuleId,
    states: Vec<State>,
    schedule: Schedule,
}

impl Checker<'_> {
    fn check(&mut self, def: Def) {
        if self.states[def.index as usize] != State::Unchecked {
            return;
        }
        self.states[def.index as usize] = State::BeingChecked;
        let kind = def.kind(self.db);
        let has_uses = is_function(kind) || kind == ItemKind::Variable;
        let height = if has_uses { self.visit(def, &uses(self.db, def).list) } else { 0 };
        if height > SHORT_CHAIN {
            self.schedule.tall.push(def);
        }
        self.states[def.index as usize] = State::Checked(height);
    }

    fn visit(&mut self, user: Def, uses: &[Use]) -> u32 {
        let mut height = 0;
        for used in uses {
            height = height.max(deeper(|| match &used.kind {
                UseKind::Read(def) if def.module == self.module => self.read(user, *def),
                UseKind::Switch(switch) => {
                    let mut bodies: Vec<usize> = switch.labels.iter().map(|label| label.body).collect();
                    bodies.dedup();
                    bodies.into_iter().map(|body| self.visit(user, &switch.bodies[body].uses)).max().unwrap_or(0)
                }
                UseKind::Read(_) | UseKind::Fixed(..) => 0,
            }));
        }
        height
    }

    fn read(&mut self, user: Def, def: Def) -> u32 {
        let missed = match self.states[def.index as usize] {
            State::Checked(height) => return height + 1,
            State::BeingChecked => Missed::AllReads,
            State::Unchecked => Missed::FirstRead,
        };
        let all_missed = self.schedule.missed.entry(user).or_default();
        if all_missed.last() != Some(&(def, missed)) {
            all_missed.push((def, missed));
        }
        self.check(def);
        match self.states[def.index as usize] {
            State::Checked(height) => height + 1,
            State::Unchecked | State::BeingChecked => 0,
        }
    }
}
