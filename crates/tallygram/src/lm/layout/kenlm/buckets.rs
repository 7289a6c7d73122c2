//! The search in KenLM's hash tables, of words and of n-grams alike.

use std::hint::select_unpredictable;

use crate::store::value_at;

/// The most buckets that a search looks at, so that a damaged table without an empty one is not
/// searched in full for every token.
const LONGEST_PROBE: usize = 1 << 20;

/// The first byte of `key`'s bucket, searching from the byte `at`.
#[inline(always)]
pub(crate) fn probe(table: &[u8], stride: usize, mut at: usize, key: u64) -> Option<usize> {
    for _ in 0..LONGEST_PROBE.min(table.len()) {
        match value_at::<u64>(table, at) {
            0 => break,
            found if found == key => return Some(at),
            _ => {
                at = if at + stride == table.len() {
                    0
                } else {
                    at + stride
                }
            }
        }
    }
    None
}

/// One step of [`probe`]: the next bucket's first byte, or `at` again if the search ends there.
#[inline(always)]
pub(crate) fn step(table: &[u8], stride: usize, at: usize, key: u64, taken: usize) -> usize {
    let found = value_at::<u64>(table, at);
    let goes_on = (found != 0) & (found != key) & (taken < LONGEST_PROBE.min(table.len()));
    select_unpredictable(
        goes_on,
        if at + stride == table.len() {
            0
        } else {
            at + stride
        },
        at,
    )
}
