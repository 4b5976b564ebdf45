//! Agreement with slangc, on modules that have one probe a line.

use std::collections::BTreeSet;
use std::process::{Command, Output};
use std::{env, fs};

use capabilities::{
    Capability, CapabilitySet, CaseChoice, EntryPointFit, Mismatch, RequireAttribute, Stage, Switch, SwitchKind,
};
use itertools::Itertools;

use crate::configured::configure;
use crate::{random_sets, require};

fn slangc(lines: &[String], flags: &[&str]) -> Output {
    let file = tempfile::Builder::new().suffix(".slang").tempfile().unwrap();
    fs::write(&file, lines.join("\n")).unwrap();
    let program = env::var_os("SLANGC").expect("SLANGC names the compiler");
    Command::new(program).arg(file.path()).args(flags).arg("-enable-machine-readable-diagnostics").output().unwrap()
}

/// The index of each diagnosed line, with the code.
fn diagnose(lines: &[String], flags: &[&str]) -> BTreeSet<(usize, String)> {
    let rows = String::from_utf8(slangc(lines, &[flags, &["-no-codegen"]].concat()).stderr).unwrap();
    let rows = rows.lines().filter_map(|row| row.split('\t').next_tuple());
    // The probes use internal names on purpose.
    rows.filter(|&(code, severity, _, _)| ["error", "warning"].contains(&severity) && code != "E36113")
        .map(|(code, _, _, line)| (line.parse::<usize>().unwrap().wrapping_sub(1), code.to_owned()))
        .collect()
}

/// The command line for a setup, as [`configure`] reads it.
fn flags(setup: &str) -> Vec<&str> {
    let options = ["-target", "-profile"].into_iter().chain(std::iter::repeat("-capability"));
    options.zip(setup.split(' ')).filter(|&(_, value)| value != "-").flat_map(<[_; 2]>::from).collect()
}

fn declared_code(mismatch: Mismatch) -> &'static str {
    match mismatch {
        Mismatch::MissingTargets(_) => "E36108",
        Mismatch::MissingStages { .. } => "E36117",
        _ => "E36104",
    }
}

fn assert_diagnoses(lines: &[String], expected: &BTreeSet<(usize, String)>) {
    let found = diagnose(lines, &[]);
    let differences = found.symmetric_difference(expected).map(|(index, code)| (code, lines.get(*index))).collect_vec();
    assert_eq!(differences, []);
}

#[test]
#[ignore = "run by cargo xtask external"]
fn entry_points_fit_as_the_compiler_says() {
    let stages = [Stage::Compute, Stage::Fragment, Stage::RayGeneration, Stage::Vertex, Stage::Miss];
    let probes = Capability::all().zip(stages.into_iter().cycle()).collect_vec();
    let line = |&(name, stage): &(Capability, Stage)| {
        let threads = if stage == Stage::Compute { "[numthreads(1, 1, 1)]" } else { "" };
        format!(
            "[require({name})] void f_{name}() {{}} [shader(\"{stage}\")] {threads} void e_{name}() {{ f_{name}(); }}"
        )
    };
    let lines = probes.iter().map(line).collect_vec();
    for setup in [
        "spirv",
        "spirv sm_6_5",
        "spirv glsl_450 spvRayQueryKHR",
        "spirv spirv_1_3",
        "spirv - hlsl_nvapi",
        "glsl glsl_460 spirv_1_4",
        "glsl sm_6_0",
        "dxil lib_6_6 hlsl_nvapi",
        "metal metallib_2_4",
        "ptx - cuda_sm_7_0",
        "wgsl sm_6_0",
        "cpp",
    ] {
        let expected = probes.iter().enumerate().filter_map(|(index, &(name, stage))| {
            match configure(setup).check_entry_point(stage, name.set(), CapabilitySet::EMPTY) {
                EntryPointFit::Fits => None,
                EntryPointFit::Unavailable => Some((index, "E36107".to_owned())),
                EntryPointFit::Exceeds(_) => Some((index, "E41012".to_owned())),
            }
        });
        let found = diagnose(&lines, &flags(setup));
        let differences = found.symmetric_difference(&expected.collect()).cloned().collect_vec();
        assert_eq!(differences, [], "{setup}");
    }
}

#[test]
#[ignore = "run by cargo xtask external"]
fn written_attributes_are_checked_as_the_compiler_checks_them() {
    let attributes = random_sets(8).map(CapabilitySet::to_attributes).filter(|attributes| !attributes.is_empty());
    let (mut lines, mut expected) = (Vec::new(), BTreeSet::new());
    for (index, (outer, inner)) in attributes.tuples().take(200).enumerate() {
        let [declared, inferred] = [&outer, &inner].map(|list| RequireAttribute::declared_by(list));
        let (outer, inner) = (outer.iter().join(" "), inner.iter().join(" "));
        lines.push(format!("{inner} void g{index}() {{}} {outer} void f{index}() {{ g{index}(); }}"));
        let code = declared.check_declared(inferred).map(declared_code);
        expected.extend(code.map(|code| (index, code.to_owned())));
    }
    assert_diagnoses(&lines, &expected);
}

