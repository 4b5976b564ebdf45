//! The thread that scans the workspace, and notices changes on disk.
//!
//! It polls as well, because not every client watches files, and none watches a search path outside the workspace.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use project::{Disk, Root, Tree};

const SHORTEST_REST: Duration = Duration::from_secs(1);
/// It rests this many times as long as a poll takes, so that a huge workspace costs no more than a small one.
const REST_PER_POLL: u32 = 100;

pub(super) struct Scan {
    pub(super) number: u64,
    pub(super) roots: Vec<Root>,
}

pub(super) enum Report {
    /// These files have changed on disk.
    Changed(Vec<Utf8PathBuf>),
    /// With the tree, if it differs from the last.
    Scanned { number: u64, tree: Option<Arc<Tree>> },
}

pub(super) fn start(disk: Arc<Disk>, report: impl Fn(Report) + Send + 'static) -> Sender<Scan> {
    let (sender, scans) = channel::<Scan>();
    super::spawn("indexer", move || {
        let mut current = Scan { number: 0, roots: Vec::new() };
        let mut tree: Option<Arc<Tree>> = None;
        let mut rest = SHORTEST_REST;
        loop {
            let asked = match scans.recv_timeout(rest) {
                Ok(first) => Some(scans.try_iter().last().unwrap_or(first)),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let start = Instant::now();
            let changed = disk.take_changed();
            let is_due = asked.is_some() || !changed.is_empty() || tree.as_ref().is_some_and(|tree| tree.is_stale());
            rest = SHORTEST_REST.max(start.elapsed() * REST_PER_POLL);
            if !is_due {
                continue;
            }
            report(Report::Changed(changed));
            current = asked.unwrap_or(current);
            let scanned = Arc::new(Tree::scan(disk.clone(), current.roots.clone()));
            scanned.include_index();
            let differs = tree.replace(scanned.clone()).is_none_or(|before| !before.is_like(&scanned));
            report(Report::Scanned { number: current.number, tree: differs.then_some(scanned) });
        }
    });
    sender
}
