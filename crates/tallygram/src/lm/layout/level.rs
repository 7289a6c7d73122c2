//! One order's n-grams, whatever their layout.

use super::blocks::{Block, Slot};
use crate::machine::probes::Probes;
use crate::machine::vector::prefetch;

/// How many searches' slots are prefetched at a time, one such burst ahead of their turn. A
/// prefetch waits for its page to be looked up, and the processor overlaps those waits only if no
/// unforeseeable branch lies between them.
const BURST: usize = 16;

/// A word to look for in a block that is not empty.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Search {
    /// Whatever the caller knows it by.
    pub position: u32,
    pub word: u32,
    pub block: Block,
}

/// An n-gram as it is read from its level.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub slot: u32,
    pub word: u32,
    /// NaN in a placeholder.
    pub log10_probability: f32,
    pub log10_backoff: f32,
    /// Its continuations in the next level.
    pub block: Block,
}

/// Whatever a damaged level holds, these methods end and stay in bounds.
pub(crate) trait Level: Copy {
    /// Whether a block holds the words that come before an n-gram, as in KenLM, and not after it.
    const REVERSED: bool = false;

    /// What to hand to [`prefetch`](Self::prefetch) and [`find`](Self::find) to look for `word` in `block`.
    #[inline(always)]
    fn aim(self, block: Block, word: u32) -> (Block, u32) {
        (block, word)
    }

    fn slots(self) -> usize;
    /// `None` for a slot that is empty or out of bounds. A unigram's slot is its word.
    fn entry(self, slot: usize) -> Option<Entry>;
    fn find(self, block: Block, word: u32) -> Option<Entry>;
    /// Starts loading what [`find`](Self::find) will read.
    fn prefetch(self, block: Block, word: u32);

    /// Hands `take` searches with entries, and whether each is the entry sought, so that it need not
    /// branch. Only a reversed level is sure to keep their order.
    #[inline(always)]
    fn find_all(
        self,
        searches: &[Search],
        _: &mut Probes,
        mut take: impl FnMut(&Search, bool, Entry),
    ) {
        let fetch = |search: &Search| self.prefetch(search.block, search.word);
        searches.iter().take(BURST).for_each(fetch);
        for (index, search) in searches.iter().enumerate() {
            if index % BURST == 0 {
                searches
                    .iter()
                    .skip(index + BURST)
                    .take(BURST)
                    .for_each(fetch);
            }
            let entry = self.find(search.block, search.word);
            take(search, entry.is_some(), entry.unwrap_or_default());
        }
    }

    /// Starts loading a unigram.
    #[inline(always)]
    fn prefetch_unigram(self, word: u32) {
        self.prefetch(
            Block {
                start: word,
                capacity: 1,
            },
            0,
        );
    }

    /// A block's entries, in no fixed order.
    fn entries(self, block: Block) -> impl Iterator<Item = Entry> {
        let range = block.range();
        (range.start..range.end.min(self.slots())).filter_map(move |slot| self.entry(slot))
    }
}

#[inline(always)]
fn entry_of(slot: usize, content: impl Slot) -> Entry {
    let node = content.node();
    let (log10_probability, log10_backoff) = (node.log10_probability, node.log10_backoff);
    Entry {
        slot: slot as u32,
        word: node.word(),
        log10_probability,
        log10_backoff,
        block: node.block(),
    }
}

impl<S: Slot> Level for &[S] {
    fn slots(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn entry(self, slot: usize) -> Option<Entry> {
        self.get(slot)
            .filter(|content| !content.node().is_empty())
            .map(|&content| entry_of(slot, content))
    }

    #[inline(always)]
    fn find(self, block: Block, word: u32) -> Option<Entry> {
        block
            .find(self, word)
            .map(|slot| entry_of(slot, self[slot]))
    }

    #[inline(always)]
    fn find_all(
        self,
        searches: &[Search],
        probes: &mut Probes,
        mut take: impl FnMut(&Search, bool, Entry),
    ) {
        probes.run(
            searches.len(),
            |index| searches[index].block.home(searches[index].word),
            |at| prefetch(self, at),
            #[inline(always)]
            |index, at, taken| {
                let (search, Some(&slot)) = (&searches[index], self.get(at)) else {
                    return at;
                };
                take(
                    search,
                    slot.node().word() == search.word,
                    entry_of(at, slot),
                );
                search.block.step(slot.node(), search.word, at, taken)
            },
        );
    }

    #[inline(always)]
    fn prefetch_unigram(self, word: u32) {
        prefetch(self, word as usize);
    }

    #[inline(always)]
    fn prefetch(self, block: Block, word: u32) {
        let home = block.home(word);
        prefetch(self, home);
        prefetch(
            self,
            (home + block.capacity.min(4) as usize).wrapping_sub(1),
        );
    }
}
