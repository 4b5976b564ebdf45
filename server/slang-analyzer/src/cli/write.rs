//! Saving a command's changes to the user's files, or showing them instead.

use std::io::IsTerminal;

use camino::Utf8Path;
use itertools::Itertools;
use project::source::relative;
use project::write::{self, FileChange, Patch};

use super::report::printable;
use super::session::Session;
use super::{log, print, print_bytes};

/// Saves all or nothing. If even undoing fails, the error names each file that is not as it was.
pub(super) fn save(session: &Session, changes: &[FileChange]) -> anyhow::Result<()> {
    let Err(error) = write::save(changes) else { return Ok(()) };
    let name = |path: &Utf8Path| format!("`{}`", relative(path, &session.working_folder));
    let mut outcome = Vec::new();
    if !error.changed.is_empty() {
        outcome.push(format!("changed all the same: {}", error.changed.iter().map(|path| name(path)).join(", ")));
    }
    if !error.damaged.is_empty() {
        outcome.push(format!("written only in part: {}", error.damaged.iter().map(|path| name(path)).join(", ")));
    }
    let outcome = if outcome.is_empty() { "no file was changed".to_owned() } else { outcome.join("; ") };
    anyhow::bail!("cannot write {}: {}; {outcome}", name(&error.path), error.cause)
}

/// Prints a patch for `git apply`, or for a terminal the same as text.
pub(super) fn print_diff(session: &Session, changes: &[FileChange]) -> anyhow::Result<()> {
    let patch = Patch::new(changes, &session.working_folder);
    if std::io::stdout().is_terminal() {
        print(&patch.text().lines().map(|line| printable(line) + "\n").join(""))?;
    } else {
        print_bytes(&patch.bytes())?;
    }
    if patch.folder != session.working_folder {
        let folder = printable(&relative(&patch.folder, &session.working_folder));
        log(&format!("The paths start at `{folder}`: apply the patch there."));
    }
    Ok(())
}
