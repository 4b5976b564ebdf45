//! The `slang.*` settings of slangd, from an editor or from `slangdconfig.json`.

use std::collections::BTreeMap;

use camino::Utf8Path;
use portability::Finding;
use semantics::Db;
use serde_json::Value;
use syntax::FileId;

use super::{Layer, invalid, parse_define, parse_language_version};

/// Values by dotted name. One that is null or of another type counts as unset, as it does for slangd.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SlangdSettings(BTreeMap<String, Value>);

impl SlangdSettings {
    /// Takes nested objects and dotted keys alike, since clients send either.
    pub fn from_json(json: Value) -> SlangdSettings {
        let mut values = BTreeMap::new();
        let mut pending = vec![(String::new(), json)];
        while let Some((name, value)) = pending.pop() {
            let join = |key: String| if name.is_empty() { key } else { format!("{name}.{key}") };
            match value {
                Value::Object(members) => pending.extend(members.into_iter().map(|(key, value)| (join(key), value))),
                Value::Null => {}
                value => drop(values.insert(name, value)),
            }
        }
        SlangdSettings(values)
    }

    pub fn load(db: &dyn Db, file: FileId) -> Result<SlangdSettings, Box<Finding>> {
        let parsed = jsonc_parser::parse_to_serde_value::<Option<Value>>(db.text(file), &Default::default());
        let json =
            parsed.map_err(|error| invalid(file, error.range().start..error.range().end, error.kind().to_string()));
        Ok(SlangdSettings::from_json(json?.unwrap_or_default()))
    }

    pub fn over(mut self, below: &SlangdSettings) -> SlangdSettings {
        for (name, value) in &below.0 {
            self.0.entry(name.clone()).or_insert_with(|| value.clone());
        }
        self
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.0.get(name)?.as_bool()
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str().filter(|text| !text.is_empty())
    }

    pub fn list(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.get(name).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    /// Relative paths start at `folder`.
    pub fn layer(&self, folder: &Utf8Path) -> Layer {
        let path = |text: &str| folder.join(text.replace("${workspaceFolder}", folder.as_str()).replace('\\', "/"));
        let version = self.0.get("slang.predefinedLanguageVersion").map(Value::to_string);
        Layer {
            search_paths: self.list("slang.additionalSearchPaths").map(path).collect(),
            defines: self.list("slang.predefinedMacros").map(parse_define).collect(),
            language_version: version.and_then(|text| parse_language_version(text.trim_matches('"')).ok()),
            discover: self.flag("slang.searchInAllWorkspaceDirectories"),
            ..Layer::default()
        }
    }
}
