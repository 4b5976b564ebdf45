//! `caps`.

use expect_test::expect;
use serde_json::json;

use crate::COUNTER;
use crate::folder::Folder;

const SHADE: &str = "struct Pixel { void clip_it() { discard; } }\n";

#[test]
fn tables_say_where_and_why_not() {
    let folder = Folder::new(&format!("{COUNTER}{SHADE}"));
    let output = |format| folder.run(&format!("caps -target hlsl -target wgsl --format {format}")).stdout;
    expect![[r#"
        main.slang
          function       line  stage    hlsl     wgsl
          bump           2              yes [1]  no [2]
          run            4     compute  yes [1]  no [3]
          Pixel.clip_it  5              yes [4]  yes [4]

          [1] requires `sm_5_0`
          [2] it calls `InterlockedAdd`
          [3] it calls `InterlockedAdd`, through `bump`
          [4] in fragment

        ### main.slang

        | function | line | stage | hlsl | wgsl |
        | --- | --- | --- | --- | --- |
        | bump | 2 |  | yes [1] | no [2] |
        | run | 4 | compute | yes [1] | no [3] |
        | Pixel.clip\_it | 5 |  | yes [4] | yes [4] |

        1. requires `sm_5_0`
        2. it calls `InterlockedAdd`
        3. it calls `InterlockedAdd`, through `bump`
        4. in fragment

        main.slang:2: bump: on hlsl; not on wgsl
        main.slang:4: run: on hlsl; not on wgsl
        main.slang:5: Pixel.clip_it: on hlsl, wgsl
    "#]]
    .assert_eq(&["human", "markdown", "concise"].map(output).join("\n"));
}

#[test]
fn json_lists_the_named_files_functions_on_all_seven_targets() {
    let folder = Folder::new(&format!("import other;\n{COUNTER}{SHADE}//- other.slang\nvoid unlisted() {{}}\n"));
    let report = folder.json("caps main.slang");
    let functions = report["functions"].as_array().unwrap();
    let brief: Vec<_> =
        functions.iter().map(|it| json!([it["container"], it["name"], it["line"], it["stage"]])).collect();
    assert_eq!(
        json!(brief),
        json!([[null, "bump", 3, null], [null, "run", 5, "compute"], ["Pixel", "clip_it", 6, null]])
    );
    assert_eq!(functions[0]["targets"].as_object().unwrap().len(), 7);
    assert_eq!(functions[0]["targets"]["wgsl"], json!(null));
    assert_eq!(functions[2]["targets"]["hlsl"]["requires"][0]["stages"], json!(["fragment"]));
}

#[test]
fn an_unavailable_target_is_an_answer_and_broken_code_is_an_error() {
    assert_eq!(Folder::new(COUNTER).run("caps -target wgsl").status, 0);
    let run = Folder::new("void f() { absent(); }").run("caps");
    assert!(run.status == 1 && run.stdout.contains("f (partial)"), "{}", run.stdout);
}

const HALVES: &str = r#"RWByteAddressBuffer sums;
void add(uint at) { half old; sums.InterlockedAddF16(at, 1.0h, old); }
[shader("compute")] [numthreads(1, 1, 1)] void run(uint at : SV_GroupIndex) { add(at); }
"#;

#[test]
fn json_has_what_is_emitted_for_helpers_too() {
    let report = Folder::new(HALVES).json("caps -target spirv");
    let emits = |index: usize| &report["functions"][index]["targets"]["spirv"]["emits"];
    assert_eq!(
        emits(0)["capabilities"],
        json!(["Float16", "UniformAndStorageBuffer16BitAccess", "AtomicFloat16AddEXT"])
    );
    assert!(emits(1)["extensions"].to_string().contains("SPV_EXT_shader_atomic_float16_add"), "{}", emits(1));
    assert!(emits(1)["vulkan"].to_string().contains("shaderBufferFloat16AtomicAdd"), "{}", emits(1));
}

#[test]
fn a_written_profile_is_a_device_that_runs_those_shaders_and_no_more() {
    let folder = Folder::new(HALVES);
    folder.write("needs.json", folder.run("caps --format vulkan-profile").stdout);
    folder.assert_clean("-target spirv --device needs.json");
    let lacking = ["main.slang:2 error device-lacks-feature"];
    assert_eq!(folder.findings("-target spirv --device roadmap-2024"), lacking);

    folder.write("main.slang", HALVES.replace("AddF16", "AddF16Emulated"));
    assert_eq!(folder.findings("-target spirv --device needs.json"), lacking);
}

#[test]
fn the_host_is_told_what_to_request_of_webgpu() {
    let folder = Folder::new(
        "RWStructuredBuffer<half> h; [shader(\"compute\")] [numthreads(32, 32, 1)] void run() { h[0] = h[1] * h[2]; }",
    );
    let descriptor: serde_json::Value = serde_json::from_str(&folder.run("caps --format webgpu").stdout).unwrap();
    let limits = json!({"maxComputeInvocationsPerWorkgroup": 1024});
    assert_eq!(descriptor, json!({"requiredFeatures": ["shader-f16"], "requiredLimits": limits}));
    folder.assert_clean("-target wgsl --device webgpu+shader-f16+maxComputeInvocationsPerWorkgroup=1024");
}

#[test]
fn flags_for_code_generation_bring_features() {
    let folder = Folder::new("[shader(\"compute\")] [numthreads(1, 1, 1)] void run() {}");
    let lacking = ["main.slang:1 error device-lacks-feature"];
    assert_eq!(folder.findings("-g -target spirv --device vulkan-1.2"), lacking);
    folder.assert_clean("-g -target spirv --device vulkan-1.3");
    assert_eq!(folder.findings("-target spirv -denorm-mode-fp32 ftz --device vulkan-1.4"), lacking);
    folder.assert_clean("-target spirv -denorm-mode-fp32 ftz --device vulkan-1.4+shaderDenormFlushToZeroFloat32");
}
