//! Reading Vulkan Profiles files.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use capabilities::vulkan::Version;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::features::{SUBGROUP_STAGES, stages};
use crate::description::Description;
use crate::facts::{Facts, flag_key, member_key};
use crate::{Api, DeviceError};

static EMBEDDED: LazyLock<[File; 2]> = LazyLock::new(|| {
    [include_str!("../../data/roadmaps.json"), include_str!("../../data/android.json")]
        .map(|text| serde_json::from_str(text).expect("the embedded profiles are well formed"))
});

#[derive(Deserialize)]
#[serde(expecting = "an object with `capabilities` and `profiles`")]
struct File {
    capabilities: BTreeMap<String, Block>,
    profiles: BTreeMap<String, Profile>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with `extensions`, `features` or `properties`")]
struct Block {
    extensions: BTreeMap<String, Value>,
    features: BTreeMap<String, Value>,
    properties: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with `api-version` and `capabilities`")]
struct Profile {
    #[serde(rename = "api-version")]
    api_version: String,
    label: Option<String>,
    capabilities: Vec<BlockNames>,
    #[serde(default)]
    profiles: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a name from `capabilities`, or a list of alternative names")]
enum BlockNames {
    One(String),
    AnyOf(Vec<String>),
}

/// What one block of a profile states.
#[derive(Default)]
struct Stated {
    facts: Facts,
    limits: Vec<(&'static str, u64)>,
}

pub(crate) fn read_embedded(name: &str) -> Option<Description> {
    EMBEDDED.iter().find(|file| file.profiles.contains_key(name))?.describe(name, &Vec::new).ok()
}

/// Returns the profile's label too. With no name, the profile that builds on the others is taken. `beside` gives the
/// texts in which to seek a profile that it builds on.
pub(crate) fn read_profile(
    json: &str,
    name: Option<&str>,
    beside: &dyn Fn() -> Vec<String>,
) -> Result<(String, Description), DeviceError> {
    let file: File =
        serde_json::from_str(json).map_err(|error| DeviceError(format!("not a Vulkan Profiles file: {error}")))?;
    let (name, profile) = file.choose(name)?;
    Ok((profile.label.as_ref().unwrap_or(name).clone(), file.describe(name, beside)?))
}

impl File {
    fn choose(&self, name: Option<&str>) -> Result<(&String, &Profile), DeviceError> {
        if self.profiles.is_empty() {
            return Err(DeviceError("the file has no profile".to_owned()));
        }
        if let Some(name) = name {
            return self.profiles.get_key_value(name).ok_or_else(|| {
                let names = self.profiles.keys().map(|name| format!("`{name}`")).join(", ");
                DeviceError(format!("the file has no profile `{name}`, only {names}"))
            });
        }
        let included: BTreeSet<_> = self.profiles.values().flat_map(|profile| &profile.profiles).collect();
        match self.profiles.iter().filter(|(name, _)| !included.contains(name)).collect_vec()[..] {
            [only] => Ok(only),
            [] => Err(DeviceError("the file's profiles include each other".to_owned())),
            ref several => {
                let names = several.iter().map(|(name, _)| format!("`#{name}`")).join(" or ");
                Err(DeviceError(format!("the file has several profiles, and a device is one: add {names}")))
            }
        }
    }

    fn describe(&self, name: &str, beside: &dyn Fn() -> Vec<String>) -> Result<Description, DeviceError> {
        // The folder may hold any JSON.
        let neighbours =
            LazyCell::new(|| beside().iter().filter_map(|text| serde_json::from_str::<File>(text).ok()).collect_vec());
        let mut description = Description::least(Api::Vulkan);
        let (mut pending, mut seen) = (vec![name], BTreeSet::from([name]));
        while let Some(name) = pending.pop() {
            let has_it = |file: &&File| file.profiles.contains_key(name);
            let file = [self].into_iter().find(has_it).or_else(|| neighbours.iter().chain(&*EMBEDDED).find(has_it));
            let file = file.ok_or_else(|| {
                DeviceError(format!("a profile builds on `{name}`, which is neither in the file nor in one beside it"))
            })?;
            file.add_profile(name, &mut description)?;
            pending.extend(file.profiles[name].profiles.iter().map(String::as_str).filter(|&other| seen.insert(other)));
        }
        Ok(description)
    }

