//! Caches for questions about declarations and types, which may depend on each other in cycles or without end.
//!
//! Invariant: a question gets the answer that it would get with empty caches, so no answer depends on what was
//! asked before, or on another thread. Three rules keep this.
//!
//! - **Cycles.** A question that meets itself gets a fallback. What is worked out from that is provisional, and is
//!   not cached. The answer at the head of the cycle is cached with the cycle's members, and is not used while one
//!   of them is open: starting from that member, the cycle is cut in another place.
//! - **Depth.** A program has only so many declarations, so questions about them nest freely. Types can grow for
//!   ever, so questions about them nest at most [`MAX_DEPTH`] deep. A cached answer counts with the depth that it
//!   took to find.
//! - **Limits.** Past that depth the whole chain of questions is abandoned, and nothing in it is cached. Its first
//!   question records that it exceeds the limit, and [`watch_limits`] sees this each time that the record is used.

mod stack;

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};
use std::sync::{OnceLock, RwLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

use self::stack::{Grounds, Kind, Question, Status};
pub(crate) use self::stack::{MAX_DEPTH, note_limit, note_oversized_type, set_partial_answer, watch_limits};

/// What ended an analysis. Where several did, the last of these is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Limit {
    /// Each of these four carries the limit's value.
    AssociatedPath(usize),
    Supertypes(usize),
    NestedInitialiser(usize),
    ParameterTypes(usize),
    /// [`MAX_DEPTH`], or the size of a type. They are one, since a growing type may reach either first.
    Growth,
}

/// Runs a step of a recursion that is as deep as the user's program makes it.
pub(crate) fn with_stack<T>(step: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 * 1024, 4 * 1024 * 1024, step)
}

/// Answers a question about types that has no cache. None if it depends on itself, or exceeds the limit.
pub(crate) fn guarded<T: Clone + 'static>(key: impl Hash, answer: impl FnOnce() -> T) -> Option<T> {
    let question = question(key);
    if stack::meets_itself(question) {
        return None;
    }
    let (value, _) = stack::evaluate(question, Kind::UncachedType, || Some(answer()), |_| false);
    value.flatten()
}

fn question(key: impl Hash) -> Question {
    Question(FxBuildHasher.hash_one(key))
}

struct Entry<T> {
    value: T,
    grounds: Grounds,
}

/// One fact about a declaration.
pub(crate) struct Lazy<T>(OnceLock<Entry<T>>);

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Lazy(OnceLock::new())
    }
}

impl<T: Clone + 'static> Lazy<T> {
    /// None if the answer depends on itself.
    pub(crate) fn get(&self, answer: impl FnOnce() -> T) -> Option<T> {
        self.find(answer, |_| false)
    }

    /// As [`Lazy::get`], but it lends an answer that it has. Threads that share an `Arc` take turns to count its users.
    #[inline]
    pub(crate) fn lend(&self, answer: impl FnOnce() -> T) -> Option<Cow<'_, T>> {
        match self.0.get() {
            Some(entry) if stack::try_reuse(&entry.grounds) => Some(Cow::Borrowed(&entry.value)),
            _ => self.work_out(answer, |_| false).map(Cow::Owned),
        }
    }

    /// `fallback` if the answer depends on itself. A long cycle takes linear time if each answer in it is its fallback.
    pub(crate) fn get_or(&self, fallback: T, answer: impl FnOnce() -> T) -> T
    where
        T: PartialEq,
    {
        self.find(answer, |value| *value == fallback).unwrap_or(fallback)
    }

    #[inline]
    fn find(&self, answer: impl FnOnce() -> T, is_fallback: impl FnOnce(&T) -> bool) -> Option<T> {
        match self.0.get() {
            Some(entry) if stack::try_reuse(&entry.grounds) => Some(entry.value.clone()),
            _ => self.work_out(answer, is_fallback),
        }
    }

    #[inline(never)]
    fn work_out(&self, answer: impl FnOnce() -> T, is_fallback: impl FnOnce(&T) -> bool) -> Option<T> {
        let question = question(std::ptr::from_ref(self));
        if stack::meets_itself(question) {
            return None;
        }
        let (value, status) = stack::evaluate(question, Kind::Declaration, answer, is_fallback);
        let value = value?;
        match status {
            Status::Final(grounds) => Some(self.0.get_or_init(|| Entry { value, grounds }).value.clone()),
            Status::Provisional => Some(value),
        }
    }
}

/// Answers by key. No lock is held while one is worked out, so two threads may both do that.
pub(crate) struct Cache<K, V>(RwLock<FxHashMap<K, Entry<V>>>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Cache(RwLock::default())
    }
}

