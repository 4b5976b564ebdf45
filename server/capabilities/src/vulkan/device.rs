//! A Vulkan device, or the least that a class of devices guarantees.

use std::fmt;

use itertools::Itertools;

use super::facts::Facts;
use super::read_profile::{Description, ProfileError, read_profile, read_roadmap};
use super::{Enabler, Need, Version};
use crate::UnknownName;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Device {
    name: String,
    version: Version,
    facts: Facts,
    /// The device has one alternative of each list, and we don't know which.
    choices: Vec<Vec<Facts>>,
}

/// What would provide a need that a device does not meet. It displays as the enablers, joined by "or".
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lack {
    /// Empty if the Vulkan registry knows no way.
    pub enablers: Vec<Enabler>,
}

impl Device {
    pub const NAMES: [&str; 8] = [
        "vulkan-1.0",
        "vulkan-1.1",
        "vulkan-1.2",
        "vulkan-1.3",
        "vulkan-1.4",
        "roadmap-2022",
        "roadmap-2024",
        "roadmap-2026",
    ];

    /// One of [`Self::NAMES`]: what every device of a core version or a Roadmap profile has.
    pub fn named(name: &str) -> Result<Self, UnknownName> {
        let describe = || match name.split_once('-')? {
            ("vulkan", version) => Version::parse(version).map(Description::core),
            (_, year) => read_roadmap(&format!("VP_KHR_roadmap_{year}")),
        };
        let description = Self::NAMES.contains(&name).then(describe).flatten();
        let description = description.ok_or_else(|| UnknownName::new("device", name, Self::NAMES))?;
        Ok(Self::new(name.to_owned(), description))
    }

    /// From the text of a Vulkan Profiles file, as `vulkaninfo --json` writes it. Of several profiles, the one
    /// that builds on the others is taken.
    pub fn from_profile(json: &str) -> Result<Self, ProfileError> {
        read_profile(json).map(|(name, description)| Self::new(name, description))
    }

    pub(super) fn new(name: String, Description { version, mut facts, mut choices }: Description) -> Self {
        facts.complete(version);
        for alternative in choices.iter_mut().flatten() {
            alternative.add(&facts);
            alternative.complete(version);
        }
        Self { name, version, facts, choices }
    }

    /// The name that it was asked for by, or its profile's label.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn version(&self) -> Version {
        self.version
    }

    pub fn has(&self, need: &Need) -> bool {
        self.check(need).is_ok()
    }

    pub fn check(&self, need: &Need) -> Result<(), Lack> {
        let enablers = need.enablers();
        let keys = enablers.iter().filter_map(|enabler| enabler.key()).collect_vec();
        let is_core =
            enablers.iter().any(|enabler| matches!(*enabler, Enabler::Version(least) if least <= self.version));
        if is_core || self.guarantees(|facts| keys.iter().any(|key| facts.holds(key))) {
            return Ok(());
        }
        // The registry lists a promoted feature once for each structure that has it.
        Err(Lack { enablers: enablers.into_iter().unique_by(|enabler| enabler.key()).collect() })
    }

    /// Whether it lists a Vulkan extension, such as `VK_KHR_device_fault`.
    pub fn has_extension(&self, name: &str) -> bool {
        self.guarantees(|facts| facts.holds(name))
    }

    /// Whether a feature of this name is on in any structure, for those that no SPIR-V capability stands for.
    pub fn has_feature(&self, member: &str) -> bool {
        self.guarantees(|facts| facts.holding().any(|key| key.rsplit("::").next() == Some(member)))
    }

    fn guarantees(&self, test: impl Fn(&Facts) -> bool) -> bool {
        test(&self.facts) || self.choices.iter().any(|choice| !choice.is_empty() && choice.iter().all(&test))
    }
}

impl fmt::Display for Lack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.enablers.as_slice() {
            [] => formatter.write_str("something that Vulkan does not offer"),
            enablers => enablers.iter().format(" or ").fmt(formatter),
        }
    }
}