    /// Without those that it builds on.
    fn add_profile(&self, name: &str, description: &mut Description) -> Result<(), DeviceError> {
        let profile = &self.profiles[name];
        description.raise_version(Version::parse(&profile.api_version).ok_or_else(|| {
            DeviceError(format!("`{name}` has the api-version `{}`, not one like `1.3.204`", profile.api_version))
        })?);
        let read = |block: &String| {
            let missing = || DeviceError(format!("`{name}` lists `{block}`, which is not under `capabilities`"));
            self.capabilities.get(block).map(Stated::new).ok_or_else(missing)
        };
        for names in &profile.capabilities {
            match names {
                BlockNames::One(block) => {
                    let stated = read(block)?;
                    description.facts.add(&stated.facts);
                    stated.limits.into_iter().for_each(|(limit, value)| description.raise_limit(limit, value));
                }
                BlockNames::AnyOf(blocks) => {
                    description.choices.push(blocks.iter().map(read).map_ok(|stated| stated.facts).try_collect()?);
                }
            }
        }
        Ok(())
    }
}

impl Stated {
    fn new(block: &Block) -> Stated {
        let mut stated = Stated::default();
        block.extensions.keys().for_each(|name| stated.facts.state(name.clone(), true));
        for (structure, members) in block.features.iter().chain(&block.properties) {
            stated.members(structure, members);
        }
        stated
    }

    fn members(&mut self, structure: &str, members: &Value) {
        for (member, value) in members.as_object().into_iter().flatten() {
            let member = match (structure, member.as_str()) {
                ("VkPhysicalDeviceSubgroupProperties", "supportedStages") => SUBGROUP_STAGES,
                ("VkPhysicalDeviceSubgroupProperties", "quadOperationsInAllStages") => {
                    "subgroupQuadOperationsInAllStages"
                }
                (_, member) => member,
            };
            match value {
                Value::Bool(holds) => self.facts.state(member_key(structure, member), *holds),
                Value::Number(_) if member.starts_with("max") => self.limit(structure, member, value),
                // Some writers give a `VkBool32` as a number.
                Value::Number(number) => self.facts.state(member_key(structure, member), number.as_u64() == Some(1)),
                Value::Array(axes) if member.starts_with("max") => {
                    for (axis, value) in axes.iter().enumerate() {
                        self.limit(structure, &format!("{member}[{axis}]"), value);
                    }
                }
                Value::Array(flags) => self.flags(member, &flags.iter().filter_map(Value::as_str).collect_vec()),
                // `VkPhysicalDeviceFeatures2` wraps the features of Vulkan 1.0, and `limits` its limits.
                Value::Object(_) => self.members(structure, value),
                Value::Null | Value::String(_) => {}
            }
        }
    }

    /// NVIDIA's mesh shaders have limits of the same names as those that the compiler uses.
    fn limit(&mut self, structure: &str, name: &str, value: &Value) {
        if !structure.ends_with("NV") {
            self.limits.extend(super::TABLES.limit_names().find(|known| *known == name).zip(value.as_u64()));
        }
    }

    /// Several properties list stages, and only that of subgroups is kept.
    fn flags(&mut self, member: &str, flags: &[&str]) {
        let kept = match member {
            SUBGROUP_STAGES => stages(flags),
            _ => flags.iter().copied().filter(|flag| !flag.starts_with("VK_SHADER_STAGE_")).collect(),
        };
        kept.into_iter().for_each(|flag| self.facts.state(flag_key(flag), true));
    }
}
