//! Findings that no validator here can confirm, their messages and their fixes.

use expect_test::{Expect, expect};
use itertools::Itertools;
use portability::{Finding, Role, TargetRequest, codes, registry};
use semantics::fixture::Fixture;
use syntax::Severity;

use crate::support::{applied, build, def, line, slangc, slangc_in};

const ENTRY: &str = "[shader(\"compute\")] [numthreads(8, 8, 1)] void run(uint2 at : SV_DispatchThreadID)";

fn findings(flags: &str, fixture: &Fixture) -> Vec<Finding> {
    portability::check_module(&fixture.db, fixture.module(), &build(flags), Role::Root)
}

fn check(flags: &str, text: &str, expected: Expect) {
    let fixture = Fixture::new(text);
    let show = |it: &Finding| {
        format!("{}: {:?} {}: {}\n", line(&fixture.db, it.location.unwrap()), it.severity, it.code, it.message)
    };
    expected.assert_eq(&findings(flags, &fixture).iter().map(show).join(""));
}

#[test]
fn a_device_finding_names_the_feature_for_the_memory() {
    let text = format!(
        "struct Scene {{ [format(\"r32f\")] RWTexture2D<float> image; RWStructuredBuffer<float> sums; }};
        ParameterBlock<Scene> scene; groupshared float total;
        {ENTRY} {{
            InterlockedAdd(scene.image[at], 1.0);
            InterlockedAdd(scene.sums[0], 1.0);
            InterlockedAdd(total, 1.0);
        }}"
    );
    check(
        "-target spirv --device roadmap-2024",
        &text,
        expect![[r#"
        4: Error device-lacks-feature: `run` cannot run on spirv: `InterlockedAdd` needs AtomicFloat32AddEXT, and the device `roadmap-2024` lacks shaderImageFloat32AtomicAdd (VK_EXT_shader_atomic_float)
        5: Error device-lacks-feature: `run` cannot run on spirv: `InterlockedAdd` needs AtomicFloat32AddEXT, and the device `roadmap-2024` lacks shaderBufferFloat32AtomicAdd (VK_EXT_shader_atomic_float)
        6: Error device-lacks-feature: `run` cannot run on spirv: `InterlockedAdd` needs AtomicFloat32AddEXT, and the device `roadmap-2024` lacks shaderSharedFloat32AtomicAdd (VK_EXT_shader_atomic_float)
    "#]],
    );
}

#[test]
fn a_device_is_judged_by_its_version_and_guarantees() {
    let text = format!("RWStructuredBuffer<uint> counts;\n{ENTRY} {{ counts[0] = uint(half(at.x) * 0.5h); }}");
    check(
        "-target spirv --device vulkan-1.0",
        &text,
        expect![[r#"
        1: Error device-lacks-feature: `run` cannot run on spirv: `counts` needs SPV_KHR_storage_buffer_storage_class, and the device `vulkan-1.0` lacks Vulkan 1.1 or VK_KHR_storage_buffer_storage_class
        2: Error device-lacks-feature: `run` cannot run on spirv: it needs SPIR-V 1.5, and the device `vulkan-1.0` lacks Vulkan 1.2
        2: Error device-lacks-feature: `run` cannot run on spirv: it needs Float16, and the device `vulkan-1.0` lacks shaderFloat16 (Vulkan 1.2 or VK_KHR_shader_float16_int8) or VK_AMD_gpu_shader_half_float
    "#]],
    );
    check("-target spirv --device roadmap-2024", &text, expect![""]);
}

#[test]
fn a_need_that_linking_may_remove_is_a_warning() {
    let text = format!(
        "extern static const bool isWide; RWStructuredBuffer<uint> counts;
        {ENTRY} {{
            if (isWide) counts[0] = uint(double(at.x) * double(at.y));
            if (isWide) counts[1] = getRealtimeClock().x; else counts[2] = getRealtimeClock().y;
        }}"
    );
    check(
        "-target spirv --device vulkan-1.3",
        &text,
        expect![[r#"
        3: Warning device-lacks-feature: `run` may not run on spirv: it needs Float64, and the device `vulkan-1.3` lacks shaderFloat64
        4: Error device-lacks-feature: `run` cannot run on spirv: `getRealtimeClock` needs ShaderClockKHR, and the device `vulkan-1.3` lacks shaderDeviceClock (VK_KHR_shader_clock)
        4: Error device-lacks-feature: `run` cannot run on spirv: `getRealtimeClock` needs ShaderClockKHR, and the device `vulkan-1.3` lacks shaderDeviceClock (VK_KHR_shader_clock)
    "#]],
    );
}

#[test]
fn a_helper_has_needs_and_each_has_its_trace() {
    let fixture = Fixture::new(
        "float inner(float x) { return float(double(x) * x); }\nfloat outer(float x) { return inner(x); }\n\
         T open<T : IArithmetic>(T x) { return x + x; }",
    );
    let (db, request) = (fixture.db.upcast(), TargetRequest::new(capabilities::Target::Spirv));
    let needs = portability::needs(db, def(&fixture, "outer"), None, &request);
    let [needed] = &needs.list[..] else { panic!("{needs:?}") };
    assert_eq!((needed.need.to_string().as_str(), needs.is_partial), ("Float64", false));
    assert_eq!(needed.trace.calls.iter().map(|call| call.1).collect_vec(), [def(&fixture, "inner")]);
    assert!(portability::needs(db, def(&fixture, "open"), None, &request).is_partial);
}

#[test]
fn what_some_tools_accept_is_a_warning() {
    let text = format!(
        "RWStructuredBuffer<Atomic<float>> sums;\n{ENTRY} {{\n sums[0].add(1.0);\n sums[uint(uint64_t(at.x) >> at.y)].load(); }}"
    );
    check(
        "-target wgsl",
        &text,
        expect![[r#"
            3: Warning unsupported-on-target: `run` may not run on wgsl: `add` is not atomic for `float` in WebGPU, and only wgpu accepts it
            4: Warning unsupported-on-target: `run` may not run on wgsl: `load` is not atomic for `float` in WebGPU, and only wgpu accepts it
            4: Warning unsupported-on-target: `run` may not run on wgsl: it uses `uint64_t`, which WebGPU lacks, and only wgpu accepts
        "#]],
    );
    let text = format!("Buffer<uint> texels;\n{ENTRY} {{\n uint first = texels.Load(0);\n printf(\"%u\", first); }}");
    check(
        "-target cuda -target cpp",
        &text,
        expect![[r#"
            2: Error E36107: `run` cannot run on cuda or cpp: it calls `Load`
            4: Warning unsupported-on-target: `run` may not run on cpp: `printf` needs a header there that is not included (slangc is at fault)
        "#]],
    );
}

#[test]
fn an_offset_that_only_the_optimiser_folds_is_a_warning() {
    let text = format!(
        "Texture2D<float> heights; RWStructuredBuffer<float> o;
        static const int2 STEP = int2(1, 0); static const int2 LEAP = STEP * 2;
        {ENTRY} {{
            o[0] = heights.Load(int3(at, 0), -STEP);
            o[1] = heights.Load(int3(at, 0), LEAP);
            o[2] = heights.Load(int3(at, 0), uint2(1, 0));
            o[3] = heights.Load(int3(at, 0), 1u);
            o[4] = heights.Load(int3(at, 0), STEP) + heights.Load(int3(at, 0), 1); }}"
    );
    let fixture = Fixture::new(&text);
    let found = findings("-target spirv", &fixture);
    let lines = found.iter().map(|it| (line(&fixture.db, it.location.unwrap()), it.severity)).collect_vec();
    assert_eq!(lines, [4, 5, 6, 7].map(|line| (line, Severity::Warning)));
}

#[test]
fn hlsl_has_derivatives_in_compute_but_not_in_vertex_shaders() {
    let text = format!(
        "Sampler2D heights; RWStructuredBuffer<float4> results;\n{ENTRY} {{ results[0] = heights.Sample(float2(at)); }}\n\
         [shader(\"vertex\")] float4 lift(float2 at : AT) : SV_Position {{ return heights.Sample(at); }}"
    );
    check(
        "-target hlsl -target metal",
        &text,
        expect![[r#"
        3: Error implicit-derivatives: `lift` cannot run on hlsl: `Sample` takes derivatives, which the vertex stage does not have
    "#]],
    );
}

#[test]
fn an_imported_entry_point_is_checked_but_not_generated() {
    let fixture = Fixture::new(
        "RWStructuredBuffer<uint> counts;
        [shader(\"compute\")] [numthreads(1, 1, 1)] void early() { InterlockedAdd(counts[0], 1); }
        [shader(\"compute\")] [numthreads(1, 1, 1)] void late() { static_assert(false, \"no\"); counts[0] = uint(double(counts[1]) / 3); }",
    );
    let codes = |flags, role| {
        let findings = portability::check_module(&fixture.db, fixture.module(), &build(flags), role);
        findings.iter().map(|finding| finding.code).join(" ")
    };
    assert_eq!(codes("-target wgsl", Role::Root), "E36107 E41400 unsupported-on-target");
    assert_eq!(codes("-target wgsl -entry of_the_root", Role::Import), "E36107");
    assert_eq!(codes("", Role::Import), "");
}

const SURFACES: &str =
    "[format(\"r16f\")] RWTexture2D<float> heat, cold; [format(\"r16f\")] RWTexture2D<float> layers[2];
    [format(\"r32f\")] RWTexture2D<float> exact;
    struct Pair { [format(\"r16f\")] RWTexture2D<float> first; }; Pair pair; ParameterBlock<Pair> block;
    void warm(RWTexture2D<float> map) { map[uint2(0)] = 1; }
    [ForceInline] void inlined(RWTexture2D<float> map) { map[uint2(0)] = 1; }
    RWTexture2D<float> pick() { return heat; }";

/// Each body, and whether it loses a format that matters.
const SURFACE_USES: [(&str, bool); 10] = [
    ("heat[at] = 1;", false),
    ("let copy = heat; copy[at] = 1;", false),
    ("block.first[at] = 1;", false),
    ("inlined(heat);", false),
    ("warm(exact);", false),
    ("warm(heat);", true),
    ("pair.first[at] = 1;", true),
    ("layers[at.x][at] = 1;", true),
    ("pick()[at] = 1;", true),
    ("(at.x > 1 ? heat : cold)[at] = 1;", true),
];

#[test]
fn a_surface_is_faulted_only_where_its_stride_is_wrong() {
    for (body, is_lost) in SURFACE_USES {
        let found = findings("-target cuda", &Fixture::new(&format!("{SURFACES}\n{ENTRY} {{ {body} }}")));
        let codes = found.iter().map(|finding| finding.code.to_string()).dedup().join(" ");
        assert_eq!(codes, if is_lost { "cuda-surface-format" } else { "" }, "{body}");
    }
}

#[test]
#[ignore = "run by cargo xtask external"]
fn the_compiler_converts_a_surface_only_where_it_keeps_the_format() {
    for (body, is_lost) in SURFACE_USES.into_iter().filter(|(body, _)| !body.contains("exact")) {
        let (folder, fixture) =
            (tempfile::tempdir().unwrap(), Fixture::new(&format!("{SURFACES}\n{ENTRY} {{ {body} }}")));
        assert!(slangc_in(folder.path(), &fixture, "-target cuda -entry run -o out").0, "{body}");
        let code = std::fs::read_to_string(folder.path().join("out")).unwrap();
        let (_, after_prelude) = code.split_once("main.slang").unwrap();
        assert_eq!(!after_prelude.contains("_convert"), is_lost, "{body}");
    }
}

/// The rules whose example has a fix, each with its flags and that fix applied.
fn mended_examples() -> impl Iterator<Item = (&'static str, String)> {
    let mended = |(flags, text): (&'static str, String)| {
        let text = text.as_str();
        let fixes = findings(flags, &Fixture::new(text)).into_iter().flat_map(|finding| finding.fixes).collect_vec();
        (flags, applied(text, &fixes[0].edits))
    };
    const BOUND: &str = "RWStructuredBuffer<uint2> stamps;\n\n[[vk::ext_instruction(5056)]]\nuint2 clock(uint scope);\n\n\
                         [shader(\"compute\")] [numthreads(1, 1, 1)] void run() { stamps[0] = clock(1); }\n";
    let rules = [codes::DXC_ATTRIBUTE_IGNORED, codes::UNDECLARED_SPIRV_CAPABILITY, codes::CUDA_SURFACE_FORMAT];
    let examples = rules.map(|code| {
        let example = registry::declaration(code).unwrap().example;
        let syntax::Input::Text(text) = example.input else { panic!("{code} has no text") };
        (example.flags, registry::example_files(text).remove(0).1)
    });
    examples.into_iter().chain([("-target spirv", BOUND.to_owned())]).map(mended)
}

#[test]
fn a_fix_moves_a_capability_or_a_format_to_where_it_takes_effect() {
    for (flags, text) in mended_examples() {
        assert!(findings(flags, &Fixture::new(&text)).iter().all(|it| it.severity == Severity::Note), "{text}");
    }
    expect![[r#"
        [shader("compute")]
        [numthreads(1, 1, 1)]
        void run() {
            __target_switch
            {
            case spirv:
                spirv_asm { OpCapability ShaderClockKHR; OpExtension "SPV_KHR_shader_clock"; };
                break;
            default:
                break;
            }
        }
        --
        RWStructuredBuffer<uint2> stamps;

        [shader("compute")]
        [numthreads(1, 1, 1)]
        void run()
        {
            uint device = 1;
            stamps[0] = spirv_asm { OpCapability ShaderClockKHR; OpExtension "SPV_KHR_shader_clock"; result:$$uint2 = OpReadClockKHR $device };
        }
        --
        [format("r16f")] RWTexture2D<float> heat;

        [ForceInline]
        void warm(RWTexture2D<float> map, uint2 at) { map[at] = map[at] + 0.5; }

        [shader("compute")]
        [numthreads(8, 8, 1)]
        void run(uint3 id : SV_DispatchThreadID)
        {
            warm(heat, id.xy);
        }
        --
        RWStructuredBuffer<uint2> stamps;

        [ForceInline]
        uint2 clock(uint scope)
        {
            return spirv_asm
            {
                OpCapability ShaderClockKHR;
                OpExtension "SPV_KHR_shader_clock";
                OpReadClockKHR $$uint2 result $scope
            };
        }

        [shader("compute")] [numthreads(1, 1, 1)] void run() { stamps[0] = clock(1); }
    "#]].assert_eq(&mended_examples().map(|(_, text)| text).join("--\n"));
}

#[test]
#[ignore = "run by cargo xtask external"]
fn mended_examples_compile_without_a_warning() {
    for (flags, text) in mended_examples() {
        let result = slangc(&Fixture::new(&text), &format!("{flags} -entry run -O0 -o out"));
        assert_eq!(result, (true, String::new()), "{text}");
    }
}
