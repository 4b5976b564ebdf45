//! Every cause at once, whose fault each is, and the data that fixes are built on.

use itertools::Itertools;
use portability::{Blame, Cause, Declaration, Finding, Obstacle, Role, codes};
use semantics::fixture::Fixture;

use crate::support::{build, def};

fn findings(fixture: &Fixture, flags: &str) -> Vec<Finding> {
    portability::check_module(&fixture.db, fixture.module(), &build(flags), Role::Root)
}

fn messages(text: &str, flags: &str) -> Vec<String> {
    findings(&Fixture::new(text), flags).into_iter().map(|finding| finding.message).sorted().collect()
}

#[test]
fn an_unavailable_call_hides_no_other_cause() {
    let text = r#"
RWStructuredBuffer<uint> counts;
void tally() { InterlockedAdd(counts[0], 1); InterlockedAdd(counts[1], 1); }
[shader("fragment")]
float4 run(float2 uv : UV, int layer : LAYER) : SV_Target { clip(uv.x); tally(); return layer; }
"#;
    assert_eq!(
        messages(text, "-target wgsl"),
        [
            "`run` cannot run on wgsl: `layer` passes an integer between stages, which needs `nointerpolation` there",
            "`run` cannot run on wgsl: it calls `InterlockedAdd`",
            "`run` cannot run on wgsl: it calls `clip`",
        ]
    );
}

#[test]
fn the_members_of_an_unavailable_type_are_one_cause() {
    let text = r#"
RWStructuredBuffer<float> o;
[shader("compute")] [numthreads(1, 1, 1)]
void run() { RayQuery<0> query; query.Proceed(); o[0] = query.CommittedRayT(); }
"#;
    assert_eq!(messages(text, "-target wgsl").len(), 1);
}

#[test]
fn a_missing_stage_is_said_alone() {
    let shader = |body: &str| {
        let output = "RWStructuredBuffer<double> o;";
        format!("{output}\n[shader(\"raygeneration\")]\nvoid run() {{ {body} }}\n")
    };
    for body in ["o[0] = o[1];", "o[0] = DispatchRaysIndex().x + WaveMatch(1).x;"] {
        assert_eq!(
            messages(&shader(body), "-target wgsl"),
            ["`run` cannot run on wgsl: the target has no raygeneration stage"]
        );
    }
}

#[test]
fn a_miscompilation_is_laid_to_the_compiler() {
    let fixture = Fixture::new(
        r#"
Sampler2D colours;
[shader("fragment")]
float4 run() : SV_Target { float2 size; colours.GetDimensions(size.x, size.y); return size.x; }
"#,
    );
    let [finding] = &findings(&fixture, "-target hlsl -target wgsl")[..] else { panic!("the targets share it") };
    assert!(finding.message.ends_with("(slangc is at fault)"), "{}", finding.message);
    let refusal = finding.refusal.as_ref().unwrap();
    assert_eq!(
        (refusal.obstacle, refusal.blame),
        (Obstacle::Call(syntax::Name::new("GetDimensions")), Blame::Compiler)
    );
    assert!(refusal.node.is_some());
}

#[test]
fn a_finding_names_the_declaration_to_mend() {
    let fixture = Fixture::new(
        r#"
struct Corner { float4 at : SV_Position; uint layer; }
[shader("fragment")]
float4 run(Corner corner) : SV_Target { clip(corner.at.x); return corner.layer; }
"#,
    );
    let obstacles = |flags| findings(&fixture, flags).iter().map(|it| (it.code, it.obstacle().unwrap())).collect_vec();
    let layer = Declaration::Field(def(&fixture, "layer"));
    assert_eq!(obstacles("-target hlsl"), [(codes::MISSING_SEMANTIC, Obstacle::MissingSemantic(layer))]);
    let [(_, flat), (_, Obstacle::Unavailable(Cause::Call(clip)))] = obstacles("-target wgsl")[..] else { panic!() };
    assert_eq!((flat, clip.name(&fixture.db).as_str()), (Obstacle::NotFlat(layer), "clip"));
}