impl<K: Eq + Hash, V: Clone + 'static> Cache<K, V> {
    /// For a question that leads to none of the other kinds, and so need not be watched.
    pub(crate) fn get_plain(&self, key: K, answer: impl FnOnce() -> V) -> V {
        match self.known(&key) {
            Some(known) => known,
            None => self.store(key, answer(), Status::Final(Grounds::NONE)),
        }
    }

    /// For a question that can lead to itself only through others, which cut the cycle.
    pub(crate) fn get(&self, key: K, answer: impl FnOnce() -> V) -> V {
        if let Some(known) = self.known(&key) {
            return known;
        }
        let (value, status) = stack::evaluate(self.question(&key), Kind::Derived, answer, |_| true);
        self.store(key, value.expect("only a question about types is abandoned"), status)
    }

    /// For a question about types. The default is the answer if it depends on itself, or exceeds the limit.
    pub(crate) fn get_or_default(&self, key: K, answer: impl FnOnce() -> V) -> V
    where
        V: Default,
    {
        if let Some(known) = self.known(&key) {
            return known;
        }
        let question = self.question(&key);
        if stack::meets_itself(question) {
            return V::default();
        }
        let (value, status) = stack::evaluate(question, Kind::CachedType, answer, |_| false);
        self.store(key, value.unwrap_or_default(), status)
    }

    /// For a question about types whose answer is built in steps. When it meets itself it gets what was last given
    /// to [`set_partial_answer`]. Until then it is simply asked again, and others must cut the cycle.
    pub(crate) fn get_in_steps(&self, key: K, answer: impl FnOnce() -> V) -> V
    where
        V: Default,
    {
        if let Some(known) = self.known(&key) {
            return known;
        }
        let question = self.question(&key);
        if let Some(partial) = stack::partial_answer(question) {
            return partial;
        }
        let (value, status) = stack::evaluate(question, Kind::CachedType, answer, |_| false);
        self.store(key, value.unwrap_or_default(), status)
    }

    fn question(&self, key: &K) -> Question {
        question((std::ptr::from_ref(self), key))
    }

    fn known(&self, key: &K) -> Option<V> {
        let entries = self.0.read().expect("no writer panics");
        let entry = entries.get(key)?;
        stack::try_reuse(&entry.grounds).then(|| entry.value.clone())
    }

    /// The first thread to finish wins: a slower one may have used answers that rest on the first's.
    fn store(&self, key: K, value: V, status: Status) -> V {
        let Status::Final(grounds) = status else { return value };
        let mut entries = self.0.write().expect("no writer panics");
        entries.entry(key).or_insert(Entry { value, grounds }).value.clone()
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Each cell's value is its own letter, then those of the cells that it reads.
    fn spell(cells: &[Lazy<String>], reads: &[&[usize]], index: usize) -> String {
        let answer = || {
            let read: String = reads[index].iter().map(|other| spell(cells, reads, *other)).collect();
            format!("{}{read}", char::from(b'a' + index as u8))
        };
        cells[index].get(answer).unwrap_or_else(|| "?".to_owned())
    }

    fn cells<T>(count: usize) -> Vec<Lazy<T>> {
        (0..count).map(|_| Lazy::default()).collect()
    }

    #[test]
    fn a_cycle_is_cut_where_it_is_entered_whatever_was_asked_before() {
        let reads: &[&[usize]] = &[&[1], &[2], &[0], &[1]];
        for first in 0..reads.len() {
            let cells = cells(reads.len());
            spell(&cells, reads, first);
            let answers: Vec<_> = (0..reads.len()).map(|index| spell(&cells, reads, index)).collect();
            assert_eq!(answers, ["abc?", "bca?", "cab?", "dbca?"]);
        }
    }

    #[test]
    fn a_ring_of_fallbacks_takes_linear_time() {
        fn value(cells: &[Lazy<bool>], index: usize, runs: &Cell<usize>) -> bool {
            cells[index].get_or(false, || {
                runs.set(runs.get() + 1);
                value(cells, (index + 1) % cells.len(), runs)
            })
        }
        let (cells, runs) = (cells(3_000), Cell::new(0));
        assert!((0..cells.len()).all(|index| !value(&cells, index, &runs)));
        assert!(runs.get() <= 2 * cells.len(), "{runs:?}");
    }

    #[test]
    fn a_dense_cycle_ends_and_leaves_nothing_behind() {
        fn count(cells: &[Lazy<u64>], index: usize) -> u64 {
            let answer = || (0..cells.len()).fold(index as u64, |sum, other| sum.wrapping_add(count(cells, other)));
            cells[index].get(answer).unwrap_or(1)
        }
        let (warm, cold) = (cells(20), cells(20));
        count(&warm, 0);
        assert_eq!(count(&warm, 7), count(&cold, 7));
    }

    fn countdown(cache: &Cache<usize, bool>, from: usize) -> (bool, Option<Limit>) {
        fn reaches_zero(cache: &Cache<usize, bool>, from: usize) -> bool {
            cache.get_or_default(from, || from == 0 || reaches_zero(cache, from - 1))
        }
        watch_limits(|| reaches_zero(cache, from))
    }

    #[test]
    fn the_depth_limit_is_met_whatever_was_asked_before() {
        let (within, beyond) = (MAX_DEPTH - 1, MAX_DEPTH);
        for first in [0, MAX_DEPTH / 2, within, beyond, 3 * MAX_DEPTH] {
            let cache = Cache::default();
            countdown(&cache, first);
            assert_eq!(countdown(&cache, beyond), (false, Some(Limit::Growth)));
            assert_eq!(countdown(&cache, within), (true, None));
        }
    }
}
