//! The arithmetic of sets, on plain lists of groups.

use crate::{Atom, AtomSet, Stage, StageSet};

/// The cells of one target that require the same atoms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    /// See [`Target::from_atom`](crate::Target::from_atom).
    pub target: Atom,
    pub stages: StageSet,
    /// Fully expanded, without those of the target and the stage themselves.
    pub atoms: AtomSet,
}

/// The one spelling of a set: sorted by target and first stage, with equal requirements merged. The groups given
/// must not share a cell.
pub(crate) fn canonical(groups: impl IntoIterator<Item = Group>) -> Vec<Group> {
    let mut merged: Vec<Group> = Vec::new();
    for group in groups.into_iter().filter(|group| !group.stages.is_empty()) {
        match merged.iter_mut().find(|other| other.target == group.target && other.atoms == group.atoms) {
            Some(other) => other.stages = other.stages | group.stages,
            None => merged.push(group),
        }
    }
    merged.sort_unstable_by_key(|group| (group.target, group.stages.first()));
    merged
}

/// The groups of one target in a canonical list.
pub(crate) fn on(groups: &[Group], target: Atom) -> &[Group] {
    let from = &groups[groups.partition_point(|group| group.target < target)..];
    &from[..from.iter().take_while(|group| group.target == target).count()]
}

pub(crate) fn by_target(groups: &[Group]) -> impl Iterator<Item = (Atom, &[Group])> {
    groups.chunk_by(|left, right| left.target == right.target).map(|row| (row[0].target, row))
}

pub(crate) fn stages(groups: &[Group]) -> StageSet {
    groups.iter().fold(StageSet::EMPTY, |all, group| all | group.stages)
}

pub(crate) fn cell(groups: &[Group], target: Atom, stage: Stage) -> Option<AtomSet> {
    on(groups, target).iter().find(|group| group.stages.contains(stage)).map(|group| group.atoms)
}

/// Each pair of groups that share cells, with the stages they share.
pub(crate) fn overlaps<'a>(
    left: &'a [Group],
    right: &'a [Group],
) -> impl Iterator<Item = (&'a Group, &'a Group, StageSet)> {
    left.iter()
        .flat_map(move |one| on(right, one.target).iter().map(move |other| (one, other, one.stages & other.stages)))
        .filter(|(_, _, shared)| !shared.is_empty())
}

/// The cells that both have, with the atoms of both.
pub(crate) fn shared<'a>(left: &'a [Group], right: &'a [Group]) -> impl Iterator<Item = Group> {
    overlaps(left, right).map(|(one, other, stages)| Group { stages, atoms: one.atoms | other.atoms, ..*one })
}

/// The cells of `left` that `right` lacks.
pub(crate) fn without<'a>(left: &'a [Group], right: &'a [Group]) -> impl Iterator<Item = Group> {
    left.iter()
        .map(|group| Group { stages: group.stages - stages(on(right, group.target)), ..*group })
        .filter(|group| !group.stages.is_empty())
}

/// Whether `left` has every cell of `right`.
pub(crate) fn spans(left: &[Group], right: &[Group]) -> bool {
    without(right, left).next().is_none()
}

/// Whether `left` has every atom of `right` in the cells that they share.
pub(crate) fn covers(left: &[Group], right: &[Group]) -> bool {
    overlaps(left, right).all(|(one, other, _)| other.atoms.is_subset(one.atoms))
}
