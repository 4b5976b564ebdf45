//! One side of the gate's comparison.

use semantics::Db;
use syntax::{FileId, Location};

use crate::draft::Draft;
use crate::splice::{Place, Replaced};

/// The programs before a change, or after it.
#[derive(Clone, Copy)]
pub(crate) struct Version<'a> {
    pub(crate) db: &'a dyn Db,
    /// None for the original itself.
    pub(crate) draft: Option<&'a Draft<'a>>,
    pub(crate) replaced: &'a Replaced,
}

impl Version<'_> {
    pub(crate) fn original_file(self, file: FileId) -> FileId {
        self.draft.map_or(file, |draft| draft.original_file(file))
    }

    /// Where a location starts, in terms that both versions share.
    pub(crate) fn place(self, location: Location) -> Place {
        self.replaced.widen(match self.draft {
            Some(draft) => draft.place(location),
            None => Place { file: location.file, offset: location.range.start(), is_edited: false },
        })
    }
}
