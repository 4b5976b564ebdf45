//! Two resources that one entry point uses, in one slot.
//!
//! Vulkan and OpenGL let variables alias a binding, so there the compiler's warning is all that is said.

use std::ops::Range;

use capabilities::Target;
use layout::{Binding, Count, Origin, ProgramLayout, Variable};
use semantics::Def;
use syntax::Severity;

use super::Checker;
use crate::codes;
use crate::entry_point::entry_points;
use crate::layouts::{TargetLayout, origin_site, slots};
use crate::needs::Trace;
use crate::needs::usage::{Certainty, Usage};
use crate::wording::quoted;

/// The slots that one variable takes.
struct Run {
    variable: usize,
    binding: Binding,
    space: u64,
    slots: Range<u64>,
}

pub(super) fn check(checker: &mut Checker<'_>) {
    if !matches!(checker.target, Target::Wgsl | Target::Hlsl | Target::Metal) {
        return;
    }
    let (db, function) = (checker.db, checker.entry_point.def);
    let together = entry_points(db, function.module, checker.build);
    let program = TargetLayout::of_request(db, function.module, &together, checker.request).program;
    let mut runs = runs(&program, function);
    if clashes(&runs).is_empty() {
        return;
    }

    let usage = Usage::of(checker.reach, Certainty::Certain);
    runs.retain(|run| usage.has(&program, run.variable));
    for (first, second) in clashes(&runs) {
        report(checker, &program, first, second);
    }
}

/// In order of kind, space and first slot.
fn runs(program: &ProgramLayout, entry_point: Def) -> Vec<Run> {
    let mut runs = Vec::new();
    for (variable, declared) in program.variables.iter().enumerate() {
        if declared.entry_point.is_some_and(|other| other != entry_point) {
            continue;
        }
        for &binding in declared.bindings.iter().filter(|binding| binding.kind.is_in_a_space()) {
            if let (Some(space), Some(slots)) = (binding.space.known(), slots(binding.index, binding.count))
                && !slots.is_empty()
            {
                runs.push(Run { variable, binding, space, slots });
            }
        }
    }
    runs.sort_by_key(|run| (run.binding.kind, run.space, run.slots.start));
    runs
}

/// Each run that starts inside an earlier one, after that one.
fn clashes(runs: &[Run]) -> Vec<(&Run, &Run)> {
    let mut found = Vec::new();
    for runs in runs.chunk_by(|one, other| (one.binding.kind, one.space) == (other.binding.kind, other.space)) {
        let mut furthest = &runs[0];
        for run in &runs[1..] {
            if run.slots.start < furthest.slots.end {
                found.push((furthest, run));
            }
            if run.slots.end > furthest.slots.end {
                furthest = run;
            }
        }
    }
    found
}

fn is_combined(variable: &Variable) -> bool {
    variable.layout.ty.as_texture().is_some_and(|texture| texture.is_combined)
}

fn report(checker: &mut Checker<'_>, program: &ProgramLayout, first: &Run, second: &Run) {
    let db = checker.db;
    let (one, other) = (&program.variables[first.variable], &program.variables[second.variable]);
    let (earlier, later) = if first.variable < second.variable { (one, other) } else { (other, one) };
    let Some(site) = origin_site(db, later.origin).or_else(|| origin_site(db, earlier.origin)) else { return };

    let place = Binding { count: Count::ONE, ..second.binding }.describe(checker.target);
    let name = |variable: &Variable| quoted(variable.path.rsplit(':').next().unwrap_or_default());
    let has_register = |variable: &Variable| match variable.origin {
        Origin::Declaration(def) => {
            let bindings = checker.reach.scope().bindings(def);
            bindings.vulkan().is_none() && bindings.registers().next().is_some()
        }
        _ => false,
    };
    let reason = match checker.target {
        Target::Wgsl if is_combined(one) && first.slots.start < second.slots.start => {
            format!(
                "{} is at {place}, and so is the sampler of {}, which takes two bindings there",
                name(other),
                name(one)
            )
        }
        Target::Wgsl if has_register(one) && has_register(other) => {
            format!(
                "{} and {} are both at {place}, since a register's letter is dropped there",
                name(earlier),
                name(later)
            )
        }
        _ => format!("{} and {} are both at {place}", name(earlier), name(later)),
    };
    let note = origin_site(db, earlier.origin).map(|site| (site, format!("{} is declared here", name(earlier))));
    let trace = Trace { calls: Vec::new(), site, node: None, builtin: None };
    checker.fault(codes::BINDING_CLASH, Severity::Error, trace, reason).notes.extend(note);
}
