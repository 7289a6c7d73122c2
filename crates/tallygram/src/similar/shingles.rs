//! Words and runs of words as 64-bit keys, and the similarity of two sets of them.

use hashbrown::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::random::scramble;

/// How many bytes [`Tokens::padded_from`](crate::text::Tokens::padded_from) always gives.
const WINDOW_BYTES: usize = 16;
/// The length of the shingles of a text that has too few words for a whole one.
const SHORT_LENGTH: usize = 2;
/// An odd number with well-mixed bits, by which a run's key is multiplied before each further word.
const RUN_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// The key of the word made of the first `len` of `padded`, which holds at least a window.
#[inline(always)]
pub(crate) fn word_key(padded: &[u8], len: usize) -> u64 {
    match padded.first_chunk::<WINDOW_BYTES>() {
        // One path for nearly all words, since the processor cannot foresee their lengths.
        Some(window) if len < WINDOW_BYTES => {
            let bytes = u128::from_le_bytes(*window) & ((1 << (8 * len)) - 1);
            let high = (bytes >> u64::BITS) as u64 | (len as u64) << 56;
            scramble(bytes as u64 ^ scramble(high))
        }
        _ => xxh3_64(&padded[..len]),
    }
}

/// Fills `shingles` with the key of each run of `length` words, repeats included. A shorter text
/// has pairs of words, or its one word.
pub(super) fn fill_shingles(words: &[u64], length: usize, shingles: &mut Vec<u64>) {
    shingles.clear();
    let length = if words.len() >= length {
        length
    } else {
        words.len().min(SHORT_LENGTH)
    };
    if length > 0 {
        shingles.extend(run_keys(words, length));
    }
}

/// The key of each run of `length` words, of which there must be one. A run is a polynomial in the
/// multiplier, so the next takes one word out and one in.
#[inline(always)]
pub(crate) fn run_keys<W: Copy + Into<u64>>(
    words: &[W],
    length: usize,
) -> impl Iterator<Item = u64> {
    let (opening, last_words) = words.split_at(length - 1);
    let first_weight = RUN_MULTIPLIER.wrapping_pow(opening.len() as u32);
    let extend = |run: u64, &word: &W| run.wrapping_mul(RUN_MULTIPLIER).wrapping_add(word.into());
    let mut run = opening.iter().fold(0, extend);
    words.iter().zip(last_words).map(move |(&first, last)| {
        let whole = extend(run, last);
        run = whole.wrapping_sub(first_weight.wrapping_mul(first.into()));
        whole
    })
}

/// One text's shingles, with which those of others are compared.
#[derive(Default)]
pub(super) struct ShingleSet {
    /// For each, the number of the last comparison that met it, so that a repeat counts once.
    last_met: HashMap<u64, u32>,
    comparisons: u32,
    /// The other text's shingles that this one lacks.
    foreign: Vec<u64>,
    distinct_foreign: HashSet<u64>,
}

impl ShingleSet {
    pub fn reset(&mut self, shingles: &[u64]) {
        self.comparisons = 0;
        self.last_met.clear();
        // Clearing takes as long as the table is large, so one huge text must not leave it so.
        self.last_met.shrink_to(16 * shingles.len().max(64));
        self.distinct_foreign.clear();
        self.distinct_foreign.shrink_to(16 * shingles.len().max(64));
        self.last_met
            .extend(shingles.iter().map(|&shingle| (shingle, 0)));
    }

    /// Whether its Jaccard similarity to the set of `other` is at least `least`.
    pub fn is_similar(&mut self, other: &[u64], least: f64) -> bool {
        let own = self.last_met.len();
        // Division rounds as the parser does, so 3 of 5 reaches 0.6.
        let reaches = |shared: usize, all: usize| shared as f64 / all as f64 >= least;
        if !reaches(other.len(), own) {
            return false;
        }
        self.comparisons += 1;
        self.foreign.clear();
        let mut shared = 0;
        for shingle in other {
            match self.last_met.get_mut(shingle) {
                Some(last_met) => {
                    shared += usize::from(*last_met != self.comparisons);
                    *last_met = self.comparisons;
                }
                None => self.foreign.push(*shingle),
            }
        }
        self.distinct_foreign.clear();
        for &shingle in &self.foreign {
            if !reaches(shared, own + self.distinct_foreign.len()) {
                return false;
            }
            self.distinct_foreign.insert(shingle);
        }
        reaches(shared, own + self.distinct_foreign.len())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn shingles(words: &[u64]) -> Vec<u64> {
        let keys: Vec<u64> = words.iter().map(|&word| scramble(word + 1)).collect();
        let mut shingles = Vec::new();
        fill_shingles(&keys, 3, &mut shingles);
        shingles
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn similarity_is_that_of_the_sets_of_runs(
            one in prop::collection::vec(0u64..3, 3..30),
            other in prop::collection::vec(0u64..3, 3..30),
        ) {
            let ours: BTreeSet<_> = one.windows(3).collect();
            let theirs: BTreeSet<_> = other.windows(3).collect();
            let jaccard = (&ours & &theirs).len() as f64 / (&ours | &theirs).len() as f64;
            let mut set = ShingleSet::default();
            set.reset(&shingles(&one));
            prop_assert!(set.is_similar(&shingles(&other), jaccard));
            prop_assert!(!set.is_similar(&shingles(&other), jaccard + 1e-9));
        }
    }
}
