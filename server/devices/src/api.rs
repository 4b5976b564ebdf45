//! The graphics APIs, and the classes of devices that each defines.

use std::fmt;

use capabilities::Target;
use capabilities::vulkan::Need;

use crate::{direct3d, metal, vulkan, webgpu};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Api {
    Vulkan,
    WebGpu,
    Direct3d,
    Metal,
}

/// Something that a device has or lacks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Feature {
    /// What a SPIR-V module declares.
    Spirv(Need),
    /// As the API spells it.
    Named(&'static str),
}

/// What the API's maker says of its devices. Lists hold `FEATURE` and `LIMIT=N`, separated by white space.
pub(crate) struct Tables {
    pub(crate) classes: &'static [Class],
    /// Every limit that is known, at the value that any device has.
    pub(crate) limits: &'static str,
    /// The features that no class has.
    pub(crate) optional: &'static str,
    /// A feature, and the list of what comes with it.
    pub(crate) implications: &'static [(&'static str, &'static str)],
}

/// The least that some devices guarantee.
pub(crate) struct Class {
    pub(crate) name: &'static str,
    pub(crate) builds_on: Option<&'static str>,
    pub(crate) adds: &'static str,
}

impl Api {
    pub const ALL: [Api; 4] = [Api::Vulkan, Api::WebGpu, Api::Direct3d, Api::Metal];

    pub fn of(target: Target) -> Option<Api> {
        Api::ALL.into_iter().find(|api| api.target() == target)
    }

    pub fn target(self) -> Target {
        match self {
            Api::Vulkan => Target::Spirv,
            Api::WebGpu => Target::Wgsl,
            Api::Direct3d => Target::Hlsl,
            Api::Metal => Target::Metal,
        }
    }

    pub fn device_names(self) -> impl Iterator<Item = &'static str> {
        let profiles = if self == Api::Vulkan { vulkan::PROFILES.as_slice() } else { &[] };
        self.tables().classes.iter().map(|class| class.name).chain(profiles.iter().map(|(name, _)| *name))
    }

    pub(crate) fn tables(self) -> &'static Tables {
        match self {
            Api::Vulkan => &vulkan::TABLES,
            Api::WebGpu => &webgpu::TABLES,
            Api::Direct3d => &direct3d::TABLES,
            Api::Metal => &metal::TABLES,
        }
    }
}

impl fmt::Display for Api {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Api::Vulkan => "Vulkan",
            Api::WebGpu => "WebGPU",
            Api::Direct3d => "Direct3D 12",
            Api::Metal => "Metal",
        })
    }
}

impl Tables {
    pub(crate) fn limit_names(&self) -> impl Iterator<Item = &'static str> {
        entries(self.limits).map(|(name, _)| name)
    }

    pub(crate) fn feature_names(&self) -> impl Iterator<Item = &'static str> {
        let lists = self.classes.iter().map(|class| class.adds).chain([self.optional]);
        let lists = lists.chain(self.implications.iter().flat_map(|&(feature, implied)| [feature, implied]));
        lists.flat_map(entries).filter(|(_, value)| value.is_none()).map(|(name, _)| name)
    }
}

/// The features of a list, and its limits with their values. `any` stands for no limit.
pub(crate) fn entries(list: &'static str) -> impl Iterator<Item = (&'static str, Option<u64>)> {
    list.split_ascii_whitespace().map(|entry| match entry.split_once('=') {
        Some((name, "any")) => (name, Some(u64::MAX)),
        Some((name, value)) => (name, Some(value.parse().expect("the tables' limits are numbers"))),
        None => (entry, None),
    })
}
