use capabilities::{Capability, CapabilitySet, NamedRequirement, RequireAttribute, StageSet, Target};
use expect_test::expect;
use itertools::Itertools;

use crate::{capability, random_sets, require};

fn by_target(describe: impl Fn(Target) -> Vec<NamedRequirement>) -> String {
    let line = |target, named: NamedRequirement| format!("{target}, {}: {:?}\n", named.stages, named.names);
    Target::ALL
        .into_iter()
        .flat_map(|target| describe(target).into_iter().map(move |named| line(target, named)))
        .collect()
}

#[test]
fn sets_are_described_by_few_natural_names() {
    let sets = ["sm_6_5", "spirv_1_5, spvImageQuery", "raytracing_stages", "subgroup_ballot, fragment | hlsl_nvapi"];
    let described = sets.map(|set| format!("{set}\n{}", by_target(|target| require(set).describe(target))));
    expect![[r#"
        sm_6_5
        hlsl, all stages: [sm_6_5]
        glsl, all stages: [sm_6_5]
        spirv, all stages: [sm_6_5]
        metal, all stages: []
        wgsl, all stages: []
        cuda, all stages: [cuda_sm_7_0]
        cpp, all stages: []

        spirv_1_5, spvImageQuery
        spirv, all stages: [spirv_1_5, spvImageQuery]

        raytracing_stages
        hlsl, ray tracing stages: [sm_6_3]
        glsl, ray tracing stages: [GL_EXT_ray_tracing]
        spirv, ray tracing stages: [spvRayTracingKHR]
        cuda, ray tracing stages: []

        subgroup_ballot, fragment | hlsl_nvapi
        hlsl, all stages except fragment: [hlsl_nvapi]
        hlsl, fragment: [sm_6_0, hlsl_nvapi]
        glsl, fragment: [subgroup_ballot]
        spirv, fragment: [spvGroupNonUniformBallot]
        metal, fragment: []
        wgsl, fragment: []
        cuda, fragment: [cuda_sm_7_0]
    "#]]
    .assert_eq(&described.join("\n"));
}

#[test]
fn a_name_is_explained_without_itself() {
    expect![[r#"
        glsl, all stages: [glsl_spirv_1_4, GLSL_460]
        spirv, all stages: [spvRayQueryKHR]
    "#]]
    .assert_eq(&by_target(|target| capability("GL_EXT_ray_query").implications(target)));
}

#[test]
fn described_names_require_every_atom() {
    for (set, target) in random_sets(6).take(100).cartesian_product(Target::ALL) {
        for NamedRequirement { stages, names } in set.describe(target) {
            let named = CapabilitySet::all_of(names);
            for stage in stages.iter() {
                assert!(set.cell(target, stage).unwrap().is_subset(named.cell(target, stage).unwrap()), "{set}");
            }
        }
    }
}

#[test]
fn stages_read_as_phrases() {
    let stages = |name| require(name).stages(Target::Hlsl);
    assert_eq!(stages("hlsl").to_string(), "all stages");
    assert_eq!(stages("compute_fragment").to_string(), "fragment and compute");
    assert_eq!(stages("raytracing_stages | compute").to_string(), "compute and ray tracing stages");
    assert_eq!((StageSet::ALL - stages("fragment")).to_string(), "all stages except fragment");
}

#[test]
fn attributes_are_short() {
    let sets =
        ["sm_6_5, cuda_glsl_hlsl_spirv, fragment", "hlsl | spirv | metal", "_sm_6_6 | spvInt64Atomics | cuda | cpp"];
    expect![[r#"
        [require(cuda_glsl_hlsl_spirv, sm_6_5, fragment)]
        [require(hlsl_spirv)] [require(metal)]
        [require(cpp_cuda_hlsl_spirv, atomic64)]
    "#]]
    .assert_eq(&sets.map(|set| require(set).to_attributes().iter().join(" ") + "\n").concat());
}

#[test]
fn attributes_never_promise_more_than_the_set() {
    for set in random_sets(7).take(100).filter(|set| !set.is_invalid()) {
        assert_eq!(RequireAttribute::declared_by(&set.to_attributes()).check_declared(set), None, "{set}");
    }
}

#[test]
fn a_public_names_set_is_written_exactly() {
    for set in Capability::public().step_by(5).map(Capability::set) {
        assert_eq!(RequireAttribute::declared_by(&set.to_attributes()), set);
    }
}

#[test]
fn reports_list_expanded_atoms() {
    let json = |target| serde_json::to_string(&require("spvImageQuery, compute_fragment").requires(target)).unwrap();
    assert_eq!(json(Target::Spirv), r#"[{"stages":["compute","fragment"],"atoms":["_spirv_1_0","spvImageQuery"]}]"#);
    assert_eq!(json(Target::Wgsl), "null");
    assert_eq!(CapabilitySet::EMPTY.requires(Target::Wgsl).unwrap()[0].stages.len(), 16);
}
