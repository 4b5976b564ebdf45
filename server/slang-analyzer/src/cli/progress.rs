//! A counter on the terminal's last line, once the work has taken long enough for someone to wonder.

use std::io::{IsTerminal, Write, stderr};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use project::parallel::Progress;

const DELAY: Duration = Duration::from_millis(400);
const INTERVAL: Duration = Duration::from_millis(80);

pub(super) struct Counter {
    is_terminal: bool,
    /// None between activities.
    line: Mutex<Option<Line>>,
}

struct Line {
    next_draw: Instant,
    width: usize,
}

impl Counter {
    pub(super) fn new() -> Counter {
        Counter { is_terminal: stderr().is_terminal(), line: Mutex::new(None) }
    }
}

impl Progress for Counter {
    fn advance(&self, activity: &str, done: usize, total: usize) {
        if !self.is_terminal {
            return;
        }
        let Ok(mut line) = self.line.try_lock() else { return };
        let now = Instant::now();
        let line = line.get_or_insert(Line { next_draw: now + DELAY, width: 0 });
        if now >= line.next_draw {
            let text = format!("{activity} {done} of {total}");
            _ = write!(stderr(), "\r{text}");
            *line = Line { next_draw: now + INTERVAL, width: text.len() };
        }
    }

    fn finish(&self) {
        let line = self.line.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(Line { width: width @ 1.., .. }) = line {
            _ = write!(stderr(), "\r{:width$}\r", "");
        }
    }
}
