//! What a `__target_switch` or `__stage_switch` requires.

use crate::cells::{self, Group};
use crate::{Capability, CapabilitySet};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SwitchKind {
    Target,
    Stage,
}

/// Accumulates the cases of one switch, in source order and with `default` last.
///
/// Where `default` is written earlier, the compiler moves it to the end and skips the case that followed it;
/// the caller does likewise.
#[derive(Clone, Debug)]
pub struct Switch {
    kind: SwitchKind,
    own_require: CapabilitySet,
    cases: Vec<Group>,
    is_invalid: bool,
}

/// What is wrong with one case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CaseFaults {
    /// E36101 on the label: the function's `[require]` has none of its cells.
    pub label_contradicts_require: bool,
    /// E36101 on the body: it has none of the label's cells.
    pub body_contradicts_label: bool,
    /// E36120 on the label: it is neither weaker nor stronger than an earlier case.
    pub incomparable: bool,
}

impl Switch {
    /// `own_require` is the union of the function's own `[require]` attributes, without those around it. It is
    /// empty if there are none, and for a switch nested in another's case.
    pub fn new(kind: SwitchKind, own_require: CapabilitySet) -> Self {
        Self { kind, own_require, cases: Vec::new(), is_invalid: false }
    }

    /// `label` is [`Capability::set`] in a target switch, and [`Stage::set`](crate::Stage::set) in a stage switch.
    /// Labels that share a body are added one by one.
    pub fn add_case(&mut self, label: CapabilitySet, body: CapabilitySet) -> CaseFaults {
        CaseFaults {
            label_contradicts_require: self.own_require.join(label).is_invalid(),
            ..self.add(label.join(body))
        }
    }

    pub fn add_default(&mut self, body: CapabilitySet) -> CaseFaults {
        let label = self.default_label();
        // The compiler cannot join a stage switch's default with anything.
        let fails = self.kind == SwitchKind::Stage && !label.is_empty() && !body.is_empty();
        self.add(if fails { CapabilitySet::INVALID } else { label.join(body) })
    }

    /// The cells that `default` stands for after the cases so far; empty if none is left.
    pub fn default_label(&self) -> CapabilitySet {
        let whole = match self.own_require {
            own if own.is_empty() => Capability::named("any_target").map_or(own, Capability::set),
            own => own,
        };
        let has_case = |group: &Group| !cells::on(&self.cases, group.target).is_empty();
        let left = match self.kind {
            SwitchKind::Target => CapabilitySet::from_groups(whole.groups().iter().copied().filter(|g| !has_case(g))),
            SwitchKind::Stage => {
                CapabilitySet::from_groups(cells::without(whole.groups(), &self.cases).filter(has_case))
            }
        };
        if left.is_invalid() { CapabilitySet::EMPTY } else { left }
    }

    /// The requirement of the whole statement.
    pub fn finish(self) -> CapabilitySet {
        match (self.is_invalid, self.cases.is_empty()) {
            (true, _) => CapabilitySet::INVALID,
            (false, true) => CapabilitySet::EMPTY,
            (false, false) => CapabilitySet::from_groups(self.cases),
        }
    }

    fn add(&mut self, case: CapabilitySet) -> CaseFaults {
        // A stage switch loses an invalid case, where a target switch becomes invalid.
        self.is_invalid |= case.is_invalid() && self.kind == SwitchKind::Target;
        let comparable = match self.kind {
            SwitchKind::Target => cells::by_target(case.groups()).all(|(target, new)| {
                let old = cells::on(&self.cases, target).to_vec();
                self.keep_weaker(&old, new)
            }),
            SwitchKind::Stage => case.groups().iter().all(|group| {
                group.stages.iter().all(|stage| {
                    let new = Group { stages: stage.into(), ..*group };
                    let old = cells::cell(&self.cases, group.target, stage).map(|atoms| Group { atoms, ..new });
                    self.keep_weaker(old.as_slice(), &[new])
                })
            }),
        };
        CaseFaults { body_contradicts_label: case.is_invalid(), incomparable: !comparable, ..CaseFaults::default() }
    }

    /// Fewer stages count as weaker, as fewer atoms do. Returns whether the two were comparable.
    fn keep_weaker(&mut self, old: &[Group], new: &[Group]) -> bool {
        let is_weaker = |one, other| cells::spans(other, one) && cells::covers(other, one);
        if !old.is_empty() && is_weaker(old, new) {
            return true;
        }
        let replaces = old.is_empty() || is_weaker(new, old);
        if replaces {
            self.cases = cells::canonical(cells::without(&self.cases, old).chain(new.iter().copied()));
        }
        replaces
    }
}
