//! Where each entry point runs.

use capabilities::{CapabilitySet, EntryPointFit, Target};
use itertools::Itertools;
use portability::{EntryPoint, Finding, Limit, TargetRequest};
use syntax::Severity;

use crate::{CodeLens, Document};

pub(crate) fn code_lenses(document: Document<'_>) -> Vec<CodeLens> {
    let Document { db, module, build, .. } = document;
    let entry_points = portability::entry_points(db, module, build);
    if entry_points.is_empty() {
        return Vec::new();
    }
    let findings = portability::check_module(db, module, build, true);
    let every_target = Target::ALL.map(TargetRequest::new);
    let requests = if build.targets.is_empty() { &every_target[..] } else { &build.targets };
    entry_points.into_iter().filter_map(|entry_point| lens(document, entry_point, requests, &findings)).collect()
}

fn lens(
    document: Document<'_>,
    EntryPoint { def, stage }: EntryPoint,
    requests: &[TargetRequest],
    findings: &[Finding],
) -> Option<CodeLens> {
    let db = document.db;
    let (name, set) = (def.name_location(db)?, portability::requires(db, def));
    let range = document.own(name)?;
    let (mut runs, mut fails, mut reasons) = (Vec::new(), Vec::new(), Vec::new());
    for request in requests {
        let (target, label) = (request.target, request.label());
        let reason = if request.provides().check_entry_point(stage, set, CapabilitySet::EMPTY)
            == EntryPointFit::Unavailable
        {
            let limit = if set.is_available_on(target) { Limit::Stage(target, stage) } else { Limit::Target(target) };
            Some(match portability::explain(db, def, limit) {
                Some(why) => (why.steps.iter().rev().find_map(|step| step.location).unwrap_or(name), why.reason(db)),
                None => (name, format!("it has no {stage} stage")),
            })
        } else {
            let is_own = |it: &&Finding| it.entry_point == Some(def.name(db)) && it.targets.contains(&target);
            let error = findings.iter().filter(is_own).find(|finding| finding.severity == Severity::Error);
            error.map(|error| (error.location.unwrap_or(name), error.message.clone()))
        };
        match reason {
            Some(reason) => {
                fails.push(label);
                reasons.push((reason, label));
            }
            None => runs.push(label),
        }
    }
    let lists = [("runs on", runs), ("not on", fails)].into_iter().filter(|(_, labels)| !labels.is_empty());
    let mut title =
        format!("{stage}: {}", lists.map(|(lead, labels)| format!("{lead} {}", labels.join(", "))).join("; "));
    if portability::is_partial(db, def) {
        title += " (partial: some code has errors)";
    }
    let sentence = |reason: &(_, String)| {
        let labels = reasons.iter().filter(|(other, _)| other == reason).map(|(_, label)| label).join(", ");
        (reason.0, format!("Not on {labels}: {}", reason.1))
    };
    Some(CodeLens { range, title, reasons: reasons.iter().map(|(reason, _)| reason).unique().map(sentence).collect() })
}
