//! `check --fix` and `--diff`. Fixes are applied in memory until none is left, and only then saved or shown.

use std::collections::BTreeMap;
use std::ops::Range;

use camino::Utf8PathBuf;
use itertools::Itertools;
use portability::{Edit, Finding, Fix};
use project::write::{FileChange, protection};
use semantics::Contents;

use super::session::Session;
use super::{counted, write};

/// Fixes that touch the same text wait for the next round. This ends a fix that never mends its finding.
const MAX_ROUNDS: usize = 32;

#[derive(Default)]
pub(super) struct Mended {
    /// The text that each changed file had. The database holds the new one.
    originals: BTreeMap<Utf8PathBuf, String>,
    fix_count: usize,
}

impl Mended {
    /// Leaves in `findings` those that remain.
    pub(super) fn new(session: &mut Session, findings: &mut Vec<Finding>, approximate: bool) -> Mended {
        let mut mended = Mended::default();
        for _ in 0..MAX_ROUNDS {
            let fixes = choose(session, findings, approximate);
            if fixes.is_empty() {
                break;
            }
            mended.fix_count += fixes.len();
            for (file, edits) in fixes.iter().flat_map(|fix| &fix.edits).into_group_map_by(|edit| edit.location.file) {
                let db = session.db.upcast();
                let (path, text) = (db.path(file).to_owned(), apply(db.text(file), edits));
                mended.originals.entry(path.clone()).or_insert_with(|| db.text(file).to_owned());
                session.db.set_contents(&path, Contents::Text(text.into()));
            }
            session.project = session.project.reloaded(session.project.invocation.clone());
            *findings = session.batch().check();
        }
        mended
    }

    pub(super) fn summary(&self) -> String {
        format!("{} to {}", counted(self.fix_count, "fix"), counted(self.originals.len(), "file"))
    }

    pub(super) fn save(&self, session: &Session) -> anyhow::Result<()> {
        write::save(session, &self.changes(session)?)
    }

    pub(super) fn print_diff(&self, session: &Session) -> anyhow::Result<()> {
        write::print_diff(session, &self.changes(session)?)
    }

    fn changes(&self, session: &Session) -> anyhow::Result<Vec<FileChange>> {
        let db = session.db.upcast();
        let mut changes = Vec::new();
        for (path, original) in &self.originals {
            let saved = session.project.host.files.encoding(path).encode(original);
            changes.push(FileChange::new(path, saved, db.text(db.file(path)))?);
        }
        Ok(changes)
    }
}

/// Each finding's first fix that is allowed, less those that touch one chosen before.
fn choose<'a>(session: &Session, findings: &'a [Finding], approximate: bool) -> Vec<&'a Fix> {
    let (db, project) = (session.db.upcast(), &session.project);
    let is_writable = |edit: &Edit| {
        let path = db.path(edit.location.file);
        !project.host.files.encoding(path).is_lossy && protection(db, project, path).is_none()
    };
    let touch = |(a, b): (&Edit, &Edit)| {
        a.location.file == b.location.file && a.location.range.intersect(b.location.range).is_some()
    };
    let mut chosen: Vec<&Fix> = Vec::new();
    for finding in findings {
        let allowed =
            finding.fixes.iter().filter(|fix| (fix.exact || approximate) && fix.edits.iter().all(is_writable));
        if let Some(fix) = allowed.min_by_key(|fix| !fix.exact)
            && !chosen.iter().flat_map(|other| &other.edits).cartesian_product(&fix.edits).any(touch)
        {
            chosen.push(fix);
        }
    }
    chosen
}

fn apply(text: &str, mut edits: Vec<&Edit>) -> String {
    edits.sort_by_key(|edit| (edit.location.range.start(), edit.location.range.end()));
    let mut result = String::new();
    let mut copied = 0;
    for edit in edits {
        let Range { start, end } = edit.location.range.into();
        result += &text[copied..start];
        result += &project::source::with_line_ends_of(text, &edit.text);
        copied = end;
    }
    result + &text[copied..]
}
