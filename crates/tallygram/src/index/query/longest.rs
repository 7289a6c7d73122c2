//! The longest run of a text that occurs in the corpus, in time near linear in the text's length.
//!
//! A search from every token would take quadratic time where much of the text occurs. So only
//! *windows* one token longer than the best run so far are tried. If one does not occur, no better
//! run holds its shortest end that does not occur either, and the next window starts within that.

use std::collections::HashSet;
use std::ops::Range;

use crate::index::layout::Shards;

/// The prime modulo which windows are hashed.
const MODULUS: u64 = (1 << 61) - 1;
/// Any large number below that serves as the base. This is from the fractional bits of π.
const BASE: u64 = 0x043F_6A88_85A3_08D3;

/// The first of the longest runs of `words` that occur, if they have more than `to_beat` tokens.
pub(super) fn longer_run(
    shards: &Shards<'_>,
    words: &[u32],
    to_beat: usize,
) -> Option<Range<usize>> {
    if words.len() <= to_beat {
        return None;
    }
    let hashes = WindowHashes::of(words);
    // In a text that repeats itself, the same window would fail at every turn, each time at length.
    let mut failed = HashSet::new();
    let mut best = None;
    let mut window_len = to_beat + 1;
    let mut start = 0;
    while start + window_len <= words.len() {
        let end = start + window_len;
        let hash = hashes.of_window(start..end);
        if failed.contains(&hash) {
            start += 1;
            continue;
        }
        let occurring_end = shards.longest_suffix(&words[start..end]);
        if occurring_end == window_len {
            let len = shards.longest_prefix(&words[start..]).max(window_len);
            best = Some(start..start + len);
            window_len = len + 1;
            start += 1;
        } else {
            failed.insert(hash);
            start = end - occurring_end;
        }
    }
    best
}

/// Gives any window's polynomial hash at once (Karp and Rabin, 1987).
struct WindowHashes {
    /// The hash of each start of the text, from the empty one on.
    prefixes: Vec<u64>,
    powers: Vec<u64>,
}

impl WindowHashes {
    fn of(words: &[u32]) -> Self {
        let mut prefixes = vec![0];
        let mut powers = vec![1];
        for (index, &word) in words.iter().enumerate() {
            prefixes.push((times(prefixes[index], BASE) + u64::from(word)) % MODULUS);
            powers.push(times(powers[index], BASE));
        }
        Self { prefixes, powers }
    }

    fn of_window(&self, window: Range<usize>) -> u64 {
        let before = times(self.prefixes[window.start], self.powers[window.len()]);
        (self.prefixes[window.end] + MODULUS - before) % MODULUS
    }
}

fn times(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(MODULUS)) as u64
}
