//! Where fallbacks are offered, and the text that they write. `tests/fallbacks` proves what they compute.

use std::sync::Arc;

use capabilities::Target;
use capabilities::vulkan::{Need, SpirvCapability, StorageClass, Version};
use devices::{Device, Requirements};
use expect_test::expect;
use itertools::Itertools;
use portability::{Build, Fix, Role};
use semantics::fixture::Fixture;
use syntax::{Location, Severity, TextRange, TextSize};

use crate::support::{self, applied, slangc};

const ENTRY: &str = "[shader(\"compute\")] [numthreads(4, 1, 1)]";
const BUFFER: &str = "RWByteAddressBuffer sums;";

/// After the flags, `on A B` gives SPIR-V a device with these capabilities.
fn build(flags: &str) -> Build {
    let Some((flags, names)) = flags.split_once(" on") else { return support::build(flags) };
    let mut needs = vec![Need::SpirvVersion(Version(1, 5))];
    for capability in names.split_whitespace().map(|name| SpirvCapability::named(name).unwrap()) {
        needs.push(Need::Capability(capability, Some(StorageClass::StorageBuffer)));
        needs.extend(capability.extensions().take(1).map(|name| Need::Extension(name.to_owned())));
    }
    let device = Arc::new(Device::from_profile(&Requirements::of_spirv(needs).vulkan_profile("test")).unwrap());
    let mut build = support::build(flags);
    let spirv = build.targets.iter_mut().filter(|request| request.target == Target::Spirv);
    spirv.for_each(|request| request.device = Some(device.clone()));
    build
}

/// The actions at `$0` in the first file, or with none the findings' fixes. Only fallbacks end in a parenthesis.
fn offered(flags: &str, text: &str) -> (Fixture, Vec<Fix>) {
    let (fixture, build) = (Fixture::new(&text.replace("$0", "")), build(flags));
    let (db, module) = (fixture.db.upcast(), fixture.module());
    let mut fixes = match text.find("$0") {
        Some(offset) => {
            let range = TextRange::empty(TextSize::new(offset as u32));
            portability::actions(db, module, &build, Location { file: fixture.files[0], range })
        }
        None => portability::check_module(db, module, &build, Role::Root)
            .into_iter()
            .flat_map(|it| it.fixes)
            .map(Arc::unwrap_or_clone)
            .collect(),
    };
    fixes.retain(|fix| fix.title.ends_with(')'));
    (fixture, fixes)
}

fn titles(flags: &str, text: &str) -> String {
    offered(flags, text).1.iter().map(|fix| format!("{}\n", fix.title)).unique().collect()
}

/// Every file with the first fix applied. The result has no error.
fn fixed(flags: &str, text: &str) -> String {
    let (fixture, fixes) = offered(flags, text);
    let (db, fix) = (fixture.db.upcast(), fixes.first().unwrap_or_else(|| panic!("no fallback for {text}")));
    let mut whole = String::new();
    for (index, &file) in fixture.files.iter().enumerate() {
        let text = applied(db.text(file), fix.edits.iter().filter(|edit| edit.location.file == file));
        whole += &if index == 0 { text } else { format!("//- {}\n{text}", db.path(file)) };
    }
    let after = Fixture::new(&whole);
    let findings = portability::check_module(&after.db, after.module(), &Build::default(), Role::Root);
    assert!(findings.iter().all(|finding| finding.severity != Severity::Error), "{whole}\n{findings:#?}");
    whole
}

fn kernel(declarations: &str, body: &str) -> String {
    format!("{declarations}\n{ENTRY} void run(uint id : SV_GroupIndex) {{ {body} }}\n")
}

#[test]
fn the_device_chooses_between_the_fp16_fallbacks() {
    let text = kernel(BUFFER, "half old; sums.$0InterlockedAddF16(0, 1.0h, old);");
    let kinds = |flags| {
        let titles = titles(flags, &text);
        (titles.contains("InterlockedAddF16Emulated"), titles.contains("loop"))
    };
    assert_eq!(kinds(""), (true, true));
    assert_eq!(kinds("-target spirv"), (true, true));
    assert_eq!(kinds("-target spirv on AtomicFloat16VectorNV"), (true, false));
    assert_eq!(kinds("-target spirv on Float16"), (false, true));
    assert_eq!(kinds("-target spirv on AtomicFloat16AddEXT"), (false, false));
    assert_eq!(kinds("-target glsl"), (false, true));
    assert_eq!(kinds("-target cuda -target hlsl"), (false, false));
    assert_eq!(kinds("-target wgsl"), (false, false));
}

