//! The device that the editor chooses, in place of those of its API in the settings file.

use std::sync::Arc;

use camino::Utf8Path;
use devices::Device;
use portability::{Finding, TargetRequest, codes};
use syntax::{FileId, Severity};

use crate::settings::DeviceFolder;
use crate::{Project, start_of};

const SETTING: &str = "slang-analyzer.device";

/// None if the editor chooses none.
pub(crate) type EditorDevice = Result<Option<Arc<Device>>, String>;

impl Project {
    pub(crate) fn apply_editor_device(&self, targets: &mut [TargetRequest]) {
        if let Ok(Some(device)) = self.editor_device() {
            for request in targets.iter_mut().filter(|request| request.target == device.api().target()) {
                request.device = Some(device.clone());
            }
        }
    }

    /// The editor's settings are no file of ours, so a fault in them shows at the start of each shader.
    pub fn editor_device_fault(&self, file: FileId) -> Option<Finding> {
        let message = format!("the editor's setting `{SETTING}`: {}", self.editor_device().as_ref().err()?);
        Some(Finding::new(codes::INVALID_SETTINGS, Severity::Error, message, Some(start_of(file))))
    }

    fn editor_device(&self) -> &EditorDevice {
        self.editor_device.get_or_init(|| {
            let Some(name) = self.invocation.editor.text(SETTING) else { return Ok(None) };
            let folder = self.invocation.folders.first().map_or(Utf8Path::new(""), |folder| folder);
            let files = &*self.host.files;
            DeviceFolder { folder, files, read: &|path| files.read(path) }.device(name).map(Some)
        })
    }
}
