//! The files that imports and includes name.

use itertools::Itertools;
use semantics::{Part, Site};
use syntax::{FileId, Location};

use crate::view::View;
use crate::{Document, Link};

pub(crate) fn links(document: Document<'_>) -> Vec<Link> {
    let all = document.view().into_iter().flat_map(View::links);
    let own = all.filter_map(|(location, file)| Some(Link { range: document.own(location)?, file }));
    own.sorted_by_key(|link| link.range.start()).dedup().collect()
}

impl View<'_> {
    /// Where the unit names a file, and which.
    pub(crate) fn links(self) -> impl Iterator<Item = (Location, FileId)> {
        let db = self.db;
        let included = self.source.includes.iter().filter_map(|include| Some((include.location, include.file?)));
        let imports = self.module.imports(db).iter();
        let own = imports.filter(move |import| import.def.origin(db).is_some_and(|(unit, _)| unit == self.unit));
        included.chain(own.filter_map(move |import| {
            let item = import.def.item(db);
            Some((Site::new(import.def, Part::Header, item.code[item.value?].span).location(db)?, import.file?))
        }))
    }
}
