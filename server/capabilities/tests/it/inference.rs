use capabilities::{CapabilitySet, CaseFaults, Mismatch, Stage, Switch, SwitchKind, Target};

use crate::{capability, require};

const EMPTY: CapabilitySet = CapabilitySet::EMPTY;

fn target_switch(own: CapabilitySet, labels: &[&str]) -> (Switch, Vec<CaseFaults>) {
    let mut switch = Switch::new(SwitchKind::Target, own);
    let faults = labels.iter().map(|label| switch.add_case(require(label), EMPTY)).collect();
    (switch, faults)
}

#[test]
fn the_weaker_case_wins_in_either_order() {
    for labels in [["_sm_6_5", "_sm_6_0", "metal"], ["_sm_6_0", "metal", "_sm_6_5"]] {
        let (switch, faults) = target_switch(EMPTY, &labels);
        assert_eq!(faults, [CaseFaults::default(); 3]);
        assert_eq!(switch.finish(), require("_sm_6_0 | metal"));
    }
}

#[test]
fn incomparable_cases_keep_the_first() {
    let (switch, faults) = target_switch(EMPTY, &["spvImageQuery", "spvMinLod"]);
    assert!(faults[1].incomparable);
    assert_eq!(switch.finish(), require("spvImageQuery"));
}

#[test]
fn default_covers_only_targets_without_a_case() {
    let (mut switch, _) = target_switch(EMPTY, &["_sm_6_5"]);
    switch.add_default(EMPTY);
    assert_eq!(switch.finish(), require("any_target | _sm_6_5"));

    let (mut switch, faults) = target_switch(require("hlsl | metal"), &["hlsl", "wgsl"]);
    assert!(faults[1].label_contradicts_require);
    assert!(switch.add_default(require("cuda")).body_contradicts_label);
    assert!(switch.finish().is_invalid());
}

#[test]
fn a_stage_default_fails_if_its_body_requires_anything() {
    let mut switch = Switch::new(SwitchKind::Stage, EMPTY);
    switch.add_case(Stage::Fragment.set(), require("hlsl"));
    assert!(switch.clone().add_default(require("hlsl")).body_contradicts_label);
    assert_eq!(switch.add_default(EMPTY), CaseFaults::default());
    assert_eq!(switch.finish(), require("hlsl"));
}

#[test]
fn labels_and_shader_stages() {
    assert_eq!(capability("raygen").stage_label(), Some(Stage::RayGeneration));
    assert_eq!(capability("pixel").stage_label(), None);
    assert_eq!(capability("pixel").entry_point_stage(), Some(Stage::Fragment));
    assert_eq!(capability("compute_fragment").entry_point_stage(), None);
    assert!(capability("hlsl_nvapi").is_target_label());
    assert!(!capability("sm_6_0").is_target_label());
}

#[test]
fn a_declaration_fails_at_its_first_bad_cell() {
    let check = |declared, inferred| require(declared).check_declared(require(inferred));
    let hlsl = Target::Hlsl.atom();
    assert_eq!(check("hlsl, sm_6_5", "sm_6_0"), None);
    assert_eq!(check("hlsl", "spirv"), Some(Mismatch::MissingTargets([hlsl].into_iter().collect())));
    assert_eq!(check("hlsl", "fragment"), Some(Mismatch::MissingStages { target: hlsl, stages: Stage::Vertex.into() }));
    let Some(Mismatch::ExtraAtoms { atoms, .. }) = check("hlsl | metal", "_sm_6_5") else { panic!() };
    assert_eq!(format!("{:?}", atoms.strongest()), "{_sm_6_5}");
}

#[test]
fn an_implementation_needs_the_same_cells() {
    let check = |required, actual| require(required).check_conformance(require(actual));
    assert_eq!(check("_sm_6_5", "_sm_6_0"), None);
    assert!(matches!(check("hlsl", "hlsl | glsl"), Some(Mismatch::ExtraTargets(_))));
    assert!(matches!(check("hlsl | glsl", "hlsl"), Some(Mismatch::MissingTargets(_))));
    assert!(matches!(check("hlsl, compute", "hlsl"), Some(Mismatch::ExtraStages { .. })));
    assert!(matches!(check("hlsl", "hlsl, compute"), Some(Mismatch::MissingStages { .. })));
    assert!(matches!(check("_sm_6_0", "_sm_6_5"), Some(Mismatch::ExtraAtoms { .. })));
}
