//! The search in KenLM's hash tables, of words and of n-grams alike: linear probing.

use std::hint::select_unpredictable;

use crate::store::value_at;

/// A bucket starts with its key, and its values follow.
pub(crate) const KEY_BYTES: usize = size_of::<u64>();

/// The key of an empty bucket.
const EMPTY: u64 = 0;

/// The most buckets that a search looks at, so that a damaged table without an empty one is not
/// searched in full for every token.
const LONGEST_PROBE: usize = 1 << 20;

/// A hash table. Its methods know a bucket by the offset of its first byte.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Buckets<'a> {
    pub bytes: &'a [u8],
    pub count: usize,
    pub bucket_bytes: usize,
}

impl Buckets<'_> {
    /// The bucket at which the search for `key` begins.
    #[inline(always)]
    pub(super) fn home(self, key: u64) -> usize {
        (key % self.count as u64) as usize * self.bucket_bytes
    }

    #[inline(always)]
    pub(super) fn holds(self, at: usize, key: u64) -> bool {
        (self.key_at(at) == key) & (key != EMPTY)
    }

    /// The bucket of `key`, searching from its `home`.
    #[inline(always)]
    pub(super) fn find(self, home: usize, key: u64) -> Option<usize> {
        let mut at = home;
        for _ in 0..self.most_steps() {
            let found = self.key_at(at);
            if found == EMPTY {
                break;
            }
            if found == key {
                return Some(at);
            }
            at = self.next(at);
        }
        None
    }

    /// One step of [`find`](Self::find), without a branch: the next bucket, or `at` again if the search ends there.
    #[inline(always)]
    pub(super) fn step(self, at: usize, key: u64, steps_taken: usize) -> usize {
        let found = self.key_at(at);
        let goes_on = (found != EMPTY) & (found != key) & (steps_taken < self.most_steps());
        select_unpredictable(goes_on, self.next(at), at)
    }

    #[inline(always)]
    fn key_at(self, at: usize) -> u64 {
        value_at(self.bytes, at)
    }

    #[inline(always)]
    fn next(self, at: usize) -> usize {
        let next = at + self.bucket_bytes;
        if next == self.bytes.len() { 0 } else { next }
    }

    #[inline(always)]
    fn most_steps(self) -> usize {
        LONGEST_PROBE.min(self.bytes.len())
    }
}
