//! The text that ports of statements write, and where they hold back. `tests/fallbacks` proves what they compute.

use expect_test::expect;
use portability::{Finding, FixKind, Role};
use semantics::fixture::Fixture;
use syntax::Severity;

use crate::support::{applied, build};

const WEBGPU: &str = "-target spirv -target wgsl --device webgpu";
const TEXTURES: &str = "Texture2D colours; SamplerState smooth; RWStructuredBuffer<float2> offsets; float2 taps[4];";

fn errors(flags: &str, text: &str) -> Vec<Finding> {
    let fixture = Fixture::new(text);
    let mut findings = portability::check_module(&fixture.db, fixture.module(), &build(flags), Role::Root);
    findings.retain(|finding| finding.severity == Severity::Error);
    findings
}

/// Makes exact fixes until there is no error.
fn ported(flags: &str, text: &str) -> String {
    let mut text = text.to_owned();
    for _ in 0..20 {
        let errors = errors(flags, &text);
        let Some(first) = errors.first() else { return text };
        let fix = first.fixes.iter().find(|fix| fix.is_exact());
        text = applied(&text, &fix.unwrap_or_else(|| panic!("{}\n{text}", first.message)).edits);
    }
    panic!("the fixes do not end:\n{text}")
}

/// The best fix of the first error, which there must be, is not exact. Returns its title.
fn inexact(text: &str) -> String {
    let errors = errors(WEBGPU, text);
    let first = errors.first().unwrap_or_else(|| panic!("no error in {text}"));
    assert!(!first.targets.is_empty(), "{}\n{text}", first.message);
    assert!(first.fixes.iter().all(|fix| !fix.is_exact()), "{:#?}\n{text}", first.fixes);
    first.fixes.iter().find(|fix| fix.kind != FixKind::DropsBehaviour).map(|fix| fix.title.clone()).unwrap_or_default()
}

fn fragment(declarations: &str, body: &str) -> String {
    format!("{declarations}\n[shader(\"fragment\")]\nfloat4 run(float2 uv : UV) : SV_Target\n{{\n    {body}\n}}\n")
}

fn kernel(declarations: &str, body: &str) -> String {
    let header = "[shader(\"compute\")] [numthreads(64, 1, 1)]\nvoid run(uint id : SV_GroupIndex)";
    format!("{declarations}\n{header}\n{{\n    {body}\n}}\n")
}

/// Less one level of indentation.
fn body_of(text: &str) -> String {
    let body = &text[text.rfind("\n{\n").unwrap() + 3..text.len() - 2];
    body.split_inclusive('\n').map(|line| line.strip_prefix("    ").unwrap_or(line)).collect()
}

