//! What is put before the gate, and why it may be turned away.

use camino::{Utf8Path, Utf8PathBuf};
use portability::{Edit, Finding};
use semantics::Db;
use syntax::{Location, Name};

#[derive(Clone, Copy)]
pub struct Change<'a> {
    /// They do not overlap, and are made before the moves.
    pub edits: &'a [Edit],
    pub moves: &'a [Move],
    pub intent: Intent<'a>,
}

#[derive(Clone, Copy)]
pub enum Intent<'a> {
    /// The new text may mean anything.
    Rewrite,
    /// A rewrite after which this finding must be gone.
    Mend(&'a Finding),
    /// Each edit respells a name or a path, which must keep its meaning. These are all the names involved, old and new.
    Rename(&'a [Name]),
}

/// Of a file or a folder, by canonical paths.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub from: Utf8PathBuf,
    pub to: Utf8PathBuf,
}

impl Move {
    /// Where a path lies after the moves; none if they leave it alone.
    pub fn destination(moves: &[Move], path: &Utf8Path) -> Option<Utf8PathBuf> {
        moves.iter().find_map(|it| rebased(path, &it.from, &it.to))
    }

    /// Where a path lay before the moves; none if nothing moves there.
    pub(crate) fn source(moves: &[Move], path: &Utf8Path) -> Option<Utf8PathBuf> {
        moves.iter().find_map(|it| rebased(path, &it.to, &it.from))
    }
}

fn rebased(path: &Utf8Path, old_base: &Utf8Path, new_base: &Utf8Path) -> Option<Utf8PathBuf> {
    let rest = path.strip_prefix(old_base).ok()?;
    Some(new_base.components().chain(rest.components()).collect())
}

/// Why a change is withheld.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Harm {
    /// A clause that names the place, as in "it would add an error at a.slang:3: …".
    pub reason: String,
    /// In the text as it is now.
    pub location: Option<Location>,
}

/// As in `light.slang:12`.
pub fn describe(db: &dyn Db, location: Location) -> String {
    let before = db.text(location.file).get(..location.range.start().into()).unwrap_or_default();
    let line = before.matches('\n').count() + 1;
    format!("{}:{line}", db.path(location.file).file_name().unwrap_or_default())
}
