//! Joins a declaration's uses, and keeps what each contributed, for errors and explanations.

use capabilities::{CapabilitySet, CaseFaults, Switch};
use rustc_hash::FxHashMap;
use semantics::{Db, Def, DefKey, Scope, Site};

use super::declared::own_require;
use super::schedule::{Missed, missed};
use super::uses::{Label, SwitchUse, Use, UseKind, uses};
use super::{Answer, Cause, answer, deeper, infer, is_function, stated};

/// Uses joined in order: those of a function, or of one case.
#[derive(Clone, Default)]
pub(crate) struct Joined {
    pub(crate) set: CapabilitySet,
    /// The uses that changed the set, and every switch.
    pub(crate) parts: Vec<Contribution>,
    /// In a switch at any depth. A conflict in a case's body makes the case faulty.
    pub(crate) has_faulty_case: bool,
}

#[derive(Clone)]
pub(crate) struct Contribution {
    /// [`Cause::MissingCase`] for a whole switch.
    pub(crate) cause: Cause,
    pub(crate) set: CapabilitySet,
    pub(crate) site: Site,
    pub(crate) cases: Vec<Case>,
}

#[derive(Clone)]
pub(crate) struct Case {
    pub(crate) label: Label,
    /// What the label stands for, also if it is `default`.
    pub(crate) cells: CapabilitySet,
    pub(crate) body: std::rc::Rc<Joined>,
    pub(crate) body_site: Site,
    pub(crate) faults: CaseFaults,
}

pub(crate) struct Evaluator<'db> {
    scope: Scope<'db>,
    def: Def,
    missed: FxHashMap<Def, Missed>,
    keeps_every_part: bool,
    pub(crate) is_partial: bool,
}

impl Joined {
    pub(crate) fn has_conflicts(&self) -> bool {
        self.conflict().is_some() || self.has_faulty_case
    }

    /// The use that left no cell, and the set before it.
    pub(crate) fn conflict(&self) -> Option<(&Contribution, CapabilitySet)> {
        let mut set = CapabilitySet::EMPTY;
        for part in &self.parts {
            if set.join(part.set).is_invalid() {
                // What was invalid already has been reported where it became so.
                return (!part.set.is_invalid()).then_some((part, set));
            }
            set = set.join(part.set);
        }
        None
    }
}

/// What a function's parameters and body come to, whatever it declares.
pub(crate) fn joined(db: &dyn Db, def: Def) -> Joined {
    joined_under(db, def, own_require(def.item(db)))
}

/// As [`joined`], but its parts are all the uses that require anything.
pub(crate) fn joined_in_full(db: &dyn Db, def: Def) -> Joined {
    super::settle(db, super::schedule::key(db, def.module));
    let mut evaluator = Evaluator { keeps_every_part: true, ..Evaluator::new(Scope::of(db, def), def) };
    evaluator.join(&uses(db, def).list, own_require(def.item(db)))
}

/// As [`joined`], if its own `[require]` attributes came to `own`.
pub(crate) fn joined_under(db: &dyn Db, def: Def, own: CapabilitySet) -> Joined {
    super::settle(db, super::schedule::key(db, def.module));
    Evaluator::new(Scope::of(db, def), def).join(&uses(db, def).list, own)
}

impl<'db> Evaluator<'db> {
    pub(super) fn new(scope: Scope<'db>, def: Def) -> Self {
        let missed = missed(scope.db, def).iter().copied().collect();
        Evaluator { scope, def, missed, keeps_every_part: false, is_partial: false }
    }

    pub(super) fn run(&mut self) -> CapabilitySet {
        let uses = uses(self.scope.db, self.def);
        self.is_partial = uses.is_partial;
        self.join(&uses.list, own_require(self.scope.item(self.def))).set
    }

    fn join(&mut self, uses: &[Use], own: CapabilitySet) -> Joined {
        let mut joined = Joined::default();
        for used in uses {
            let part = |cause, set| Contribution { cause, set, site: used.site, cases: Vec::new() };
            let part = match &used.kind {
                UseKind::Read(def) => {
                    let set = deeper(|| self.read(*def));
                    if set.is_empty() {
                        continue;
                    }
                    part(self.cause_of(*def), set)
                }
                UseKind::Fixed(cause, set) => part(*cause, *set),
                UseKind::Switch(switch) => {
                    let (set, cases) = deeper(|| self.switch(switch, own));
                    Contribution { cases, ..part(Cause::MissingCase, set) }
                }
            };
            let set = joined.set.join(part.set);
            if set != joined.set || !part.cases.is_empty() || self.keeps_every_part && !part.set.is_empty() {
                let is_faulty = |case: &Case| case.faults != CaseFaults::default() || case.body.has_faulty_case;
                joined.has_faulty_case |= part.cases.iter().any(is_faulty);
                joined.set = set;
                joined.parts.push(part);
            }
        }
        joined
    }

    fn cause_of(&self, def: Def) -> Cause {
        use syntax::ast::ItemKind::{Property, Subscript};
        let kind = self.scope.kind(def);
        if is_function(kind) || matches!(kind, Property | Subscript) { Cause::Call(def) } else { Cause::Type(def) }
    }

    fn read(&mut self, def: Def) -> CapabilitySet {
        if let Some(&missed) = self.missed.get(&def) {
            if missed == Missed::FirstRead {
                self.missed.remove(&def);
            }
            return CapabilitySet::EMPTY;
        }
        let (scope, db) = (self.scope, self.scope.db);
        let Answer { set, is_partial } = if def.module == self.def.module && stated(scope, def).is_none() {
            infer(db, DefKey::new(db, def))
        } else {
            answer(scope, def)
        };
        self.is_partial |= is_partial;
        set
    }

    fn switch(&mut self, written: &SwitchUse, own: CapabilitySet) -> (CapabilitySet, Vec<Case>) {
        let mut switch = Switch::new(written.kind, own);
        let mut cases: Vec<Case> = Vec::new();
        // Labels that share a body each have it inferred anew, which only matters after a missed read.
        let mut missed_any = false;
        for &label in &written.labels {
            let body = match cases.last() {
                Some(previous) if previous.label.body == label.body && !missed_any => previous.body.clone(),
                _ => {
                    let still_missed = self.missed.len();
                    let body = self.join(&written.bodies[label.body].uses, CapabilitySet::EMPTY);
                    missed_any = self.missed.len() != still_missed;
                    body.into()
                }
            };
            let (cells, faults) = match label.set {
                Some(set) => (set, switch.add_case(set, body.set)),
                None => (switch.default_label(), switch.add_default(body.set)),
            };
            cases.push(Case { label, cells, body, body_site: written.bodies[label.body].site, faults });
        }
        (switch.finish(), cases)
    }
}
