//! What a `-target`, with its `-profile` and `-capability` flags, provides.

use std::sync::LazyLock;

use crate::cells::{self, Group};
use crate::{Atom, AtomSet, Capability, CapabilitySet, Profile, Stage, StageSet, Target};

/// The capabilities of one configured target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetCapabilities {
    target: Target,
    set: CapabilitySet,
    /// Without a profile or a capability, the compiler adds whatever an entry point needs, silently.
    is_explicit: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EntryPointFit {
    Fits,
    /// E36107.
    Unavailable,
    /// E41012, or E41013 under `-restrictive-capability-check`, with the atoms that go beyond the target's.
    Exceeds(AtomSet),
}

/// What code generation makes of a `__target_switch`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CaseChoice {
    /// The index of the label.
    Case(usize),
    /// E41011: the target has cases, but provides none of them, and there is no `default`.
    Unsatisfied,
    /// No case is for this target, and there is no `default`.
    Missing,
}

/// What requesting a capability for a target comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RequestFit {
    Applies,
    /// A SPIR-V extension or capability requested for glsl, which the compiler drops silently.
    DroppedOnGlsl,
    /// It has no alternative for the target. [`Capability::requestable_on`] says where it has.
    Incompatible,
}

impl TargetCapabilities {
    pub fn new(target: Target, profile: Option<Profile>, requested: &[Capability]) -> Self {
        let mut profile_set = profile.map_or(CapabilitySet::EMPTY, Profile::set);
        let mut set = target.set();
        if target == Target::Spirv {
            profile_set = profile.map_or(profile_set, |_| profile_set.join(named("spirv_1_0")));
            let atoms = profile_set.groups().iter().fold(AtomSet::EMPTY, |all, group| all | group.atoms);
            static DEFAULT: LazyLock<CapabilitySet> = LazyLock::new(|| named("spirv_1_5"));
            set = if atoms.is_empty() { *DEFAULT } else { CapabilitySet::all_of(atoms.iter().map(Atom::capability)) };
        }
        if profile_set.implies_somewhere(set) {
            set = set.join(profile_set);
        }
        for capability in requested {
            if target == Target::Glsl {
                set = with_glsl_spirv_versions(set, capability.set());
            }
            set = join_if_compatible(set, capability.set());
        }
        Self { target, set, is_explicit: profile.is_some() || !requested.is_empty() }
    }

    pub fn target(self) -> Target {
        self.target
    }

    /// What is provided, on this target alone.
    pub fn set(self) -> CapabilitySet {
        self.set
    }

    /// What is provided to an entry point, with what its stage brings. Invalid if the target lacks the stage.
    pub fn on_stage(self, stage: Stage) -> CapabilitySet {
        self.set.join(stage.capability().set())
    }

    /// These capabilities, and `more` where it has cells in common with them.
    #[must_use]
    pub fn with(self, more: CapabilitySet) -> Self {
        Self { set: join_if_compatible(self.set, more), ..self }
    }

    /// The highest SPIR-V version provided, such as `(1, 5)`; `None` on other targets.
    pub fn spirv_version(self) -> Option<(u8, u8)> {
        self.set.groups().iter().flat_map(|group| group.atoms.iter()).filter_map(Atom::spirv_version).max()
    }

    /// `inferred` is the set that callers of the entry point would see, soft-joined with those of the generic
    /// structs in its signature. `declared` is its declared set, which may be empty.
    pub fn check_entry_point(self, stage: Stage, inferred: CapabilitySet, declared: CapabilitySet) -> EntryPointFit {
        let provided = self.on_stage(stage);
        if provided.is_incompatible_with(inferred) {
            return EntryPointFit::Unavailable;
        }
        match self.beyond(stage, provided.soft_join(declared), inferred) {
            Some(atoms) if self.is_explicit && !atoms.is_empty() => EntryPointFit::Exceeds(atoms),
            _ => EntryPointFit::Fits,
        }
    }

    /// Checks a `__requireCapability` that code generation reaches. Anything but `Fits` is E41012 or E41013,
    /// even with no profile.
    pub fn check_late_requirement(self, stage: Stage, required: CapabilitySet) -> EntryPointFit {
        match self.beyond(stage, self.on_stage(stage), required) {
            None => EntryPointFit::Unavailable,
            Some(atoms) if atoms.is_empty() => EntryPointFit::Fits,
            Some(atoms) => EntryPointFit::Exceeds(atoms),
        }
    }

