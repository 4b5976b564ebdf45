//! Ports of a shader's interface: what `--fix` writes, what it tells the host, and what it leaves alone.

use expect_test::{Expect, expect};

use crate::folder::Folder;

/// The mended text, then what was said of it. No error may remain, and a second run must change nothing.
#[track_caller]
fn check(flags: &str, shader: &str, expected: Expect) {
    let folder = Folder::new(shader);
    let run = folder.run(&format!("check -target spirv {flags} --fix --format concise"));
    let mended = folder.text("main.slang");
    assert_eq!(run.status, 0, "{mended}{}{}", run.stdout, run.stderr);
    let steps = run.stderr.split_once("\n\n").map_or("", |(_, steps)| steps);
    expected.assert_eq(&(mended.clone() + steps));
    assert_eq!(folder.run(&format!("check -target spirv {flags} --diff")).stdout, "");

    folder.write("main.slang", shader.replace('\n', "\r\n"));
    folder.run(&format!("check -target spirv {flags} --fix"));
    assert_eq!(folder.text("main.slang"), mended.replace('\n', "\r\n"));
}

/// Returns what was said.
#[track_caller]
fn assert_left_alone(flags: &str, files: &str) -> String {
    let run = Folder::new(files).run(&format!("check {flags} --diff"));
    assert_eq!((run.status, run.stdout.as_str()), (1, ""), "{}", run.stderr);
    run.stderr
}

