//! What one thread has lately found in a table that all threads share.

use std::cell::Cell;

const SLOTS: usize = 1 << 10;

/// Even to read a shared table takes a lock, which the cores must pass between them. Most lookups repeat a recent one.
pub struct Recent<T>([Cell<Option<T>>; SLOTS]);

impl<T: Copy> Recent<T> {
    pub const fn new() -> Recent<T> {
        Recent([const { Cell::new(None) }; SLOTS])
    }

    /// The value that `is_wanted`, from `look_up` unless it was the last with a similar hash.
    #[inline]
    pub fn get(&self, hash: u64, is_wanted: impl FnOnce(T) -> bool, look_up: impl FnOnce() -> T) -> T {
        let slot = &self.0[hash as usize % SLOTS];
        match slot.get() {
            Some(recent) if is_wanted(recent) => recent,
            _ => {
                let found = look_up();
                slot.set(Some(found));
                found
            }
        }
    }
}

impl<T: Copy> Default for Recent<T> {
    fn default() -> Recent<T> {
        Recent::new()
    }
}
