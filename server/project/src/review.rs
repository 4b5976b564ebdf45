//! What the project makes of the analysis's findings, for the editor and the command line alike.

use itertools::Itertools;
use portability::{Build, Finding, Note, Question, TargetLabel, Verdicts, codes};
use rustc_hash::FxHashSet;
use semantics::Db;
use syntax::{FileId, Missing, Severity};

use crate::settings::{Level, RuleLevel};
use crate::suppression::Filter;
use crate::{Context, Project, host_macros, start_of, tree};

impl Project {
    /// The verdicts that every view shows, over all variants. `build` is the context's, with any entry points that flags name.
    pub fn verdicts(&self, db: &dyn Db, context: &Context, build: &Build, question: Question<'_>) -> Vec<Verdicts> {
        context.verdicts(db, build, question)
    }

    /// Says what only the project knows of a module's findings, and leaves those that the user wants.
    pub fn review(&self, db: &dyn Db, context: &Context, mut findings: Vec<Finding>) -> Vec<Finding> {
        if !self.invocation.is_isolated {
            for finding in &mut findings {
                self.name_candidates(db, finding);
                // With notes, it has candidates already.
                if matches!(finding.missing, Some(Missing::File(_)))
                    && finding.related.is_empty()
                    && let Some(tree) = self.host.scanned_tree()
                {
                    crate::misspelt_path::suggest(db, finding, &tree.files);
                }
            }
            // A header is a root only if nothing includes it.
            if tree::is_header(db.path(context.root)) {
                findings = as_stray_header(context.root, findings);
            }
            host_macros::note_skipped_text(db, context.module, &mut findings);
        }
        self.wanted(db, context.root, findings)
    }

    /// Applies suppression comments and rule levels. `root` is the file whose analysis gave the findings.
    pub fn wanted(&self, db: &dyn Db, root: FileId, mut findings: Vec<Finding>) -> Vec<Finding> {
        let mut filter = Filter::new(db, self.used_suppressions.get());
        findings.retain_mut(|finding| !filter.suppresses(finding) && self.set_level(db, root, finding));
        findings
    }

    /// Leaves one finding for each macro that the host seems to define, which says how to set it.
    pub fn fold_host_macros(&self, db: &dyn Db, findings: Vec<Finding>) -> Vec<Finding> {
        if self.invocation.is_isolated { findings } else { host_macros::fold(db, findings) }
    }

    /// Whether knowing the project's other files might take the finding away.
    pub fn may_be_for_want_of_a_tree(finding: &Finding) -> bool {
        matches!(finding.code, codes::MISSING_FILE | codes::MISSING_HEADER | codes::UNDEFINED_NAME)
    }

    /// False if the finding is switched off.
    pub(crate) fn set_level(&self, db: &dyn Db, root: FileId, finding: &mut Finding) -> bool {
        let configuration = self.configuration(db, root);
        let elsewhere = finding.location.filter(|location| location.file != root);
        let own = elsewhere.map(|location| self.configuration(db, location.file));
        let levels = match &own {
            Some(own) if !own.levels.is_empty() => &own.levels,
            _ => &configuration.levels,
        };
        if levels.is_empty() {
            return configuration.build.warnings.keep(finding);
        }
        let severity_on = |label: Option<&TargetLabel>| {
            let name = label.and_then(|label| label.name);
            let is_for_target = |rule: &RuleLevel| rule.target.is_none() || rule.target.as_deref() == name.as_deref();
            let rule = levels.iter().find(|rule| finding.code.is_named(&rule.code) && is_for_target(rule));
            match rule.map(|rule| rule.level) {
                None => Some(finding.severity),
                Some(Level::Off) => None,
                Some(Level::Note) => Some(Severity::Note),
                Some(Level::Warning) => Some(Severity::Warning),
                Some(Level::Error) => Some(Severity::Error),
            }
        };
        if finding.labels.is_empty() {
            let Some(severity) = severity_on(None) else { return false };
            finding.severity = severity;
        } else {
            // Only a finding about layout is shared by targets of different levels. The gravest holds.
            let kept =
                finding.labels.iter().filter_map(|label| Some((severity_on(Some(label))?, *label))).collect_vec();
            let Some(gravest) = kept.iter().map(|(severity, _)| *severity).min() else { return false };
            finding.severity = gravest;
            finding.labels = kept.into_iter().map(|(_, label)| label).collect();
            finding.targets.retain(|target| finding.labels.iter().any(|label| label.target == *target));
        }
        configuration.build.warnings.keep(finding)
    }

    /// Rewords a missing file that is in fact one of several.
    fn name_candidates(&self, db: &dyn Db, finding: &mut Finding) {
        let (Some(Missing::File(path)), Some(location)) = (finding.missing, finding.location) else { return };
        let Some(files) = self.host.ambiguity(db.path(location.file), &path) else { return };
        let names = files.iter().map(|file| format!("`{}`", self.host.display(file))).collect_vec();
        finding.message = match names.as_slice() {
            [first, second] => format!("this could be {first} or {second}"),
            _ => format!(
                "this could be any of {} files named `{}`",
                files.len(),
                files[0].file_name().unwrap_or_default()
            ),
        };
        finding.related.clear();
        for (file, name) in files.iter().zip(&names) {
            let location = Some(start_of(db.file(file)));
            finding.related.push(Note { message: format!("it could be {name}"), location });
        }
        let advice = "name the right one's folder with `-I`, or in `search-paths` in slang-analyzer.toml";
        finding.related.push(Note { message: advice.to_owned(), location: None });
    }
}

/// A library's header may rely on an includer in another project, so each name that it lacks is one warning.
fn as_stray_header(header: FileId, findings: Vec<Finding>) -> Vec<Finding> {
    let mut lacked = FxHashSet::default();
    let mut softened = Vec::new();
    for mut finding in findings {
        let is_own = finding.location.is_some_and(|location| location.file == header);
        if is_own && finding.code == codes::UNDEFINED_NAME {
            if !lacked.insert(finding.missing) {
                continue;
            }
            let message = "no file of the project includes this header; its includer may declare that".to_owned();
            finding.related.push(Note { message, location: None });
            finding.severity = Severity::Warning;
        }
        softened.push(finding);
    }
    softened
}