#[test]
fn nothing_is_offered_that_would_not_help() {
    let double = kernel(BUFFER, "double old; sums.$0InterlockedAddF64(0, 1.0, old);");
    assert_ne!(titles("-target spirv on Int64 Int64Atomics", &double), "");
    let own = kernel("uint WaveRotate(uint a, uint b) { return a; }", "$0WaveRotate(id, 1u);");
    let sample =
        "Texture2D t; SamplerState s; [shader(\"fragment\")] float4 run(float2 uv : UV) { return t.$0Sample(s, uv); }";
    let gather = kernel("Texture2D t; SamplerState s;", "t.$0Gather(s, float2(id), int2(1, -1));");
    for (flags, text) in [
        ("-target spirv on Int64", double),
        ("-target spirv", kernel("", "$0WaveActiveSum(id);")),
        ("-target spirv", kernel("", "$0sin(1.0f);")),
        ("-target spirv -capability spvAbort", kernel("", "$0abort(\"no\");")),
        ("-target wgsl", own),
        ("-target wgsl", sample.to_owned()),
        ("-target wgsl", gather),
        ("-target wgsl", kernel("#define TURN(x) WaveRotate(x, 1)", "$0TURN(id);")),
        ("-target wgsl", "T turn<T : __BuiltinIntegerType>(T x) { return $0WaveRotate(x, 1); }".to_owned()),
    ] {
        assert_eq!(titles(flags, &text), "", "{flags}: {text}");
    }
}

