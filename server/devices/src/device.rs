//! A device, or the least that a class of devices guarantees.

use std::fmt;

use capabilities::UnknownName;
use capabilities::vulkan::{Enabler, Need, Version};
use itertools::Itertools;

use crate::description::Description;
use crate::facts::Facts;
use crate::vulkan::features::{SUBGROUP_STAGES, enablers, key};
use crate::vulkan::read_profile::read_profile;
use crate::{Api, Feature};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Device {
    name: String,
    description: Description,
}

/// What would provide a feature that a device lacks. It displays as the alternatives, joined by "or".
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lack {
    /// Empty if the Vulkan registry knows no way.
    Vulkan(Vec<Enabler>),
    Named(&'static str),
}

/// Why a text names or describes no device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceError(pub(crate) String);

impl Device {
    /// From the text of a Vulkan Profiles file that stands alone.
    pub fn from_profile(json: &str) -> Result<Device, DeviceError> {
        read_profile(json, None, &Vec::new).map(|(name, description)| Device::new(name, description))
    }

    pub(crate) fn new(name: String, mut description: Description) -> Device {
        if description.api == Api::Vulkan {
            description.facts.complete(description.version);
            for alternative in description.choices.iter_mut().flatten() {
                alternative.add(&description.facts);
                alternative.complete(description.version);
            }
        }
        Device { name, description }
    }

    /// What every device of a Vulkan version has.
    pub(crate) fn of_version(version: Version) -> Device {
        let mut description = Description::least(Api::Vulkan);
        description.raise_version(version);
        Device::new(format!("vulkan-{version}"), description)
    }

    /// The name that it was asked for by, or its profile's label, with any additions.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn api(&self) -> Api {
        self.description.api
    }

    /// None for a limit that the API does not have.
    pub fn limit(&self, name: &str) -> Option<u64> {
        self.description.limits.get(name).copied()
    }

    pub fn has(&self, need: &Need) -> bool {
        self.check(&Feature::Spirv(need.clone())).is_ok()
    }

    pub fn check(&self, feature: &Feature) -> Result<(), Lack> {
        if let Feature::Named(name) = *feature
            && self.api() != Api::Vulkan
        {
            return if self.description.facts.holds(name) { Ok(()) } else { Err(Lack::Named(name)) };
        }
        let enablers = enablers(feature);
        let keys = enablers.iter().copied().filter_map(key).collect_vec();
        if self.has_by_version(&enablers) || self.guarantees(|facts| keys.iter().any(|key| facts.holds(key))) {
            return Ok(());
        }
        Err(Lack::of_vulkan(enablers))
    }

    /// Whether a feature of this name is on in any structure.
    pub fn has_feature(&self, member: &str) -> bool {
        self.guarantees(|facts| facts.holding().any(|key| key.rsplit("::").next() == Some(member)))
    }

    /// Whether a Vulkan host has the feature without asking. A mandatory feature must still be enabled.
    pub(crate) fn has_unasked(&self, feature: &Feature) -> bool {
        let enablers = enablers(feature);
        let is_property = enablers.iter().all(|enabler| matches!(enabler, Enabler::Property { .. }));
        self.has_by_version(&enablers) || is_property && self.check(feature).is_ok()
    }

    fn has_by_version(&self, enablers: &[Enabler]) -> bool {
        enablers.iter().any(|enabler| matches!(*enabler, Enabler::Version(least) if least <= self.description.version))
    }

    fn guarantees(&self, test: impl Fn(&Facts) -> bool) -> bool {
        let Description { facts, choices, .. } = &self.description;
        test(facts) || choices.iter().any(|choice| !choice.is_empty() && choice.iter().all(&test))
    }
}

impl Lack {
    /// The registry lists a promoted feature once for each structure that has it.
    pub(crate) fn of_vulkan(enablers: Vec<Enabler>) -> Lack {
        Lack::Vulkan(enablers.into_iter().unique_by(|&enabler| key(enabler)).collect())
    }

    /// Whether this is just the extension that another lack names as the home of its feature.
    pub fn comes_with(&self, other: &Lack) -> bool {
        let (Lack::Vulkan(own), Lack::Vulkan(other)) = (self, other) else { return false };
        match (own.as_slice(), other.as_slice()) {
            ([Enabler::Extension(name)], [Enabler::Feature { provider, .. }]) => provider.extension == Some(*name),
            _ => false,
        }
    }

    /// Whether a version of Vulkan is enough.
    pub fn is_version(&self) -> bool {
        matches!(self, Lack::Vulkan(enablers) if matches!(enablers.first(), Some(Enabler::Version(_))))
    }

    /// Whether some device could have it, as far as our tables know.
    pub fn is_offered(&self) -> bool {
        !matches!(self, Lack::Vulkan(enablers) if enablers.is_empty())
    }
}

impl fmt::Display for Lack {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Lack::Named(name) => formatter.write_str(name),
            Lack::Vulkan(enablers) => match enablers[..] {
                [] => formatter.write_str("something that Vulkan does not offer"),
                [Enabler::Property { member: SUBGROUP_STAGES, flag: Some(flag), .. }] => {
                    write!(formatter, "{flag} in {SUBGROUP_STAGES}")
                }
                _ => enablers.iter().format(" or ").fmt(formatter),
            },
        }
    }
}

impl fmt::Display for DeviceError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for DeviceError {}

impl From<UnknownName> for DeviceError {
    fn from(unknown: UnknownName) -> DeviceError {
        DeviceError(unknown.to_string())
    }
}
