//! KenLM's probing structure: for each order, a hash table keyed by a hash of the whole n-gram.

use super::buckets::{probe, step};
use super::words::Numbering;
use crate::lm::layout::blocks::Block;
use crate::lm::layout::level::{Entry, Level, Search};
use crate::machine::probes::Probes;
use crate::machine::vector::prefetch;
use crate::store::value_at;

pub(crate) fn buckets_for(entries: usize, multiplier: f32) -> usize {
    // The product is rounded as an f32, which matters from a few million entries on.
    ((multiplier * entries as f32) as usize).max(entries + 1)
}

/// The key of an n-gram with one more word in front. A unigram's key is its word.
#[inline(always)]
pub(crate) fn extend_key(key: u64, word: u32) -> u64 {
    key.wrapping_mul(8_978_948_897_894_561_157)
        ^ (u64::from(word) + 1).wrapping_mul(17_894_857_484_156_487_943)
}

/// Here a block is no range. It holds an n-gram's key, inverted so that only "no longer n-gram ends
/// in this one" is zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Probing<'a> {
    pub(crate) table: &'a [u8],
    pub(crate) stride: usize,
    pub(crate) slots: usize,
    pub(crate) is_highest: bool,
    pub(crate) numbering: Numbering,
}

impl Probing<'_> {
    /// The entry whose values start at the byte `at`.
    #[inline(always)]
    fn values(self, at: usize, key: u64) -> Entry {
        let [flagged, backoff]: [f32; 2] = if self.is_highest {
            [value_at(self.table, at), 0.0]
        } else {
            value_at(self.table, at)
        };
        let block = bytemuck::cast(!key * u64::from(flagged.is_sign_positive()));
        Entry {
            log10_probability: -flagged.abs(),
            log10_backoff: backoff,
            block,
            ..Entry::default()
        }
    }
}

impl Level for Probing<'_> {
    const REVERSED: bool = true;

    /// The longer n-gram's key, and its home bucket.
    #[inline(always)]
    fn aim(self, block: Block, word: u32) -> (Block, u32) {
        let key = extend_key(
            !bytemuck::cast::<_, u64>(block),
            self.numbering.theirs(word),
        );
        (bytemuck::cast(key), (key % self.slots as u64) as u32)
    }

    fn slots(self) -> usize {
        self.slots
    }

    /// Only unigrams can be had by their slot.
    #[inline(always)]
    fn entry(self, slot: usize) -> Option<Entry> {
        let word = self.numbering.theirs(slot as u32);
        (slot < self.slots).then(|| self.values(word as usize * self.stride, word.into()))
    }

    #[inline(always)]
    fn find(self, key: Block, home: u32) -> Option<Entry> {
        let key = bytemuck::cast(key);
        probe(self.table, self.stride, home as usize * self.stride, key)
            .map(|at| self.values(at + 8, key))
    }

    #[inline(always)]
    fn find_all(
        self,
        searches: &[Search],
        probes: &mut Probes,
        mut take: impl FnMut(&Search, bool, Entry),
    ) {
        let places = probes.run(
            searches.len(),
            |index| searches[index].word as usize * self.stride,
            |at| prefetch(self.table, at + 8),
            |index, at, taken| {
                step(
                    self.table,
                    self.stride,
                    at,
                    bytemuck::cast(searches[index].block),
                    taken,
                )
            },
        );
        for (search, &at) in searches.iter().zip(places) {
            let key = bytemuck::cast(search.block);
            take(
                search,
                (value_at::<u64>(self.table, at) == key) & (key != 0),
                self.values(at + 8, key),
            );
        }
    }

    #[inline(always)]
    fn prefetch_unigram(self, word: u32) {
        prefetch(self.table, word as usize * self.stride);
    }

    #[inline(always)]
    fn prefetch(self, _: Block, home: u32) {
        prefetch(self.table, home as usize * self.stride);
        prefetch(self.table, home as usize * self.stride + 48);
    }
}
