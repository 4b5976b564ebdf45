//! Devices as the user writes them.

use devices::{Api, Device, Feature, ProfileFiles};
use expect_test::expect;
use serde_json::json;

/// `c++/family.json` holds two profiles, and `c++/child.json` builds on one of them.
struct Folder;

impl ProfileFiles for Folder {
    fn read(&self, path: &str) -> Result<String, String> {
        let profile = |blocks: &[&str], base: &[&str]| json!({ "api-version": "1.2.0", "capabilities": blocks, "profiles": base });
        let large = json!({
            "features": { "VkPhysicalDeviceFeatures": { "shaderFloat64": true } },
            "properties": { "VkPhysicalDeviceProperties": { "limits": { "maxPushConstantsSize": 256 } } },
        });
        let profiles = match path {
            "c++/family.json" => json!({ "SMALL": profile(&[], &[]), "LARGE": profile(&["large"], &[]) }),
            "c++/child.json" => json!({ "CHILD": profile(&[], &["LARGE"]) }),
            _ => return Err("there is no such file".to_owned()),
        };
        Ok(json!({ "capabilities": { "large": large }, "profiles": profiles }).to_string())
    }

    fn read_beside(&self, _: &str) -> Vec<String> {
        vec!["[]".to_owned(), self.read("c++/family.json").unwrap()]
    }
}

fn device(written: &str) -> Device {
    Device::parse(written, &Folder).unwrap()
}

fn has(written: &str, feature: &'static str) -> bool {
    device(written).check(&Feature::Named(feature)).is_ok()
}

#[test]
fn every_name_is_a_device_of_its_api() {
    for api in Api::ALL {
        assert!(api.device_names().all(|name| device(name).api() == api));
    }
}

#[test]
fn classes_have_their_makers_limits() {
    let threads = |name| device(name).limit("maxComputeWorkGroupInvocations");
    assert_eq!(["vulkan-1.3", "android-2022", "android-15"].map(threads), [Some(128); 3]);
    assert_eq!(["vulkan-1.4", "roadmap-2022", "android-2025", "android-16"].map(threads), [Some(256); 4]);
    assert_eq!(device("android-17").limit("maxPushConstantsSize"), Some(256));
    assert_eq!(device("webgpu").limit("maxColorAttachments"), Some(8));
    assert_eq!(device("webgpu-compatibility").limit("maxColorAttachments"), Some(4));
}

#[test]
fn additions_bring_what_they_imply() {
    assert!(has("webgpu+texture-formats-tier2", "texture-formats-tier1"));
    assert!(!has("webgpu+texture-formats-tier1", "texture-formats-tier2"));
    assert!(has("d3d12-11_0+D3D_SHADER_MODEL_6_6", "D3D_SHADER_MODEL_6_2"));
    assert!(has("vulkan-1.1+VK_EXT_scalar_block_layout", "scalarBlockLayout"));
    assert!(has("vulkan-1.3+shaderDeviceClock", "VK_KHR_shader_clock"));
    assert!(has("vulkan-1.3+subgroupSupportedStages=VK_SHADER_STAGE_VERTEX_BIT", "VK_SHADER_STAGE_VERTEX_BIT"));
    assert_eq!(device("webgpu+shader-f16+maxBindGroups=8").limit("maxBindGroups"), Some(8));
    assert_eq!(device("vulkan-1.4+maxComputeWorkGroupSize=64,32,1").limit("maxComputeWorkGroupSize[1]"), Some(32));
}

#[test]
fn a_profile_is_chosen_by_name_and_builds_on_its_neighbour() {
    assert!(!has("c++/family.json#SMALL", "shaderFloat64"));
    assert!(has("c++/family.json#SMALL+shaderFloat64", "shaderFloat64"));
    assert!(has("c++/child.json", "shaderFloat64"));
    assert_eq!(device("c++/child.json").limit("maxPushConstantsSize"), Some(256));
}

#[test]
fn a_wrong_spelling_names_its_fault() {
    let written = [
        "webgup+subgroups",
        "webgpu+shader-f61",
        "webgpu+",
        "webgpu+maxBindGroups",
        "webgpu+maxBindGroup=8",
        "webgpu+maxBindGroups=many",
        "vulkan-1.3+shaderFloat46",
        "vulkan-1.3+maxComputeWorkGroupSize=256",
        "c++/gone.json#A",
        "c++/family.json#HUGE",
    ];
    expect![[r#"
        unknown device `webgup`; did you mean `webgpu`?
        unknown feature `shader-f61`; did you mean `shader-f16`?
        a `+` must be followed by a feature, or by a limit and its value
        `maxBindGroups` is a limit: give its value, as in `+maxBindGroups=8`
        unknown limit `maxBindGroup`; did you mean `maxBindGroups`?
        `maxBindGroups` takes a whole number, not `many`
        unknown feature `shaderFloat46`; did you mean `shaderFloat64`?
        `maxComputeWorkGroupSize` takes three numbers, as in `maxComputeWorkGroupSize=256,256,64`
        cannot read `c++/gone.json`: there is no such file
        cannot use `c++/family.json`: the file has no profile `HUGE`, only `LARGE`, `SMALL`
    "#]]
    .assert_eq(&written.map(|text| format!("{}\n", Device::parse(text, &Folder).unwrap_err())).concat());
}
