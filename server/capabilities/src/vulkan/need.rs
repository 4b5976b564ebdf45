//! What a SPIR-V module may need, and the ways in which Vulkan provides each.

use std::fmt;
use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{SpirvCapability, Version};
use crate::table::records;

const ENABLES: &str = include_str!("../../data/vulkan/enables.txt");

static ENABLERS: LazyLock<FxHashMap<&str, Vec<Enabler>>> = LazyLock::new(|| {
    let mut enablers: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (name, line) in records(ENABLES) {
        enablers.entry(name).or_default().extend(Enabler::parse(line));
    }
    enablers
});

/// The storage classes that Vulkan's features tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StorageClass {
    /// Also physical storage buffers, which pointers address.
    StorageBuffer,
    Uniform,
    PushConstant,
    InputOutput,
    Workgroup,
    Image,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Need {
    SpirvVersion(Version),
    /// The storage class is that of the atomic operation which needs it. With `None`, any class's feature will do.
    Capability(SpirvCapability, Option<StorageClass>),
    /// A SPIR-V extension, such as `SPV_KHR_ray_query`.
    Extension(String),
}

impl Need {
    /// Any one of these provides it. There are none for what the Vulkan registry does not allow, or not know.
    pub fn enablers(&self) -> Vec<Enabler> {
        let listed = |name: &str| ENABLERS.get(name).into_iter().flatten().copied();
        match *self {
            Self::Extension(ref name) => listed(name).collect(),
            Self::Capability(capability, storage) => {
                let all = capability.names().flat_map(listed).unique();
                all.filter(|enabler| storage.is_none_or(|storage| enabler.applies_to(storage))).collect()
            }
            Self::SpirvVersion(Version(1, minor)) => match minor {
                0 => vec![Enabler::Version(Version(1, 0))],
                1..=3 => vec![Enabler::Version(Version(1, 1))],
                4 => vec![Enabler::Version(Version(1, 2)), Enabler::Extension("VK_KHR_spirv_1_4")],
                5 => vec![Enabler::Version(Version(1, 2))],
                6 => vec![Enabler::Version(Version(1, 3))],
                _ => Vec::new(),
            },
            Self::SpirvVersion(_) => Vec::new(),
        }
    }
}

impl fmt::Display for Need {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SpirvVersion(version) => write!(formatter, "SPIR-V {version}"),
            Self::Capability(capability, _) => capability.fmt(formatter),
            Self::Extension(name) => name.fmt(formatter),
        }
    }
}

/// One way to provide a need. It displays as plain text, such as `shaderFloat16 (Vulkan 1.2 or VK_KHR_…)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Enabler {
    Version(Version),
    Extension(&'static str),
    Feature {
        structure: &'static str,
        member: &'static str,
        provider: Provider,
    },
    /// A property that must be true, or hold a flag.
    Property {
        structure: &'static str,
        member: &'static str,
        flag: Option<&'static str>,
        provider: Provider,
    },
}

/// Where a feature or a property exists: from a core version on, or with an extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Provider {
    pub version: Option<Version>,
    pub extension: Option<&'static str>,
}

impl Enabler {
    /// Each that the registry lists for any need, in the registry's order. Some are repeated.
    pub fn all() -> impl Iterator<Item = Self> {
        records(ENABLES).filter_map(|(_, line)| Self::parse(line))
    }

    /// Atomics have a feature for each of buffers, shared memory and images.
    fn applies_to(self, storage: StorageClass) -> bool {
        let Self::Feature { member, .. } = self else { return true };
        let is_for = |prefix| member.starts_with(prefix) && member.contains("Atomic");
        match storage {
            StorageClass::Workgroup => !is_for("shaderBuffer") && !is_for("shaderImage"),
            StorageClass::Image => !is_for("shaderBuffer") && !is_for("shaderShared"),
            _ => !is_for("shaderShared") && !is_for("shaderImage"),
        }
    }

    /// Reads a line of the table, without its subject.
    pub fn parse(line: &'static str) -> Option<Self> {
        let provider = |list: &'static str| Provider {
            version: list.split(',').find_map(Version::parse),
            extension: list.split(',').find(|name| Version::parse(name).is_none()),
        };
        Some(match line.split(' ').collect_vec()[..] {
            ["version", version] => Self::Version(Version::parse(version)?),
            ["extension", name] => Self::Extension(name),
            ["feature", structure, member, from] => Self::Feature { structure, member, provider: provider(from) },
            ["property", structure, member, value, from] => Self::Property {
                structure,
                member,
                flag: (value != "VK_TRUE").then_some(value),
                provider: provider(from),
            },
            _ => return None,
        })
    }
}

impl fmt::Display for Enabler {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, provider) = match *self {
            Self::Version(version) => return write!(formatter, "Vulkan {version}"),
            Self::Extension(name) => return formatter.write_str(name),
            Self::Feature { member, provider, .. } => (member, provider),
            Self::Property { member, flag, provider, .. } => (flag.unwrap_or(member), provider),
        };
        let version = provider.version.filter(|&version| version > Version(1, 0)).map(Self::Version);
        match version.into_iter().chain(provider.extension.map(Self::Extension)).join(" or ").as_str() {
            "" => formatter.write_str(name),
            sources => write!(formatter, "{name} ({sources})"),
        }
    }
}
