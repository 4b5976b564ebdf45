//! The one way in which a user's files are changed.
//!
//! Ask [`protection`] whether a file may be, make a [`FileChange`] of its new text, and then [`save`] all the changes
//! of a run together, or show them as a [`Patch`].

mod patch;
mod protection;
mod save;

use std::fmt;

use camino::{Utf8Path, Utf8PathBuf};
pub use patch::Patch;
pub use protection::{Protection, protection};
pub use save::{SaveError, save};

use crate::source::reencode;

/// A file's bytes before and after.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub path: Utf8PathBuf,
    pub old: Vec<u8>,
    pub new: Vec<u8>,
}

impl FileChange {
    /// Gives `text` the encoding and byte order mark of `old`. Its line ends are the caller's to keep.
    ///
    /// In a file with bytes that are no text, as in Latin-1, only white space can be changed.
    pub fn new(path: &Utf8Path, old: Vec<u8>, text: &str) -> Result<FileChange, NotText> {
        let new = reencode(&old, text).ok_or(NotText)?;
        Ok(FileChange { path: path.to_owned(), old, new })
    }

    pub fn is_empty(&self) -> bool {
        self.old == self.new
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NotText;

impl fmt::Display for NotText {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("it is neither UTF-8 nor UTF-16")
    }
}

impl std::error::Error for NotText {}
