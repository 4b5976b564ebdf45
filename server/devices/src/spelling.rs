//! How the user writes a device: `NAME`, `FILE` or `FILE#PROFILE`, then any number of `+FEATURE` and `+LIMIT=N`.

use capabilities::UnknownName;

use crate::description::Description;
use crate::vulkan::read_profile::read_profile;
use crate::{Api, Device, DeviceError};

/// Where Vulkan Profiles files come from. Paths are as the user wrote them.
pub trait ProfileFiles {
    /// The file's text, or why there is none.
    fn read(&self, path: &str) -> Result<String, String>;

    /// The text of each JSON file in the same folder.
    fn read_beside(&self, path: &str) -> Vec<String>;
}

struct NoFiles;

impl ProfileFiles for NoFiles {
    fn read(&self, _: &str) -> Result<String, String> {
        Err("there is no such file".to_owned())
    }

    fn read_beside(&self, _: &str) -> Vec<String> {
        Vec::new()
    }
}

impl Device {
    /// One of [`Api::device_names`], and maybe additions.
    pub fn named(written: &str) -> Result<Device, DeviceError> {
        Device::parse(written, &NoFiles)
    }

    pub fn parse(written: &str, files: &dyn ProfileFiles) -> Result<Device, DeviceError> {
        let (class, additions) = split_before(written, &['+']);
        if let Some(description) = Description::named(class) {
            return with_additions(class, description, additions);
        }
        let (path, text) = find_file(written, files)?;
        let (profile, additions) = split_before(&written[path.len()..], &['+']);
        let (label, description) = read_profile(&text, profile.strip_prefix('#'), &|| files.read_beside(path))
            .map_err(|error| DeviceError(format!("cannot use `{path}`: {error}")))?;
        with_additions(&label, description, additions)
    }
}

fn split_before<'a>(text: &'a str, separators: &[char]) -> (&'a str, &'a str) {
    text.split_at(text.find(separators).unwrap_or(text.len()))
}

/// A path may itself hold `#` and `+`, so the longest one that names a file is taken.
fn find_file<'a>(written: &'a str, files: &dyn ProfileFiles) -> Result<(&'a str, String), DeviceError> {
    let ends = written.match_indices(['#', '+']).map(|(end, _)| end).chain([written.len()]);
    let mut failures = Vec::new();
    for path in ends.rev().map(|end| &written[..end]) {
        match files.read(path) {
            Ok(text) => return Ok((path, text)),
            Err(reason) => failures.push((path, reason)),
        }
    }
    let meant = failures.iter().find(|(path, _)| path.ends_with(".json"));
    match meant.or_else(|| failures.iter().rfind(|(path, _)| path.contains(['/', '\\']))) {
        Some((path, reason)) => Err(DeviceError(format!("cannot read `{path}`: {reason}"))),
        None => {
            let (name, _) = split_before(written, &['+']);
            Err(UnknownName::new("device", name, Api::ALL.into_iter().flat_map(Api::device_names)).into())
        }
    }
}

fn with_additions(name: &str, mut description: Description, additions: &str) -> Result<Device, DeviceError> {
    for addition in additions.split('+').skip(1) {
        description.add_written(addition)?;
    }
    Ok(Device::new(format!("{name}{additions}"), description))
}
