//! The thread that scans the workspace, and notices changes on disk.
//!
//! It polls as well, because not every client watches files, and none watches a search path outside the workspace.

use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use project::{Host, Root, Tree};

use super::state::Event;

const SHORTEST_REST: Duration = Duration::from_secs(1);
/// It rests this many times as long as a poll takes, so that a huge workspace costs no more than a small one.
const REST_PER_POLL: u32 = 100;

pub(super) struct Scan {
    pub(super) number: u64,
    pub(super) roots: Vec<Root>,
}

pub(super) fn start(host: Arc<Host>, events: Sender<Event>) -> Sender<Scan> {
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
            let changed = host.disk.take_changed();
            let is_due = asked.is_some() || !changed.is_empty() || tree.as_ref().is_some_and(|tree| tree.is_stale());
            rest = SHORTEST_REST.max(start.elapsed() * REST_PER_POLL);
            if !is_due {
                continue;
            }
            _ = events.send(Event::Changed(changed));
            current = asked.unwrap_or(current);
            let scanned = Arc::new(Tree::scan(current.roots.clone()));
            scanned.include_index();
            let differs = tree.replace(scanned.clone()).is_none_or(|before| !before.is_like(&scanned));
            _ = events.send(Event::Scanned { number: current.number, tree: differs.then_some(scanned) });
        }
    });
    sender
}
