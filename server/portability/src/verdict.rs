//! Whether each entry point of a module runs on each target.

use capabilities::Target;
use itertools::Itertools;
use semantics::{Db, ModuleId};
use syntax::Severity;

use crate::check::check_module;
use crate::entry_point::{EntryPoint, entry_points};
use crate::finding::Finding;
use crate::request::{Build, NamedEntryPoint, TargetRequest};
use crate::requires::is_partial;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Runs,
    Warns,
    Fails,
    /// Some code has errors whatever the target, so what it needs is not fully known.
    Unknown,
}

/// The verdict on one entry point for one target.
#[derive(Clone, Debug)]
pub struct TargetVerdict {
    pub request: TargetRequest,
    pub verdict: Verdict,
    /// Those that account for the verdict.
    pub findings: Vec<Finding>,
}

/// Each entry point, with a verdict for each of the build's targets, or for every target if it has none.
pub fn verdicts(db: &dyn Db, module: ModuleId, build: &Build) -> Vec<(EntryPoint, Vec<TargetVerdict>)> {
    let mut build = build.clone();
    if build.targets.is_empty() {
        build.targets = Target::ALL.map(TargetRequest::new).into();
    }
    let mut rows = entry_points(db, module, &build).into_iter().map(|entry| (entry, Vec::new())).collect_vec();
    if rows.is_empty() {
        return rows;
    }
    // Named, since a build for CUDA alone would find fewer.
    let name = |entry: &EntryPoint| NamedEntryPoint { name: entry.def.name(db).to_string(), stage: Some(entry.stage) };
    build.extra_entry_points = rows.iter().map(|(entry, _)| name(entry)).collect();

    // Each request is checked alone, so that a finding's message and fixes are for its own target and device.
    for request in &build.targets {
        let findings = check_module(db, module, &Build { targets: vec![request.clone()], ..build.clone() }, true);
        for (entry, cells) in &mut rows {
            let (verdict, findings) = judge(db, *entry, request.target, &findings);
            cells.push(TargetVerdict { request: request.clone(), verdict, findings });
        }
    }
    rows
}

fn judge(db: &dyn Db, entry: EntryPoint, target: Target, findings: &[Finding]) -> (Verdict, Vec<Finding>) {
    let name = entry.def.name(db);
    let own = || findings.iter().filter(|finding| finding.entry_point.is_none_or(|other| other == name));
    let on_target = |severity| {
        own().filter(|finding| finding.severity == severity && finding.targets.contains(&target)).cloned().collect_vec()
    };
    let errors = on_target(Severity::Error);
    if !errors.is_empty() {
        return (Verdict::Fails, errors);
    }
    let general = own().find(|finding| finding.severity == Severity::Error && finding.targets.is_empty());
    if general.is_some() || is_partial(db, entry.def) {
        return (Verdict::Unknown, Vec::from_iter(general.cloned()));
    }
    let warnings = on_target(Severity::Warning);
    (if warnings.is_empty() { Verdict::Runs } else { Verdict::Warns }, warnings)
}
