//! Reading Vulkan Profiles files.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::LazyLock;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::Version;
use super::facts::{Facts, flag_key, member_key};

static ROADMAPS: LazyLock<File> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../data/vulkan/roadmaps.json"))
        .expect("the generated profiles are well formed")
});

/// Why a text is no usable Vulkan Profiles file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProfileError(String);

impl fmt::Display for ProfileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for ProfileError {}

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

/// What a profile states, before the specification's guarantees are added.
pub(super) struct Description {
    pub(super) version: Version,
    pub(super) facts: Facts,
    pub(super) choices: Vec<Vec<Facts>>,
}

impl Description {
    pub(super) fn core(version: Version) -> Self {
        Self { version, facts: Facts::default(), choices: Vec::new() }
    }
}

pub(super) fn read_roadmap(name: &str) -> Option<Description> {
    ROADMAPS.describe(name).ok()
}

/// Returns the profile's label too.
pub(super) fn read_profile(json: &str) -> Result<(String, Description), ProfileError> {
    let file: File =
        serde_json::from_str(json).map_err(|error| ProfileError(format!("not a Vulkan Profiles file: {error}")))?;
    let included: BTreeSet<_> = file.profiles.values().flat_map(|profile| &profile.profiles).collect();
    match file.profiles.iter().filter(|(name, _)| !included.contains(name)).collect_vec()[..] {
        [(name, profile)] => Ok((profile.label.as_ref().unwrap_or(name).clone(), file.describe(name)?)),
        [] if file.profiles.is_empty() => Err(ProfileError("the file has no profile".to_owned())),
        [] => Err(ProfileError("the file's profiles include each other".to_owned())),
        ref several => {
            let names = several.iter().map(|(name, _)| format!("`{name}`")).join(", ");
            Err(ProfileError(format!("the file has several profiles, and a device is one: {names}")))
        }
    }
}

impl File {
    fn describe(&self, name: &str) -> Result<Description, ProfileError> {
        let mut description = Description::core(Version(1, 0));
        let (mut pending, mut seen) = (vec![name], BTreeSet::from([name]));
        while let Some(name) = pending.pop() {
            let file = if self.profiles.contains_key(name) { self } else { &*ROADMAPS };
            let missing = || ProfileError(format!("a profile builds on `{name}`, which is not in the file"));
            let profile = file.profiles.get(name).ok_or_else(missing)?;
            let version = Version::parse(&profile.api_version).ok_or_else(|| {
                ProfileError(format!("`{name}` has the api-version `{}`, not one like `1.3.204`", profile.api_version))
            })?;
            description.version = description.version.max(version);
            let facts = |block: &String| {
                let missing = || ProfileError(format!("`{name}` lists `{block}`, which is not under `capabilities`"));
                file.capabilities.get(block).map(Block::facts).ok_or_else(missing)
            };
            for names in &profile.capabilities {
                match names {
                    BlockNames::One(block) => description.facts.add(&facts(block)?),
                    BlockNames::AnyOf(blocks) => description.choices.push(blocks.iter().map(facts).try_collect()?),
                }
            }
            pending.extend(profile.profiles.iter().map(String::as_str).filter(|&other| seen.insert(other)));
        }
        Ok(description)
    }
}

impl Block {
    fn facts(&self) -> Facts {
        let mut facts = Facts::default();
        self.extensions.keys().for_each(|name| facts.state(name.clone(), true));
        for (structure, members) in self.features.iter().chain(&self.properties) {
            state_members(&mut facts, structure, members);
        }
        facts
    }
}

fn state_members(facts: &mut Facts, structure: &str, members: &Value) {
    for (member, value) in members.as_object().into_iter().flatten() {
        match value {
            Value::Bool(holds) => facts.state(member_key(structure, member), *holds),
            // Some writers give a `VkBool32` as a number.
            Value::Number(number) => facts.state(member_key(structure, member), number.as_u64() == Some(1)),
            Value::Array(flags) => {
                flags.iter().filter_map(Value::as_str).for_each(|flag| facts.state(flag_key(flag), true))
            }
            // `VkPhysicalDeviceFeatures2` wraps the features of Vulkan 1.0.
            Value::Object(_) => state_members(facts, structure, value),
            Value::Null | Value::String(_) => {}
        }
    }
}
