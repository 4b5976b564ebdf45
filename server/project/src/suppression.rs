//! Which findings the comments silence, and which comments are themselves at fault.

mod comments;

use dashmap::DashSet;
use portability::{Code, Finding, codes, registry};
use rustc_hash::{FxBuildHasher, FxHashMap};
use semantics::Db;
use syntax::{FileId, Location, Severity, TextRange, TextSize};

use self::comments::{Comments, Suppression};
use crate::settings::closest;
use crate::{Batch, Project, Task};

/// The suppressions that have silenced a finding, each by where it is written.
pub(crate) type Used = DashSet<(FileId, TextSize), FxBuildHasher>;

/// Where `check` reports the comments that silence nothing.
#[derive(Clone, Copy, PartialEq)]
pub enum UnusedSuppressions {
    Everywhere,
    /// In the files for which the settings give the rule a level.
    WhereConfigured,
}

/// Reads each file's comments once.
pub(crate) struct Filter<'a> {
    db: &'a dyn Db,
    used: Option<&'a Used>,
    files: FxHashMap<FileId, Comments<'a>>,
}

impl<'a> Filter<'a> {
    pub(crate) fn new(db: &'a dyn Db, used: Option<&'a Used>) -> Self {
        Filter { db, used, files: FxHashMap::default() }
    }

    /// A comment may stand where the finding does, or on any step from its entry point to its cause.
    pub(crate) fn suppresses(&mut self, finding: &Finding) -> bool {
        let chain = if finding.entry_point.is_some() { finding.related.as_slice() } else { &[] };
        let places = [finding.location, finding.origin].into_iter().chain(chain.iter().map(|note| note.location));
        let (db, mut is_suppressed) = (self.db, false);
        for Location { file, range } in places.flatten() {
            let comments = self.files.entry(file).or_insert_with(|| Comments::new(db.text(file)));
            for suppression in comments.suppressions.iter().filter(|it| it.covers(finding.code, range)) {
                is_suppressed = true;
                if let Some(used) = self.used {
                    used.insert((file, suppression.written.start()));
                }
            }
        }
        is_suppressed
    }
}

impl Project {
    /// The comments that are misspelt, before any level is applied.
    pub fn invalid_suppressions(&self, db: &dyn Db, file: FileId) -> Vec<Finding> {
        let Comments { suppressions, malformed } = Comments::new(db.text(file));
        let unknown = suppressions.iter().filter_map(|it| Some((it.written, unknown_code(it.code?)?)));
        let finding = |(range, message): (TextRange, String)| {
            Finding::new(codes::INVALID_SUPPRESSION, Severity::Warning, message, Some(Location { file, range }))
        };
        malformed.into_iter().chain(unknown).map(finding).collect()
    }

    /// Call this before checking, for [`Batch::unused_suppressions`].
    pub fn note_used_suppressions(&self) {
        self.used_suppressions.get_or_init(Used::default);
    }
}

/// None for a code that some finding may have.
fn unknown_code(text: &str) -> Option<String> {
    if Code::parse_compiler(text).is_some() {
        return None;
    }
    Some(match registry::declaration_named(text).or_else(|| registry::declaration_named(&text.to_uppercase())) {
        Some(declaration) if declaration.code.is_named(text) => return None,
        Some(declaration) => format!("`{text}` silences nothing: write its code, `{}`", declaration.code),
        None if text.is_empty() => "this silences nothing: name a code, such as `E36107`".to_owned(),
        None => match closest(text, registry::rule_names()) {
            Some(name) => format!("no finding has the code `{text}`; did you mean `{name}`?"),
            None => format!("no finding has the code `{text}`"),
        },
    })
}

impl Batch<'_> {
    /// The comments of the named files that have silenced nothing. `findings` are those that checking has left.
    pub fn unused_suppressions(self, scope: UnusedSuppressions, findings: &[Finding]) -> Vec<Finding> {
        let (db, project) = (self.db.upcast(), self.project);
        let Some(used) = project.used_suppressions.get() else { return Vec::new() };
        let is_wanted = |file| {
            let levels = &project.configuration(db, file).levels;
            scope == UnusedSuppressions::Everywhere
                || levels.iter().any(|rule| codes::UNUSED_SUPPRESSION.is_named(&rule.code))
        };
        if !self.paths.iter().any(|path| is_wanted(db.file(path))) || findings.iter().any(may_hide_others) {
            return Vec::new();
        }
        let mut unused = Vec::new();
        for task in self.named_tasks() {
            for &file in task.named.iter().filter(|file| is_wanted(**file)) {
                let is_unused = |it: &Suppression<'_>| {
                    !used.contains(&(file, it.written.start())) && was_tried(db, &task, file, it)
                };
                let comments = Comments::new(db.text(file));
                let found = comments.suppressions.into_iter().filter(is_unused).map(|it| unused_finding(file, &it));
                // Not through `wanted`, where a bare `ignore` would silence the finding about itself.
                unused.extend(found.filter_map(|mut finding| {
                    project.set_level(db, task.context.root, &mut finding).then_some(finding)
                }));
            }
        }
        unused
    }
}

/// After this finding, the lack of others proves nothing.
pub(crate) fn may_hide_others(finding: &Finding) -> bool {
    let is_syntax_error = || {
        let mut declarations = syntax::codes::SUBJECTS.iter().flat_map(|subject| subject.declarations);
        declarations.any(|declaration| declaration.code == finding.code)
    };
    finding.severity == Severity::Error
        && (matches!(finding.code, codes::MISSING_FILE | codes::INTERNAL_ERROR) || is_syntax_error())
}

/// Whether this run could have given a finding for the comment to silence.
fn was_tried(db: &dyn Db, task: &Task, file: FileId, suppression: &Suppression<'_>) -> bool {
    let module = task.context.module;
    let mut inactive = module.units(db).flat_map(|unit| &unit.preprocessed(db).inactive);
    let is_inactive = inactive.any(|it| it.file == file && it.range.contains(suppression.written.start()));
    let is_about_targets = |text: &str| {
        let mut declarations = codes::SUBJECTS.iter().flat_map(|subject| subject.declarations);
        declarations.any(|declaration| declaration.code.is_named(text))
    };
    let lacks_target =
        task.context.configuration.build.targets.is_empty() && suppression.code.is_none_or(is_about_targets);
    let is_misspelt = suppression.code.and_then(unknown_code).is_some();
    !(is_inactive || lacks_target || is_misspelt || module.is_incomplete(db))
}

fn unused_finding(file: FileId, suppression: &Suppression<'_>) -> Finding {
    let message = match suppression.code {
        None => "this comment silences no finding".to_owned(),
        Some(code) if registry::declaration_named(code).is_none() => {
            format!("this silences nothing: slang-analyzer does not report `{code}`, though slangc may")
        }
        Some(code) => format!("there is no `{code}` for this comment to silence"),
    };
    let location = Location { file, range: suppression.written };
    Finding::new(codes::UNUSED_SUPPRESSION, Severity::Warning, message, Some(location))
}
