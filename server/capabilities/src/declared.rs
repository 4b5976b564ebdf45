//! Comparing what a declaration promises with what stands behind it.

use crate::cells::{self, Group};
use crate::{Atom, AtomSet, CapabilitySet, Stage, StageSet};

/// The first way in which an actual set breaks a promised one, in the compiler's order of looking.
///
/// | | Public function | Implementation | Subtype |
/// |---|---|---|---|
/// | `MissingTargets` | E36108 | E36119 | E36118 |
/// | `MissingStages` | E36117 | E36119 | E36118 |
/// | `ExtraTargets` | | E36108 | E36108 |
/// | `ExtraStages` | | E36117 each | E36117 each |
/// | `ExtraAtoms`, each of the [strongest](AtomSet::strongest) | E36104 | E36110 | E36114 |
/// | `Invalid` | E36104 | | |
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mismatch {
    /// Promised targets that the actual set lacks, as their atoms.
    MissingTargets(AtomSet),
    MissingStages {
        target: Atom,
        stages: StageSet,
    },
    /// Targets that only the actual set has, as their atoms.
    ExtraTargets(AtomSet),
    ExtraStages {
        target: Atom,
        stages: StageSet,
    },
    /// Atoms that the actual set needs in a cell, beyond those promised.
    ExtraAtoms {
        target: Atom,
        stage: Stage,
        atoms: AtomSet,
    },
    /// The actual set has no cell at all.
    Invalid,
}

impl CapabilitySet {
    /// Checks a public function: each cell of `self`, its declared set, must exist in `inferred` and cover its atoms.
    pub fn check_declared(self, inferred: Self) -> Option<Mismatch> {
        if self.is_empty() || inferred.is_empty() {
            return None;
        }
        if inferred.is_invalid() {
            return Some(Mismatch::Invalid);
        }
        cells::by_target(self.groups()).find_map(|(target, row)| check_target(target, row, inferred))
    }

    /// Checks an implementation against `self`, its requirement's set, or a type against its base's: it must have
    /// the same cells, and no more atoms.
    pub fn check_conformance(self, actual: Self) -> Option<Mismatch> {
        if self.groups().is_empty() || actual.groups().is_empty() {
            return None;
        }
        // The compiler compares counts first, and names the side that has more.
        let (promised, found): (AtomSet, AtomSet) = (self.target_atoms().collect(), actual.target_atoms().collect());
        if found.len() > promised.len() {
            return Some(Mismatch::ExtraTargets(found - promised));
        }
        if found.len() < promised.len() {
            return Some(Mismatch::MissingTargets(promised - found));
        }
        cells::by_target(self.groups()).find_map(|(target, row)| {
            let (promised, found) = (cells::stages(row), cells::stages(cells::on(actual.groups(), target)));
            if found.len() > promised.len() {
                Some(Mismatch::ExtraStages { target, stages: found - promised })
            } else if found.len() < promised.len() && !found.is_empty() {
                Some(Mismatch::MissingStages { target, stages: promised - found })
            } else {
                check_target(target, row, actual)
            }
        })
    }
}

fn check_target(target: Atom, promised: &[Group], actual: CapabilitySet) -> Option<Mismatch> {
    let actual = cells::on(actual.groups(), target);
    if actual.is_empty() {
        return Some(Mismatch::MissingTargets(AtomSet::EMPTY.with(target)));
    }
    if cells::spans(actual, promised) && cells::covers(promised, actual) {
        return None;
    }
    cells::stages(promised).in_compiler_order().find_map(|stage| {
        let Some(needed) = cells::cell(actual, target, stage) else {
            return Some(Mismatch::MissingStages { target, stages: stage.into() });
        };
        let atoms = needed - cells::cell(promised, target, stage)?;
        (!atoms.is_empty()).then_some(Mismatch::ExtraAtoms { target, stage, atoms })
    })
}
