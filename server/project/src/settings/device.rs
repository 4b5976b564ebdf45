//! The device that `--device`, a target's `device` or the editor names.

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use devices::{Api, Device, ProfileFiles};
use itertools::Itertools;
use portability::TargetRequest;
use semantics::Contents;

use crate::{ProjectFiles, Root};

/// Where the Vulkan Profiles files of a device are sought.
pub struct DeviceFolder<'a> {
    pub folder: &'a Utf8Path,
    pub files: &'a dyn ProjectFiles,
    /// Reads a file in such a way that the caller hears of its changes.
    pub read: &'a dyn Fn(&Utf8Path) -> Contents,
}

impl DeviceFolder<'_> {
    pub fn device(&self, written: &str) -> Result<Arc<Device>, String> {
        Device::parse(written, self).map(Arc::new).map_err(|error| error.to_string())
    }

    pub fn set_device(&self, request: &mut TargetRequest, written: &str) -> Result<(), String> {
        let target = request.target;
        if Api::of(target).is_none() {
            let targets = Api::ALL.map(Api::target).iter().join(", ");
            return Err(format!("{target} has no devices; these targets do: {targets}"));
        }
        let device = self.device(written)?;
        if device.api().target() != target {
            return Err(format!("the device `{written}` is for the target {}, not {target}", device.api().target()));
        }
        request.device = Some(device);
        Ok(())
    }

    fn path(&self, written: &str) -> Utf8PathBuf {
        self.folder.join(written.replace('\\', "/"))
    }

    fn text(&self, path: &Utf8Path) -> Result<String, String> {
        match (self.read)(path) {
            Contents::Text(text) => Ok(text.to_string()),
            Contents::Missing => Err("there is no such file".to_owned()),
            Contents::Unreadable(reason) => Err(reason.to_string()),
        }
    }
}

impl ProfileFiles for DeviceFolder<'_> {
    fn read(&self, path: &str) -> Result<String, String> {
        self.text(&self.path(path))
    }

    fn read_beside(&self, path: &str) -> Vec<String> {
        let Some(folder) = self.path(path).parent().map(Utf8Path::to_owned) else { return Vec::new() };
        let listed = self.files.walk(&Root { folder, is_recursive: false }).flatten().map(|(path, _)| path);
        listed
            .filter(|path| path.extension() == Some("json"))
            .sorted()
            .filter_map(|path| self.text(&path).ok())
            .collect()
    }
}
