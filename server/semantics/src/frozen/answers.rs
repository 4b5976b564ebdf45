//! The answers of queries, in a database whose files never change.
//!
//! To run a query, salsa claims its key, notes what it reads and dates the result. Most of ours do less work than that.

use std::any::Any;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use once_cell::race::OnceBox;
use salsa::plumbing::AsId;

use super::PAGE_LENGTH;
use crate::db::Db;

/// Any further queries are left to salsa.
const COLUMNS: usize = 40;

/// By query, an array of cells for the keys of one page.
type Page = [OnceLock<Box<dyn Any + Send + Sync>>; COLUMNS];

/// By the id of the key. Reading takes no lock.
pub(crate) struct Answers(Box<[OnceBox<Page>]>);

/// Where one query keeps its answers. [`query`](crate::query) declares it.
#[derive(Default)]
pub struct Column(OnceLock<usize>);

/// Declares a salsa query of one interned key, which a frozen database answers without salsa.
///
/// The function after `=` takes the database and the key, and an option for salsa may follow it. It must be on no
/// cycle, and cheap enough for two threads to run at once: neither waits for the other, and the first answer is kept.
#[macro_export]
macro_rules! query {
    ($(#[$doc:meta])* $visibility:vis fn $name:ident($key:ident) -> $answer:ty = $work_out:ident $(, $option:ident)?) => {
        $(#[$doc])*
        $visibility fn $name(db: &dyn Db, key: $key) -> &$answer {
            #[salsa::tracked(returns(ref) $(, $option)?)]
            fn $name(db: &dyn Db, key: $key) -> $answer {
                $work_out(db, key)
            }

            static COLUMN: $crate::Column = $crate::Column::new();
            COLUMN.answer(db, key, || $work_out(db, key)).unwrap_or_else(|| $name(db, key))
        }
    };
}

impl Answers {
    pub(super) fn new(pages: usize) -> Answers {
        Answers((0..pages).map(|_| OnceBox::new()).collect())
    }
}

impl Column {
    pub const fn new() -> Column {
        Column(OnceLock::new())
    }

    /// None if salsa must be asked.
    #[inline]
    pub fn answer<'db, T: Send + Sync + 'static>(
        &self,
        db: &'db dyn Db,
        key: impl AsId,
        work_out: impl FnOnce() -> T,
    ) -> Option<&'db T> {
        let index = key.as_id().index() as usize;
        let new_cells = || Box::new([const { OnceBox::<T>::new() }; PAGE_LENGTH]) as _;
        let cells = self.of_page(db, index / PAGE_LENGTH, new_cells)?.downcast_ref::<[OnceBox<T>; PAGE_LENGTH]>();
        let cell = &cells.expect("a column has one query")[index % PAGE_LENGTH];
        Some(cell.get().unwrap_or_else(|| fill(cell, work_out)))
    }

    #[inline(never)]
    fn of_page<'db>(
        &self,
        db: &'db dyn Db,
        page: usize,
        new_cells: fn() -> Box<dyn Any + Send + Sync>,
    ) -> Option<&'db (dyn Any + Send + Sync)> {
        static TAKEN: AtomicUsize = AtomicUsize::new(0);
        let page = db.files().frozen.as_ref()?.answers.0.get(page)?;
        let page = page.get_or_init(|| Box::new([const { OnceLock::new() }; COLUMNS]));
        let column = *self.0.get_or_init(|| TAKEN.fetch_add(1, Ordering::Relaxed));
        Some(&**page.get(column)?.get_or_init(new_cells))
    }
}

#[inline(never)]
fn fill<T>(cell: &OnceBox<T>, work_out: impl FnOnce() -> T) -> &T {
    cell.get_or_init(|| Box::new(work_out()))
}
