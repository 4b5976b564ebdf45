//! The device that `--device`, or a target's `device`, names.

use std::sync::Arc;

use capabilities::Target;
use capabilities::vulkan::Device;
use portability::TargetRequest;

/// `name` is a class of devices, such as `vulkan-1.3`, or else a Vulkan Profiles file, whose text `read` gives.
pub fn set_device(
    request: &mut TargetRequest,
    name: &str,
    read: impl FnOnce() -> Result<String, String>,
) -> Result<(), String> {
    if request.target != Target::Spirv {
        return Err(format!("a device is for the target spirv, not {}", request.target));
    }
    let device = match (Device::named(name), name.contains(['/', '\\']) || name.ends_with(".json")) {
        (Ok(device), _) => device,
        (Err(unknown), is_path) => {
            let unread = |reason| if is_path { format!("cannot read `{name}`: {reason}") } else { unknown.to_string() };
            Device::from_profile(&read().map_err(unread)?).map_err(|error| format!("cannot use `{name}`: {error}"))?
        }
    };
    request.device = Some(Arc::new(device));
    Ok(())
}
