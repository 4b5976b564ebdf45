//! Has the compiler and the validators confirm the examples in `markdown/generated/`.
//!
//! Each statement with an error must break each of the example's targets by itself, and the rest must be valid.
//! No validator sees code that was left out, so an example that writes to `witness` must still do so in the output.

use std::path::Path;
use std::process::Command;

use capabilities::vulkan::SpirvCapability;
use capabilities::{Stage, Target};
use itertools::Itertools;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use portability::{Code, Finding};
use semantics::fixture::Fixture;
use syntax::Severity;

use crate::markdown::{Example, emitted, examples};
use crate::support::{build, line, slangc_in};

pub(crate) const PAGES: &[&str] = &[
    include_str!("markdown/generated/emits.md"),
    include_str!("markdown/generated/reach.md"),
    include_str!("markdown/generated/types.md"),
    include_str!("markdown/generated/resources.md"),
    include_str!("markdown/generated/varyings.md"),
    include_str!("markdown/generated/calls.md"),
    include_str!("markdown/generated/late_errors.md"),
];

/// The code for `run`, or what the first tool to reject it said.
fn generate(text: &str, target: Target, stage: Stage, flags: &str) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    let flags = format!("-target {target} {flags} -entry run -O0 -o out");
    let (compiles, messages) = slangc_in(folder.path(), &Fixture::new(text), &flags);
    if !compiles {
        return Err(messages);
    }
    let code = std::fs::read(folder.path().join("out")).unwrap();
    if text.contains("witness") && !String::from_utf8_lossy(&code).contains("witness") {
        return Err("the write to `witness` was left out".to_owned());
    }
    let program = |variable| std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set"));
    match target {
        Target::Spirv => validate(folder.path(), &program("SPIRV_VAL"), "--target-env vulkan1.3")?,
        Target::Glsl => {
            let flags = format!("-V --target-env vulkan1.3 -S {}", &stage.to_string()[..4]);
            validate(folder.path(), &program("GLSLANG"), &flags)?
        }
        Target::Cpp => validate(folder.path(), "g++", "-std=c++17 -fsyntax-only -x c++")?,
        Target::Wgsl => {
            let module = naga::front::wgsl::parse_str(str::from_utf8(&code).unwrap()).map_err(|it| it.to_string())?;
            let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
            validator.validate(&module).map_err(|error| format!("{error:?}"))?;
        }
        Target::Hlsl | Target::Metal | Target::Cuda => {}
    }
    Ok(code)
}

fn validate(folder: &Path, program: &str, flags: &str) -> Result<(), String> {
    let output = Command::new(program).current_dir(folder).args(flags.split(' ')).arg("out").output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    if output.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
    }
}

/// A module starts with them, after a header of five words.
fn declared_capabilities(module: &[u8]) -> impl Iterator<Item = SpirvCapability> {
    const OP_CAPABILITY: u32 = 2 << 16 | 17;
    let words = module.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).skip(5);
    words.tuples().take_while(|(opcode, _)| *opcode == OP_CAPABILITY).filter_map(|(_, id)| SpirvCapability::from_id(id))
}

fn disagreements(example: &Example) -> Vec<String> {
    let (db, module, build) = (example.fixture.db.upcast(), example.fixture.module(), build(example.flags));
    let stage = portability::entry_points(db, module, &build)[0].stage;
    let mut errors = portability::check_module(db, module, &build, true);
    errors.retain(|finding| finding.severity == Severity::Error);
    let number = |finding: &Finding| line(db, finding.location.unwrap());
    let lines = || (1..).zip(db.text(example.fixture.files[0]).lines());
    let is_faulty = |at: usize| errors.iter().any(|error| number(error) == at);
    let keeping = |kept| lines().map(|(at, text)| if is_faulty(at) && Some(at) != kept { "" } else { text }).join("\n");
    let has_faulty_declaration = lines().any(|(at, text)| is_faulty(at) && !text.starts_with(' '));
    let flags =
        example.flags.split_whitespace().tuples().filter(|(flag, _)| matches!(*flag, "-capability" | "-profile"));
    let flags = flags.map(|(flag, value)| format!("{flag} {value}")).join(" ");

    let mut faults = Vec::new();
    for target in build.targets.iter().map(|request| request.target) {
        for at in errors.iter().map(number).dedup() {
            let Some(error) = errors.iter().find(|error| number(error) == at && error.targets.contains(&target)) else {
                faults.push(format!("line {at} has no error on {target}"));
                continue;
            };
            let place = format!("{}\terror\tmain.slang\t{at}\t", error.code);
            match generate(&keeping(Some(at)), target, stage, &flags) {
                Ok(_) => faults.push(format!("line {at} is valid on {target}")),
                Err(said) if matches!(error.code, Code::Compiler(_)) && !said.contains(&place) => faults.push(said),
                Err(_) => {}
            }
        }
        if has_faulty_declaration {
            continue;
        }
        let expected = example.comments().map(|(_, comment)| comment).filter(|it| it.starts_with("emits")).last();
        match (generate(&keeping(None), target, stage, &flags), expected) {
            (Err(said), _) => faults.push(format!("the rest is invalid on {target}: {said}")),
            (Ok(module), Some(expected)) => {
                faults.extend(Some(emitted(declared_capabilities(&module))).filter(|actual| actual != expected))
            }
            (Ok(_), None) => {}
        }
    }
    faults
}

/// `EXAMPLE` narrows them by title.
#[test]
#[ignore = "run by cargo xtask external"]
fn the_compiler_and_the_validators_agree() {
    let titled =
        |example: Example| disagreements(&example).into_iter().map(move |it| format!("{}: {it}", example.title));
    let filter = std::env::var("EXAMPLE").unwrap_or_default();
    let chosen = examples(PAGES).filter(|example| example.title.contains(&filter)).collect_vec();
    assert!(!chosen.is_empty(), "no example is named like {filter}");
    let faults = chosen.into_iter().flat_map(titled).collect_vec();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
