//! Has the compiler and the programs that consume its output confirm the examples in `markdown/generated/`.
//!
//! Each line with an error must break each of the example's targets by itself, and the rest must be valid.

use capabilities::vulkan::SpirvCapability;
use itertools::Itertools;
use portability::{Finding, Role, codes};
use syntax::Severity;

use crate::consumers::{self, Shader};
use crate::markdown::{Example, emitted, examples};
use crate::support::{build, line};

pub(crate) const PAGES: &[&str] = &[
    include_str!("markdown/generated/emits.md"),
    include_str!("markdown/generated/ray_tracing.md"),
    include_str!("markdown/generated/reach.md"),
    include_str!("markdown/generated/unseen_uses.md"),
    include_str!("markdown/generated/types.md"),
    include_str!("markdown/generated/resources.md"),
    include_str!("markdown/generated/texels.md"),
    include_str!("markdown/generated/varyings.md"),
    include_str!("markdown/generated/calls.md"),
    include_str!("markdown/generated/late_errors.md"),
    include_str!("markdown/generated/wgsl.md"),
    include_str!("markdown/generated/hlsl.md"),
    include_str!("markdown/generated/vulkan.md"),
    include_str!("markdown/generated/cuda.md"),
    include_str!("markdown/generated/tessellation.md"),
    include_str!("markdown/generated/choices.md"),
    include_str!("markdown/generated/unrolling.md"),
    include_str!("markdown/generated/specialisation_constants.md"),
];

struct Trial {
    title: &'static str,
    shader: Shader,
    expected: Expected,
}

enum Expected {
    /// `diagnostic` is how slangc starts its report, if the finding has one of its codes.
    Refusal { line: usize, diagnostic: Option<String> },
    /// With the comment that states its SPIR-V capabilities.
    Acceptance { emits: Option<String> },
}

fn trials(example: &Example) -> Vec<Trial> {
    let (db, module, build) = (example.fixture.db.upcast(), example.fixture.module(), build(example.flags));
    let portability::EntryPoint { def, stage } = portability::entry_points(db, module, &build)[0];
    // Only `run` is compiled, so an example without it would pass for refused.
    assert_eq!(def.name(db), "run", "{}", example.title);
    let mut errors = portability::check_module(db, module, &build, Role::Root);
    errors.retain(|finding| finding.severity == Severity::Error);
    let number = |finding: &Finding| line(db, finding.location.unwrap());
    let lines = || (1..).zip(db.text(example.fixture.files[0]).lines());
    let is_faulty = |at: usize| errors.iter().any(|error| number(error) == at);
    let keeping = |kept| lines().map(|(at, text)| if is_faulty(at) && Some(at) != kept { "" } else { text }).join("\n");
    // Without such a line, the rest does not compile.
    let has_faulty_declaration = lines().any(|(at, text)| is_faulty(at) && !text.starts_with(' '));

    let mut trials = Vec::new();
    for request in &build.targets {
        let mut add = |text, expected| {
            trials.push(Trial {
                title: example.title,
                shader: Shader { text, stage, request: request.clone() },
                expected,
            });
        };
        for line in errors.iter().map(number).dedup() {
            let error = errors.iter().find(|error| number(error) == line && error.targets.contains(&request.target));
            let error =
                error.unwrap_or_else(|| panic!("{}: line {line} has no error on {}", example.title, request.target));
            let is_compilers = error.code.to_string().starts_with('E');
            let place = match error.code {
                // The compiler may give these no place, and puts the second at a call too.
                codes::INDEX_OUT_OF_BOUNDS | codes::RESOURCE_CHOSEN_AT_RUN_TIME => String::new(),
                _ => format!("main.slang\t{line}\t"),
            };
            let diagnostic = is_compilers.then(|| format!("{}\terror\t{place}", error.code));
            add(keeping(Some(line)), Expected::Refusal { line, diagnostic });
        }
        if !has_faulty_declaration {
            let comments = example.comments().map(|(_, comment)| comment);
            let emits = comments.filter(|comment| comment.starts_with("emits")).last().map(str::to_owned);
            add(keeping(None), Expected::Acceptance { emits });
        }
    }
    trials
}

/// A module starts with them, after a header of five words.
fn declared_capabilities(module: &[u8]) -> impl Iterator<Item = SpirvCapability> {
    const OP_CAPABILITY: u32 = 2 << 16 | 17;
    let words = module.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).skip(5);
    words.tuples().take_while(|(opcode, _)| *opcode == OP_CAPABILITY).filter_map(|(_, id)| SpirvCapability::from_id(id))
}

fn disagreement(expected: &Expected, outcome: Result<Vec<u8>, String>) -> Option<String> {
    match (expected, outcome) {
        (Expected::Refusal { line, .. }, Ok(_)) => Some(format!("line {line} is valid")),
        (Expected::Refusal { diagnostic: Some(diagnostic), .. }, Err(said)) => {
            (!said.replace("\tfatal error", "\terror").contains(diagnostic)).then_some(said)
        }
        (Expected::Acceptance { .. }, Err(said)) => Some(format!("the rest is invalid: {said}")),
        (Expected::Acceptance { emits: Some(expected) }, Ok(module)) => {
            let actual = emitted(declared_capabilities(&module));
            (actual != *expected).then_some(actual)
        }
        _ => None,
    }
}

/// `EXAMPLE` narrows them by title.
#[test]
#[ignore = "run by cargo xtask external"]
fn the_compiler_and_its_consumers_agree() {
    let filter = std::env::var("EXAMPLE").unwrap_or_default();
    let chosen = examples(PAGES).filter(|example| example.title.contains(&filter));
    let trials = chosen.flat_map(|example| trials(&example)).collect_vec();
    assert!(!trials.is_empty(), "no example is named like {filter}");

    let outcomes = consumers::judge(&trials.iter().map(|trial| &trial.shader).collect_vec());
    let mut faults = Vec::new();
    for (trial, outcome) in trials.iter().zip_eq(outcomes) {
        if let Some(fault) = disagreement(&trial.expected, outcome) {
            faults.push(format!("{}, on {}: {fault}", trial.title, trial.shader.request.target));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
