//! Two resources that one entry point uses, in one slot.

use capabilities::Target;
use layout::{Binding, Count, Origin, ProgramLayout, Variable};
use syntax::Severity;

use super::Checker;
use crate::codes;
use crate::layouts::{Run, clashes, origin_site, runs};
use crate::needs::Trace;
use crate::needs::usage::{Certainty, Usage};
use crate::refusal::{Clash, Obstacle};
use crate::wording::quoted;

pub(super) fn check(checker: &mut Checker<'_>) {
    if !checker.survey.has_clashes(checker.request) {
        return;
    }
    let (function, program) = (checker.entry_point.def, checker.layout());
    let mut runs = runs(&program, function);
    let usage = Usage::of(checker.reach, Certainty::Certain);
    runs.retain(|run| usage.has(&program, run.variable));
    for (first, second) in clashes(&runs) {
        report(checker, &program, first, second);
    }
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
    let global = |variable: &Variable| match (variable.origin, variable.parent) {
        (Origin::Declaration(def), None) => Some(def),
        _ => None,
    };
    let fault = checker.fault(codes::BINDING_CLASH, Severity::Error, trace, reason);
    fault.notes.extend(note);
    fault.obstacle =
        Some(Obstacle::BindingClash(Clash { kind: second.binding.kind, resources: [earlier, later].map(global) }));
}
