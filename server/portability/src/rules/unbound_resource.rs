//! A resource that the compiler sets a slot aside for, and then declares with no binding.
//!
//! DXC and Metal's compiler give it the first slot that is free. That matters only if it is not the one in the layout.
//! WGSL refuses it, which `unsupported_on_target` reports.

use std::ops::Range;

use capabilities::Target;
use itertools::Itertools;
use layout::{Binding, BlockKind, Count, Form, Variable};
use semantics::binding::Storage;
use syntax::Severity;
use syntax::ast::ItemKind;

use super::Checker;
use crate::codes;
use crate::layouts::{Run, origin_site, runs};
use crate::needs::Trace;
use crate::needs::instance::Use;
use crate::needs::step::Effect;
use crate::needs::usage::{Certainty, Usage};
use crate::refusal::Blame;
use crate::wording::quoted;

pub(super) fn check(checker: &mut Checker<'_>) {
    if !matches!(checker.target, Target::Hlsl | Target::Metal)
        || !checker.reach.uses.iter().any(|it| is_suspect(checker, it.found))
    {
        return;
    }
    let (function, program) = (checker.entry_point.def, &*checker.layout());
    let runs = runs(program, function);
    let is_unbound = |run: &&Run| program.variables[run.variable].is_left_unbound;
    let usage = Usage::of(checker.reach, Certainty::Certain);
    let is_argument_buffer =
        |holder: &Variable| matches!(&holder.layout.form, Form::Buffer(it) if it.kind == BlockKind::Argument);
    let is_declared = |run: &&Run| {
        usage.has(program, run.variable) && !program.ancestors(run.variable).skip(1).any(is_argument_buffer)
    };
    let (unbound, bound): (Vec<&Run>, Vec<&Run>) = runs.iter().filter(is_declared).partition(is_unbound);

    let mut taken =
        bound.iter().filter(|run| run.space == 0).map(|run| (run.binding.kind, run.slots.clone())).into_group_map();
    let mut misplaced = Vec::new();
    for run in unbound.into_iter().sorted_by_key(|run| run.variable) {
        let first = take_first_free(taken.entry(run.binding.kind).or_default(), run.slots.end - run.slots.start);
        if (run.space, run.slots.start) != (0, first) {
            misplaced.push((run, first));
        }
    }
    for (run, first) in misplaced.into_iter().unique_by(|(run, _)| run.variable) {
        report(checker, &program.variables[run.variable], run.binding, first);
    }
}

/// This spares most entry points the layout.
fn is_suspect(checker: &Checker<'_>, found: Use) -> bool {
    let (Effect::Resource(declaration), def) = (found.effect, found.place.site.def) else { return false };
    let is_global =
        || def.kind(checker.db) == ItemKind::Variable && checker.reach.scope().storage(def) == Storage::Uniform;
    declaration.texture().is_some_and(|texture| texture.is_combined) && !is_global()
        || checker.target == Target::Metal && declaration.ty.as_array().is_some()
}

fn take_first_free(taken: &mut Vec<Range<u64>>, count: u64) -> u64 {
    taken.sort_by_key(|slots| slots.start);
    let mut first: u64 = 0;
    for slots in taken.iter() {
        if slots.start < first.saturating_add(count) {
            first = first.max(slots.end);
        }
    }
    taken.push(first..first.saturating_add(count));
    first
}

fn report(checker: &mut Checker<'_>, variable: &Variable, reserved: Binding, first: u64) {
    let Some(site) = origin_site(checker.db, variable.origin) else { return };
    let reserved = Binding { count: Count::ONE, ..reserved };
    let given = Binding { space: Count::Known(0), index: Count::Known(first), ..reserved };
    let reason = format!(
        "{} is at {} by the layout, but the generated code gives it no binding, so it ends up at {}",
        quoted(variable.path.rsplit(':').next().unwrap_or_default()),
        reserved.describe(checker.target),
        given.describe(checker.target),
    );
    checker.fault(codes::UNSUPPORTED_ON_TARGET, Severity::Warning, Trace::at(site), reason).blame = Blame::Compiler;
}
