//! Compares the layout of seeded random programs with the code that the compiler generates for them.
//!
//! `LAYOUT_SEEDS=200` tries more programs than the few that keep CI quick.

mod random;
mod spirv;
mod text;
mod wgsl;

use std::collections::{BTreeMap, BTreeSet};
use std::panic::RefUnwindSafe;
use std::path::Path;
use std::process::Command;

use capabilities::Target;
use itertools::Itertools;
use layout::host::Language;
use layout::{Form, Kind, ProgramLayout, TypeLayout, Variable};
use semantics::fixture::Fixture;
use semantics::resource::MatrixOrder;

use crate::support::{lay_out, target};

/// All that lies in a block, with arrays unrolled.
#[derive(Debug, Default)]
struct Memory {
    /// Each named field, with its offset.
    fields: BTreeSet<(String, u64)>,
    /// The offset of each scalar.
    scalars: BTreeSet<u64>,
    /// From one element of a structured buffer to the next.
    stride: Option<u64>,
}

/// A resource or varying by its name, with the kind, space and index of one of its slots.
type Slots = BTreeSet<(String, Kind, u64, u64)>;

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("LAYOUT_SEEDS").map_or(2, |count| count.parse().unwrap())
}

/// Runs every case before it fails, so that one run shows all that is wrong.
fn for_each_case(lines: &[&str], check: impl Fn(u64, &str) + RefUnwindSafe) {
    let mut failures = 0;
    for (seed, (index, flags)) in seeds().cartesian_product(lines.iter().enumerate()) {
        failures += usize::from(std::panic::catch_unwind(|| check(seed * 100 + index as u64, flags)).is_err());
    }
    assert_eq!(failures, 0, "of {}", seeds().count() * lines.len());
}

fn run(folder: &Path, program: &str, flags: &str, source: &str) {
    let output = Command::new(program).current_dir(folder).args(flags.split_whitespace()).output().unwrap();
    let messages = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program} {flags}: {}\n{messages}\n{source}", output.status);
}

/// The code for the entry point that is named after `stage`. GLSL is compiled on to SPIR-V.
fn generate(source: &str, stage: &str, flags: &str) -> Vec<u8> {
    let program = |variable| std::env::var(variable).unwrap_or_else(|_| panic!("{variable} is not set"));
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::fs::write(folder.join("main.slang"), source).unwrap();
    let command = format!("main.slang -target {flags} -entry {stage} -stage {stage} -O0 -o out");
    run(folder, &program("SLANGC"), &command, source);
    if target(flags).target == Target::Glsl {
        run(folder, &program("GLSLANG"), &format!("-V --target-env vulkan1.3 -S {} out -o out", &stage[..4]), source);
    }
    std::fs::read(folder.join("out")).unwrap()
}

/// The name that the random program gave to what the generated code calls `name`. It is the last of its kind there.
fn own_name(name: &str) -> Option<String> {
    let is_own =
        |word: &&str| word.len() > 1 && word.starts_with('n') && word[1..].bytes().all(|it| it.is_ascii_digit());
    let words = || name.split(['.', '_']);
    let implicit = || {
        words().find_map(|word| match word {
            "globalParams" => Some("$Globals"),
            "entryPointParams" => Some("$Params"),
            _ => None,
        })
    };
    words().rfind(is_own).or_else(implicit).map(str::to_owned)
}

fn name_of(variable: &Variable) -> String {
    own_name(&variable.path.replace(['[', ']', ':'], ".")).unwrap_or_else(|| variable.name.to_string())
}

fn add_memory(memory: &mut Memory, layout: &TypeLayout, offset: u64) {
    match layout.form {
        Form::Struct(ref fields) => {
            for field in fields.iter().filter(|field| field.layout.has_bytes()) {
                let offset = offset + field.offset.known().unwrap();
                memory.fields.extend(own_name(&field.name).map(|name| (name, offset)));
                add_memory(memory, &field.layout, offset);
            }
        }
        Form::Array { ref element, length, stride } => {
            for index in 0..length.known().unwrap() {
                add_memory(memory, element, offset + index * stride.known().unwrap());
            }
        }
        Form::Matrix { element, rows, columns, order, stride } => {
            let (vectors, length) = if order == MatrixOrder::RowMajor { (rows, columns) } else { (columns, rows) };
            for start in (0..vectors).map(|vector| offset + vector * stride.known().unwrap()) {
                memory.scalars.extend((0..length).map(|index| start + index * element.bytes));
            }
        }
        Form::Vector { element, length } => {
            memory.scalars.extend((0..length).map(|index| offset + index * element.bytes))
        }
        _ => _ = memory.scalars.insert(offset),
    }
}

