//! From atoms back to the few names that a user would write.

use std::cmp::Reverse;

use itertools::Itertools;

use crate::cells::{self, Group};
use crate::{Atom, AtomSet, Capability, CapabilitySet, Profile, StageSet, Target};

/// What some stages of one target require, in names for `[require]`. No names means nothing beyond the target.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NamedRequirement {
    pub stages: StageSet,
    pub names: Vec<Capability>,
}

impl CapabilitySet {
    /// A target's requirements for people to read; nothing where it is unavailable.
    pub fn describe(self, target: Target) -> Vec<NamedRequirement> {
        merged(self.groups_on(target).map(|group| (group.stages, names_of(group, self))))
    }
}

impl AtomSet {
    /// The fewest public names that require these atoms on a target.
    pub fn names(self, target: Target) -> Vec<Capability> {
        let target = target.atom();
        let wanted = self.strongest();
        let atoms = self.closure() - target.implied().with(target);
        cover(Group { target, stages: StageSet::ALL, atoms }, wanted & atoms, CapabilitySet::INVALID)
    }
}

impl Capability {
    /// What this name brings on a target, other than itself; nothing where it does not exist.
    pub fn implications(self, target: Target) -> Vec<NamedRequirement> {
        merged(self.set().groups_on(target).map(|group| {
            let own: AtomSet = group.atoms.iter().filter(|atom| atom.natural_name() == Some(self)).collect();
            (group.stages, natural_names(group, (group.atoms - own).strongest()))
        }))
    }
}

impl Atom {
    /// The public name spelt as the atom is: `sm_6_5` for `_sm_6_5`.
    fn natural_name(self) -> Option<Capability> {
        Capability::named(self.name().trim_start_matches('_'))
    }
}

fn merged(groups: impl Iterator<Item = (StageSet, Vec<Capability>)>) -> Vec<NamedRequirement> {
    let mut all: Vec<NamedRequirement> = Vec::new();
    for (stages, names) in groups {
        match all.iter_mut().find(|other| other.names == names) {
            Some(other) => other.stages = other.stages | stages,
            None => all.push(NamedRequirement { stages, names }),
        }
    }
    all
}

/// Names for the atoms of one group of `whole`.
pub(crate) fn names_of(group: Group, whole: CapabilitySet) -> Vec<Capability> {
    cover(group, group.atoms.strongest(), whole)
}

/// Starts from the atoms' own names, and lets an alias stand for several.
///
/// Many aliases are named after one feature, and share their atoms on one target with unrelated code by chance.
/// So an alias replaces just two names only if it holds for `whole` on every target.
fn cover(group: Group, wanted: AtomSet, whole: CapabilitySet) -> Vec<Capability> {
    let mut names = natural_names(group, wanted);
    if names.len() < 2 {
        return names;
    }
    let aliases = Capability::public()
        .filter_map(|alias| Some((alias, brought(alias, group)?)))
        .filter(|(alias, _)| cells::covers(&[group], alias.set().groups()))
        .collect_vec();
    loop {
        let stands_for =
            |atoms: AtomSet, name: Capability| (brought(name, group).unwrap_or(wanted) & wanted).is_subset(atoms);
        let best = aliases
            .iter()
            .map(|&(alias, atoms)| (alias, atoms, names.iter().filter(|&&name| stands_for(atoms, name)).count()))
            .filter(|&(alias, _, count)| count > 2 || (count == 2 && holds_for(alias, whole)))
            .min_by_key(|&(alias, _, count)| (Reverse(count), !holds_for(alias, whole), obscurity(alias)));
        let Some((alias, atoms, _)) = best else { return names };
        names.retain(|&name| !stands_for(atoms, name));
        names.insert(0, alias);
    }
}

/// One name for each wanted atom, less those that another of the names brings along.
fn natural_names(group: Group, wanted: AtomSet) -> Vec<Capability> {
    let mut names = wanted.iter().map(|atom| (atom, name_of(atom, group))).collect_vec();
    for index in (0..names.len()).rev() {
        let (atom, _) = names[index];
        let brings = |&(other, name): &(Atom, Capability)| {
            other != atom && brought(name, group).is_some_and(|atoms| atoms.contains(atom))
        };
        if names.iter().any(brings) {
            names.remove(index);
        }
    }
    names.into_iter().map(|(_, name)| name).collect()
}

/// An atom's natural name, else the public name that brings it with the least besides, else its internal name.
fn name_of(atom: Atom, group: Group) -> Capability {
    let bringing = |name: Capability| brought(name, group).filter(|atoms| atoms.contains(atom));
    let nearest = || {
        let candidates = Capability::public().filter_map(|name| Some((name, bringing(name)?)));
        candidates.min_by_key(|&(name, atoms)| ((atoms - group.atoms).len(), atoms.len(), obscurity(name)))
    };
    let natural = atom.natural_name().filter(|&name| bringing(name).is_some());
    natural.or_else(|| nearest().map(|(name, _)| name)).unwrap_or_else(|| atom.capability())
}

/// The atoms that a name requires in every cell of a group, if it has them all.
fn brought(name: Capability, group: Group) -> Option<AtomSet> {
    let (own, cells) = (name.set().groups(), [group]);
    let atoms = cells::overlaps(&cells, own).map(|(_, own, _)| own.atoms).reduce(|left, right| left & right)?;
    cells::spans(own, &cells).then_some(atoms)
}

/// Whether joining the name to the set would change nothing.
pub(crate) fn holds_for(name: Capability, set: CapabilitySet) -> bool {
    let (own, groups) = (name.set().groups(), set.groups());
    !groups.is_empty() && cells::spans(own, groups) && cells::covers(groups, own)
}

/// Orders names that serve equally: those spelt as an atom, then the versions of profiles, then the shorter.
pub(crate) fn obscurity(capability: Capability) -> impl Ord {
    let name = capability.name();
    let is_natural = Atom::named(name).or_else(|| Atom::named(&format!("_{name}"))).is_some();
    (!is_natural, !is_natural && Profile::named(name).is_none(), name.len(), name)
}
