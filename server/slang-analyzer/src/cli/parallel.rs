//! Running a query for many items at once.

use std::io::{IsTerminal, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use semantics::{Database, Db};

use crate::{STACK_SIZE, panic_message};

/// The results in the items' order. Where the work panicked, the result is the panic's message.
pub(super) fn map<T: Sync, R: Send>(
    db: &Database,
    activity: &'static str,
    items: &[T],
    work: impl Fn(&dyn Db, &T) -> R + Sync,
) -> Vec<Result<R, String>> {
    let threads = if items.len() > 1 { thread::available_parallelism().map_or(1, usize::from) } else { 1 };
    let order = spread(items.len(), threads);
    let next = AtomicUsize::new(0);
    let progress = Progress::new(activity, items.len());
    let work_through = |db: &Database| {
        let mut results = Vec::new();
        loop {
            let done = next.fetch_add(1, Ordering::Relaxed);
            let Some(&index) = order.get(done) else { return results };
            progress.show(done);
            let result = catch_unwind(AssertUnwindSafe(|| work(db, &items[index])));
            results.push((index, result.map_err(|payload| panic_message(&*payload).to_owned())));
        }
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
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Neighbours mostly import the same modules, and threads that took them together would wait for each other.
fn spread(count: usize, threads: usize) -> Vec<usize> {
    let share = count.div_ceil(threads);
    (0..share).flat_map(|first| (first..count).step_by(share)).collect()
}

/// A counter on the terminal's last line, once the work has taken long enough for someone to wonder.
struct Progress {
    activity: &'static str,
    total: usize,
    /// When to draw next, and how wide the line now is. None without a terminal.
    line: Option<Mutex<(Instant, usize)>>,
}

impl Progress {
    const DELAY: Duration = Duration::from_millis(400);
    const INTERVAL: Duration = Duration::from_millis(80);

    fn new(activity: &'static str, total: usize) -> Progress {
        let is_wanted = total > 1 && std::io::stderr().is_terminal();
        Progress { activity, total, line: is_wanted.then(|| Mutex::new((Instant::now() + Self::DELAY, 0))) }
    }

    fn show(&self, done: usize) {
        let Some(Ok(mut line)) = self.line.as_ref().map(Mutex::try_lock) else { return };
        if Instant::now() >= line.0 {
            let text = format!("{} {done} of {}", self.activity, self.total);
            _ = write!(std::io::stderr(), "\r{text}");
            *line = (Instant::now() + Self::INTERVAL, text.len());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(Ok(&mut (_, width @ 1..))) = self.line.as_mut().map(Mutex::get_mut) {
            _ = write!(std::io::stderr(), "\r{:width$}\r", "");
        }
    }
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
        let results = map(&db, "Testing", &[1, 0, 2], |_, &item| if item == 0 { panic!("zero") } else { item });
        assert_eq!(results, [Ok(1), Err("zero".to_owned()), Ok(2)]);
    }
}
