//! Writing a set as `[require]` attributes.

use std::cmp::Reverse;
use std::fmt;

use itertools::Itertools;

use crate::cells::{self, Group};
use crate::naming::{holds_for, names_of, obscurity};
use crate::{Atom, AtomSet, Capability, CapabilitySet, Stage, StageSet};

/// Beyond this, each target's own names read better than names that serve all.
const MOST_SHARED_NAMES: usize = 3;

/// The arguments of one attribute. It displays as `[require(hlsl, sm_6_5)]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RequireAttribute(pub Vec<Capability>);

impl RequireAttribute {
    /// The set that these attributes declare when stacked.
    pub fn declared_by(attributes: &[Self]) -> CapabilitySet {
        let sets = attributes.iter().map(|attribute| CapabilitySet::all_of(attribute.0.iter().copied()));
        sets.fold(CapabilitySet::EMPTY, CapabilitySet::union)
    }
}

impl fmt::Display for RequireAttribute {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "[require({})]", self.0.iter().format(", "))
    }
}

impl CapabilitySet {
    /// Attributes that declare this set. Where public names cannot say it exactly, they declare fewer cells or
    /// more atoms, so a function that has this inferred set passes [`check_declared`](Self::check_declared).
    /// The empty and the invalid set give none.
    pub fn to_attributes(self) -> Vec<RequireAttribute> {
        if self.groups().is_empty() {
            return Vec::new();
        }
        // On one target, an alias for some unrelated feature often has the same atoms by chance.
        let plain = (targets_of(self).len() == 1).then(|| self.attributes_by_target());
        plain
            .filter(|plain| plain.len() == 1 && RequireAttribute::declared_by(plain) == self)
            .or_else(|| Some(with_targets(targets_of(self), &names_for_all_targets(self)?)))
            .unwrap_or_else(|| self.attributes_by_target())
    }

    fn attributes_by_target(self) -> Vec<RequireAttribute> {
        let mut rows: Vec<(AtomSet, Vec<Capability>)> = Vec::new();
        for &group in self.groups() {
            for (stage_name, stages) in stage_names(group) {
                let names = stage_name.into_iter().chain(names_of(Group { stages, ..group }, self)).unique().collect();
                match rows.iter_mut().find(|(_, other)| *other == names) {
                    Some((targets, _)) => *targets = targets.with(group.target),
                    None => rows.push((AtomSet::EMPTY.with(group.target), names)),
                }
            }
        }
        rows.iter().flat_map(|(targets, names)| with_targets(*targets, names)).collect()
    }
}

/// Names whose join equals the set on each of its targets. Inferred sets are mostly joins of a few names, which a
/// greedy search finds again.
fn names_for_all_targets(set: CapabilitySet) -> Option<Vec<Capability>> {
    let candidates = Capability::public().filter(|&name| holds_for(name, set)).collect_vec();
    let distance = |groups: &[Group]| -> usize {
        let extra_cells: usize = cells::without(groups, set.groups()).map(|group| group.stages.len()).sum();
        let missing = cells::overlaps(set.groups(), groups);
        extra_cells + missing.map(|(own, found, stages)| (own.atoms - found.atoms).len() * stages.len()).sum::<usize>()
    };
    let bare = |target| Group { target, stages: StageSet::ALL, atoms: AtomSet::EMPTY };
    let mut so_far = set.target_atoms().map(bare).collect_vec();
    let mut names = Vec::new();
    while distance(&so_far) > 0 {
        if names.len() == MOST_SHARED_NAMES {
            return None;
        }
        let joined = |name: Capability| cells::canonical(cells::shared(&so_far, name.set().groups()));
        let nearest = candidates.iter().copied().min_set_by_key(|&name| distance(&joined(name)));
        let has_other_targets = |name: Capability| targets_of(name.set()) != targets_of(set);
        let best = nearest.into_iter().min_by_key(|&name| (has_other_targets(name), obscurity(name)))?;
        so_far = joined(best);
        names.push(best);
    }
    Some(names)
}

fn targets_of(set: CapabilitySet) -> AtomSet {
    set.target_atoms().collect()
}

/// Names that between them select a group's stages, each with those it selects. A stage that no public name
/// selects on this target is left out.
fn stage_names(group: Group) -> Vec<(Option<Capability>, StageSet)> {
    if group.stages == StageSet::ALL {
        return vec![(None, group.stages)];
    }
    // A stage's public name brings what the stage is built on, which its entry points have anyway.
    let allowed = |stage: Stage| {
        group.atoms | cells::cell(stage.capability().set().groups(), group.target, stage).unwrap_or_default()
    };
    let candidates = Capability::public()
        .map(|name| (name, cells::on(name.set().groups(), group.target)))
        .filter(|(_, row)| cells::stages(row).is_subset(group.stages))
        .filter(|(_, row)| row.iter().all(|own| own.stages.iter().all(|stage| own.atoms.is_subset(allowed(stage)))))
        .map(|(name, row)| (name, cells::stages(row), row.iter().map(|own| own.atoms.len()).sum::<usize>()))
        .collect_vec();
    let mut chosen = Vec::new();
    let mut left = group.stages;
    while let Some(&(name, stages, _)) = candidates
        .iter()
        .filter(|(_, stages, _)| !(*stages & left).is_empty())
        .min_by_key(|&&(name, stages, atoms)| (Reverse((stages & left).len()), atoms, obscurity(name)))
    {
        chosen.push((Some(name), stages));
        left = left - stages;
    }
    chosen
}

/// Attributes that require `names` on exactly these targets.
fn with_targets(targets: AtomSet, names: &[Capability]) -> Vec<RequireAttribute> {
    if targets_of(CapabilitySet::all_of(names.iter().copied())) == targets {
        return vec![RequireAttribute(names.to_vec())];
    }
    // Some names of features require nothing but targets too, and would mislead here.
    let is_bare = |group: &Group| group.stages == StageSet::ALL && group.atoms.is_empty();
    let candidates = Capability::public()
        .filter(|name| {
            name.name().starts_with("any_") || name.name().split('_').all(|word| Atom::named(word).is_some())
        })
        .filter(|name| name.set().groups().iter().all(is_bare))
        .map(|name| (name, targets_of(name.set())))
        .collect_vec();
    let mut attributes = Vec::new();
    let mut left = targets;
    while let Some(&(name, selected)) = candidates
        .iter()
        .filter(|(_, selected)| !selected.is_empty() && selected.is_subset(left))
        .min_by_key(|&&(name, selected)| (Reverse(selected.len()), obscurity(name)))
    {
        attributes.push(RequireAttribute([name].into_iter().chain(names.iter().copied()).collect()));
        left = left - selected;
    }
    attributes
}
