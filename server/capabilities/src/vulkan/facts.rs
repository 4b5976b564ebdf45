//! What is known of a device, under one spelling for each extension, feature, property and flag.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Version;
use crate::table::records;

static PROMOTED: LazyLock<FxHashMap<&str, &str>> =
    LazyLock::new(|| records(include_str!("../../data/vulkan/aliases.txt")).collect());

/// Each fact that is mandatory once all its conditions hold.
static GUARANTEES: LazyLock<Vec<(String, Vec<String>)>> = LazyLock::new(|| {
    let key = |fact: &str| fact.split_once("::").map_or_else(|| fact.to_owned(), |(of, member)| member_key(of, member));
    let lines = records(include_str!("../../data/vulkan/guarantees.txt"));
    lines.map(|(fact, conditions)| (key(fact), conditions.split(' ').map(key).collect())).collect()
});

/// A core member has one meaning in every structure that repeats it, so its name is enough. Extensions reuse
/// names, as `meshShader` for two different features.
pub(super) fn member_key(structure: &str, member: &str) -> String {
    let structure = PROMOTED.get(structure).copied().unwrap_or(structure);
    let has_vendor = structure.ends_with(|last: char| last.is_ascii_uppercase());
    if has_vendor { format!("{structure}::{member}") } else { member.to_owned() }
}

/// A flag keeps its meaning when promotion changes its vendor.
pub(super) fn flag_key(flag: &str) -> String {
    flag.rfind("_BIT").map_or(flag, |start| &flag[..start + "_BIT".len()]).to_owned()
}

/// Whether each stated fact holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Facts(BTreeMap<String, bool>);

impl Facts {
    pub(super) fn holds(&self, key: &str) -> bool {
        self.0.get(key) == Some(&true)
    }

    pub(super) fn holding(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|&(_, &holds)| holds).map(|(key, _)| key.as_str())
    }

    /// Of two statements about one fact, the positive counts.
    pub(super) fn state(&mut self, key: String, holds: bool) {
        *self.0.entry(key).or_default() |= holds;
    }

    pub(super) fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(key, &holds)| self.state(key.clone(), holds));
    }

    /// Adds what the version and the stated facts make mandatory, unless it was denied.
    pub(super) fn complete(&mut self, version: Version) {
        loop {
            let count = self.0.len();
            for (fact, conditions) in GUARANTEES.iter() {
                let is_met =
                    |key: &String| Version::parse(key).map_or_else(|| self.holds(key), |least| least <= version);
                if !self.0.contains_key(fact) && conditions.iter().all(is_met) {
                    self.0.insert(fact.clone(), true);
                }
            }
            if self.0.len() == count {
                return;
            }
        }
    }
}
