//! Everything that is wrong with one module.

mod conflicts;
mod conformance;
mod entry_points;
mod link;
mod mistakes;
mod names;
mod passes;
pub(crate) mod precompiled;
mod unavailable;

use semantics::{Db, Def, Diagnostic, ModuleId, Scope, Site};
use syntax::{Code, Level, Problem, Severity};

pub use self::passes::Pass;
use crate::codes;
use crate::entry_point::EntryPoint;
use crate::finding::{Finding, Note};
use crate::request::{Build, TargetRequest};

/// How a module comes to be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// The build names it.
    Root,
    /// It is only imported. The compiler checks its marked entry points against the targets, whichever one it was
    /// asked for. It generates no code for them, so the rules are not run.
    Import,
}

impl Role {
    /// The role of `module` in the program of `root`.
    pub fn of(module: ModuleId, root: ModuleId) -> Role {
        if module == root { Role::Root } else { Role::Import }
    }
}

/// In order of place, with `#pragma warning` and [`Build::warnings`] applied.
pub fn check_module(db: &dyn Db, module: ModuleId, build: &Build, role: Role) -> Vec<Finding> {
    let mut findings = check_module_without_fixes(db, module, build, role);
    crate::fixes::attach_fixes(db, module, build, &mut findings);
    findings
}

/// As [`check_module`], but the findings have only those fixes that cost nothing to find.
pub fn check_module_without_fixes(db: &dyn Db, module: ModuleId, build: &Build, role: Role) -> Vec<Finding> {
    if module.is_precompiled(db) {
        return match role {
            Role::Root => Vec::from_iter(precompiled::named(db, module)),
            Role::Import => Vec::new(),
        };
    }
    let mut report = Report { db, build, findings: Vec::new() };
    precompiled::check_imports(&mut report, module);
    for unit in module.units(db) {
        let (early, parsed) = (&unit.preprocessed(db).problems, &unit.parsed(db).problems);
        report.findings.extend(early.iter().map(from_problem));
        // Without a header's macros, their uses do not parse.
        let has_every_header = early.iter().all(|problem| problem.code != codes::MISSING_HEADER);
        if has_every_header {
            report.findings.extend(parsed.iter().map(from_problem));
        }
    }
    for diagnostic in module.diagnostics(db) {
        report.diagnostic(diagnostic);
    }
    let scope = Scope::of_module(db, module);
    for (def, item) in module.items(db) {
        names::check(&mut report, def, item);
        if !build.ignore_capabilities {
            conflicts::check(&mut report, scope, def);
            conformance::check(&mut report, def, item);
        }
    }
    mistakes::advise(db, module, &mut report.findings);
    crate::rules::replace_unknown_attributes(db, module, &mut report.findings);
    if role == Role::Root {
        check_root(&mut report, module, None);
    } else if !build.targets.is_empty() {
        let build = Build { entry_points: Vec::new(), extra_entry_points: Vec::new(), ..build.clone() };
        let mut imported = Report { db, build: &build, findings: Vec::new() };
        entry_points::check(&mut imported, module, None, Role::Import);
        report.findings.extend(imported.findings);
    }
    report.finish()
}

/// What [`check_module_without_fixes`] finds for one entry point of a root, and for the parameters that all share.
pub(crate) fn check_entry_point(db: &dyn Db, module: ModuleId, build: &Build, entry_point: EntryPoint) -> Vec<Finding> {
    let mut report = Report { db, build, findings: Vec::new() };
    check_root(&mut report, module, Some(entry_point));
    report.finish()
}

/// Every finding about a target starts here, so that verdicts have them all.
fn check_root(report: &mut Report<'_>, module: ModuleId, only: Option<EntryPoint>) {
    link::check(report, module, only);
    entry_points::check(report, module, only, Role::Root);
    for (site, finding) in crate::layouts::check(report.db, module, report.build, only) {
        report.add(site, finding);
    }
}

fn from_problem(problem: &Problem) -> Finding {
    let finding = Finding::new(problem.code, problem.severity, &problem.message, Some(problem.location));
    Finding { missing: problem.missing, ..finding }
}

pub(crate) struct Report<'a> {
    db: &'a dyn Db,
    build: &'a Build,
    findings: Vec<Finding>,
}

impl Report<'_> {
    fn finish(self) -> Vec<Finding> {
        let mut findings = self.findings;
        findings.retain_mut(|finding| self.build.warnings.keep(finding));
        for finding in findings.iter_mut().filter(|finding| finding.labels.is_empty()) {
            let requests = self.build.targets.iter().filter(|request| finding.targets.contains(&request.target));
            finding.labels = crate::wording::distinct(requests.map(TargetRequest::target_label));
        }
        findings.sort_by_cached_key(|finding| finding.location.map(|location| (location.file, location.range.start())));
        findings.dedup();
        syntax::compact(&mut findings);
        findings
    }

    #[cold]
    fn diagnostic(&mut self, diagnostic: &Diagnostic) {
        let note =
            |(message, site): &(String, Site)| Note { message: message.clone(), location: site.location(self.db) };
        let finding = Finding {
            related: diagnostic.related.iter().map(note).collect(),
            missing: diagnostic.missing,
            remedy: diagnostic.remedy.clone().map(Box::new),
            ..Finding::new(diagnostic.code, diagnostic.severity, &diagnostic.message, None)
        };
        self.add(diagnostic.site, finding);
    }

    #[cold]
    fn error(&mut self, code: Code, site: Site, message: String) {
        self.add(site, Finding::error(code, message));
    }

    /// Places a finding, at the level that the source sets for it there.
    fn add(&mut self, site: Site, mut finding: Finding) {
        if finding.severity == Severity::Warning {
            match self.level(finding.code, site) {
                Some(Level::Disabled) => return,
                Some(Level::Error) => finding.severity = Severity::Error,
                _ => {}
            }
        }
        finding.location = site.reported_location(self.db);
        mistakes::add_remedy(self.db, &mut finding);
        self.findings.push(finding);
    }

    fn level(&self, code: Code, site: Site) -> Option<Level> {
        let (unit, base) = site.unit_and_base(self.db)?;
        unit.preprocessed(self.db).warning_level(code, base + site.anchor)
    }

    fn name(&self, def: Def) -> String {
        crate::wording::quoted(crate::wording::name_of(self.db, def))
    }
}