#[test]
fn semantics_follow_the_locations_and_match_between_stages() {
    check(
        "-target hlsl",
        r#"struct Light { float3 direction; float range; };
struct Vertex { float3 position : POSITION; float3 normal, tangent; float4 rows[2]; };
struct Varyings
{
    float4 position : SV_Position;
    float3 normal;
    float2 uv : TEXCOORD0;
    Light key;
    Light fill;
};
struct Targets { float4 color; float4 normal : COLOR1; };

[shader("vertex")]
Varyings project(Vertex vertex, float2 uv)
{
    Light light = { vertex.tangent, 1 };
    return { vertex.rows[1] + float4(vertex.position, 1), vertex.normal, uv, light, light };
}

[shader("fragment")]
Targets shade(float4 position : SV_Position, float3 n, float2 coordinates)
{
    return { coordinates.xyxy, n.xyzz };
}
"#,
        expect![[r#"
            struct Light { float3 direction; float range; };
            struct Vertex { float3 position : POSITION; float3 normal : TEXCOORD1, tangent : TEXCOORD2; float4 rows[2] : TEXCOORD3; };
            struct Varyings
            {
                float4 position : SV_Position;
                float3 normal : LOCATION0;
                float2 uv : TEXCOORD0;
                Light key : TEXCOORD2;
                Light fill : TEXCOORD4;
            };
            struct Targets { float4 color : SV_Target0; float4 normal : SV_Target1; };

            [shader("vertex")]
            Varyings project(Vertex vertex, float2 uv : TEXCOORD5)
            {
                Light light = { vertex.tangent, 1 };
                return { vertex.rows[1] + float4(vertex.position, 1), vertex.normal, uv, light, light };
            }

            [shader("fragment")]
            Targets shade(float4 position : SV_Position, float3 n : LOCATION0, float2 coordinates : TEXCOORD0)
            {
                return { coordinates.xyxy, n.xyzz };
            }
        "#]],
    );
}

#[test]
fn no_semantic_moves_a_patch_constant_onto_a_control_point() {
    assert_left_alone(
        "-target hlsl -target spirv",
        r#"struct Point { float3 position : POSITION; };
struct Patch { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float bulge; };
Patch factors() { return {}; }

[shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("factors")]
Point control(InputPatch<Point, 3> points) { return points[0]; }
"#,
    );
}

#[test]
fn semantics_reach_every_drawing_stage() {
    check(
        "-target hlsl",
        r#"struct Point { [[vk::location(1)]] float3 position; [[vk::location(2)]] float2 uv; };
struct Patch { float edges[3] : SV_TessFactor; float inside[2] : SV_InsideTessFactor; float bulge; };
struct Corner { float4 position : SV_Position; float2 uv; };

Patch factors(InputPatch<Point, 3> points)
{
    Patch patch;
    patch.edges = { 2, 2, 2 };
    patch.inside[0] = 2;
    patch.inside[1] = 2;
    patch.bulge = points[0].uv.x;
    return patch;
}

[shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("factors")]
Point control(InputPatch<Point, 3> points, uint id : SV_OutputControlPointID) { return points[id]; }

[shader("domain")] [domain("tri")]
Corner evaluate(Patch patch, OutputPatch<Point, 3> points) { return { float4(points[0].position, patch.bulge), points[0].uv }; }

[shader("geometry")] [maxvertexcount(1)]
void sprout(triangle Corner corners[3], inout PointStream<Corner> stream) { stream.Append(corners[0]); }

struct Face { float tint; };
[shader("mesh")] [outputtopology("triangle")] [numthreads(1, 1, 1)]
void build(out indices uint3 triangles[1], out vertices Corner corners[3], out primitives Face faces[1])
{
    SetMeshOutputCounts(1, 0);
    corners[0] = { float4(0), float2(0) };
}
"#,
        expect![[r#"
            struct Point { [[vk::location(1)]] float3 position : TEXCOORD1; [[vk::location(2)]] float2 uv : TEXCOORD2; };
            struct Patch { float edges[3] : SV_TessFactor; float inside[1] : SV_InsideTessFactor; float bulge : TEXCOORD0; };
            struct Corner { float4 position : SV_Position; float2 uv : TEXCOORD0; };

            Patch factors(InputPatch<Point, 3> points)
            {
                Patch patch;
                patch.edges = { 2, 2, 2 };
                patch.inside[0] = 2;
                patch.bulge = points[0].uv.x;
                return patch;
            }

            [shader("hull")] [domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
            [outputcontrolpoints(3)] [patchconstantfunc("factors")]
            Point control(InputPatch<Point, 3> points, uint id : SV_OutputControlPointID) { return points[id]; }

            [shader("domain")] [domain("tri")]
            Corner evaluate(Patch patch, OutputPatch<Point, 3> points) { return { float4(points[0].position, patch.bulge), points[0].uv }; }

            [shader("geometry")] [maxvertexcount(1)]
            void sprout(triangle Corner corners[3], inout PointStream<Corner> stream) { stream.Append(corners[0]); }

            struct Face { float tint : TEXCOORD1; };
            [shader("mesh")] [outputtopology("triangle")] [numthreads(1, 1, 1)]
            void build(out indices uint3 triangles[1], out vertices Corner corners[3], out primitives Face faces[1])
            {
                SetMeshOutputCounts(1, 0);
                corners[0] = { float4(0), float2(0) };
            }
        "#]],
    );
}

#[test]
fn out_parameters_become_a_returned_struct() {
    check(
        "-target wgsl",
        r#"// Projects a vertex.
[shader("vertex")]
void vs_main(float3 p : POSITION, out float4 position : SV_Position, inout float2 uv : TEXCOORD1)
{
    position = float4(p, 1);
    if (p.z < 0) return;
    uv *= 2; // Tiled.
}

[shader("fragment")]
float4 shade(
    float2 uv : TEXCOORD1, // In texels.
    out float4 normal : SV_Target0, // World space.
    out float depth : SV_Depth) : SV_Target1
{
    normal = uv.xyxy;
    depth = 0.5;
    if (uv.x > 1) return 0;
    return normal * 2;
}

struct Out { float4 position : SV_Position; float2 uv : UV; };
[shader("vertex")]
void whole(uint id : SV_VertexID, out Out o) { o.position = id; o.uv = 0; }

[shader("vertex")]
Out nested(out float3 extra : EXTRA)
{
    extra = 1;
    Out o = {};
    return o;
}
"#,
        expect![[r#"
            struct VsMainOutput
            {
                float4 position : SV_Position;
                float2 uv : TEXCOORD1;
            };

            // Projects a vertex.
            [shader("vertex")]
            VsMainOutput vs_main(float3 p : POSITION, float2 uv : TEXCOORD1)
            {
                VsMainOutput output;
                output.uv = uv;
                output.position = float4(p, 1);
                if (p.z < 0) return output;
                output.uv *= 2; // Tiled.
                return output;
            }

            struct ShadeOutput
            {
                float4 normal : SV_Target0; // World space.
                float depth : SV_Depth;
                float4 color : SV_Target1;
            };

            [shader("fragment")]
            ShadeOutput shade(
                float2 uv : TEXCOORD1 // In texels.
            )
            {
                ShadeOutput output;
                output.normal = uv.xyxy;
                output.depth = 0.5;
                if (uv.x > 1) { output.color = 0; return output; }
                output.color = output.normal * 2;
                return output;
            }

            struct Out { float4 position : SV_Position; float2 uv : UV; };
            [shader("vertex")]
            Out whole(uint id : SV_VertexID) { Out o; o.position = id; o.uv = 0; return o; }

            struct NestedOutput
            {
                float3 extra : EXTRA;
                Out value;
            };

            [shader("vertex")]
            NestedOutput nested()
            {
                NestedOutput output;
                output.extra = 1;
                Out o = {};
                output.value = o;
                return output;
            }
        "#]],
    );
}

#[test]
fn matrices_and_arrays_are_split_and_integers_are_flat() {
    check(
        "-target wgsl",
        r#"struct Varyings
{
    float4 position : SV_Position;
    float3x3 basis : TEXCOORD0; // Tangent to world.
    float2 taps[3] : TEXCOORD3;
    int layer : TEXCOORD6;
};
struct Inputs
{
    float3x3 basis : TEXCOORD0;
    float2 taps[3] : TEXCOORD3;
    linear int layer : TEXCOORD6;
};

[shader("vertex")]
Varyings project(float4 p : POSITION, float4x4 model : TEXCOORD1)
{
    Varyings output;
    output.position = mul(model, p);
    output.basis = (float3x3)model;
    output.basis[2].z += 1;
    for (int i = 0; i < 3; i++)
        output.taps[i] = p.xy + i;
    output.layer = 1;
    return output;
}

[shader("fragment")]
float4 shade(Inputs input) : SV_Target
{
    return float4(mul(input.basis, float3(input.taps[0], input.taps[2].x)), input.layer);
}
"#,
        expect![[r#"
            struct Varyings
            {
                float4 position : SV_Position;
                float3 basis0 : TEXCOORD0; // Tangent to world.
                float3 basis1 : TEXCOORD1;
                float3 basis2 : TEXCOORD2;
                [mutating] void setBasis(float3x3 value) { basis0 = value[0]; basis1 = value[1]; basis2 = value[2]; }
                float2 taps0 : TEXCOORD3;
                float2 taps1 : TEXCOORD4;
                float2 taps2 : TEXCOORD5;
                [mutating] void setTaps(int index, float2 value)
                {
                    if (index == 0) taps0 = value;
                    if (index == 1) taps1 = value;
                    if (index == 2) taps2 = value;
                }
                nointerpolation int layer : TEXCOORD6;
            };
            struct Inputs
            {
                float3 basis0 : TEXCOORD0;
                float3 basis1 : TEXCOORD1;
                float3 basis2 : TEXCOORD2;
                property float3x3 basis { get { return float3x3(basis0, basis1, basis2); } }
                float2 taps0 : TEXCOORD3;
                float2 taps1 : TEXCOORD4;
                float2 taps2 : TEXCOORD5;
                nointerpolation int layer : TEXCOORD6;
            };

            [shader("vertex")]
            Varyings project(float4 p : POSITION, float4 model0 : TEXCOORD1, float4 model1 : TEXCOORD2, float4 model2 : TEXCOORD3, float4 model3 : TEXCOORD4)
            {
                float4x4 model = float4x4(model0, model1, model2, model3);
                Varyings output;
                output.position = mul(model, p);
                output.setBasis((float3x3)model);
                output.basis2.z += 1;
                for (int i = 0; i < 3; i++)
                    output.setTaps(i, p.xy + i);
                output.layer = 1;
                return output;
            }

            [shader("fragment")]
            float4 shade(Inputs input) : SV_Target
            {
                return float4(mul(input.basis, float3(input.taps0, input.taps2.x)), input.layer);
            }
        "#]],
    );
}

#[test]
fn what_the_host_must_do_is_listed_last() {
    check(
        "-target wgsl --device webgpu --approximate",
        r#"struct Draw { float4 tint; };
[[vk::push_constant]] Draw draw;
[[vk::binding(0)]] Sampler2D albedo;
[[vk::binding(1)]] Sampler2D normals;
ConstantBuffer<Draw> frame;
[[vk::input_attachment_index(0)]] [[vk::binding(0, 1)]] SubpassInput lit;
[format("rg16f")] WTexture2D<float2> motion;

[shader("fragment")]
float4 shade(float2 uv : TEXCOORD0) : SV_Target
{
    return albedo.Sample(uv) * normals.Sample(uv) * draw.tint * frame.tint + lit.SubpassLoad();
}

[shader("compute")]
[numthreads(32, 32, 1)]
void clear(uint2 id : SV_DispatchThreadID)
{
    motion.Store(id, 0);
}
"#,
        expect![[r#"
            struct Draw { float4 tint; };
            [[vk::binding(0, 2)]] ConstantBuffer<Draw> draw;
            [[vk::binding(0)]] Sampler2D albedo;
            [[vk::binding(5)]] Sampler2D normals;
            [[vk::binding(7, 0)]] ConstantBuffer<Draw> frame;
            [[vk::binding(0, 1)]] Texture2D lit;
            [[vk::binding(8, 0)]] [format("rgba16f")] WTexture2D<float2> motion;

            [shader("fragment")]
            float4 shade(float2 uv : TEXCOORD0, float4 fragCoord : SV_Position) : SV_Target
            {
                return albedo.Sample(uv) * normals.Sample(uv) * draw.tint * frame.tint + lit.Load(int3(int2(fragCoord.xy), 0));
            }

            [shader("compute")]
            [numthreads(16, 16, 1)]
            void clear(uint2 id : SV_DispatchThreadID)
            {
                motion.Store(id, 0);
            }
            The host must follow, on every target:
              main.slang: bind `draw` as a uniform buffer at set 2, binding 0, instead of pushing it; `layout` lists its offsets
              main.slang: bind `normals` at set 0, binding 5 (on wgsl, its sampler at 6); `frame` at set 0, binding 7; `motion` at set 0, binding 8
              main.slang: create the texture for `motion` with the format `rgba16f`
              main.slang: end the pass that writes `lit` first, and bind sampled textures there
              main.slang: multiply the groups that it dispatches for `clear` by 2 along x and by 2 along y
        "#]],
    );
}

#[test]
fn registers_get_bindings_of_their_own() {
    check(
        "-target wgsl --approximate",
        r#"Texture2D albedo : register(t0);
SamplerState linearSampler : register(s0);
cbuffer Frame : register(b0) { float4 tint; };
[shader("fragment")]
float4 shade(float2 uv : TEXCOORD0) : SV_Target { return albedo.Sample(linearSampler, uv) * tint; }
"#,
        expect![[r#"
            Texture2D albedo : register(t0);
            [[vk::binding(1, 0)]] SamplerState linearSampler : register(s0);
            [[vk::binding(2, 0)]] cbuffer Frame : register(b0) { float4 tint; };
            [shader("fragment")]
            float4 shade(float2 uv : TEXCOORD0) : SV_Target { return albedo.Sample(linearSampler, uv) * tint; }
            The host must follow, on every target:
              main.slang: bind `linearSampler` at set 0, binding 1; `Frame` at set 0, binding 2
        "#]],
    );
}

#[test]
fn a_system_value_becomes_unsigned_and_its_arithmetic_stays_signed() {
    check(
        "-target hlsl",
        r#"static const float4 corners[2] = { float4(0), float4(1) };
struct Corner { float4 position : SV_Position; int layer : SV_RenderTargetArrayIndex; };
[shader("vertex")]
Corner project(int id : SV_VertexID)
{
    Corner corner;
    corner.position = corners[id] * ((id - 1) / 2);
    corner.layer = id;
    return corner;
}
"#,
        expect![[r#"
            static const float4 corners[2] = { float4(0), float4(1) };
            struct Corner { float4 position : SV_Position; uint layer : SV_RenderTargetArrayIndex; };
            [shader("vertex")]
            Corner project(uint id : SV_VertexID)
            {
                Corner corner;
                corner.position = corners[id] * ((int(id) - 1) / 2);
                corner.layer = int(id);
                return corner;
            }
        "#]],
    );
}

#[test]
fn a_named_group_size_stays_named() {
    check(
        "-target wgsl --device webgpu --approximate",
        "#define SIDE 32\nRWStructuredBuffer<uint> cells;\n[numthreads(SIDE, SIDE, 1)] void run(uint2 id : SV_DispatchThreadID) { cells[id.x] = id.y; }\n",
        expect![[r#"
            #define SIDE 32
            RWStructuredBuffer<uint> cells;
            [numthreads(SIDE / 2, SIDE / 2, 1)] void run(uint2 id : SV_DispatchThreadID) { cells[id.x] = id.y; }
            The host must follow, on every target:
              main.slang: multiply the groups that it dispatches for `run` by 2 along x and by 2 along y
        "#]],
    );
}

#[test]
fn a_texture_gets_a_format_for_a_device_that_needs_one() {
    check(
        "-profile spirv_1_0 --device vulkan-1.0 --approximate",
        "RWTexture2D<float4> image;\n[numthreads(1, 1, 1)] void run(uint2 id : SV_DispatchThreadID) { image[id] += 1; }\n",
        expect![[r#"
            [format("rgba32f")] RWTexture2D<float4> image;
            [numthreads(1, 1, 1)] void run(uint2 id : SV_DispatchThreadID) { image[id] += 1; }
            The host must follow, on every target:
              main.slang: create the texture for `image` with the format `rgba32f`
        "#]],
    );
}

#[test]
fn a_register_that_is_taken_twice_is_renumbered() {
    check(
        "-target hlsl --approximate",
        "Buffer<float> a : register(t0);\nBuffer<float> b : register(t0);\n[shader(\"fragment\")] float4 shade() : SV_Target { return a[0] + b[0]; }\n",
        expect![[r#"
            Buffer<float> a : register(t0);
            Buffer<float> b : register(t1);
            [shader("fragment")] float4 shade() : SV_Target { return a[0] + b[0]; }
            The host must follow, on every target:
              main.slang: bind `b` at t1
        "#]],
    );
}

#[test]
fn the_host_is_asked_nothing_for_a_shader_that_would_still_fail() {
    let said =
        assert_left_alone("-target wgsl --approximate", &PUSHED.replace("shade()", "shade(uint view : SV_ViewID)"));
    assert!(said.contains("`shade` gets no approximate fix until its other errors on wgsl are mended"), "{said}");
}

#[test]
fn no_field_is_split_that_other_macros_use() {
    let shader = "struct Io { float2 taps[2] : TAP; };\n[shader(\"fragment\")] float4 shade(Io io) : SV_Target { return io.taps[0].x; }\n\
        #ifdef DEBUG\nfloat2 second(Io io) { return io.taps[1]; }\n#endif\n";
    assert_left_alone("-target wgsl", shader);
}

#[test]
fn a_shared_header_is_mended_once() {
    let user = |name: &str| {
        format!(
            "//- {name}.slang\n#include \"io.h\"\n[shader(\"fragment\")] float4 {name}(Io io, float fog) {{ return io.uv.x * fog; }}\n"
        )
    };
    let folder = Folder::new(&format!("//- io.h\nstruct Io {{ float2 uv; }};\n{}{}", user("a"), user("b")));
    folder.assert_clean("-target spirv -target hlsl --fix");
    assert_eq!(folder.text("io.h"), "struct Io { float2 uv : TEXCOORD0; };\n");
    assert!(folder.text("b.slang").contains("float4 b(Io io, float fog : TEXCOORD1) : SV_Target {"));
}

const PUSHED: &str = "struct Draw { float4 tint; };\n[[vk::push_constant]] Draw draw;\n\
    [shader(\"fragment\")] float4 shade() : SV_Target { return draw.tint; }\n";

#[test]
fn a_step_of_the_host_is_in_the_json_and_is_not_taken_unasked() {
    assert_left_alone("-target wgsl", PUSHED);
    let fix = &Folder::new(PUSHED).json("check -target wgsl")["diagnostics"][0]["fixes"][0];
    assert_eq!(fix["exact"], false);
    assert!(fix["host_step"].as_str().unwrap().starts_with("bind `draw` as a uniform buffer at set 0, binding 0"));
}

#[test]
fn an_entry_point_that_can_never_run_is_left_alone() {
    let shader = "[shader(\"fragment\")] float4 shade(int layer : LAYER, uniform float4* tints) : SV_Target { return tints[layer]; }\n";
    let said = assert_left_alone("-target spirv -target wgsl --approximate", shader);
    assert!(said.contains("`shade` is left as it is: it can never run on wgsl"), "{said}");
}

#[test]
fn a_group_that_shares_memory_keeps_its_size() {
    let shader = "RWStructuredBuffer<uint> sums; groupshared uint sum;\n\
        [numthreads(512, 1, 1)] void run(uint id : SV_DispatchThreadID) { sum = id; sums[id] = sum; }\n";
    assert_left_alone("-target wgsl --device webgpu --approximate", shader);
}

#[test]
fn no_split_moves_what_another_program_keeps_in_a_buffer() {
    let files = "//- io.h\nstruct Io { float4x4 model : MODEL; };\n\
        //- draw.slang\n#include \"io.h\"\n[shader(\"vertex\")] float4 draw(Io io) : SV_Position { return io.model[0]; }\n\
        //- copy.slang\n#include \"io.h\"\nRWStructuredBuffer<Io> all;\n[numthreads(1, 1, 1)] void copy() { all[0] = all[1]; }\n";
    let said = assert_left_alone("-target spirv -target wgsl", files);
    assert!(said.contains("it would move `all[].model` on spirv"), "{said}");
}

#[cfg(feature = "lsp")]
#[test]
fn the_editor_fixes_a_whole_file() {
    use serde_json::json;

    use crate::client::{Client, range};

    // The matrix gets its semantic in one round, and is split in the next.
    let shader = "[shader(\"fragment\")]\nfloat4 shade(int layer, float2x2 warp)\n{\n    return layer;\n}\n";
    let files = format!("{shader}//- other.slang\n{shader}//- slang-analyzer.toml\n[targets.hlsl]\n[targets.wgsl]\n");
    let client = &mut Client::with(Folder::new(&files), json!({}), json!({}));
    let mut params = client.at("main.slang", "return");
    params["context"]["only"] = json!(["source.fixAll"]);
    let actions = client.request("textDocument/codeAction", params);
    let text = "float4 shade(nointerpolation int layer : TEXCOORD0, float2 warp0 : TEXCOORD1, float2 warp1 : TEXCOORD2) : SV_Target\n";
    assert_eq!(actions[0]["kind"], "source.fixAll.slang-analyzer");
    assert_eq!(
        actions[0]["edit"]["changes"],
        json!({client.uri("main.slang"): [{"range": range(1, 0, 2, 0), "newText": text}]})
    );
}

#[test]
fn no_call_is_emulated_for_an_entry_point_whose_resources_need_work_by_hand() {
    let shader = "Texture2D colours; SamplerState filters[3]; uniform int choice;
[shader(\"fragment\")]
float4 run(float3 at : TEXCOORD0) : SV_Target { return colours.Sample(filters[choice], at.xy, int2(0), at.z); }
";
    assert_left_alone("-target spirv -target wgsl --approximate", shader);
}
