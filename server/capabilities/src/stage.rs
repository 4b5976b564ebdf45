//! Pipeline stages, and sets of them.

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};

use itertools::Itertools;

use crate::lookup::represent_by_name;
use crate::table::{TABLE, lists};
use crate::{Atom, Capability, CapabilitySet};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Vertex,
    Hull,
    Domain,
    Geometry,
    Fragment,
    Compute,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
    Mesh,
    Amplification,
    Dispatch,
    Node,
}

impl Stage {
    pub const ALL: [Self; 16] = [
        Self::Vertex,
        Self::Hull,
        Self::Domain,
        Self::Geometry,
        Self::Fragment,
        Self::Compute,
        Self::RayGeneration,
        Self::Intersection,
        Self::AnyHit,
        Self::ClosestHit,
        Self::Miss,
        Self::Callable,
        Self::Mesh,
        Self::Amplification,
        Self::Dispatch,
        Self::Node,
    ];

    /// The stage that a value of `-stage` selects, `pixel` and `task` included. The argument of `[shader]` is a
    /// capability name instead: see [`Capability::entry_point_stage`].
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|&stage| lists(TABLE.stages[stage as usize].1, name))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Vertex => "vertex",
            Self::Hull => "hull",
            Self::Domain => "domain",
            Self::Geometry => "geometry",
            Self::Fragment => "fragment",
            Self::Compute => "compute",
            Self::RayGeneration => "raygeneration",
            Self::Intersection => "intersection",
            Self::AnyHit => "anyhit",
            Self::ClosestHit => "closesthit",
            Self::Miss => "miss",
            Self::Callable => "callable",
            Self::Mesh => "mesh",
            Self::Amplification => "amplification",
            Self::Dispatch => "dispatch",
            Self::Node => "node",
        }
    }

    /// Every value of `-stage` that selects this stage.
    pub fn spellings(self) -> impl Iterator<Item = &'static str> {
        TABLE.stages[self as usize].1.split_ascii_whitespace()
    }

    /// This stage on every target, with no atoms: what `discard`, a `__stage_switch` label and the narrowing of
    /// a declared set to its `[shader]` stage join in.
    pub fn set(self) -> CapabilitySet {
        self.atom().capability().set()
    }

    /// The public name of this stage, which also requires what the stage is built on, such as ray tracing.
    pub fn capability(self) -> Capability {
        Capability::named(self.name()).expect("every stage is a capability name")
    }

    pub(crate) fn atom(self) -> Atom {
        TABLE.stages[self as usize].0
    }
}

represent_by_name!(Stage, "stage", Stage::ALL.into_iter().flat_map(Stage::spellings));

/// A set of stages, with `|`, `&` and `-`. It displays as a phrase: "all stages", "ray tracing stages",
/// "fragment and compute", "all stages except fragment".
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct StageSet(u16);

impl StageSet {
    pub const EMPTY: Self = Self(0);
    pub const ALL: Self = Self(u16::MAX);
    pub const RAY_TRACING: Self = Self((1 << Stage::Mesh as u16) - (1 << Stage::RayGeneration as u16));

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn contains(self, stage: Stage) -> bool {
        !(self & stage.into()).is_empty()
    }

    pub fn is_subset(self, other: Self) -> bool {
        (self - other).is_empty()
    }

    pub fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::ALL.into_iter().filter(move |&stage| self.contains(stage))
    }

    pub fn first(self) -> Option<Stage> {
        Stage::ALL.get(self.0.trailing_zeros() as usize).copied()
    }

    /// Where several stages fail, the compiler reports the first in this order.
    pub(crate) fn in_compiler_order(self) -> impl Iterator<Item = Stage> {
        self.iter().sorted_by_key(|stage| stage.atom())
    }

    fn phrases(self) -> Vec<&'static str> {
        if Self::RAY_TRACING.is_subset(self) {
            (self - Self::RAY_TRACING).iter().map(Stage::name).chain(["ray tracing stages"]).collect()
        } else {
            self.iter().map(Stage::name).collect()
        }
    }
}

impl fmt::Display for StageSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (present, absent) = (self.phrases(), (Self::ALL - *self).phrases());
        let list = |phrases: &[&str]| match phrases {
            [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
            _ => phrases.concat(),
        };
        formatter.pad(&match (present.len(), absent.len()) {
            (0, _) => "no stage".to_owned(),
            (_, 0) => "all stages".to_owned(),
            (listed, excepted) if excepted + 1 < listed => format!("all stages except {}", list(&absent)),
            _ => list(&present),
        })
    }
}

impl fmt::Debug for StageSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl From<Stage> for StageSet {
    fn from(stage: Stage) -> Self {
        Self(1 << stage as u16)
    }
}

impl FromIterator<Stage> for StageSet {
    fn from_iter<I: IntoIterator<Item = Stage>>(stages: I) -> Self {
        stages.into_iter().fold(Self::EMPTY, |all, stage| all | stage.into())
    }
}

impl BitOr for StageSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for StageSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for StageSet {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}