#[test]
#[ignore = "run by cargo xtask external"]
fn switches_are_diagnosed_as_the_compiler_diagnoses_them() {
    let mut random = fastrand::Rng::with_seed(9);
    let labels = ["hlsl", "_sm_6_0", "_sm_6_5", "hlsl_nvapi", "spirv", "spvImageQuery", "spvMinLod", "metal"];
    let bodies =
        ["any_target", "any_target", "any_target", "fragment", "compute_fragment", "sm_6_0", "glsl_hlsl_spirv"];
    let (mut lines, mut expected) = (Vec::new(), BTreeSet::new());
    for index in 0..300 {
        let mut switch = Switch::new(SwitchKind::Target, CapabilitySet::EMPTY);
        let (mut cases, mut codes) = (String::new(), Vec::new());
        let chosen = random.choose_multiple(labels.map(Some), 3);
        for label in chosen.into_iter().chain(random.bool().then_some(None)) {
            let body = random.choice(bodies).unwrap();
            let faults = match label {
                Some(label) => switch.add_case(require(label), require(body)),
                None => switch.add_default(require(body)),
            };
            codes.extend(faults.incomparable.then_some("E36120"));
            codes.extend(faults.body_contradicts_label.then_some("E36101"));
            cases += &format!(
                "{}: use_{body}(); break; ",
                label.map_or("default".to_owned(), |label| format!("case {label}"))
            );
        }
        let declared = random.choice(labels).unwrap();
        codes.extend(require(declared).check_declared(switch.finish()).map(declared_code));
        lines.push(format!("void g{index}() {{ __target_switch {{ {cases} }} }} [require({declared})] void f{index}() {{ g{index}(); }}"));
        expected.extend(codes.into_iter().map(|code| (index, code.to_owned())));
    }
    lines.extend(bodies.iter().unique().map(|body| format!("[require({body})] void use_{body}() {{}}")));
    assert_diagnoses(&lines, &expected);
}

#[test]
#[ignore = "run by cargo xtask external"]
fn implementations_are_checked_as_the_compiler_checks_them() {
    let sets =
        ["hlsl", "glsl", "glsl_hlsl_spirv", "hlsl, compute", "hlsl, fragment", "hlsl, sm_6_5", "sm_6_0", "sm_6_5"];
    let (mut lines, mut expected) = (vec!["module probes;".to_owned()], BTreeSet::new());
    for (required, actual) in sets.into_iter().cartesian_product(sets) {
        let index = lines.len();
        lines.push(format!(
            "interface I{index} {{ [require({required})] void f(); }} struct S{index} : I{index} {{ [require({actual})] void f() {{}} }}"
        ));
        let code = require(required).check_conformance(require(actual)).map(|mismatch| match mismatch {
            Mismatch::MissingTargets(_) | Mismatch::MissingStages { .. } => "E36119",
            Mismatch::ExtraTargets(_) => "E36108",
            Mismatch::ExtraStages { .. } => "E36117",
            Mismatch::ExtraAtoms { .. } | Mismatch::Invalid => "E36110",
        });
        expected.extend(code.map(|code| (index, code.to_owned())));
    }
    assert_diagnoses(&lines, &expected);
}

#[test]
#[ignore = "run by cargo xtask external"]
fn cases_are_chosen_as_the_compiler_chooses_them() {
    let labels =
        ["_GLSL_450", "glsl", "_GL_EXT_ray_query", "_GLSL_460", "glsl_spirv_1_4", "hlsl"].map(Capability::named);
    for setup in ["glsl", "glsl glsl_450", "glsl glsl_460", "glsl glsl_460 GL_EXT_ray_query", "glsl - spirv_1_5"] {
        // Each case sets a number that can be found in the output.
        let cases = labels
            .iter()
            .flatten()
            .enumerate()
            .map(|(index, label)| format!("case {label}: o[0] = 7700{index}; break;"));
        let head =
            "RWStructuredBuffer<int> o; [shader(\"compute\")] [numthreads(1, 1, 1)] void main() { __target_switch {";
        let lines = [head.to_owned()].into_iter().chain(cases).chain(["} }".to_owned()]).collect_vec();
        let output = slangc(&lines, &[flags(setup), vec!["-ignore-capabilities"]].concat());
        let CaseChoice::Case(index) = configure(setup).choose_case(labels) else { panic!("{setup}") };
        assert!(String::from_utf8_lossy(&output.stdout).contains(&format!("7700{index}")), "{setup}: {output:?}");
    }
}
