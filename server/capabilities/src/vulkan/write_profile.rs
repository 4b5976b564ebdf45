//! Writing the Vulkan Profiles file that some needs demand.

use itertools::Itertools;
use serde_json::{Value, json};

use super::read_profile::Description;
use super::{Device, Enabler, Need, Version};

const REQUIRED: &str = "shaders";

/// The text of a profile that a device meets if it has all the needs, at the lowest Vulkan version that can
/// express them. `name` is of the form `VP_VENDOR_name`. Needs with no [enablers](Need::enablers) are left out.
pub fn write_profile<'a>(name: &str, needs: impl IntoIterator<Item = &'a Need>) -> String {
    let needs = needs.into_iter().sorted().dedup().collect_vec();
    let least = |need: &&Need| need.enablers().into_iter().map(least_version).min();
    let version = needs.iter().filter_map(least).max().unwrap_or(Version(1, 0));
    let core = Device::new(String::new(), Description::core(version));

    let mut blocks = json!({ REQUIRED: {} });
    let mut listed = vec![json!(REQUIRED)];
    let usable = |need: &&Need| {
        let enablers = need.enablers().into_iter().filter(|&enabler| least_version(enabler) <= version);
        enablers.unique_by(|enabler| enabler.key()).collect_vec()
    };
    for enablers in needs.iter().filter(|need| !core.has(need)).map(usable).unique() {
        match enablers[..] {
            [] => {}
            [enabler] => demand(&mut blocks[REQUIRED], enabler, version),
            _ => {
                let names =
                    enablers.iter().filter_map(|enabler| enabler.key()).map(|key| key.replace("::", "_")).collect_vec();
                names.iter().zip(enablers).for_each(|(name, enabler)| demand(&mut blocks[name], enabler, version));
                listed.push(json!(names));
            }
        }
    }
    let profile = json!({
        "version": 1,
        "api-version": format!("{version}.0"),
        "label": name,
        "description": "What these shaders need of a device.",
        "capabilities": listed,
    });
    let mut file = json!({
        "$schema": "https://schema.khronos.org/vulkan/profiles-0.8-latest.json",
        "capabilities": blocks,
        "profiles": { name: profile },
    });
    file.sort_all_objects();
    format!("{file:#}\n")
}

/// The Vulkan version from which a profile can ask for the enabler as the registry spells it.
fn least_version(enabler: Enabler) -> Version {
    match enabler {
        Enabler::Version(version) => version,
        Enabler::Extension(_) => Version(1, 0),
        Enabler::Feature { structure, provider, .. } | Enabler::Property { structure, provider, .. } => {
            let core = provider.version.unwrap_or(Version(1, 0));
            if structure.starts_with("VkPhysicalDeviceVulkan1") {
                // Even the structures that sum up Vulkan 1.1 came with 1.2.
                core.max(Version(1, 2))
            } else if provider.extension.is_some() {
                Version(1, 0)
            } else {
                core
            }
        }
    }
}

fn demand(block: &mut Value, enabler: Enabler, version: Version) {
    let provider = match enabler {
        Enabler::Version(_) => return,
        Enabler::Extension(name) => return block["extensions"][name] = json!(1),
        Enabler::Feature { structure, member, provider } => {
            block["features"][structure][member] = json!(true);
            provider
        }
        Enabler::Property { structure, member, flag, provider } => {
            let value = &mut block["properties"][structure][member];
            let earlier = value.as_array().into_iter().flatten().cloned();
            *value = flag.map_or(json!(true), |flag| earlier.chain([json!(flag)]).unique().collect());
            provider
        }
    };
    if let Some(extension) = provider.extension.filter(|_| provider.version.is_none_or(|core| core > version)) {
        demand(block, Enabler::Extension(extension), version);
    }
}