#[test]
fn clip_becomes_discard() {
    let body = "clip(uv.x - 0.5);
    if (uv.y > 0) clip(uv); else clip(-1);
    clip(uv.x > uv.y ? 1 : -1);
    return 1;";
    expect![[r#"
            if (uv.x - 0.5 < 0.0) discard;
            if (uv.y > 0) { if (any(uv < 0.0)) discard; } else discard;
            if (!(uv.x > uv.y)) discard;
            return 1;
    "#]]
    .assert_eq(&body_of(&ported(WEBGPU, &fragment("", body))));
}

#[test]
fn a_sample_moves_with_what_it_needs() {
    let body = "// Only the left half.
    if (uv.x < 0.5)
    {
        float scale = uv.y * 2;
        // Mirrored.
        float2 at = 1 - uv;
        float4 texel = colours.Sample(smooth, at); // The base.
        return texel * scale + TINT(uv);
    }
    return uv.y > 0.5 ? colours.Sample(smooth, uv) : 0;";
    let text = fragment(&format!("{TEXTURES}\n#define TINT(at) sqrt(colours.Sample(smooth, at.yx))"), body);
    let fixed = ported(WEBGPU, &text);
    expect![[r#"
            float4 coloursSample = TINT(uv);
            // Mirrored.
            float2 at = 1 - uv;
            float4 texel = colours.Sample(smooth, at); // The base.
            float4 coloursSample2 = colours.Sample(smooth, uv);
            // Only the left half.
            if (uv.x < 0.5)
            {
                float scale = uv.y * 2;
                return texel * scale + coloursSample;
            }
            return uv.y > 0.5 ? coloursSample2 : 0;
    "#]]
    .assert_eq(&body_of(&fixed));
    let as_saved = |text: &str| text.replace("    ", "\t").replace('\n', "\r\n");
    assert_eq!(ported(WEBGPU, &as_saved(&text)), as_saved(&fixed));
}

#[test]
fn a_name_keeps_its_scope_where_another_has_it_too() {
    let body = "if (uv.x < 0.5) { float4 texel = colours.Sample(smooth, uv); return texel; }
    float4 texel = 1;
    return texel;";
    expect![[r#"
            float4 coloursSample = colours.Sample(smooth, uv);
            if (uv.x < 0.5) { float4 texel = coloursSample; return texel; }
            float4 texel = 1;
            return texel;
    "#]]
    .assert_eq(&body_of(&ported(WEBGPU, &fragment(TEXTURES, body))));
}

#[test]
fn samples_in_a_loop_share_their_gradients() {
    let body = "float4 sum = 0;
    if (uv.x < 0.5)
    {
        for (int tap = 0; tap < 4; tap++)
            sum += colours.Sample(smooth, uv + taps[tap]) + colours.Sample(smooth, uv - taps[tap]);
    }
    return sum;";
    expect![[r#"
            float4 sum = 0;
            float2 uvDx = ddx(uv);
            float2 uvDy = ddy(uv);
            if (uv.x < 0.5)
            {
                for (int tap = 0; tap < 4; tap++)
                    sum += colours.SampleGrad(smooth, uv + taps[tap], uvDx, uvDy) + colours.SampleGrad(smooth, uv - taps[tap], uvDx, uvDy);
            }
            return sum;
    "#]].assert_eq(&body_of(&ported(WEBGPU, &fragment(TEXTURES, body))));
}

#[test]
fn a_sample_stays_where_moving_it_would_change_something() {
    let counted = format!("{TEXTURES} float2 next() {{ offsets[0] += 1; return offsets[0]; }} static float2 moved;");
    for (body, means) in [
        ("if (uv.x > 0) { uv *= uv; return colours.Sample(smooth, uv); }", "SampleGrad"),
        ("while (uv.x > 0) { uv.x -= colours.Sample(smooth, uv).x; }", "SampleGrad"),
        ("if (uv.x > 0) return colours.Sample(smooth, uv++);", "SampleLevel"),
        ("if (uv.x > 0) return colours.Sample(smooth, next());", "SampleLevel"),
        ("if (uv.x > 0) return colours.Sample(smooth, offsets[1]);", "SampleLevel"),
        ("if (uv.x > 0) { moved = uv; return colours.Sample(smooth, moved); }", "SampleLevel"),
        ("int i = int(uv.x); if (i < 4) return colours.Sample(smooth, taps[i]);", "SampleLevel"),
        ("int i = int(uv.x); if (i != 0) return colours.Sample(smooth, 8 / i);", "SampleLevel"),
        ("float2 at; if (uv.x > 0) { at = uv; return colours.Sample(smooth, at); }", "SampleLevel"),
        ("if (uv.x > 0) {\n#if 1\nreturn colours.Sample(smooth, uv);\n#endif\n}", "SampleLevel"),
    ] {
        let title = inexact(&fragment(&counted, &format!("{body}\nreturn uv.x;")));
        assert!(title.contains(means) && title.contains("approximate"), "{body}: {title}");
    }
}

#[test]
fn atomics_take_every_use_along() {
    let declarations = "RWStructuredBuffer<uint> counts;\ngroupshared int least[2];";
    let body = "uint old;
    InterlockedAdd(counts[counts[0]], (id + 1), old);
    counts[1] = counts[2];
    counts[3] |= old;
    counts[4]++;
    InterlockedMin(least[id % 2], -3);
    counts[5] = -least[0];";
    expect![[r#"
        RWStructuredBuffer<Atomic<uint>> counts;
        groupshared Atomic<int> least[2];
        [shader("compute")] [numthreads(64, 1, 1)]
        void run(uint id : SV_GroupIndex)
        {
            uint old;
            old = counts[counts[0].load()].add((id + 1));
            counts[1].store(counts[2].load());
            counts[3].or(old);
            counts[4].add(1);
            least[id % 2].min(-3);
            counts[5].store(-least[0].load());
        }
    "#]]
    .assert_eq(&ported(WEBGPU, &kernel(declarations, body)));
}

#[test]
fn an_integer_stays_where_an_atomic_could_not_stand() {
    let counts = "RWStructuredBuffer<uint> counts;";
    let cells = "struct Cell { uint count; }; RWStructuredBuffer<Cell> cells;";
    for (declarations, body) in [
        (counts.to_owned(), "InterlockedAdd(counts[0], 1); counts[1] *= 2;"),
        (counts.to_owned(), "InterlockedAdd(counts[0], 1); counts[2] = counts[1]++;"),
        (counts.to_owned(), "InterlockedAdd(counts[0], 1); let alias = counts;"),
        (counts.to_owned(), "InterlockedAdd(counts[0], 1);\n#if 0\ncounts[1] = 0;\n#endif"),
        (format!("{counts} void bump(inout uint it) {{ it++; }}"), "InterlockedAdd(counts[0], 1); bump(counts[1]);"),
        ("RWStructuredBuffer<uint> counts, others;".to_owned(), "InterlockedAdd(counts[0], 1);"),
        (cells.to_owned(), "InterlockedAdd(cells[0].count, 1); cells[1] = cells[2];"),
        (format!("{cells} StructuredBuffer<Cell> earlier;"), "InterlockedAdd(cells[0].count, 1);"),
        ("RWTexture2D<uint> heads;".to_owned(), "InterlockedAdd(heads[uint2(id)], 1);"),
    ] {
        assert_eq!(inexact(&kernel(&declarations, body)), "", "{body}");
    }
    assert!(inexact(&kernel(counts, "InterlockedCompareStore(counts[0], 0u, id);")).contains("spuriously"));
}

#[test]
fn idle_threads_go_along_to_the_barriers() {
    let body = "if (id >= count) return;
    float own = values[id];
    // Share it.
    tile[id] = own;
    for (uint step = 1; step < 64; step *= 2) {
        GroupMemoryBarrierWithGroupSync();
        own += tile[id ^ step];
    }
    values[id] = own;";
    let text = kernel("uniform uint count; RWStructuredBuffer<float> values; groupshared float tile[64];", body);
    expect![[r#"
            bool isActive = id < count;
            float own = isActive ? values[id] : 0.0;
            if (isActive) {
                // Share it.
                tile[id] = own;
            }
            for (uint step = 1; step < 64; step *= 2) {
                GroupMemoryBarrierWithGroupSync();
                if (isActive) {
                    own += tile[id ^ step];
                }
            }

            if (!isActive) return;
            values[id] = own;
    "#]]
    .assert_eq(&body_of(&ported(WEBGPU, &text)));
}

#[test]
fn a_return_stays_where_idle_threads_could_not_follow() {
    let declarations = "RWStructuredBuffer<uint> values; StructuredBuffer<uint> counts;
void wait() { values[0]++; GroupMemoryBarrierWithGroupSync(); }";
    for rest in [
        "wait();",
        "for (uint i = 0; i < id; i++) GroupMemoryBarrierWithGroupSync();",
        "uint count = counts[0]; for (uint i = 0; i < count; i++) { GroupMemoryBarrierWithGroupSync(); }",
        "for (uint i = 0; i < 4; i++) { if (values[id] == 0) break; GroupMemoryBarrierWithGroupSync(); }",
        "if (id > 4) { values[1] = 1; return; } GroupMemoryBarrierWithGroupSync();",
        "defer values[id] = 1; GroupMemoryBarrierWithGroupSync();",
    ] {
        assert_eq!(inexact(&kernel(declarations, &format!("if (id > 9) return; {rest}"))), "", "{rest}");
    }
}

#[test]
fn a_texture_is_write_only_if_nothing_reads_it() {
    let text = |body| kernel("RWTexture2D<float4> image;", body);
    expect![[r#"
        WTexture2D<float4> image;
        [shader("compute")] [numthreads(64, 1, 1)]
        void run(uint id : SV_GroupIndex)
        {
            image.Store(uint2(id, 0), (id + 1));
        }
    "#]]
    .assert_eq(&ported(WEBGPU, &text("image[uint2(id, 0)] = (id + 1);")));
    for body in ["image[uint2(id)] += 1;", "image[uint2(id)] = image[uint2(0)];", "image[uint2(id++)] = id;"] {
        assert!(!inexact(&text(body)).contains("write-only"), "{body}");
    }
}

#[test]
fn parameters_change_with_the_textures_that_they_are_given() {
    let declarations = "Texture2D<float> sun;
Texture2D<float> lamps;
SamplerComparisonState less;
float lit(Texture2D<float> map, float2 at) { return map.SampleCmp(less, at, 0.5); }";
    let fixed = ported(WEBGPU, &fragment(declarations, "return lit(sun, uv) + lit(lamps, uv);"));
    assert_eq!(fixed.matches("DepthTexture2D ").count(), 3, "{fixed}");
    let read = fragment(declarations, "return lit(sun, uv) + lit(lamps, uv) + lamps[uint2(0)];");
    assert_eq!(inexact(&read), "");

    let declarations = "RWTexture2D<float4> image;\nvoid put(RWTexture2D<float4> to, uint x) { to[uint2(x)] = 1; }";
    let fixed = ported(WEBGPU, &kernel(declarations, "put(image, id);"));
    assert!(fixed.contains("void put(WTexture2D<float4> to, uint x) { to.Store(uint2(x), 1); }"), "{fixed}");
}

#[test]
fn a_struct_that_the_host_reads_keeps_its_types() {
    let text = kernel("#include \"cell.h\"\nRWStructuredBuffer<Cell> cells;", "InterlockedAdd(cells[0].count, 1);");
    assert_eq!(inexact(&format!("{text}//- /cell.h\nstruct Cell {{ uint count; }};\n")), "");
}

#[test]
fn the_layer_of_an_array_has_no_gradient() {
    let body = "float4 sum = 0;
    for (int layer = 0; layer < uv.x; layer++)
        sum += layers.Sample(float3(uv, layer)) + sky.Sample(uv.xyx + layer);
    return sum;";
    let fixed = ported(WEBGPU, &fragment("Sampler2DArray layers; SamplerCube sky;", body));
    assert!(fixed.contains("float2 uvDx = ddx(uv);") && fixed.contains("float3 uvDy2 = ddy(uv.xyx);"), "{fixed}");
}

#[test]
fn an_argument_is_dropped_only_if_it_changes_nothing() {
    let body = "uint status = 0;
    return colours.Load(int3(uv, 0), int2(1, -1), status);";
    expect![[r#"
            return colours.Load(int3(uv, 0) + int3(int2(1, -1), 0));
    "#]]
    .assert_eq(&body_of(&ported(WEBGPU, &fragment(TEXTURES, body))));
    for body in [
        "uint status; return colours.Load(int3(0), int2(0), status) * status;",
        "return colours.Sample(smooth, uv, int2(0), uv.x);",
    ] {
        assert!(!inexact(&fragment(TEXTURES, body)).contains("overload"), "{body}");
    }
}

#[test]
fn a_scalar_from_a_uniform_array_gets_a_type() {
    let declarations = "cbuffer Filter { float weights[4]; uint masks[2]; } RWStructuredBuffer<float> o;";
    let body = "float weight = weights[id];
    o[0] = max(weight, 0.5) * weight + asfloat(masks[1]) - weights[0];";
    expect![[r#"
        float weight = -(-weights[id]);
        o[0] = max(weight, 0.5) * weight + asfloat(~~masks[1]) - weights[0];
    "#]]
    .assert_eq(&body_of(&ported(WEBGPU, &kernel(declarations, body))));
}

#[test]
fn an_index_is_converted() {
    let body = "uint64_t wide = id;\n    o[0] = rows[wide][id > 1 && id < 3];";
    let text = kernel("uniform float2 rows[4]; RWStructuredBuffer<float> o;", body);
    assert!(ported("-target glsl", &text).contains("rows[uint(wide)][int(id > 1 && id < 3)]"));
}

#[test]
fn a_combined_sampler_needs_a_switch_only_for_glsl() {
    let text = fragment("Sampler2D both;", "uint2 size; both.GetDimensions(size.x, size.y); return size.x;");
    assert!(!ported("-target spirv -target hlsl", &text).contains("__target_switch"));
    assert!(ported("-target glsl -target hlsl", &text).contains("__target_switch"));
    assert_eq!(errors("-target glsl", &ported("-target hlsl", &text)).len(), 1);
}

#[test]
fn a_helper_has_the_braces_of_its_file() {
    let text = "RWStructuredBuffer<uint> o;
[shader(\"compute\")] [numthreads(4, 1, 1)]
void run(uint id : SV_GroupIndex) {
  o[0] = WaveRotate(id, 1);
}
";
    expect![[r#"
        [shader("compute")] [numthreads(4, 1, 1)]
        void run(uint id : SV_GroupIndex) {
          o[0] = WaveRotateOrShuffle(id, 1);
        }

        // `WaveRotate`, or a shuffle where that is missing.
        [ForceInline]
        uint WaveRotateOrShuffle(uint value, uint delta) {
          __target_switch {
          case glsl:
          case spirv:
          case metal:
          case cuda:
            return WaveRotate(value, delta);
          default:
            uint lane = WaveGetLaneIndex();
            return WaveReadLaneAt(value, int((lane + delta) % WaveGetLaneCount()));
          }
        }
    "#]]
    .assert_eq(ported("-target hlsl -target spirv", text).strip_prefix("RWStructuredBuffer<uint> o;\n").unwrap());
}

#[test]
fn the_helpers_that_take_a_flat_input_whole_are_inlined() {
    let text = "struct Pixel { float4 at : SV_Position; uint kind : KIND; };
float tint(Pixel pixel) { return pixel.kind; }
float shade(Pixel pixel)
{
    return tint(pixel) * pixel.at.x;
}
[shader(\"fragment\")] float4 run(Pixel pixel) : SV_Target { return shade(pixel); }
";
    expect![[r#"
        struct Pixel { float4 at : SV_Position; nointerpolation uint kind : KIND; };
        [ForceInline]
        float tint(Pixel pixel) { return pixel.kind; }
        [ForceInline]
        float shade(Pixel pixel)
        {
            return tint(pixel) * pixel.at.x;
        }
        [shader("fragment")] float4 run(Pixel pixel) : SV_Target { return shade(pixel); }
    "#]]
    .assert_eq(&ported(WEBGPU, text));
}

#[test]
fn a_buffer_that_nothing_writes_becomes_read_only_for_a_vertex_shader() {
    let shader = |declarations: &str| {
        format!(
            "RWStructuredBuffer<float4> corners;
float4 first(RWStructuredBuffer<float4> all) {{ return all.Load(0); }}
{declarations}
[shader(\"vertex\")] float4 run(uint id : SV_VertexID) : SV_Position {{ return corners[id].wzyx + first(corners); }}"
        )
    };
    assert_eq!(ported(WEBGPU, &shader("")), shader("").replace("RWStructuredBuffer", "StructuredBuffer"));

    for writer in ["corners[0].x += 1;", "sincos(1.0, corners[0].x, corners[0].y);", "let own = corners; own[0] = 1;"] {
        assert_eq!(inexact(&shader(&format!("void change() {{ {writer} }}"))), "");
    }
    // It would move from a `u` register to a `t` register.
    assert!(errors(&format!("{WEBGPU} -target hlsl"), &shader(""))[0].fixes.is_empty());
}

#[test]
fn a_struct_is_copied_out_of_a_constant_buffer_by_its_parts() {
    let declarations = "struct Ray { float3 from; }; struct Spark { Ray ray; float ages[2]; };
struct Sealed { private float secret; };
cbuffer Start { Spark first; Sealed sealed; float weights[20]; }
RWStructuredBuffer<Spark> sparks; RWStructuredBuffer<Sealed> seals; RWStructuredBuffer<uint> links;
groupshared float cache[20];";
    let body = "sparks[id] = first;\n    if (id == 0) sparks[64].ray = first.ray;";
    expect![[r#"
        sparks[id].ray.from = first.ray.from;
        sparks[id].ages[0] = first.ages[0];
        sparks[id].ages[1] = first.ages[1];
        if (id == 0) { sparks[64].ray.from = first.ray.from; }
    "#]]
    .assert_eq(&body_of(&ported(WEBGPU, &kernel(declarations, body))));

    for body in ["sparks[id++] = first;", "sparks[links[0]] = first;", "seals[id] = sealed;", "cache = weights;"] {
        assert_eq!(inexact(&kernel(declarations, body)), "");
    }
}

#[test]
fn a_loop_that_dxc_cannot_unroll_loses_the_hint() {
    let body = "[unroll(4)]\n    for (uint i = 0; i < id; i++) o[i] = 1;\n    [unroll] for (uint i = 0; i < 4; i++) o[i] += 1;";
    expect![[r#"
        for (uint i = 0; i < id; i++) o[i] = 1;
        [unroll] for (uint i = 0; i < 4; i++) o[i] += 1;
    "#]]
    .assert_eq(&body_of(&ported("-target hlsl", &kernel("RWStructuredBuffer<uint> o;", body))));
}

#[test]
fn a_function_that_takes_a_large_value_from_a_byte_buffer_is_inlined() {
    let declarations = "struct Ramp { float steps[8]; };
RWByteAddressBuffer bytes;
float first(Ramp ramp) { return ramp.steps[0]; }";
    let text = kernel(declarations, "bytes.Store(0, first(bytes.Load<Ramp>(id * 32)));");
    assert_eq!(ported("-target spirv", &text), text.replace("float first", "[ForceInline]\nfloat first"));

    // Inlining this one would only move the fault to its own call.
    let outer = format!("{declarations}\nfloat outer(Ramp ramp) {{ return first(ramp); }}");
    assert_eq!(inexact(&kernel(&outer, "bytes.Store(0, outer(bytes.Load<Ramp>(id * 32)));")), "");
}

#[test]
fn a_store_through_a_pointer_is_split_only_if_it_reads_nothing_that_it_writes() {
    let declarations = "struct Link { uint next; uint previous; };\nuniform Link* links;";
    let text = kernel(declarations, "Link link = { id, 2 };\n    links[id] = link;");
    assert!(
        ported("-target glsl", &text).contains("links[id].next = link.next;\n    links[id].previous = link.previous;")
    );

    for store in [
        "links[id] = Link(links[id].previous, links[id].next);",
        "links[links.next] = Link(1, 2);",
        "Link link = {}; links[links.next] = link;",
    ] {
        assert_eq!(errors("-target glsl", &kernel(declarations, store))[0].fixes, []);
    }
}
