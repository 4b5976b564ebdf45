//! What some shaders take of a device, and so what their host must request.

use std::collections::{BTreeMap, BTreeSet};

use capabilities::vulkan::{Enabler, Need, Version};
use itertools::Itertools;
use serde_json::json;

use crate::vulkan::features::enablers;
use crate::{Api, Device, Feature, Lack, direct3d, metal, vulkan, webgpu};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirements {
    pub api: Api,
    pub features: BTreeSet<Feature>,
    /// The most that one shader takes under each limit.
    pub amounts: BTreeMap<&'static str, u64>,
    /// Not all that the shaders reach is known, so there may be more.
    pub is_partial: bool,
}

impl Requirements {
    pub fn new(api: Api) -> Requirements {
        Requirements { api, features: BTreeSet::new(), amounts: BTreeMap::new(), is_partial: false }
    }

    pub fn of_spirv(needs: impl IntoIterator<Item = Need>) -> Requirements {
        Requirements { features: needs.into_iter().map(Feature::Spirv).collect(), ..Requirements::new(Api::Vulkan) }
    }

    pub fn add_amount(&mut self, limit: &'static str, amount: u64) {
        let most = self.amounts.entry(limit).or_default();
        *most = amount.max(*most);
    }

    pub fn add(&mut self, other: &Requirements) {
        self.features.extend(other.features.iter().cloned());
        other.amounts.iter().for_each(|(limit, &amount)| self.add_amount(limit, amount));
        self.is_partial |= other.is_partial;
    }

    /// The features that the host must enable or check for.
    pub fn features_to_request(&self) -> Vec<Lack> {
        let least = self.least_device();
        if self.api != Api::Vulkan {
            return self.features.iter().filter_map(|feature| least.check(feature).err()).collect();
        }
        let is_requested = |feature: &&Feature| match feature {
            Feature::Spirv(Need::SpirvVersion(version)) => *version > Version(1, 0),
            Feature::Spirv(Need::Extension(name)) if self.takes_for_granted(name) => false,
            _ => !least.has_unasked(feature),
        };
        let lacks = self.features.iter().filter(is_requested).map(|feature| Lack::of_vulkan(enablers(feature)));
        lacks.filter(Lack::is_offered).unique().collect()
    }

    /// The limits that must be above what every device has, with their least values.
    pub fn limits_to_request(&self) -> BTreeMap<&'static str, u64> {
        self.limits_beyond(&self.least_device())
    }

    /// The text of a Vulkan Profiles file. `name` is of the form `VP_VENDOR_name`.
    pub fn vulkan_profile(&self, name: &str) -> String {
        vulkan::write_profile::write_profile(name, self)
    }

    /// The text of a `GPUDeviceDescriptor`, for a core adapter.
    pub fn webgpu_descriptor(&self) -> String {
        let features = self.features_to_request().iter().map(Lack::to_string).collect_vec();
        format!("{:#}\n", json!({ "requiredFeatures": features, "requiredLimits": self.limits_to_request() }))
    }

    pub(crate) fn limits_beyond(&self, device: &Device) -> BTreeMap<&'static str, u64> {
        let mut amounts = self.amounts.clone();
        amounts.retain(|name, amount| device.limit(name).is_some_and(|limit| *amount > limit));
        amounts
    }

    fn least_device(&self) -> Device {
        let name = match self.api {
            Api::Vulkan => return Device::of_version(self.version_for_spirv().unwrap_or(Version(1, 0))),
            Api::WebGpu => webgpu::CORE,
            Api::Direct3d => direct3d::LEAST,
            Api::Metal => metal::LEAST,
        };
        Device::named(name).expect("it is a known name")
    }

    /// The Vulkan version that takes their version of SPIR-V. Only an entry point has one.
    fn version_for_spirv(&self) -> Option<Version> {
        let newest = self.features.iter().rfind(|feature| matches!(feature, Feature::Spirv(Need::SpirvVersion(_))))?;
        match *enablers(newest).first()? {
            Enabler::Version(version) => Some(version),
            _ => None,
        }
    }

    /// A capability's feature comes with its extension. Nearly every helper has a buffer, and the version of any entry
    /// point that calls it will cover that.
    fn takes_for_granted(&self, extension: &str) -> bool {
        let brings = |feature: &Feature| match feature {
            Feature::Spirv(Need::Capability(capability, _)) => capability.extensions().any(|own| own == extension),
            _ => false,
        };
        self.features.iter().any(brings)
            || extension == "SPV_KHR_storage_buffer_storage_class" && self.version_for_spirv().is_none()
    }
}
