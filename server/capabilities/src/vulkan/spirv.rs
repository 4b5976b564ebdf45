//! SPIR-V capabilities, and the instructions and enumerants that need them.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{StorageClass, Version};
use crate::lookup::represent_by_name;
use crate::table::records;

/// One line of the tables. Lists are separated by commas, and `-` is an empty one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Entry {
    names: &'static str,
    value: &'static str,
    version: &'static str,
    capabilities: &'static str,
    extensions: &'static str,
}

impl Entry {
    fn parse(names: &'static str, rest: &'static str) -> Option<Self> {
        let (value, version, capabilities, extensions) = rest.split(' ').collect_tuple()?;
        Some(Self { names, value, version, capabilities, extensions })
    }
}

fn list(text: &'static str) -> impl Iterator<Item = &'static str> {
    text.split(',').filter(|&item| item != "-")
}

/// Sorted by id.
static CAPABILITIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let entries = records(include_str!("../../data/spirv/capabilities.txt"));
    let entries = entries.filter_map(|(names, rest)| Entry::parse(names, rest));
    entries.sorted_by_cached_key(|entry| entry.value.parse::<u32>().ok()).collect()
});

static CAPABILITY_BY_NAME: LazyLock<FxHashMap<&str, SpirvCapability>> = LazyLock::new(|| {
    SpirvCapability::all().flat_map(|capability| capability.names().map(move |name| (name, capability))).collect()
});

/// By kind, then by each name and by value.
static USES: LazyLock<FxHashMap<&str, FxHashMap<&str, Entry>>> = LazyLock::new(|| {
    let mut uses: FxHashMap<_, FxHashMap<_, _>> = FxHashMap::default();
    for (kind, line) in records(include_str!("../../data/spirv/uses.txt")) {
        let Some(entry) = line.split_once(' ').and_then(|(names, rest)| Entry::parse(names, rest)) else { continue };
        uses.entry(kind).or_default().extend(list(entry.names).chain([entry.value]).map(|key| (key, entry)));
    }
    uses
});

/// A capability of the SPIR-V specification, such as `Float16`. Ordered by id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpirvCapability(u16);

impl SpirvCapability {
    /// By its name or any alias.
    pub fn named(name: &str) -> Option<Self> {
        CAPABILITY_BY_NAME.get(name).copied()
    }

    pub fn from_id(id: u32) -> Option<Self> {
        Self::all().find(|capability| capability.id() == id)
    }

    pub fn all() -> impl Iterator<Item = Self> {
        (0..CAPABILITIES.len() as u16).map(Self)
    }

    /// The capability that lets 8-bit or 16-bit scalars live in a storage class, if one is needed there.
    pub fn for_narrow_storage(bits: u32, storage: StorageClass) -> Option<Self> {
        let name = match storage {
            StorageClass::StorageBuffer => format!("StorageBuffer{bits}BitAccess"),
            StorageClass::Uniform => format!("UniformAndStorageBuffer{bits}BitAccess"),
            StorageClass::PushConstant => format!("StoragePushConstant{bits}"),
            StorageClass::InputOutput => format!("StorageInputOutput{bits}"),
            StorageClass::Workgroup | StorageClass::Image => return None,
        };
        Self::named(&name)
    }

    /// The specification's current name.
    pub fn name(self) -> &'static str {
        self.names().next().unwrap_or_default()
    }

    /// The current name, then the aliases.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        list(self.entry().names)
    }

    pub fn id(self) -> u32 {
        self.entry().value.parse().expect("the table's ids are numbers")
    }

    /// The SPIR-V version from which it needs no extension, if any.
    pub fn core_version(self) -> Option<Version> {
        Version::parse(self.entry().version)
    }

    /// Any one of these extensions provides it before its core version.
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        list(self.entry().extensions)
    }

    /// Those that declaring this one directly declares too.
    pub fn implied(self) -> impl Iterator<Item = Self> {
        list(self.entry().capabilities).filter_map(Self::named)
    }

    /// Whether declaring this one declares `other`, as itself or through any chain.
    pub fn declares(self, other: Self) -> bool {
        self == other || self.implied().any(|implied| implied.declares(other))
    }

    fn entry(self) -> &'static Entry {
        &CAPABILITIES[usize::from(self.0)]
    }
}

represent_by_name!(SpirvCapability, "SPIR-V capability", SpirvCapability::all().map(SpirvCapability::name));

/// An instruction or an enumerant that not every SPIR-V module may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SpirvUse(Entry);

impl SpirvUse {
    /// `kind` is `Op`, `GLSL.std.450`, or an operand kind of the grammar, such as `BuiltIn`, `Decoration`,
    /// `ExecutionMode`, `ImageFormat` or `ImageOperands`. `name` is a name, an alias, or a value as the grammar
    /// writes it. `None` for what needs nothing, and for what is unknown.
    pub fn find(kind: &str, name: &str) -> Option<Self> {
        USES.get(kind)?.get(name).copied().map(Self)
    }

    /// By a name such as `OpImageQuerySize`, or by a decimal opcode.
    pub fn instruction(name: &str) -> Option<Self> {
        Self::find("Op", name)
    }

    pub fn name(self) -> &'static str {
        list(self.0.names).next().unwrap_or_default()
    }

    /// Any one of these enables it.
    pub fn capabilities(self) -> impl Iterator<Item = SpirvCapability> {
        list(self.0.capabilities).filter_map(SpirvCapability::named)
    }

    /// Any one of these provides it before its core version.
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        list(self.0.extensions)
    }

    pub fn core_version(self) -> Option<Version> {
        Version::parse(self.0.version)
    }

    pub fn is_enabled_by(self, declared: &[SpirvCapability]) -> bool {
        let mut enabling = self.capabilities().peekable();
        enabling.peek().is_none()
            || enabling.any(|needed| declared.iter().any(|capability| capability.declares(needed)))
    }
}
