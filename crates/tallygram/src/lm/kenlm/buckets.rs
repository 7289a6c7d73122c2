//! The search in KenLM's hash tables, of words and of n-grams alike.

use crate::store::value_at;

/// The most buckets that a search looks at, so that a damaged table without an empty one is not
/// searched in full for every token.
const LONGEST_PROBE: usize = 1 << 20;

/// The first byte of `key`'s bucket, searching from the byte `at`.
#[inline(always)]
pub(super) fn probe(table: &[u8], stride: usize, mut at: usize, key: u64) -> Option<usize> {
    for _ in 0..LONGEST_PROBE.min(table.len()) {
        match value_at::<u64>(table, at) {
            0 => break,
            found if found == key => return Some(at),
            _ => at = if at + stride == table.len() { 0 } else { at + stride },
        }
    }
    None
}
