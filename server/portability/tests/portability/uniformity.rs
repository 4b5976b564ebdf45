//! `non-uniform-control-flow`. Dawn confirms each verdict on WGSL.

use dawn::{Dawn, Job};
use expect_test::expect;
use itertools::Itertools;
use portability::{Finding, Role, codes};
use semantics::fixture::Fixture;
use syntax::Severity;

use crate::support::{build, line, slangc_in};

const GLOBALS: &str = "\
uniform uint u; uniform uint w; StructuredBuffer<uint> table; RWStructuredBuffer<uint> o;
Texture2D image; SamplerState smooth; groupshared uint tile; static uint counter; static const bool OFF = false;
struct Pair { uint a; uint b; };
#define SYNC GroupMemoryBarrierWithGroupSync()
interface IStep { void go(uint n); uint get(); }
struct Wait : IStep { uint k; void go(uint n) { if (n > 0) SYNC; } uint get() { return k; } };
struct Pass : IStep { uint k; void go(uint n) { o[0] = n; } uint get() { return 2; } };
";

/// A case is a compute shader's body, or a fragment shader's if it names `uv`. Declarations precede a `|||`.
const REFUSED: &[&str] = &[
    "if (t > 0) SYNC;",
    "if (t > 0) DeviceMemoryBarrier();",
    "if (t > 0) return; SYNC;",
    "if (u > 0) { if (t > 0) return; o[0] = 1; } SYNC;",
    "for (uint i = 0; i < u; i++) { SYNC; if (t > i) break; o[i] = 1; }",
    "for (uint i = 0; i < u; i++) { SYNC; if (t > i) continue; o[i] = 1; }",
    "for (uint i = 0; i < t; i++) { o[i] = 1; if (u > i) return; } SYNC;",
    "uint i = 0; for (; i < u; i++) { if (t > i) break; } if (i > 2) SYNC;",
    "switch (t) { case 0: o[0] = 1; return; default: break; } SYNC;",
    "defer SYNC; if (t > 0) return; o[0] = 1;",
    "uint x = 0; if (t > 0) x = 1; if (x > 0) SYNC;",
    "Pair p; p.a = t; p.b = u; for (uint i = 0; i < p.b; i++) SYNC;",
    "if (tile > 0) SYNC;",
    "if (counter > 0) SYNC;",
    "if (o[0] > 0) SYNC;",
    "if (table[t] > 0) SYNC;",
    "void f() { if (counter > 0) SYNC; } ||| counter = u; f();",
    "void f() { SYNC; } ||| if (t > 0) f();",
    "void f(uint n) { if (n > 0) SYNC; } ||| f(u); f(t);",
    "uint f(uint n) { if (n > 0) return 1; return 2; } ||| if (f(t) > u) SYNC;",
    "uint f() { return o[0]; } ||| if (f() > 0) SYNC;",
    "void f(inout uint a, uint n) { if (n > 0) return; a = 1; } ||| uint a = u; f(a, t); if (a > 0) SYNC;",
    "bool f() { SYNC; return u > 0; } ||| if (t > 0 && f()) o[1] = 1;",
    "struct Gate { uint n; property bool open { get { return n > 0; } } }; ||| Gate g = { t }; if (g.open) SYNC;",
    "interface I { void go(); } struct S : I { void go() { SYNC; } }; void f<T : I>(T x, uint n) { if (n > 0) x.go(); }
        ||| S s; f(s, t);",
    "__target_switch { case wgsl: if (t > 0) return; break; default: break; } SYNC;",
    "IStep s = Wait(u); s.go(t);",
    "IStep s = Wait(t); if (s.get() > 0) SYNC;",
    "IStep s = Wait(u); if (t > 1) s = Pass(u); s.go(u);",
    "void f(IStep s, uint n) { s.go(n); } ||| f(Wait(u), t);",
    "IStep make(uint n) { if (n > 0) return Wait(1); return Pass(2); } ||| make(t).go(u);",
    "let f = (uint n) => { if (n > 0) SYNC; }; f(t);",
    "let f = (uint n) => { if (t > n) SYNC; }; f(u);",
    "let f = (uint n) => n + 1; if (f(t) > 2) SYNC;",
    "void each(IFunc<void, uint> f, uint n) { f(n); } ||| each((uint n) => { if (n > 0) SYNC; }, t);",
    "void each<F : IFunc<void, uint>>(F f, uint n) { if (n > 0) f(1); } ||| each((uint n) => { SYNC; }, t);",
    "[Differentiable] float f(float x) { if (x > 0) SYNC; return x * x; }
        ||| o[0] = uint(fwd_diff(f)(diffPair(float(t), 1.0)).d);",
    "[Differentiable] float f(float x) { return x * x; } ||| var p = diffPair(float(u)); bwd_diff(f)(p, t); if (p.d > 0) SYNC;",
    "[BackwardDerivative(g)] float f(float x) { return x; } void g(inout DifferentialPair<float> x, float d) { SYNC; }
        ||| var p = diffPair(1.0); if (t > 0) bwd_diff(f)(p, 1);",
    "if (t > 0) o[0] = WaveActiveSum(t);",
    "if (WaveActiveAnyTrue(u > 0)) SYNC;",
    "for (uint i = 0; i < WaveGetLaneCount(); i++) o[i] = WaveReadLaneAt(t, i);",
    "return uv.x > 0 ? image.Sample(smooth, uv) : 0;",
    "if (uv.x > 0) return fwidth(uv.y); return 0;",
    "if (uv.x > 0) { if (u > 0) return 1; } return image.Sample(smooth, uv);",
    "float k = 1; if (uv.x > 0) k = 2; if (k > 1) return image.Sample(smooth, uv); return 0;",
    "if (image.Sample(smooth, 0).x > 0) return image.Sample(smooth, uv); return 0;",
];

