//! What the project makes of the analysis's findings, for the editor and the command line alike.

use itertools::Itertools;
use portability::{Code, Finding, Note, codes};
use rustc_hash::{FxHashMap, FxHashSet};
use semantics::Db;
use syntax::{FileId, Severity};

use crate::settings::Level;
use crate::suppression::Suppressions;
use crate::{Context, Project, host_macros, start_of, tree};

/// The compiler's codes for an import and an include that name no file.
pub(crate) const MISSING_FILE: [Code; 2] = [codes::MISSING_FILE, codes::MISSING_HEADER];

impl Project {
    /// Says what only the project knows of a module's findings, and leaves those that the user wants.
    pub fn review(&self, db: &dyn Db, context: &Context, mut findings: Vec<Finding>) -> Vec<Finding> {
        if !self.invocation.is_isolated {
            findings = findings.into_iter().map(|finding| self.with_candidates(db, finding)).collect();
            host_macros::note_skipped_text(db, context.module, &mut findings);
            // A header is a root only if nothing includes it.
            if tree::is_header(db.path(context.root)) {
                findings = as_stray_header(context.root, findings);
            }
        }
        self.wanted(db, context.root, findings)
    }

    /// Applies suppression comments and rule levels. `root` is the file whose analysis gave the findings.
    pub fn wanted(&self, db: &dyn Db, root: FileId, findings: Vec<Finding>) -> Vec<Finding> {
        let mut suppressions = FxHashMap::default();
        let mut is_suppressed = |finding: &Finding| {
            // The editor shows a header's finding in the includer too, with the original as its first note.
            let original = finding.related.first().filter(|note| finding.message.ends_with(&note.message));
            finding.location.into_iter().chain(original.and_then(|note| note.location)).any(|location| {
                let of_file = suppressions.entry(location.file);
                of_file
                    .or_insert_with(|| Suppressions::new(db.text(location.file)))
                    .covers(finding.code, location.range)
            })
        };
        let kept = findings.into_iter().filter(|finding| !is_suppressed(finding));
        kept.filter_map(|finding| self.at_its_level(db, root, finding)).collect()
    }

    /// Leaves one finding for each macro that the host seems to define, which says how to set it.
    pub fn fold_host_macros(&self, db: &dyn Db, findings: Vec<Finding>) -> Vec<Finding> {
        if self.invocation.is_isolated { findings } else { host_macros::fold(db, findings) }
    }

    /// Whether knowing the project's other files might take the finding away.
    pub fn may_be_for_want_of_a_tree(finding: &Finding) -> bool {
        MISSING_FILE.contains(&finding.code) || finding.code == codes::UNDEFINED_NAME
    }

    fn at_its_level(&self, db: &dyn Db, root: FileId, mut finding: Finding) -> Option<Finding> {
        let configuration = self.configuration(db, root);
        let own = finding.location.map(|location| self.configuration(db, location.file));
        let levels = own.as_ref().map(|own| &own.levels).filter(|levels| !levels.is_empty());
        let level = levels.unwrap_or(&configuration.levels).iter().find(|(name, _)| finding.code.is_named(name));
        finding.severity = match level.map(|(_, level)| level) {
            None => finding.severity,
            Some(Level::Off) => return None,
            Some(Level::Note) => Severity::Note,
            Some(Level::Warning) => Severity::Warning,
            Some(Level::Error) => Severity::Error,
        };
        configuration.build.warnings.apply(finding)
    }

    /// Rewords a missing file that is in fact one of several.
    fn with_candidates(&self, db: &dyn Db, mut finding: Finding) -> Finding {
        let Some(location) = finding.location.filter(|_| MISSING_FILE.contains(&finding.code)) else { return finding };
        let written = db.text(location.file).get(std::ops::Range::from(location.range)).unwrap_or_default();
        let said = format!("{written} {}", finding.message).to_lowercase().replace('_', "-");
        let ambiguities = self.host.ambiguities(db.path(location.file));
        let keyed = ambiguities.iter().map(|files| (tree::key(files[0].as_str()), files));
        let Some((_, files)) = keyed.filter(|(key, _)| said.contains(key)).max_by_key(|(key, _)| key.len()) else {
            return finding;
        };
        let names = files.iter().map(|file| format!("`{}`", self.host.display(file))).collect_vec();
        finding.message = match names.as_slice() {
            [first, second] => format!("this could be {first} or {second}"),
            _ => format!(
                "this could be any of {} files named `{}`",
                files.len(),
                files[0].file_name().unwrap_or_default()
            ),
        };
        let note = |(file, name): (&camino::Utf8PathBuf, _)| Note {
            message: format!("it could be {name}"),
            location: Some(start_of(db.file(file))),
        };
        finding.related = files.iter().zip(&names).map(note).collect();
        let advice = "name the right one's folder with `-I`, or in `search-paths` in slang-analyzer.toml";
        finding.related.push(Note { message: advice.to_owned(), location: None });
        finding
    }
}

/// A library's header may rely on an includer in another project, so each name that it lacks is one warning.
fn as_stray_header(header: FileId, findings: Vec<Finding>) -> Vec<Finding> {
    let mut said = FxHashSet::default();
    let soften = |mut finding: Finding| {
        let is_own = finding.location.is_some_and(|location| location.file == header);
        if !is_own || finding.code != codes::UNDEFINED_NAME {
            return Some(finding);
        }
        let message = "no file of the project includes this header; its includer may declare that".to_owned();
        finding.related.push(Note { message, location: None });
        said.insert(finding.message.clone()).then_some(Finding { severity: Severity::Warning, ..finding })
    };
    findings.into_iter().filter_map(soften).collect()
}
