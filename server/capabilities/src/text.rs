//! The two written forms of a set: the text form for storage, and the `requires` records of reports.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::Serialize;

use crate::cells::{self, Group};
use crate::lookup::represent_as_text;
use crate::table::TABLE;
use crate::{Atom, AtomSet, CapabilitySet, Stage, StageSet, Target, UnknownName};

const EMPTY: &str = "any";
const INVALID: &str = "none";

/// The canonical text form, on one line: `hlsl _sm_6_5 | spirv@fragment,compute spvImageQuery`. A clause has a
/// target, its stages unless it has all, and the atoms that imply the rest. The empty set is `any`, the invalid
/// one `none`.
impl fmt::Display for CapabilitySet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.groups().is_empty() {
            return formatter.write_str(if self.is_empty() { EMPTY } else { INVALID });
        }
        for (index, group) in self.groups().iter().enumerate() {
            write!(formatter, "{}{}", if index == 0 { "" } else { " | " }, group.target.name())?;
            if group.stages != StageSet::ALL {
                write!(formatter, "@{}", group.stages.iter().map(|stage| stage.atom().name()).format(","))?;
            }
            group.atoms.strongest().sorted_names().iter().try_for_each(|name| write!(formatter, " {name}"))?;
        }
        Ok(())
    }
}

impl FromStr for CapabilitySet {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        match text {
            EMPTY => return Ok(Self::EMPTY),
            INVALID => return Ok(Self::INVALID),
            _ => {}
        }
        let mut groups: Vec<Group> = Vec::new();
        for clause in text.split('|') {
            let mut group = parse_clause(clause)?;
            // Canonical text never repeats a cell; in other text the first clause counts.
            let earlier = groups.iter().filter(|other| other.target == group.target);
            group.stages = earlier.fold(group.stages, |left, other| left - other.stages);
            groups.push(group);
        }
        Ok(Self::from_groups(groups))
    }
}

represent_as_text!(CapabilitySet);

fn parse_clause(clause: &str) -> Result<Group, UnknownName> {
    let unknown = |kind, name: &str| UnknownName::new(kind, name, []);
    let parse_stage =
        |name| Stage::ALL.into_iter().find(|stage| stage.atom().name() == name).ok_or_else(|| unknown("stage", name));
    let mut words = clause.split_ascii_whitespace();
    let head = words.next().unwrap_or_default();
    let (target, stages) = match head.split_once('@') {
        Some((target, stages)) => (target, stages.split(',').map(parse_stage).try_collect()?),
        None => (head, StageSet::ALL),
    };
    let target = Atom::named(target)
        .filter(|atom| TABLE.targets.iter().any(|(target, _)| target == atom))
        .ok_or_else(|| unknown("target", target))?;
    let atoms: AtomSet = words.map(|name| Atom::named(name).ok_or_else(|| unknown("atom", name))).try_collect()?;
    Ok(Group { target, stages, atoms: atoms.closure() - target.implied().with(target) })
}

/// One element of `requires` in a JSON report. Both lists are sorted by name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct RequiresRecord {
    pub stages: Vec<&'static str>,
    pub atoms: Vec<&'static str>,
}

impl CapabilitySet {
    /// The `requires` of one target in a JSON report, or `None` where the target is unavailable.
    pub fn requires(self, target: Target) -> Option<Vec<RequiresRecord>> {
        // What targets imply only classifies them, as `textualTarget` does.
        let classes = TABLE.targets.iter().fold(AtomSet::EMPTY, |all, (target, _)| all | target.implied());
        let groups =
            cells::canonical(self.groups_on(target).map(|group| Group { atoms: group.atoms - classes, ..group }));
        let record = |group: &Group| RequiresRecord {
            stages: group.stages.iter().map(Stage::name).sorted_unstable().collect(),
            atoms: group.atoms.sorted_names(),
        };
        let in_order = groups.iter().sorted_by_key(|group| group.stages.iter().map(Stage::atom).min());
        (!groups.is_empty()).then(|| in_order.map(record).collect())
    }
}