#[test]
fn a_loop_is_not_exact_where_the_exchange_is_weak() {
    let text = kernel(BUFFER, "half old; sums.$0InterlockedAddF16(0, 1.0h, old);");
    expect![[r#"
        Emulate `InterlockedAddF16` with a compare-exchange loop on glsl (exact)
        Emulate `InterlockedAddF16` with a compare-exchange loop on metal (approximate: on Metal and WGSL an exchange that fails spuriously loses its update)
    "#]].assert_eq(&(titles("-target glsl", &text) + &titles("-target metal", &text)));
    assert!(offered("-target glsl", &text).1[0].is_exact() && !offered("-target metal", &text).1[0].is_exact());
}

#[test]
fn comments_tabs_and_line_ends_are_kept() {
    let text = "uint turn(uint x)\r\n{\r\n\treturn 1 + $0WaveRotate(/* what */ x++,\r\n\t\t2); // Two on.\r\n} // End.";
    let text = fixed("-target wgsl -target spirv", text);
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
    expect![[r#"
        uint turn(uint x)
        {
        --->return 1 + WaveRotateOrShuffle(/* what */ x++,
        --->--->2); // Two on.
        } // End.

        // `WaveRotate`, or a shuffle where that is missing.
        [ForceInline]
        uint WaveRotateOrShuffle(uint value, uint delta)
        {
        --->__target_switch
        --->{
        --->case glsl:
        --->case spirv:
        --->case metal:
        --->case cuda:
        --->--->return WaveRotate(value, delta);
        --->default:
        --->--->uint lane = WaveGetLaneIndex();
        --->--->return WaveReadLaneAt(value, int((lane + delta) % WaveGetLaneCount()));
        --->}
        }
    "#]]
    .assert_eq(&text.replace("\r\n", "\n").replace('\t', "--->"));
}

#[test]
fn a_helper_is_added_once() {
    let text = kernel(
        BUFFER,
        "float old; sums.$0InterlockedAddF32(0, 1, old); sums.InterlockedAddF32(4, 1, old); sums.InterlockedAddF32(8, 1);",
    );
    let next =
        |text: &str| fixed("-target spirv", &text.replacen("sums.InterlockedAddF32(", "sums.$0InterlockedAddF32(", 1));
    let reformatted = fixed("-target spirv", &text).replace("do\n", "do // Retries.\n").replace(" = ", "=");
    let twice = next(&reformatted);
    assert_eq!(twice.matches("void InterlockedAddF32OrLoop(").count(), 1);
    // The overload without the old value shares the name.
    let thrice = next(&twice);
    assert_eq!(thrice.matches("void InterlockedAddF32OrLoop(").count(), 2);
    assert_eq!(thrice.matches("sums.InterlockedAddF32OrLoop(").count(), 3);
    assert_eq!(titles("-target spirv", &thrice.replace(" InterlockedAddF32(", " $0InterlockedAddF32(")), "");
}

#[test]
fn an_imported_helper_is_used() {
    let library = fixed("-target wgsl", "uint turn(uint x) { return $0WaveRotate(x, 1); }\n");
    let text = format!("{}//- /turns.slang\n{library}", kernel("import turns;", "$0WaveRotate(id, 2);"));
    let text = fixed("-target wgsl", &text);
    assert!(text.contains("WaveRotateOrShuffle(id, 2)"));
    assert_eq!(text.matches("uint WaveRotateOrShuffle(").count(), 1);
}

fn clashing() -> String {
    let declarations = "#define lane 3\n#define value 4\n#define WaveRotateOrShuffle2\nstatic int WaveRotateOrShuffle;\n\
                        #if 0\nint WaveRotateOrShuffle4;\n#endif";
    fixed("-target wgsl", &kernel(declarations, "uint WaveRotateOrShuffle3 = $0WaveRotate(id, lane);"))
}

#[test]
fn names_do_not_clash() {
    let text = clashing();
    assert!(
        text.contains("uint WaveRotateOrShuffle5(uint value2, uint delta)") && text.contains("uint lane2 ="),
        "{text}"
    );
}

fn guarded() -> String {
    let header = "#ifndef TURN\n#define TURN\n#if 1\nnamespace n { uint turn(uint x) { return WaveRotate(x, 1); } }\n#endif\n#endif // TURN\n";
    let main = kernel("#include \"turn.h\"\n#include \"turn.h\"", "n::turn(id);");
    fixed("-target wgsl", &format!("{main}//- /turn.h\n{header}"))
}

#[test]
fn a_finding_is_fixed_in_the_header_that_causes_it() {
    let text = guarded();
    assert!(
        text.contains("#endif\n\n#ifndef __cplusplus\n// `WaveRotate`")
            && text.ends_with("}\n#endif\n\n#endif // TURN\n"),
        "{text}"
    );
}

fn aborts() -> [String; 5] {
    [
        "void f(uint x)\n{\n    if (x > 1)\n        $0abort(\"%u\", x);\n    else\n        x++;\n}",
        "float2 f(uint x)\n{\n    if (x > 1)\n    {\n        $0abort(\"%u\", x); // Fatal.\n    }\n    return x;\n}",
        "void f(uint x) { if (x > 1) { $0abort(\"no\"); } x++; }",
        "int f(uint x) { $0abort(\"no\"); return 3; }",
        "void f(uint x) { $0abort(\"no\"); }",
    ]
    .map(|function| fixed("-target wgsl", &kernel(function, "f(id);")))
}

#[test]
fn a_function_returns_where_it_aborted() {
    expect![[r#"
        void f(uint x)
        {
            if (x > 1)
                { abortOrReturn("%u", x); return; }
            else
                x++;
        }
        float2 f(uint x)
        {
            if (x > 1)
            {
                abortOrReturn("%u", x); // Fatal.
                return {};
            }
            return x;
        }
        void f(uint x) { if (x > 1) { abortOrReturn("no"); return; } x++; }
        int f(uint x) { abortOrReturn("no"); return 3; }
        void f(uint x) { abortOrReturn("no"); }
    "#]]
    .assert_eq(&aborts().iter().map(|text| text.split(ENTRY).next().unwrap()).join(""));
}

#[test]
fn spirv_keeps_its_native_path_unless_a_device_lacks_it() {
    let labels = |flags| {
        let text = fixed(flags, &kernel("", "$0abort(\"no\");"));
        text.lines().filter_map(|line| line.trim().strip_prefix("case ")).join("")
    };
    assert_eq!(labels("-target spirv -target metal"), "glsl:spirv:");
    assert_eq!(labels("-target spirv -target metal on"), "glsl:spvAbort:");
    assert_eq!(labels("-target spirv -capability spvAbort on"), "glsl:");
    assert_eq!(labels("-restrictive-capability-check -target spirv on"), "glsl:");
}

#[test]
fn a_typed_atomic_is_retyped_only_if_every_use_survives() {
    let text = |declaration: &str, more: &str| kernel(declaration, &format!("cells[id].$0add(1.0); {more}"));
    let plain = "RWStructuredBuffer<Atomic<float>> cells;";
    let retyped = fixed(
        "-target spirv on",
        &text(plain, "uint n, s; cells.GetDimensions(n, s); cells[0].store(cells[1].load());"),
    );
    assert!(retyped.starts_with("RWStructuredBuffer<AtomicFloatBits> cells;"), "{retyped}");
    for (declaration, more) in [
        (plain, "let copy = cells;"),
        (plain, "cells[0] += 1.0;"),
        (plain, "cells[0].add(1.0, MemoryOrder.SeqCst);"),
        ("RWStructuredBuffer<Atomic<float>> cells, others;", ""),
    ] {
        assert_eq!(titles("-target spirv on", &text(declaration, more)), "", "{declaration} {more}");
    }
}

fn shared_sampling() -> String {
    let text = "Sampler2D<float> heights;\nfloat height(float2 at) { return heights.Sample(at); }\n\
                [shader(\"vertex\")] float4 run(float2 at : AT) : SV_Position { return height(at); }\n\
                [shader(\"fragment\")] float4 paint(float2 at : AT) : SV_Target { return height(at); }\n";
    let alone = fixed("-target spirv", text.split("[shader(\"fragment").next().unwrap());
    assert!(alone.contains("heights.SampleLevel(at, 0.0)") && !alone.contains("extension"), "{alone}");
    fixed("-target spirv", text)
}

#[test]
fn sampling_in_a_shared_function_stays_implicit_for_fragments() {
    expect![[r#"
        Sampler2D<float> heights;
        float height(float2 at) { return heights.SampleOrLevel(at); }
        [shader("vertex")] float4 run(float2 at : AT) : SV_Position { return height(at); }
        [shader("fragment")] float4 paint(float2 at : AT) : SV_Target { return height(at); }

        extension Sampler2D<float>
        {
            // `Sample`, or an explicit level where that is missing.
            [ForceInline]
            float SampleOrLevel(float2 location)
            {
                __stage_switch
                {
                case fragment:
                    return Sample(location);
                default:
                    break;
                }
                return SampleLevel(location, 0.0);
            }
        }
    "#]]
    .assert_eq(&shared_sampling());
}

#[test]
#[ignore = "run by cargo xtask external"]
fn awkward_places_compile() {
    let on_wgsl = aborts().into_iter().chain([clashing(), guarded()]).map(|text| (text, "wgsl"));
    for (text, target) in on_wgsl.chain([(shared_sampling(), "spirv")]) {
        let (compiles, messages) = slangc(&Fixture::new(&text), &format!("-target {target} -entry run -O0 -o out"));
        assert!(compiles, "{text}\n{messages}");
    }
}

#[test]
fn a_helper_avoids_a_macro_of_the_host_that_the_file_does_not_read_yet() {
    let fixture = Fixture::new(&format!("{BUFFER}\n{ENTRY} void main() {{ sums.InterlockedAddF32(0, 1.0); }}"));
    let helper_name = |build: &Build| {
        let findings = portability::check_module(&fixture.db, fixture.module(), build, Role::Root);
        findings[0].fixes[0].edits[0].text.clone()
    };
    let mut build = build("-target spirv on");
    assert_eq!(helper_name(&build), "InterlockedAddF32OrLoop");
    build.macros = [("InterlockedAddF32OrLoop".to_owned(), "1".to_owned())].into();
    assert_eq!(helper_name(&build), "InterlockedAddF32OrLoop2");
}