    /// Picks the provided case with the most atoms, the first among equals, else `default`, whose label is `None`.
    pub fn choose_case(self, labels: impl IntoIterator<Item = Option<Capability>>) -> CaseChoice {
        // Cases are chosen once for all entry points, and ranked on the target's first stage.
        let stage = self.set.stages(self.target).iter().min_by_key(|stage| stage.atom());
        let rank = |set: CapabilitySet| stage.and_then(|stage| set.cell(self.target, stage)).map(AtomSet::len);
        let (mut best, mut default, mut has_cases) = (None, None, false);
        for (index, label) in labels.into_iter().enumerate() {
            let Some(set) = label.map(Capability::set) else {
                default = Some(index);
                continue;
            };
            has_cases |= !self.set.is_incompatible_with(set);
            if self.set.implies_somewhere(set) && best.is_none_or(|(_, best)| rank(set) > best) {
                best = Some((index, rank(set)));
            }
        }
        match best.map(|(index, _)| index).or(default) {
            Some(index) => CaseChoice::Case(index),
            None if has_cases => CaseChoice::Unsatisfied,
            None => CaseChoice::Missing,
        }
    }

    fn beyond(self, stage: Stage, provided: CapabilitySet, needed: CapabilitySet) -> Option<AtomSet> {
        Some(needed.cell(self.target, stage)? - provided.cell(self.target, stage)?)
    }
}

impl Capability {
    /// What `-capability NAME` comes to on a target.
    pub fn request_fit(self, target: Target) -> RequestFit {
        let set = self.set();
        if set.is_available_on(target) {
            return RequestFit::Applies;
        }
        if target != Target::Glsl || !set.is_available_on(Target::Spirv) {
            return RequestFit::Incompatible;
        }
        // On glsl a SPIR-V version selects what the GLSL is later compiled to. The version's own name also
        // brings the extensions that became part of it.
        let atoms = set.groups_on(Target::Spirv).fold(AtomSet::EMPTY, |all, group| all | group.atoms);
        let version = atoms.iter().filter_map(Atom::spirv_version).max();
        let is_version = version.is_some_and(|(major, minor)| named(&format!("spirv_{major}_{minor}")) == set);
        if is_version || !atoms.iter().any(Atom::is_spirv_feature) {
            RequestFit::Applies
        } else {
            RequestFit::DroppedOnGlsl
        }
    }

    /// The targets for which requesting this has its effect.
    pub fn requestable_on(self) -> impl Iterator<Item = Target> {
        Target::ALL.into_iter().filter(move |&target| self.request_fit(target) == RequestFit::Applies)
    }
}

impl Profile {
    /// E00046: whether this profile names a version of the target's own language, and `requested` needs a later one.
    pub fn is_exceeded_by(self, target: Target, requested: Capability) -> bool {
        let name = self.version().name();
        let version = Atom::named(name).or_else(|| Atom::named(&format!("_{name}")));
        let family = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '_');
        let is_later = |atom: Atom| {
            atom.name().trim_start_matches('_').starts_with(family)
                && version.is_some_and(|version| atom.implied().contains(version))
        };
        self.set().join(requested.set()).groups_on(target).any(|group| group.atoms.iter().any(is_later))
    }
}

fn named(capability: &str) -> CapabilitySet {
    Capability::named(capability).map_or(CapabilitySet::EMPTY, Capability::set)
}

fn join_if_compatible(set: CapabilitySet, other: CapabilitySet) -> CapabilitySet {
    if set.is_incompatible_with(other) { set } else { set.join(other) }
}

/// Adds `glsl_spirv_1_N` for each `_spirv_1_N` of `requested`, stage by stage.
fn with_glsl_spirv_versions(set: CapabilitySet, requested: CapabilitySet) -> CapabilitySet {
    let counterpart = |atom: Atom| atom.spirv_version().and_then(|_| Atom::named(&format!("glsl{}", atom.name())));
    let provided: StageSet = set.stages(Target::Glsl);
    let versions = cells::on(requested.groups(), Target::Spirv.atom()).iter().map(|group| Group {
        target: Target::Glsl.atom(),
        stages: group.stages & provided,
        atoms: group.atoms.iter().filter_map(counterpart).collect(),
    });
    set.union(CapabilitySet::from_groups(versions))
}
