//! A device while it is put together from classes, profiles and the user's additions.

use std::collections::BTreeMap;

use capabilities::UnknownName;
use capabilities::vulkan::Version;

use crate::api::{Api, entries};
use crate::facts::Facts;
use crate::{DeviceError, vulkan};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Description {
    pub(crate) api: Api,
    /// Of Vulkan. The other APIs have none.
    pub(crate) version: Version,
    pub(crate) facts: Facts,
    /// The device has one alternative of each list, and we don't know which.
    pub(crate) choices: Vec<Vec<Facts>>,
    pub(crate) limits: BTreeMap<&'static str, u64>,
}

impl Description {
    /// What any device of the API has.
    pub(crate) fn least(api: Api) -> Description {
        let mut description = Description {
            api,
            version: Version(1, 0),
            facts: Facts::default(),
            choices: Vec::new(),
            limits: BTreeMap::new(),
        };
        description.add_list(api.tables().limits);
        description
    }

    /// One of [`Api::device_names`].
    pub(crate) fn named(name: &str) -> Option<Description> {
        if let Some((_, profile)) = vulkan::PROFILES.iter().find(|(own, _)| *own == name) {
            return vulkan::read_profile::read_embedded(profile);
        }
        let api = Api::ALL.into_iter().find(|api| api.device_names().any(|known| known == name))?;
        let mut description = Description::least(api);
        match name.strip_prefix("vulkan-") {
            Some(version) => description.raise_version(Version::parse(version)?),
            None => description.add_class(name),
        }
        Some(description)
    }

    /// Adds what a Vulkan version guarantees among properties and limits.
    pub(crate) fn raise_version(&mut self, version: Version) {
        self.version = self.version.max(version);
        let is_reached = |name: &&str| Version::parse(name.trim_start_matches("vulkan-")) <= Some(version);
        if let Some(class) = vulkan::TABLES.classes.iter().map(|class| class.name).rfind(is_reached) {
            self.add_class(class);
        }
    }

    pub(crate) fn raise_limit(&mut self, name: &'static str, value: u64) {
        let limit = self.limits.entry(name).or_default();
        *limit = value.max(*limit);
    }

    /// Takes the `FEATURE` or `LIMIT=N` that the user has written after a `+`.
    pub(crate) fn add_written(&mut self, addition: &str) -> Result<(), DeviceError> {
        match addition.split_once('=') {
            Some((vulkan::features::SUBGROUP_STAGES | "subgroupSupportedOperations", flags)) => {
                flags.split(',').try_for_each(|flag| self.add_written_feature(flag))
            }
            Some((name, values)) if values.contains(',') => {
                let mut axes = values.split(',').enumerate();
                axes.try_for_each(|(axis, value)| self.set_written_limit(&format!("{name}[{axis}]"), value))
            }
            Some((name, value)) => self.set_written_limit(name, value),
            None => self.add_written_feature(addition),
        }
    }

    /// It may lower the limit too.
    fn set_written_limit(&mut self, name: &str, value: &str) -> Result<(), DeviceError> {
        if self.limits.contains_key(format!("{name}[0]").as_str()) {
            return Err(DeviceError(format!("`{name}` takes three numbers, as in `{name}=256,256,64`")));
        }
        let unknown = || UnknownName::new("limit", name, self.api.tables().limit_names());
        let name = self.api.tables().limit_names().find(|known| *known == name).ok_or_else(unknown)?;
        let value = value.parse().map_err(|_| DeviceError(format!("`{name}` takes a whole number, not `{value}`")))?;
        self.limits.insert(name, value);
        Ok(())
    }

    fn add_written_feature(&mut self, name: &str) -> Result<(), DeviceError> {
        if name.is_empty() {
            return Err(DeviceError("a `+` must be followed by a feature, or by a limit and its value".to_owned()));
        }
        if self.limits.contains_key(name) {
            return Err(DeviceError(format!("`{name}` is a limit: give its value, as in `+{name}=8`")));
        }
        if self.api == Api::Vulkan {
            let facts = vulkan::features::facts_of(name);
            if facts.is_empty() {
                return Err(UnknownName::new("feature", name, vulkan::features::names()).into());
            }
            facts.into_iter().for_each(|fact| self.facts.state(fact, true));
            return Ok(());
        }
        let names = || self.api.tables().feature_names();
        let name = names().find(|known| *known == name).ok_or_else(|| UnknownName::new("feature", name, names()))?;
        self.add_list(name);
        Ok(())
    }

    fn add_class(&mut self, name: &str) {
        let class = self.api.tables().classes.iter().find(|class| class.name == name).expect("it is in the table");
        if let Some(base) = class.builds_on {
            self.add_class(base);
        }
        self.add_list(class.adds);
    }

    fn add_list(&mut self, list: &'static str) {
        for (name, value) in entries(list) {
            if let Some(value) = value {
                self.raise_limit(name, value);
                continue;
            }
            self.facts.state(name.to_owned(), true);
            if let Some((_, implied)) = self.api.tables().implications.iter().find(|(feature, _)| *feature == name) {
                self.add_list(implied);
            }
        }
    }
}
