//! The modules of a database whose files never change.
//!
//! Nearly every question starts by finding a declaration's module, or its key. salsa does so in tables that all threads
//! share, and notes who asked. Once the files are frozen nobody needs that note, so its answers are kept at hand here.

use std::sync::{Arc, OnceLock};

use salsa::plumbing::AsId;

use crate::def::DefKey;
use crate::module::Module;
use crate::unit::Unit;

/// salsa gives the ids of one kind of key in runs of this length.
const PAGE_LENGTH: usize = 128;
/// Units with later ids are left to salsa.
const PAGES: usize = 4096;

type Page = [OnceLock<Entry>; PAGE_LENGTH];

/// By the id of the primary unit. Reading takes no lock.
pub(crate) struct FrozenModules(Box<[OnceLock<Box<Page>>]>);

pub(crate) struct Entry {
    pub(crate) module: Arc<Module>,
    /// For each of its declarations.
    pub(crate) keys: Box<[OnceLock<DefKey>]>,
}

impl FrozenModules {
    pub(crate) fn new() -> FrozenModules {
        FrozenModules((0..PAGES).map(|_| OnceLock::new()).collect())
    }

    #[inline]
    pub(crate) fn get(&self, primary: Unit) -> Option<&Entry> {
        let index = primary.as_id().index() as usize;
        self.0.get(index / PAGE_LENGTH)?.get()?[index % PAGE_LENGTH].get()
    }

    pub(crate) fn insert(&self, primary: Unit, module: &Arc<Module>) {
        let index = primary.as_id().index() as usize;
        let Some(page) = self.0.get(index / PAGE_LENGTH) else { return };
        let page = page.get_or_init(|| Box::new([const { OnceLock::new() }; PAGE_LENGTH]));
        page[index % PAGE_LENGTH].get_or_init(|| Entry {
            module: module.clone(),
            keys: (0..module.item_count()).map(|_| OnceLock::new()).collect(),
        });
    }
}
