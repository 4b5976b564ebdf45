use capabilities::{
    Capability, CapabilitySet, CaseChoice, EntryPointFit, Profile, RequestFit, Stage, Target, TargetCapabilities,
};

use crate::{capability, require};

/// Written as `TARGET PROFILE CAPABILITY...`, with `-` for no profile.
pub(crate) fn configure(flags: &str) -> TargetCapabilities {
    let mut words = flags.split(' ');
    let target = words.next().unwrap().parse().unwrap();
    let profile = words.next().filter(|&word| word != "-").map(|word| word.parse().unwrap());
    TargetCapabilities::new(target, profile, &words.map(capability).collect::<Vec<_>>())
}

#[test]
fn names_have_the_compilers_other_spellings() {
    assert_eq!(Target::named("dxil"), Some(Target::Hlsl));
    assert_eq!(Target::named("ptx"), Some(Target::Cuda));
    assert_eq!(Stage::named("task"), Some(Stage::Amplification));
    assert_eq!(Profile::named("ps_6_0").and_then(Profile::stage), Some(Stage::Fragment));
}

#[test]
fn misspelt_names_get_a_suggestion() {
    assert_eq!("sprv".parse::<Target>().unwrap_err().to_string(), "unknown target `sprv`; did you mean `spirv`?");
    assert_eq!("spvimagequery".parse::<Capability>().unwrap_err().suggestion, Some("spvImageQuery"));
    assert_eq!("marmalade".parse::<Profile>().unwrap_err().suggestion, None);
}

#[test]
fn atoms_count_only_once_something_is_configured() {
    let fit = |flags| configure(flags).check_entry_point(Stage::Compute, require("sm_6_5"), CapabilitySet::EMPTY);
    assert_eq!(fit("hlsl"), EntryPointFit::Fits);
    assert_eq!(fit("hlsl sm_6_6"), EntryPointFit::Fits);
    assert_eq!(fit("hlsl ps_6_6"), EntryPointFit::Unavailable);
    assert!(matches!(fit("hlsl - spvImageQuery"), EntryPointFit::Exceeds(_)));
    let EntryPointFit::Exceeds(atoms) = fit("hlsl sm_6_0") else { panic!() };
    assert_eq!(atoms.names(Target::Hlsl), [capability("sm_6_5")]);
}

#[test]
fn a_late_requirement_counts_without_a_profile() {
    let fit = |name| configure("spirv").check_late_requirement(Stage::Compute, require(name));
    assert_eq!(fit("spirv_1_4"), EntryPointFit::Fits);
    assert_eq!(fit("hlsl"), EntryPointFit::Unavailable);
    assert!(matches!(fit("spvImageQuery"), EntryPointFit::Exceeds(_)));
}

#[test]
fn spirv_defaults_to_1_5() {
    assert_eq!(configure("spirv").spirv_version(), Some((1, 5)));
    assert_eq!(configure("spirv spirv_1_3").spirv_version(), Some((1, 3)));
    assert_eq!(configure("spirv metallib_2_3").spirv_version(), Some((1, 5)));
}

#[test]
fn the_most_specific_provided_case_is_chosen() {
    let choose = |flags, labels: &[&str]| configure(flags).choose_case(labels.iter().copied().map(Capability::named));
    let labels = ["default", "spirv", "spvAtomicFloat16AddEXT"];
    assert_eq!(choose("spirv", &labels), CaseChoice::Case(1));
    assert_eq!(choose("spirv - spvAtomicFloat16AddEXT", &labels), CaseChoice::Case(2));
    assert_eq!(choose("metal", &labels), CaseChoice::Case(0));
    assert_eq!(choose("spirv", &labels[2..]), CaseChoice::Unsatisfied);
    assert_eq!(choose("metal", &labels[2..]), CaseChoice::Missing);
}

#[test]
fn a_request_needs_an_alternative_for_its_target() {
    let fit = |name, target| capability(name).request_fit(target);
    assert_eq!(fit("hlsl_nvapi", Target::Spirv), RequestFit::Incompatible);
    assert_eq!(fit("spirv_1_5", Target::Hlsl), RequestFit::Incompatible);
    assert_eq!(fit("sm_6_0", Target::Spirv), RequestFit::Applies);
    assert_eq!(fit("spirv_1_5", Target::Glsl), RequestFit::Applies);
    assert_eq!(fit("SPV_KHR_ray_query", Target::Glsl), RequestFit::DroppedOnGlsl);
    assert_eq!(capability("hlsl_nvapi").requestable_on().collect::<Vec<_>>(), [Target::Hlsl]);
}

#[test]
fn a_request_may_not_raise_the_profiles_own_version() {
    let exceeds = |profile, target, name| Profile::named(profile).unwrap().is_exceeded_by(target, capability(name));
    assert!(exceeds("spirv_1_3", Target::Spirv, "spvMeshShadingEXT"));
    assert!(exceeds("cs_6_0", Target::Hlsl, "sm_6_5"));
    assert!(!exceeds("spirv_1_5", Target::Spirv, "spvMeshShadingEXT"));
    assert!(!exceeds("sm_6_0", Target::Spirv, "sm_6_5"));
}