const ACCEPTED: &[&str] = &[
    "if (t > 0) o[0] = 1; SYNC;",
    "if (u > 0) return; if (group.x > table[w]) SYNC;",
    "for (uint i = 0; i < u; i++) { if (t > i) break; o[i] = 1; } SYNC;",
    "all: for (uint i = 0; i < u; i++) { for (uint j = 0; j < w; j++) { if (t > j) break all; o[j] = 1; } } SYNC;",
    "switch (u) { case 0: if (t > 0) break; o[0] = 1; break; default: o[1] = 1; } SYNC;",
    "for (;;) { SYNC; if (t > 0) { o[0] = 1; break; } o[1] = 1; break; }",
    "uint x = t; x = u; if (x > 0) SYNC;",
    "uint x = u; if (t > 0) x = u; if (x > 0) SYNC;",
    "uint2 v = uint2(t, u); if (v.y > 0) SYNC;",
    "Pair p; p.a = t; p.b = u; if (p.b > 0) SYNC;",
    "uint x = 0; for (uint i = 0; i < u; i++) { if (x > 0 && t > 0) SYNC; o[i] = 1; }",
    "if (OFF && t > 0) return; SYNC;",
    "static const float GAIN = 0; ||| if (GAIN > 0) { if (t > 0) return; } SYNC;",
    "if (workgroupUniformLoad(tile) > 0) SYNC;",
    "uint n, stride; o.GetDimensions(n, stride); if (n > 0) SYNC;",
    "void f(uint n) { if (n > 0) return; o[0] = 1; } ||| f(t); SYNC;",
    "uint f(uint a, uint b) { o[0] = a; return b; } ||| if (f(t, u) > 0) SYNC;",
    "void f(out uint a) { a = u; } ||| uint a = t; f(a); if (a > 0) SYNC;",
    "[ForceInline] void f(bool c, uint n) { if (c && n > 0) SYNC; } ||| f(false, t);",
    "void f<let C : bool>(uint n) { if (C && n > 0) SYNC; } ||| f<false>(t);",
    "__target_switch { case wgsl: break; default: if (t > 0) return; } SYNC;",
    "if (t == 3 || !OFF) SYNC;",
    "uint v = 1; if (t == 3 || (v > 2 ? v : v) < 8) SYNC;",
    "IStep s = Wait(t); s.go(u);",
    "IStep s = Pass(t); if (s.get() > 0) SYNC;",
    "IStep s = Wait(u); s = Pass(u); s.go(t);",
    "IStep s = Wait(u); if (t > 1) s = Wait(w); s.go(u);",
    "IStep s = Wait(u); if (w > 1) s = Pass(u); s.go(u);",
    "void f(IStep s, uint n) { s.go(n); } ||| f(Wait(u), u); f(Pass(u), t);",
    "let f = (uint n) => { if (n > 0) SYNC; o[t] = 1; }; f(u);",
    "let f = (uint n) => u + 1; if (f(t) > 2) SYNC;",
    "[Differentiable] float f(float x) { if (x > 0) SYNC; return x * x; }
        ||| o[0] = uint(fwd_diff(f)(diffPair(float(u), 1.0)).d);",
    "[Differentiable] float f(float x) { SYNC; return x * x; }
        ||| var p = diffPair(float(u)); if (t > 0) bwd_diff(f)(p, 1); o[0] = uint(p.d);",
    "if (WaveActiveAnyTrue(u > 0)) o[0] = WaveActiveSum(t);",
    "if (uv.x > 0) discard; return image.Sample(smooth, uv);",
    "float2 at = uv; if (uv.x > 0 && uv.y > 0) at = uv.yx; return image.Sample(smooth, uv.x > 1 ? at : -at);",
    "if (uv.x > 0) return image.SampleLevel(smooth, uv, 0); return 0;",
    "if (uv.x > 0) return image.SampleGrad(smooth, uv, 1, 1); return 0;",
    "float4 c = 0; if (uv.x > 0) c = image.Sample(smooth, uv); c = 1; return c;",
    "float n = uv.x; for (int i = 0; i < n; i++) n += ddx(uv.y); return 0;",
    "float4 c = image.Sample(smooth, uv + 1); if (uv.x > 0) return image.Sample(smooth, uv + 1) * 2; return c;",
];

