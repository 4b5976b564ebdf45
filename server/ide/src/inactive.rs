//! Code that is not compiled: skipped by the preprocessor, or in a case that no configured target takes.

use capabilities::{Capability, CaseChoice};
use itertools::Itertools;
use portability::Build;
use syntax::ast::{StmtKind, TargetCase};

use crate::{Document, InactiveRegion};

/// In order, without overlaps.
pub(crate) fn inactive_regions(document: Document<'_>) -> Vec<InactiveRegion> {
    let Some(view) = document.view() else { return Vec::new() };
    let mut found = view.source.inactive.iter().map(|it| (*it, "the preprocessor skips this code")).collect_vec();
    let parse = view.unit.parsed(document.db);
    let bodies =
        parse.bodies.iter().zip(&parse.places).filter_map(|(body, place)| Some((body.as_ref()?, place.braces?)));
    if !document.build.targets.is_empty() {
        for (body, braces) in bodies {
            for statement in &body.code.stmts {
                let StmtKind::TargetSwitch { by_stage: false, cases } = &statement.kind else { continue };
                let spans = untaken(cases, document.build).map(|case| case.span.shifted(braces.start));
                // A macro's invocation also holds the cases that are taken.
                let spelled = spans.filter(|span| {
                    view.source.tokens.get(span.start as usize).is_some_and(|it| it.expansion.is_none())
                });
                found.extend(spelled.map(|span| (view.source.location(span), "no configured target takes this case")));
            }
        }
    }
    let own = found.into_iter().filter_map(|(it, reason)| Some(InactiveRegion { range: document.own(it)?, reason }));
    let merge = |first: InactiveRegion, second: InactiveRegion| match second.range.start() < first.range.end() {
        true => Ok(InactiveRegion { range: first.range.cover(second.range), ..first }),
        false => Err((first, second)),
    };
    own.filter(|region| !region.range.is_empty()).sorted_by_key(|region| region.range.start()).coalesce(merge).collect()
}

/// None if a label is unknown, since the choice could then be any.
fn untaken<'a>(cases: &'a [TargetCase], build: &Build) -> impl Iterator<Item = &'a TargetCase> {
    let labels = cases.iter().enumerate().flat_map(|(case, it)| it.labels.iter().map(move |label| (case, label.name)));
    let capability = |(case, name): (usize, syntax::Name)| match name.as_str() {
        "default" => Some((case, None)),
        name => Some((case, Some(Capability::named(name)?))),
    };
    let taken = labels.map(capability).collect::<Option<Vec<_>>>().map(|labels| {
        let choices = build.targets.iter().map(|it| it.provides().choose_case(labels.iter().map(|label| label.1)));
        choices
            .filter_map(|choice| if let CaseChoice::Case(label) = choice { Some(labels[label].0) } else { None })
            .collect_vec()
    });
    let is_untaken = move |index: &usize| taken.as_ref().is_some_and(|taken| !taken.contains(index));
    (0..cases.len()).filter(is_untaken).map(|index| &cases[index])
}
