//! The keys and grams of sentences that stand for several copies.
//!
//! A token is sorted once whatever its weight, which its key carries. The sum of all weights may
//! then pass 32 bits. Only the count of each n-gram above order 1 must not.

use hashbrown::HashMap;

use super::gram::Gram;
use super::key::SortKey;
use super::packing::KeyPacking;
use super::scatter::KeyMaker;
use super::tags::{TagPacking, TaggedBlock};
use crate::{Error, Result};

const MOST_OCCURRENCES: u64 = u32::MAX as u64;

const TOO_FREQUENT: Error = Error::Limit {
    what: "weighted occurrences of one pair of tokens",
    limit: MOST_OCCURRENCES,
    remedy: "divide the weights by 10 or 100, and round them",
};

/// Its tags have some bits, and no groups.
#[derive(Clone, Copy)]
pub(super) struct WeightedPacking {
    pub keys: KeyPacking,
    pub tags: TagPacking,
}

impl<'a> KeyMaker<TaggedBlock<'a>> for WeightedPacking {
    #[inline(always)]
    fn for_each_key<K: SortKey>(self, blocks: &[TaggedBlock<'a>], mut each: impl FnMut(u32, K)) {
        for block in blocks {
            for (sentence, tag) in block.sentences() {
                self.keys.for_each_key(&[sentence], |newest_field, key| {
                    each(newest_field, self.tags.tagged(key, tag));
                });
            }
        }
    }
}

impl WeightedPacking {
    /// Writes a gram for each run of keys that differ only in weight, and returns how many there are.
    pub fn count_sorted_keys<K: SortKey>(self, keys: &[K], grams: &mut [Gram]) -> Result<usize> {
        let untagged = |key: K| key.shift_down(self.tags.bits());
        let mut total = 0;
        let mut has_overflowed = false;
        let runs = keys.chunk_by(|&a, &b| untagged(a) == untagged(b));
        let counted_keys = runs.map(|run| {
            let weights = run.iter().map(|&key| self.tags.tag_of(key).weight);
            let count: u64 = weights.map(u64::from).sum();
            total += count;
            has_overflowed |= count > MOST_OCCURRENCES;
            (untagged(run[0]), count as u32)
        });
        let distinct = self.keys.write_grams(counted_keys, grams);
        if has_overflowed || total > MOST_OCCURRENCES && !bigrams_fit(&grams[..distinct]) {
            return Err(TOO_FREQUENT);
        }
        Ok(distinct)
    }
}

/// Whether every bigram's count has 32 bits. No longer n-gram is more frequent than its last two words.
fn bigrams_fit(partition: &[Gram]) -> bool {
    let count_of = |gram: &Gram| u64::from(gram.count);
    for after_one_word in partition.chunk_by(|_, gram| gram.shared_len > 0) {
        if after_one_word.iter().map(count_of).sum::<u64>() <= MOST_OCCURRENCES {
            continue;
        }
        let mut counts = HashMap::<u32, u64>::new();
        for gram in after_one_word {
            *counts.entry(gram.word).or_default() += count_of(gram);
        }
        if counts.values().any(|&count| count > MOST_OCCURRENCES) {
            return false;
        }
    }
    true
}
