//! The compiler's facts, read from the generated files in `data/`.
//!
//! Nothing outside this module knows where they come from, and no id is fixed at build time, so another
//! release's files serve as well. Loading only splits lines: a name's set is parsed on first use.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use crate::{Atom, AtomSet, Capability, CapabilitySet, Stage, Target};

static TEXTS: OnceLock<[&str; 5]> = OnceLock::new();

pub(crate) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    Table::new(*TEXTS.get_or_init(|| {
        [
            include_str!("../data/atoms.txt"),
            include_str!("../data/capabilities.txt"),
            include_str!("../data/targets.txt"),
            include_str!("../data/stages.txt"),
            include_str!("../data/profiles.txt"),
        ]
    }))
});

/// Replaces the embedded atoms, capabilities, targets, stages and profiles. Returns false if they are already in use.
pub fn install(texts: [&'static str; 5]) -> bool {
    TEXTS.set(texts).is_ok()
}

pub(crate) struct Table {
    pub(crate) atoms: Vec<AtomFacts>,
    pub(crate) atom_by_name: FxHashMap<&'static str, Atom>,
    /// Sorted by name.
    pub(crate) capabilities: Vec<CapabilityFacts>,
    pub(crate) capability_by_name: FxHashMap<&'static str, u16>,
    /// Every target of the compiler, with the values of `-target` that select it.
    pub(crate) targets: Vec<(Atom, &'static str)>,
    /// Indexed by [`Target`].
    pub(crate) user_targets: [Atom; Target::ALL.len()],
    /// Indexed by [`Stage`]: its atom, and the values of `-stage` that select it.
    pub(crate) stages: [(Atom, &'static str); Stage::ALL.len()],
    pub(crate) profiles: &'static str,
}

pub(crate) struct AtomFacts {
    pub(crate) name: &'static str,
    /// Transitively, and without the atom itself.
    pub(crate) implied: AtomSet,
    pub(crate) capability: OnceLock<Capability>,
}

pub(crate) struct CapabilityFacts {
    pub(crate) name: &'static str,
    pub(crate) text: &'static str,
    pub(crate) set: OnceLock<CapabilitySet>,
    pub(crate) entry_point_stage: OnceLock<Option<Stage>>,
}

impl Table {
    fn new([atom_text, capabilities, targets, stages, profiles]: [&'static str; 5]) -> Self {
        let mut atoms: Vec<AtomFacts> = Vec::with_capacity(AtomSet::CAPACITY);
        let mut atom_by_name = FxHashMap::<_, Atom>::with_capacity_and_hasher(AtomSet::CAPACITY, Default::default());
        for (name, parents) in records(atom_text) {
            let parents = parents.split_ascii_whitespace().map(|parent| atom_by_name[parent]);
            let implied = parents.fold(AtomSet::EMPTY, |all, parent| all | atoms[parent.index()].implied.with(parent));
            atom_by_name.insert(name, Atom::from_index(atoms.len()));
            atoms.push(AtomFacts { name, implied, capability: OnceLock::new() });
        }
        let by_atom = |text| records(text).map(|(atom, names)| (atom_by_name[atom], names));
        let stage = |stage: Stage| {
            by_atom(stages).find(|(_, names)| lists(names, stage.name())).expect("the table has every stage")
        };
        let capabilities: Vec<_> = records(capabilities)
            .map(|(name, text)| CapabilityFacts {
                name,
                text,
                set: OnceLock::new(),
                entry_point_stage: OnceLock::new(),
            })
            .collect();
        Self {
            capability_by_name: capabilities.iter().map(|facts| facts.name).zip(0..).collect(),
            capabilities,
            targets: by_atom(targets).collect(),
            user_targets: Target::ALL.map(|target| atom_by_name[target.name()]),
            stages: Stage::ALL.map(stage),
            profiles,
            atoms,
            atom_by_name,
        }
    }
}

/// Each line of a generated file, as its first word and the rest.
pub(crate) fn records(text: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    text.lines().filter(|line| !line.starts_with('#')).map(|line| line.split_once(' ').unwrap_or((line, "")))
}

pub(crate) fn lists(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}
