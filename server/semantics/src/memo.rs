//! Lazy facts about declarations, which may depend on each other in circles.
//!
//! `T : IFoo<T.Element>` needs the bounds of `T` while one of them is being resolved. A question that
//! meets itself gets no answer, and what was worked out from that gap is used but not kept, until
//! the question itself is answered.

use std::cell::RefCell;
use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{OnceLock, RwLock};

use rustc_hash::FxHashMap;

/// Questions nested deeper than this get no answer.
const MAX_DEPTH: usize = 1_000;
/// After so many answers that could not be kept, a knot keeps them for itself, so that it takes linear time.
const MAX_PROVISIONAL: u32 = 5_000;

struct Open {
    questions: Vec<usize>,
    /// The outermost question that was met again, since the current one was opened.
    gap: usize,
    provisional: u32,
    /// Set once there are too many provisional answers, until the outermost question is answered.
    knot: Option<Knot>,
}

thread_local! {
    static OPEN: RefCell<Open> =
        const { RefCell::new(Open { questions: Vec::new(), gap: usize::MAX, provisional: 0, knot: None }) };
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Knot(u64);

impl Knot {
    fn new() -> Knot {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Knot(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// Who may use an answer again.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Validity {
    Final,
    /// It may be wrong, and caches are shared between threads and, for built-ins, between programs.
    Within(Knot),
    Provisional,
}

/// Runs a step of a recursion that is as deep as the user's program makes it.
pub(crate) fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, step)
}

/// How many questions are open.
pub(crate) fn depth() -> usize {
    OPEN.with_borrow(|open| open.questions.len())
}

/// Records that an unfinished answer of the question at this depth was used.
pub(crate) fn note_gap(depth: usize) {
    OPEN.with_borrow_mut(|open| open.gap = open.gap.min(depth));
}

/// Closes a question, also when salsa unwinds to cancel it.
struct Frame {
    depth: usize,
    outer_gap: usize,
}

impl Drop for Frame {
    fn drop(&mut self) {
        OPEN.with_borrow_mut(|open| {
            open.questions.truncate(self.depth);
            open.gap = if open.gap < self.depth { open.gap.min(self.outer_gap) } else { self.outer_gap };
            if self.depth == 0 {
                (open.provisional, open.knot) = (0, None);
            }
        });
    }
}

fn ask<T>(question: usize, answer: impl FnOnce() -> T) -> (T, Validity) {
    let frame = OPEN.with_borrow_mut(|open| {
        open.questions.push(question);
        Frame { depth: open.questions.len() - 1, outer_gap: std::mem::replace(&mut open.gap, usize::MAX) }
    });
    let value = with_stack(answer);
    let validity = OPEN.with_borrow_mut(|open| {
        if open.gap >= frame.depth {
            Validity::Final
        } else if open.provisional < MAX_PROVISIONAL {
            open.provisional += 1;
            Validity::Provisional
        } else {
            Validity::Within(*open.knot.get_or_insert_with(Knot::new))
        }
    });
    (value, validity)
}

/// Answers a question that has no cell of its own, and says whether to keep the answer. None if it is already open.
pub(crate) fn unless_open<T>(question: impl Hash, answer: impl FnOnce() -> T) -> Option<(T, bool)> {
    let question = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, question) as usize;
    match OPEN.with_borrow(|open| (open.questions.iter().rposition(|open| *open == question), open.questions.len())) {
        (Some(depth), _) => {
            note_gap(depth);
            None
        }
        (None, MAX_DEPTH..) => None,
        (None, _) => {
            let (value, validity) = ask(question, answer);
            Some((value, validity != Validity::Provisional))
        }
    }
}

pub(crate) struct Lazy<T>(OnceLock<T>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Lazy(OnceLock::new())
    }
}

impl<T: Clone> Lazy<T> {
    /// None if the answer depends on itself.
    pub(crate) fn get(&self, answer: impl FnOnce() -> T) -> Option<T> {
        if let Some(known) = self.0.get() {
            return Some(known.clone());
        }
        let (value, is_final) = unless_open(std::ptr::from_ref(self), answer)?;
        Some(if is_final { self.0.get_or_init(|| value).clone() } else { value })
    }
}

pub(crate) struct Cache<K, V>(RwLock<FxHashMap<K, (V, Validity)>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Clone> Cache<K, V> {
    /// The question may be asked again while it is open: `answer` must see to it that this ends.
    pub(crate) fn get(&self, key: K, answer: impl FnOnce() -> V) -> V {
        match self.0.read().expect("no writer panics").get(&key) {
            Some((known, Validity::Final)) => return known.clone(),
            Some((known, Validity::Within(knot))) if OPEN.with_borrow(|open| open.knot) == Some(*knot) => {
                note_gap(0);
                return known.clone();
            }
            _ => {}
        }
        let (value, validity) = ask(0, answer);
        if validity != Validity::Provisional {
            self.0.write().expect("no writer panics").insert(key, (value.clone(), validity));
        }
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_knot_keeps_stays_in_it() {
        let (root, cache) = (Lazy::default(), Cache::default());
        let copy_of_root = |key: u32| cache.get(key, || root.get(|| 0));
        root.get(|| {
            assert!((0..=MAX_PROVISIONAL).all(|key| copy_of_root(key).is_none()));
            assert_eq!(cache.get(MAX_PROVISIONAL, || Some(1)), None);
            7
        });
        assert_eq!(copy_of_root(MAX_PROVISIONAL), Some(7));
    }
}
