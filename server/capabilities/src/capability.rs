//! The names that `[require]`, `case` labels and `-capability` take.

use itertools::Itertools;

use crate::lookup::represent_by_name;
use crate::table::{CapabilityFacts, TABLE};
use crate::{CapabilitySet, Stage, StageSet};

/// A named capability: an atom, or an alias such as `sm_6_5` that means something on each of several targets.
/// Ordered by name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Capability(u16);

impl Capability {
    /// `None` is E36105; `name.parse::<Capability>()` also finds a suggestion.
    pub fn named(name: &str) -> Option<Self> {
        TABLE.capability_by_name.get(name).map(|&index| Self(index))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..TABLE.capabilities.len() as u16).map(Self)
    }

    /// The names meant for users.
    pub fn public() -> impl Iterator<Item = Self> {
        Self::all().filter(|capability| !capability.is_internal())
    }

    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// Writing such a name in `[require]` or `[shader]` is E36113.
    pub fn is_internal(self) -> bool {
        self.name().starts_with('_')
    }

    pub fn set(self) -> CapabilitySet {
        let facts = self.facts();
        *facts.set.get_or_init(|| facts.text.parse().expect("the table's sets are well formed"))
    }

    /// The stage that `[shader("NAME")]` selects. `None` is E36116.
    pub fn entry_point_stage(self) -> Option<Stage> {
        *self.facts().entry_point_stage.get_or_init(|| {
            let stages = self.set().groups().iter().fold(StageSet::EMPTY, |all, group| all | group.stages);
            stages.iter().exactly_one().ok()
        })
    }

    /// The stage that this selects as a label of `__stage_switch`. `None` is E31100.
    ///
    /// The compiler takes only a stage's atom and that name without its underscore, so neither `pixel` nor
    /// `raygeneration`. `node` is left out too.
    pub fn stage_label(self) -> Option<Stage> {
        Stage::ALL.into_iter().find(|&stage| {
            let atom = stage.atom().name();
            atom == self.name() || (stage != Stage::Node && atom.strip_prefix('_') == Some(self.name()))
        })
    }

    /// Whether this may label a case of `__target_switch`: it must exist on exactly one target, else E36109.
    pub fn is_target_label(self) -> bool {
        self.set().target_atoms().count() == 1
    }

    fn facts(self) -> &'static CapabilityFacts {
        &TABLE.capabilities[usize::from(self.0)]
    }
}

represent_by_name!(Capability, "capability", Capability::public().map(Capability::name));
