//! `layout`.

use expect_test::expect;
use serde_json::json;

use crate::folder::Folder;

const SKY: &str = "\
struct Frame { float time; float3 eye; float4x3 view; };
ConstantBuffer<Frame> frame;
Sampler2D sky;
SamplerState linearSampler;
struct Vertex { float3 position : POSITION; float3 normal : NORMAL; float2 uv : TEXCOORD1; };
[shader(\"vertex\")] float4 place(Vertex input) : SV_Position { return 0; }
";

/// The offset of `frame.eye` and the size of `frame.view`.
fn frame(folder: &Folder, flags: &str, target: &str) -> (u64, u64) {
    let report = folder.json(&format!("layout {flags}"));
    let slots = report["modules"][0]["targets"][target]["slots"].as_array().unwrap();
    let number = |path: &str, key: &str| slots.iter().find(|slot| slot["path"] == path).unwrap()[key].as_u64().unwrap();
    (number("frame.eye", "offset"), number("frame.view", "size"))
}

#[test]
fn tables_put_the_targets_side_by_side() {
    let run = Folder::new(SKY).run("layout -target hlsl -target spirv -target wgsl");
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
    expect![[r#"
        main.slang
          parameter      type                   hlsl     spirv             wgsl
          frame          ConstantBuffer<Frame>  b0       set 0, binding 0  group 0, binding 0
          sky            Sampler2D<float4>      t0 + s0  set 0, binding 1  group 0, binding 1-2
        * linearSampler  SamplerState           s1       set 0, binding 2  group 0, binding 3

          varying                   semantic   hlsl         spirv       wgsl
          in  place:input.position  POSITION0  by semantic  location 0  location 0
        * in  place:input.normal    NORMAL0    by semantic  location 1  location 2
        * in  place:input.uv        TEXCOORD1  by semantic  location 2  location 1

          Frame   constants  hlsl         spirv, wgsl
                             cbuffer      std140
            time  float        0 +4         0 +4
        *   eye   float3       4 +12       16 +12
        *   view  float4x3    16 +48 /16   32 +48 /16
          size                64           80

        A field shows its offset +size, and an array or matrix its /stride, in bytes.
        * marks a row on which the targets differ.
        Matrices are column-major, as for slangc. Slang's API makes them row-major unless told otherwise: for that, add -matrix-layout-row-major.
    "#]].assert_eq(&run.stdout);
}

#[test]
fn json_lists_slots_and_says_why_a_number_is_missing() {
    let report = Folder::new("extern static const int N; cbuffer C { float a[N]; }").json("layout -target spirv");
    let slots = json!([
        {"path": "C", "kind": "descriptorTableSlot", "space": 0, "index": 0, "count": 1, "explicit": false},
        {
            "path": "C.a", "kind": "bytes", "offset": 0, "size": null, "alignment": 16, "stride": 16,
            "memory": "constant buffer", "packing": "std140", "type": "float[N]",
            "unknown": "it depends on `N`, which has no value yet"
        }
    ]);
    assert_eq!(
        report,
        json!({"version": 1, "modules": [{"file": "main.slang", "targets": {"spirv": {"slots": slots}}}]})
    );
}

#[test]
fn a_packing_is_for_the_target_before_it_and_the_matrix_order_for_all() {
    let folder = Folder::new(SKY);
    let flags = "-target spirv -fvk-use-scalar-layout -target glsl -matrix-layout-row-major";
    assert_eq!((frame(&folder, flags, "spirv"), frame(&folder, flags, "glsl")), ((4, 48), (16, 64)));
    assert_eq!(frame(&folder, "-fvk-use-scalar-layout -target spirv", "spirv"), (4, 48));
    assert_eq!(frame(&folder, "-fvk-use-scalar-layout -target spirv -target glsl", "spirv"), (16, 48));
    assert_eq!(frame(&folder, "-matrix-layout-row-major", "wgsl"), (16, 64));
    folder.assert_refuses("layout -fvk-t-shift one 0", expect!["error: `-fvk-t-shift` takes a number, not `one`"]);
}

#[test]
fn a_target_in_the_settings_carries_its_flags() {
    let folder = Folder::new(SKY);
    let settings = |flags| format!("[targets.vulkan]\ntarget = \"spirv\"\nlayout = [\"{flags}\"]\n");
    folder.write("slang-analyzer.toml", settings("-fvk-use-scalar-layout"));
    assert_eq!(frame(&folder, "", "vulkan"), (4, 48));
    folder.write("slang-analyzer.toml", settings("-fvk-use-scaler-layout"));
    folder.assert_refuses("layout", expect!["error: slang-analyzer.toml:3:11: `-fvk-use-scaler-layout` is no layout flag; those are `-matrix-layout-*-major`, `-fvk-use-*-layout`, `-fvk-*-shift`, `-fvk-bind-globals` and `-msvc-style-bitfield-packing`"]);
}

#[test]
fn the_hosts_structs_are_for_one_target() {
    let folder = Folder::new(SKY);
    folder.assert_refuses("layout --format cpp", expect!["error: the host's structs are for one target: choose among hlsl, glsl, spirv, metal, wgsl, cuda, cpp with `-target`"]);
    expect![[r#"
        // Written by `slang-analyzer layout`, for `slangc -target spirv`.
        #pragma once

        #include <stddef.h>
        #include <stdint.h>

        // 80 bytes, in the std140 layout.
        struct Frame
        {
            float time;
            uint8_t _pad4[12];
            float eye[3]; // float3
            uint8_t _pad28[4];
            float view[3][4]; // float4x3, column by column
        };
        static_assert(offsetof(Frame, time) == 0);
        static_assert(offsetof(Frame, eye) == 16);
        static_assert(offsetof(Frame, view) == 32);
        static_assert(sizeof(Frame) == 80);
    "#]]
    .assert_eq(&folder.run("layout --format cpp -target spirv").stdout);
}

#[test]
fn an_error_in_the_code_is_mentioned() {
    let run = Folder::new("Textur2D a; Texture2D b;").run("layout -target spirv");
    assert_eq!(run.status, 1);
    expect![[r#"
        main.slang
          parameter  type               spirv
          $Globals                      set 0, binding 0
          b          Texture2D<float4>  set 0, binding ?

          $Globals  constants  spirv
                               std140
            a       {unknown}    0 +?
          size                   ?

          A number shown as ? is not known: it depends on code that has an error.

        A field shows its offset +size, and an array or matrix its /stride, in bytes.
        This may be incomplete: `slang-analyzer check` reports 1 error.
    "#]]
    .assert_eq(&(run.stdout + &run.stderr));
}