fn shader(case: &str) -> Fixture {
    let (declarations, body) = case.split_once("|||").unwrap_or(("", case));
    let header = if body.contains("uv") {
        r#"[shader("fragment")] float4 run(float2 uv : UV) : SV_Target"#
    } else {
        r#"[shader("compute")] [numthreads(64, 1, 1)] void run(uint t : SV_GroupIndex, uint3 group : SV_GroupID)"#
    };
    Fixture::new(&format!("{GLOBALS}{declarations}\n{header}\n{{ {body} }}\n"))
}

fn findings(fixture: &Fixture, flags: &str) -> Vec<Finding> {
    let all = portability::check_module(&fixture.db, fixture.module(), &build(flags), Role::Root);
    let (own, others): (Vec<_>, Vec<_>) = all.into_iter().partition(|it| it.code == codes::NON_UNIFORM_CONTROL_FLOW);
    assert!(others.iter().all(|it| it.severity != Severity::Error || !it.targets.is_empty()), "{others:#?}");
    own
}

fn cases(reported: &[&'static str], quiet: &[&'static str]) -> Vec<(&'static str, bool)> {
    reported.iter().map(|case| (*case, true)).chain(quiet.iter().map(|case| (*case, false))).collect()
}

fn check(flags: &str, cases: Vec<(&str, bool)>) {
    let wrong = cases.iter().filter(|(case, is_reported)| findings(&shader(case), flags).is_empty() == *is_reported);
    let wrong = wrong.collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn wgsl_refuses_what_it_cannot_prove_uniform() {
    check("-target wgsl", cases(REFUSED, ACCEPTED));
}

#[test]
#[ignore = "run by cargo xtask external"]
fn dawn_agrees() {
    let (cases, folder) = (cases(REFUSED, ACCEPTED), tempfile::tempdir().unwrap());
    let mut jobs = Vec::new();
    for (case, _) in &cases {
        let (compiles, messages) = slangc_in(folder.path(), &shader(case), "-target wgsl -entry run -o out");
        assert!(compiles, "{case}: {messages}");
        jobs.push(Job::module(std::fs::read_to_string(folder.path().join("out")).unwrap()));
    }
    let refusals = Dawn::from_env().unwrap().refusals(&jobs).unwrap();
    let disagrees = |((_, is_refused), refusal): &((&str, bool), Option<String>)| match refusal {
        Some(message) => !is_refused || !message.contains("uniform control flow"),
        None => *is_refused,
    };
    let wrong = cases.into_iter().zip(refusals).filter(disagrees).collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn other_targets_warn_of_a_barrier_that_surely_diverges() {
    let sure = [
        "if (t < 32) SYNC;",
        "if (t % 2 == 0) return; SYNC;",
        "void f(uint n, uint half_) { if (n < half_) SYNC; } ||| f(t, 32);",
        "void f() { SYNC; } ||| if (u > 0 && t == 0) f();",
        "for (uint i = 0; i < u; i++) { SYNC; if (t > 3) break; }",
    ];
    let unsure = [
        "if (t < 64) SYNC;",
        "if (t / 64 == 0) SYNC;",
        "if (t >= u) return; SYNC;",
        "if (tile > 0) SYNC;",
        "if (t < 32) o[0] = 1; SYNC;",
        "if (t < 32) GroupMemoryBarrier();",
        "for (uint i = 0; i < u; i++) { SYNC; if (t > 3) continue; o[i] = 1; }",
        "void f(uint n) { if (n > 3) return; o[0] = 1; } ||| f(t); SYNC;",
    ];
    check("-target hlsl", cases(&sure, &unsure));
    assert_eq!(findings(&shader(sure[0]), "-target spirv")[0].severity, Severity::Warning);
}

#[test]
fn the_fields_of_an_input_are_judged_apart() {
    let verdict = |field: &str| {
        let fixture = Fixture::new(&format!(
            r#"struct Ids {{ uint3 thread : SV_GroupThreadID; uint3 group : SV_GroupID; }};
            [shader("compute")] [numthreads(8, 1, 1)]
            void run(Ids ids) {{ if (ids.{field} > 0) GroupMemoryBarrierWithGroupSync(); }}"#
        ));
        ["-target wgsl", "-target hlsl"].map(|flags| findings(&fixture, flags).len())
    };
    assert_eq!(["group.x", "thread.x", "thread.y"].map(verdict), [[0, 0], [1, 1], [1, 0]]);
}

#[test]
fn the_notes_lead_through_the_branch_to_the_input() {
    let fixture = Fixture::new(
        r#"Texture2D image; SamplerState smooth;
float4 tap(float2 at) { return image.Sample(smooth, at); }
float4 shade(float weight)
{
    if (weight < 0.5)
        return 0;
    return tap(0.5);
}
[shader("fragment")]
float4 run(float2 uv : UV) : SV_Target
{
    return shade(uv.x * 2);
}
"#,
    );
    let [finding] = &findings(&fixture, "-target wgsl")[..] else { panic!("not one finding") };
    let notes = finding.related.iter().map(|note| (note.location, &note.message));
    let lines = [(finding.location, &finding.message)].into_iter().chain(notes);
    let text = lines.map(|(at, message)| format!("{}: {message}\n", line(&fixture.db, at.unwrap()))).join("");
    expect![[r#"
        2: `run` cannot run on wgsl: `Sample` takes derivatives, so every fragment must reach it, but that depends on `uv`
        12: `run` calls `shade`
        7: `shade` calls `tap`
        6: some may leave by this `return`, while the others go on
        5: invocations can take different ways here
        12: the value is passed to `shade` here
        10: `uv` differs between invocations
    "#]]
    .assert_eq(&text);
}

#[test]
fn recursion_and_long_chains_end() {
    check("-target wgsl", cases(&["[ForceInline] void f(int n) { SYNC; f(n + 1); } ||| if (t > 0) f(0);"], &[]));

    // The input takes 300 turns of the loop to reach the last variable.
    let declarations = (0..=300).map(|index| format!("uint v{index} = 0;")).join(" ");
    let shifts = (1..=300).rev().map(|index| format!("v{index} = v{};", index - 1)).join(" ");
    let body = format!("{declarations} for (uint i = 0; i < u; i++) {{ {shifts} v0 = t; }} if (v300 > 0) SYNC;");
    check("-target wgsl", vec![(&body, true)]);
}
