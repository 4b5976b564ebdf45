//! The results of a database whose files never change.
//!
//! Nearly every question starts by finding a declaration's module, its key or its IR. salsa does so in tables that all
//! threads share, and notes who asked. Once the files are frozen nobody needs that note, so the answers are kept here.

mod answers;

use std::sync::{Arc, OnceLock};

use once_cell::race::OnceBox;
use salsa::plumbing::AsId;
use syntax::Preprocessed;
use syntax::ast::Parse;

use self::answers::Answers;
pub use self::answers::Column;
use crate::def::DefKey;
use crate::diagnostic::Part;
use crate::ir::Ir;
use crate::module::Module;
use crate::unit::Unit;

/// salsa gives the ids of one kind of key in runs of this length.
const PAGE_LENGTH: usize = 128;
/// Keys with later ids are left to salsa.
const PAGES: usize = 4096;
const PAGES_OF_FORK: usize = 128;

type Page = [OnceBox<Entry>; PAGE_LENGTH];

/// Reading takes no lock.
pub(crate) struct Frozen {
    /// By the id of the primary unit.
    modules: Box<[OnceBox<Page>]>,
    answers: Answers,
}

pub(crate) struct Entry {
    pub(crate) module: Arc<Module>,
    /// Of its primary unit.
    pub(crate) preprocessed: Arc<Preprocessed>,
    pub(crate) parsed: Arc<Parse>,
    pub(crate) declarations: Box<[Declaration]>,
}

#[derive(Default)]
pub(crate) struct Declaration {
    pub(crate) key: OnceLock<DefKey>,
    header: OnceBox<Ir>,
    body: OnceBox<Ir>,
}

impl Entry {
    pub(crate) fn new(module: Arc<Module>, preprocessed: Arc<Preprocessed>, parsed: Arc<Parse>) -> Entry {
        let declarations = (0..module.item_count()).map(|_| Declaration::default()).collect();
        Entry { module, preprocessed, parsed, declarations }
    }
}

impl Declaration {
    /// No thread waits for another, which may itself be waiting in salsa: both may lower it, and the first is kept.
    #[inline]
    pub(crate) fn ir(&self, part: Part, lower: impl FnOnce() -> Ir) -> &Ir {
        let cell = match part {
            Part::Header => &self.header,
            Part::Body => &self.body,
        };
        cell.get_or_init(|| Box::new(lower()))
    }
}

impl Frozen {
    pub(crate) fn new() -> Frozen {
        Frozen::with_pages(PAGES)
    }

    /// A fork holds a few files, and there are many forks.
    pub(crate) fn of_fork() -> Frozen {
        Frozen::with_pages(PAGES_OF_FORK)
    }

    fn with_pages(pages: usize) -> Frozen {
        Frozen { modules: (0..pages).map(|_| OnceBox::new()).collect(), answers: Answers::new(pages) }
    }

    #[inline]
    pub(crate) fn get(&self, primary: Unit) -> Option<&Entry> {
        let index = primary.as_id().index() as usize;
        self.modules.get(index / PAGE_LENGTH)?.get()?[index % PAGE_LENGTH].get()
    }

    pub(crate) fn insert(&self, primary: Unit, entry: impl FnOnce() -> Entry) {
        let index = primary.as_id().index() as usize;
        let Some(page) = self.modules.get(index / PAGE_LENGTH) else { return };
        let page = page.get_or_init(|| Box::new([const { OnceBox::new() }; PAGE_LENGTH]));
        _ = page[index % PAGE_LENGTH].set(Box::new(entry()));
    }
}
