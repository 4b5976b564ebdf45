//! Running a query for many items at once.

use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use itertools::Itertools;
use semantics::Database;

/// For each thread that runs queries. Only the pages that are touched cost memory.
pub const STACK_SIZE: usize = 64 << 20;

thread_local! {
    /// This thread is one of several that share some work, so the cores are taken.
    static IS_SHARING: Cell<bool> = const { Cell::new(false) };
}

/// Is told how far the work has come, by every thread that does some.
pub trait Progress: Sync {
    fn advance(&self, _activity: &str, _done: usize, _total: usize) {}

    fn finish(&self) {}
}

pub struct NoProgress;

impl Progress for NoProgress {}

/// The results in the items' order. Where the work panicked, the result is the panic's message.
pub fn map<T: Sync, R: Send>(
    db: &Database,
    progress: &dyn Progress,
    activity: &str,
    items: &[T],
    work: impl Fn(&Database, &T) -> R + Sync,
) -> Vec<Result<R, String>> {
    in_rounds(db, progress, activity, &[()], items, |db, (), item| work(db, item))
}

/// As [`map`] for each round in turn, but a thread that finds no more to do in one round goes on to the next.
pub fn in_rounds<Round: Sync, T: Sync, R: Send>(
    db: &Database,
    progress: &dyn Progress,
    activity: &str,
    rounds: &[Round],
    items: &[T],
    work: impl Fn(&Database, &Round, &T) -> R + Sync,
) -> Vec<Result<R, String>> {
    static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));
    let threads = if items.len() > 1 && !IS_SHARING.get() { *CORES } else { 1 };
    let order = (0..rounds.len()).cartesian_product(spread(items.len(), threads)).collect_vec();
    let next = AtomicUsize::new(0);
    let work_through = |db: &Database| {
        let mut results = Vec::new();
        let was_sharing = IS_SHARING.replace(IS_SHARING.get() || threads > 1);
        loop {
            let done = next.fetch_add(1, Ordering::Relaxed);
            let Some(&(round, index)) = order.get(done) else { break };
            progress.advance(activity, done / rounds.len(), items.len());
            let result = catch_unwind(AssertUnwindSafe(|| work(db, &rounds[round], &items[index])));
            results.push(((round, index), result.map_err(|payload| panic_message(&*payload).to_owned())));
        }
        IS_SHARING.set(was_sharing);
        results
    };
    let mut results = thread::scope(|scope| {
        // If a thread cannot be had, the others do its share.
        let spawn = |_| {
            let (db, work_through) = (db.clone(), &work_through);
            thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, move || work_through(&db)).ok()
        };
        let helpers: Vec<_> = (1..threads.min(items.len())).filter_map(spawn).collect();
        let mut results = work_through(db);
        results.extend(helpers.into_iter().flat_map(|helper| helper.join().expect("panics are caught")));
        results
    });
    progress.finish();
    results.sort_unstable_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Runs `work`, in which no [`map`] starts a thread. That is for work which would cost less than the threads.
pub(crate) fn on_this_thread<R>(work: impl FnOnce() -> R) -> R {
    let was_sharing = IS_SHARING.replace(true);
    let result = work();
    IS_SHARING.set(was_sharing);
    result
}

pub fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a query that it needed failed")
}

/// Neighbours mostly import the same modules, and threads that took them together would wait for each other.
fn spread(count: usize, threads: usize) -> Vec<usize> {
    let share = count.div_ceil(threads);
    (0..share).flat_map(|first| (first..count).step_by(share)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_that_run_together_lie_apart() {
        assert_eq!(spread(7, 3), [0, 3, 6, 1, 4, 2, 5]);
        assert_eq!(spread(2, 8), [0, 1]);
        assert!(spread(0, 1).is_empty());
    }

    #[test]
    fn a_panic_costs_only_its_item() {
        let db = semantics::fixture::Fixture::new("").db;
        let results =
            map(&db, &NoProgress, "Testing", &[1, 0, 2], |_, &item| if item == 0 { panic!("zero") } else { item });
        assert_eq!(results, [Ok(1), Err("zero".to_owned()), Ok(2)]);
    }
}
