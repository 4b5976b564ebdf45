//! `check --fix` and `--diff`. Fixes are applied in memory until none is left, and only then saved or shown.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Context;
use camino::Utf8PathBuf;
use itertools::Itertools;
use portability::{Edit, Finding, Fix};
use project::source::{relative, replace_file};
use semantics::Contents;

use super::session::Session;
use super::{check, counted, report};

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
            *findings = check::find(session);
        }
        mended
    }

    pub(super) fn summary(&self) -> String {
        format!("{} to {}", counted(self.fix_count, "fix"), counted(self.originals.len(), "file"))
    }

    pub(super) fn save(&self, session: &Session) -> anyhow::Result<()> {
        let db = session.db.upcast();
        self.originals.keys().try_for_each(|path| {
            let bytes = session.project.host.disk.encoding(path).encode(db.text(db.file(path)));
            replace_file(path, &bytes)
                .with_context(|| format!("cannot write `{}`", relative(path, &session.working_folder)))
        })
    }

    pub(super) fn diff(&self, session: &Session) -> String {
        let db = session.db.upcast();
        let of_file = |(path, original): (&Utf8PathBuf, &String)| {
            let name = report::printable(&relative(path, &session.working_folder));
            let diff = similar::TextDiff::from_lines(original.as_str(), db.text(db.file(path)));
            diff.unified_diff().header(&format!("a/{name}"), &format!("b/{name}")).to_string()
        };
        let patch: String = self.originals.iter().map(of_file).collect();
        if std::io::IsTerminal::is_terminal(&std::io::stdout()) {
            return patch.lines().map(|line| report::printable(line) + "\n").collect();
        }
        patch
    }
}

/// Each finding's first fix that is allowed, less those that touch one chosen before.
fn choose<'a>(session: &Session, findings: &'a [Finding], approximate: bool) -> Vec<&'a Fix> {
    let (db, host) = (session.db.upcast(), &session.project.host);
    // An installed library is not ours to change, and bytes that are no text could not be written back.
    let is_writable = |edit: &Edit| {
        let path = db.path(edit.location.file);
        host.roots_on_demand().iter().any(|root| path.starts_with(&root.folder))
            && !path.iter().any(|part| part == "site-packages")
            && !host.disk.encoding(path).is_lossy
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
