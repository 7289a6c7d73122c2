//! The keys and grams of sentences that stand for several copies.
//!
//! A token is sorted once whatever its weight, which its key carries.

use super::gram::Gram;
use super::key::SortKey;
use super::packing::KeyPacking;
use super::scatter::KeyMaker;
use super::tags::{TagPacking, TaggedBlock};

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
    pub fn count_sorted_keys<K: SortKey>(self, keys: &[K], grams: &mut [Gram]) -> usize {
        let untagged = |key: K| key.shift_down(self.tags.bits());
        let runs = keys.chunk_by(|&a, &b| untagged(a) == untagged(b));
        let counted_keys = runs.map(|run| {
            let weights = run.iter().map(|&key| self.tags.tag_of(key).weight);
            (untagged(run[0]), weights.sum())
        });
        self.keys.write_grams(counted_keys, grams)
    }
}
