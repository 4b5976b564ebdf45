//! Fixes that say the same thing in a way that the target takes, chosen by the typed cause of a finding.
//!
//! Each has a file with one entrance, which takes a [`Case`]. Unlike a fallback, a port emulates nothing. A fix mends
//! all that must change together, so several findings may share one: equal fixes are applied once.

mod body;
mod code;
mod interface;
mod style;

use std::sync::Arc;

use capabilities::Target;
use semantics::{Db, ModuleId, Scope};

use self::interface::Interface;
pub(crate) use self::style::{attaches_braces, with_attached_braces};
use crate::entry_point::{EntryPoint, entry_points};
use crate::finding::Finding;
use crate::layouts::{Survey, survey};
use crate::refusal::Refusal;
use crate::request::Build;

/// One refusal of one entry point.
#[derive(Clone, Copy)]
pub(crate) struct Case<'a> {
    pub(crate) db: &'a dyn Db,
    /// The root. The cause may lie in a module that it imports.
    pub(crate) module: ModuleId,
    pub(crate) build: &'a Build,
    pub(crate) entry_point: EntryPoint,
    /// All those of the root, this one included.
    pub(crate) entry_points: &'a [EntryPoint],
    /// Those that refuse it.
    pub(crate) targets: &'a [Target],
    pub(crate) refusal: Refusal,
}

impl<'a> Case<'a> {
    fn survey(self) -> &'a Survey {
        survey(self.db, self.module, self.entry_points.to_vec(), &self.build.targets)
    }
}

/// Gives each refusal its ports, ahead of its other fixes.
pub(crate) fn attach(db: &dyn Db, module: ModuleId, build: &Build, findings: &mut [Finding]) {
    if findings.iter().all(|finding| finding.refusal.is_none()) {
        return;
    }
    let entry_points = &entry_points(db, module, build);
    let (scope, interface) = (Scope::of_module(db, module), Interface::new(findings));
    for finding in findings {
        let entry_point = entry_points.iter().find(|entry| Some(scope.name(entry.def)) == finding.entry_point);
        let (Some(refusal), Some(&entry_point)) = (finding.refusal.as_deref().copied(), entry_point) else { continue };
        let case = Case { db, module, build, entry_point, entry_points, targets: &finding.targets, refusal };
        let mut fixes = interface.fix(case).map_or_else(Vec::new, |fix| vec![fix]);
        fixes.extend(code::fixes(case).into_iter().map(Arc::new));
        if !fixes.is_empty() {
            fixes.append(&mut finding.fixes);
            finding.fixes = fixes;
        }
    }
}
