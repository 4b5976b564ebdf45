//! The values of `-profile`.

use crate::lookup::represent_by_name;
use crate::table::{TABLE, records};
use crate::{Capability, CapabilitySet, Stage};

/// In `-profile sm_6_5+A+B`, only the first word is a profile; the others are as for `-capability`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Profile {
    name: &'static str,
    version: Capability,
    stage: Option<Stage>,
}

impl Profile {
    pub fn named(name: &str) -> Option<Self> {
        records(TABLE.profiles).find(|record| record.0 == name).and_then(Self::from_record)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        records(TABLE.profiles).filter_map(Self::from_record)
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    /// `sm_6_0` for `cs_6_0`.
    pub fn version(self) -> Capability {
        self.version
    }

    /// Compute for `cs_6_0`. It is also the stage of the `-entry` before it.
    pub fn stage(self) -> Option<Stage> {
        self.stage
    }

    pub fn set(self) -> CapabilitySet {
        CapabilitySet::all_of([self.version].into_iter().chain(self.stage.map(Stage::capability)))
    }

    fn from_record((name, rest): (&'static str, &str)) -> Option<Self> {
        let (version, stage) = rest.split_once(' ').unwrap_or((rest, ""));
        Some(Self { name, version: Capability::named(version)?, stage: Stage::named(stage) })
    }
}

represent_by_name!(Profile, "profile", Profile::all().map(Profile::name));