fn compare_memory(source: &str, flags: &str, theirs: &BTreeMap<String, Memory>) {
    let program = lay_out(&Fixture::new(source), flags);
    assert!(!program.blocks.is_empty());
    for block in &program.blocks {
        let name = name_of(&program.variables[block.variable]);
        let context = format!("`{name}` on {flags}, in\n{source}");
        let theirs = theirs.get(&name).unwrap_or_else(|| panic!("the code lacks {context}"));
        let mut ours = Memory::default();
        add_memory(&mut ours, &block.layout, 0);
        assert_eq!(ours.fields, theirs.fields, "{context}");
        // The generated code may pad a vector with scalars of its own.
        assert!(ours.scalars.is_subset(&theirs.scalars), "{:?} and {:?} for {context}", ours.scalars, theirs.scalars);
        if theirs.stride.is_some() {
            assert_eq!(block.layout.stride().known(), theirs.stride, "{context}");
        }
    }
}

fn slots(program: &ProgramLayout, target: Target) -> Slots {
    let mut slots = Slots::new();
    for variable in program.variables.iter().filter(|variable| !variable.is_left_unbound) {
        for binding in &variable.bindings {
            let (space, index) = (binding.space.known().unwrap(), binding.index.known().unwrap());
            let space = if target == Target::Metal { 0 } else { space };
            match binding.kind {
                Kind::PushConstant | Kind::InputAttachment => {}
                Kind::Descriptor => {
                    let indices = index..index + binding.count.known().unwrap();
                    slots.extend(indices.map(|index| (name_of(variable), binding.kind, space, index)));
                }
                kind => _ = slots.insert((name_of(variable), kind, space, index)),
            }
        }
    }
    slots
}

fn compare_slots(source: &str, stage: &str, flags: &str) {
    let (code, target) = (generate(source, stage, flags), target(flags).target);
    let theirs = match target {
        Target::Spirv | Target::Glsl => spirv::slots(&code),
        _ => text::slots(str::from_utf8(&code).unwrap(), target),
    };
    let ours = slots(&lay_out(&Fixture::new(source), flags), target);
    assert!(!ours.is_empty());
    let (only_ours, only_theirs): (Slots, Slots) = (&ours - &theirs, &theirs - &ours);
    assert_eq!(only_ours, only_theirs, "on {flags}, in\n{source}");
}

#[test]
#[ignore = "run by cargo xtask external"]
fn offsets_are_those_of_the_generated_code() {
    let lines = [
        "spirv",
        "spirv -matrix-layout-row-major",
        "spirv -fvk-use-scalar-layout",
        "spirv -fvk-use-dx-layout",
        "spirv -fvk-use-c-layout",
        "glsl",
        "glsl -fvk-use-dx-layout",
        "wgsl",
        "wgsl -matrix-layout-row-major",
    ];
    for_each_case(&lines, |seed, flags| {
        let target = target(flags).target;
        let source = random::buffers(seed, target);
        let code = generate(&source, "compute", flags);
        let theirs = if target == Target::Wgsl { wgsl::memory(&code) } else { spirv::memory(&code) };
        compare_memory(&source, flags, &theirs);
    });
}

#[test]
#[ignore = "run by cargo xtask external"]
fn bindings_are_those_of_the_generated_code() {
    let lines = [
        "spirv",
        "spirv -fvk-bind-globals 3 7",
        "spirv -fvk-t-shift 100 all -fvk-u-shift 200 all -fvk-s-shift 300 0 -fvk-b-shift 400 all",
        "wgsl",
        "hlsl",
        "hlsl -profile sm_6_0",
        "metal",
    ];
    for_each_case(&lines, |seed, flags| compare_slots(&random::parameters(seed, &target(flags)), "compute", flags));
}

#[test]
#[ignore = "run by cargo xtask external"]
fn locations_are_those_of_the_generated_code() {
    for stage in ["vertex", "fragment"] {
        for_each_case(&["spirv", "wgsl"], |seed, flags| compare_slots(&random::signature(seed, stage), stage, flags));
    }
}

#[test]
#[ignore = "run by cargo xtask external"]
fn the_hosts_compilers_confirm_each_assertion() {
    let (mut cpp, mut rust) = ("#include <stddef.h>\n#include <stdint.h>\n".to_owned(), String::new());
    let lines = ["hlsl", "spirv", "spirv -fvk-use-scalar-layout", "metal", "wgsl", "cuda", "cpp"];
    for seed in 0..4 * seeds().end {
        for (index, flags) in lines.into_iter().enumerate() {
            let source = random::buffers(seed, Target::Spirv);
            let written = |language| crate::host::written(&source, flags, language);
            assert!(written(Language::Cpp).contains("static_assert"));
            cpp += &format!("namespace n{seed}_{index} {{\n{}}}\n", written(Language::Cpp));
            rust += &format!("pub mod n{seed}_{index} {{\n{}}}\n", written(Language::Rust));
        }
    }
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("host.hpp"), cpp).unwrap();
    std::fs::write(folder.path().join("host.rs"), rust).unwrap();
    run(folder.path(), "g++", "-std=c++17 -fsyntax-only host.hpp", "");
    run(folder.path(), "rustc", "--edition 2024 --crate-type lib --emit metadata -D warnings host.rs", "");
}
