//! What findings say.

use std::fmt::Write;

use expect_test::{Expect, expect};
use itertools::Itertools;
use portability::Role;
use semantics::fixture::Fixture;

use crate::support::{build, def, line};

fn check(flags: &str, text: &str, expected: Expect) {
    let (fixture, build) = (Fixture::new(text), build(flags));
    let db = fixture.db.upcast();
    let mut findings = portability::check_request(&build).into_iter().map(|fault| fault.finding).collect_vec();
    findings.extend(portability::check_module(db, fixture.module(), &build, Role::Root));
    let mut actual = String::new();
    for finding in findings {
        let (severity, code, targets) = (finding.severity, finding.code, finding.targets.iter().join(" "));
        writeln!(actual, "{severity:?} {code} [{targets}] {}", finding.message).unwrap();
        for note in finding.related {
            let place = note.location.map(|at| format!("{}:{}", db.path(at.file), line(db, at))).unwrap_or_default();
            writeln!(actual, "  {place} {}", note.message).unwrap();
        }
    }
    expected.assert_eq(&actual);
}

#[test]
fn targets_with_one_cause_share_a_finding_that_follows_calls_across_files() {
    let text = r#"import sums;
[shader("compute")] [numthreads(1, 1, 1)]
void run() { accumulate(); }
//- /sums.slang
RWByteAddressBuffer totals;
void accumulate() { half old; totals.InterlockedAddF16(0, 1.0h, old); }
"#;
    check(
        "-target wgsl -target spirv -target metal",
        text,
        expect![[r#"
        Error E36107 [metal wgsl] `run` cannot run on wgsl or metal: it calls `InterlockedAddF16`
          /main.slang:3 `run` calls `accumulate`
          /sums.slang:2 `accumulate` calls `InterlockedAddF16`
    "#]],
    );
}

#[test]
fn a_cause_that_stops_one_target_and_endangers_another_gives_each_its_own_finding() {
    let text = r#"RWStructuredBuffer<uint> o;
[shader("compute")] [numthreads(1, 1, 1)]
void run(uint3 id : SV_DispatchThreadID) { o[0] = id[3]; }
"#;
    check(
        "-target spirv -target wgsl",
        text,
        expect![[r#"
        Warning unsupported-on-target [spirv] `run` may not run on spirv: it uses element 3 of a `uint3`, which has only 3
        Error unsupported-on-target [wgsl] `run` cannot run on wgsl: it uses element 3 of a `uint3`, which has only 3
    "#]],
    );
}

#[test]
fn each_kind_of_cause_is_named() {
    let text = r#"[require(hlsl)] [require(wgsl)] [require(metal)] [require(glsl)] struct Tile { int size; };
void pick() { __target_switch { case hlsl: case glsl: case cuda: break; case metal: discard; } }
[shader("vertex")]
float4 run() : SV_Position { Tile tile; pick(); return ddx(1.0); }
"#;
    check(
        "-target cuda -target wgsl -target metal -target glsl",
        text,
        expect![[r#"
            Error E36107 [cuda] `run` cannot run on cuda: it uses `Tile`, which is declared `[require(hlsl)][require(wgsl)][require(metal)][require(glsl)]`
              /main.slang:4 `run` uses `Tile`
              /main.slang:1 `Tile` is declared `[require(hlsl)][require(wgsl)][require(metal)][require(glsl)]`
            Error E36107 [cuda glsl metal wgsl] `run` cannot run in the vertex stage on cuda, wgsl, metal or glsl: it calls `ddx`
              /main.slang:4 `run` calls `ddx`
            Error E36107 [wgsl] `run` cannot run on wgsl: it calls `pick`, which has a switch with no case for it
              /main.slang:4 `run` calls `pick`
              /main.slang:2 `pick` has a switch with no case for it
            Error E36107 [metal] `run` cannot run in the vertex stage on metal: it calls `pick`, which uses `discard`
              /main.slang:4 `run` calls `pick`
              /main.slang:2 `pick` uses `discard`
            Error unsupported-on-target [cuda] `run` cannot run on cuda: it returns a value, which a kernel cannot
        "#]],
    );
}

#[test]
fn atoms_beyond_a_profile_are_traced() {
    let text = r#"[require(hlsl, sm_6_6)] void modern() {}
void vendor() { __target_switch { case hlsl_nvapi: break; default: break; } }
[shader("compute")] [numthreads(1, 1, 1)]
void run() { modern(); vendor(); }
"#;
    check(
        "-target hlsl -profile sm_6_0 -warnings-as-errors all",
        text,
        expect![[r#"
            Error E41012 [hlsl] `run` requires `sm_6_6` and `hlsl_nvapi` beyond the profile `sm_6_0` on hlsl: it calls `modern`, which is declared `[require(hlsl, sm_6_6)]`
              /main.slang:4 `run` calls `modern`
              /main.slang:1 `modern` is declared `[require(hlsl, sm_6_6)]`
              /main.slang:4 `run` calls `vendor`
              /main.slang:2 `vendor` has nothing weaker than `case hlsl_nvapi`
        "#]],
    );
}

#[test]
fn conflicts_show_both_sides() {
    let text = "[require(metal)] void apple() {}
[require(wgsl)] void web() {}
void indirect() { web(); }
void both() { apple(); indirect(); }
[require(hlsl)] [require(wgsl)] void wide() { indirect(); }
";
    check(
        "",
        text,
        expect![[r#"
        Error E36100 [] `both` can run nowhere: `indirect` is available only on wgsl, and what precedes it only on metal
          /main.slang:4 `both` calls `indirect`
          /main.slang:3 `indirect` calls `web`
          /main.slang:2 `web` is declared `[require(wgsl)]`
          /main.slang:4 `both` calls `apple`
          /main.slang:1 `apple` is declared `[require(metal)]`
        Error E36108 [] `wide` is declared for hlsl, but cannot run there: it calls `web`, which is declared `[require(wgsl)]`
          /main.slang:5 `wide` calls `indirect`
          /main.slang:3 `indirect` calls `web`
          /main.slang:2 `web` is declared `[require(wgsl)]`
    "#]],
    );
}

#[test]
fn a_misspelt_label_gives_one_message() {
    let text = r#"[shader("vertex")] void run() { __target_switch { case sprv: break; case hlsl: break; } }"#;
    check(
        "-target spirv",
        text,
        expect![[r#"
        Error E29110 [] unknown capability `sprv`; did you mean `spirv`?
    "#]],
    );
}

#[test]
fn requests_that_cannot_apply() {
    let flags =
        "-target spirv -capability hlsl_nvapi -capability sm_6_0 -target glsl -capability spvAbort -target hlsl";
    check(
        flags,
        "",
        expect![[r#"
        Error incompatible-capability [spirv] `hlsl_nvapi` does not exist on spirv: request it for hlsl
        Warning incompatible-capability [glsl] `spvAbort` has no effect on glsl: request it for spirv
    "#]],
    );
    let faults = portability::check_request(&build(flags));
    let places = faults.iter().map(|fault| (fault.target, fault.capability, &fault.move_to[..])).collect_vec();
    assert_eq!(places, [(0, 0, &[2][..]), (1, 0, &[0][..])]);
}

#[test]
fn half_typed_code_is_partial_and_raises_no_capability_error() {
    let text = r#"void typing() { __target_switch { case hlsl: break; case } }
void unknown() { missing(); }
[shader("compute")] [numthreads(1, 1, 1)]
void run() { typing(); unknown(); }
void sound() {}
"#;
    let fixture = Fixture::new(text);
    let findings = portability::check_module(&fixture.db, fixture.module(), &build("-target metal"), Role::Root);
    assert!(findings.iter().all(|finding| finding.targets.is_empty()), "{findings:?}");
    assert!(portability::is_partial(&fixture.db, def(&fixture, "run")));
    assert!(!portability::is_partial(&fixture.db, def(&fixture, "sound")));
}

#[test]
fn modules_that_import_each_other_are_survived() {
    let text =
        "import other;\nvoid ping() { pong(); discard; }\n//- /other.slang\nimport main;\nvoid pong() { ping(); }\n";
    let fixture = Fixture::new(text);
    for module in fixture.module().with_dependencies(&fixture.db) {
        portability::check_module(&fixture.db, module, &build("-target metal"), Role::Root);
        assert_eq!(portability::functions(&fixture.db, module, &build("")).len(), 1);
    }
}

#[test]
fn a_missing_overload_is_told_from_a_missing_function() {
    let text = r#"Texture2D image;
SamplerState filter;
[shader("fragment")]
float4 run(float2 at : AT) : SV_Target { return image.Sample(filter, at, int2(0), 2.0); }
"#;
    let expected = expect![[r#"
        Error E36107 [wgsl] `run` cannot run on wgsl: it calls `Sample`, of which only other overloads exist there
          /main.slang:4 `run` calls `Sample`
    "#]];
    check("-target wgsl", text, expected);
}
