//! The files that a file's imports and includes name.

use itertools::Itertools;
use semantics::{Part, Site};

use crate::{Document, Link};

pub(crate) fn links(document: Document<'_>) -> Vec<Link> {
    let (db, Some(view)) = (document.db, document.view()) else { return Vec::new() };
    let included = view.source.includes.iter().filter_map(|include| Some((include.location, include.file?)));
    let imported = document.module.imports(db).iter().filter_map(|import| {
        let item = import.def.item(db);
        Some((Site::new(import.def, Part::Header, item.code[item.value?].span).location(db)?, import.file?))
    });
    let links =
        included.chain(imported).filter_map(|(location, file)| Some(Link { range: document.own(location)?, file }));
    links.sorted_by_key(|link| link.range.start()).dedup().collect()
}
