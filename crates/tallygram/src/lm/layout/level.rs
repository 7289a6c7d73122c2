//! One order's n-grams, in any layout that keeps them in blocks of slots.

use super::blocks::{Block, Slot};
use crate::machine::probes::Probes;
use crate::machine::vector::prefetch;

/// How many searches' slots are prefetched at a time, one such burst ahead of their turn. A
/// prefetch waits for its page to be looked up, and the processor overlaps those waits only if no
/// unforeseeable branch lies between them.
const BURST: usize = 16;

/// How many slots from a word's home are prefetched: one cache line's worth of nodes.
const PREFETCHED_SLOTS: u32 = 4;

/// The log10 probability that KenLM gives a word that an ARPA file does not list.
const LOG10_UNLISTED: f32 = -100.0;

/// An n-gram as it is read from its slot.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub slot: usize,
    pub word: u32,
    /// NaN in a placeholder.
    pub log10_probability: f32,
    pub log10_backoff: f32,
    /// Its continuations in the next level.
    pub block: Block,
}

/// All that scoring needs of an n-gram that was found, in any layout.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Match<Cursor> {
    /// NaN in a placeholder.
    pub log10_probability: f32,
    pub log10_backoff: f32,
    /// What the next level needs to find the n-grams that are one word longer.
    pub cursor: Cursor,
}

impl From<Entry> for Match<Block> {
    #[inline(always)]
    fn from(entry: Entry) -> Self {
        Self {
            log10_probability: entry.log10_probability,
            log10_backoff: entry.log10_backoff,
            cursor: entry.block,
        }
    }
}

/// The log10 probability that a unigram is scored with, given the one that is stored.
#[inline(always)]
pub(crate) fn or_unlisted(log10_probability: f32) -> f32 {
    if log10_probability.is_nan() {
        LOG10_UNLISTED
    } else {
        log10_probability
    }
}

/// A word to look for, from a cursor that leads somewhere.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Search<Cursor = Block> {
    /// Whatever the caller knows it by.
    pub position: u32,
    pub word: u32,
    pub cursor: Cursor,
}

/// A level whose cursor is a [`Block`]. Whatever a damaged one holds, these methods end and stay in
/// bounds.
pub(crate) trait Level: Copy {
    fn slots(self) -> usize;

    /// `None` for a slot that is empty or out of bounds. A unigram's slot is its word.
    fn entry(self, slot: usize) -> Option<Entry>;

    fn find(self, block: Block, word: u32) -> Option<Entry>;

    /// Starts loading what [`find`](Self::find) will read.
    fn prefetch(self, block: Block, word: u32);

    /// Hands `take` a search's position, an entry, and whether that is the entry sought, so that it
    /// need not branch. A search may be handed over several times, and its last entry decides. One
    /// that fails need not be handed over at all.
    ///
    /// This default hands over each search once, in order.
    #[inline(always)]
    fn find_all(self, searches: &[Search], _: &mut Probes, mut take: impl FnMut(u32, bool, Entry)) {
        for search in searches.iter().take(BURST) {
            self.prefetch(search.cursor, search.word);
        }
        for (index, search) in searches.iter().enumerate() {
            if index % BURST == 0 {
                for ahead in searches.iter().skip(index + BURST).take(BURST) {
                    self.prefetch(ahead.cursor, ahead.word);
                }
            }
            let entry = self.find(search.cursor, search.word);
            take(search.position, entry.is_some(), entry.unwrap_or_default());
        }
    }

    /// Starts loading a unigram.
    #[inline(always)]
    fn prefetch_unigram(self, word: u32) {
        let its_slot = Block {
            start: word.into(),
            capacity: 1,
        };
        self.prefetch(its_slot, 0);
    }

    /// A block's entries, in no fixed order.
    fn entries(self, block: Block) -> impl Iterator<Item = Entry> {
        let range = block.range();
        let slots = range.start..range.end.min(self.slots());
        slots.filter_map(move |slot| self.entry(slot))
    }

    /// Hands `take` each word of a block whose log10 probability, plus `log10_backoff`, is at least
    /// `log10_floor`. What `take` returns is the floor from then on.
    fn scan(
        self,
        block: Block,
        log10_backoff: f32,
        mut log10_floor: f32,
        mut take: impl FnMut(u32) -> f32,
    ) {
        for entry in self.entries(block) {
            if entry.log10_probability + log10_backoff >= log10_floor {
                log10_floor = take(entry.word);
            }
        }
    }

    /// The entry of a word in the first level. One that is out of bounds has zeros for values.
    #[inline(always)]
    fn unigram(self, word: u32) -> Entry {
        Entry {
            slot: word as usize,
            word,
            ..self.entry(word as usize).unwrap_or_default()
        }
    }
}

#[inline(always)]
fn entry_of(slot: usize, content: impl Slot) -> Entry {
    let node = content.node();
    Entry {
        slot,
        word: node.word(),
        log10_probability: node.log10_probability,
        log10_backoff: node.log10_backoff,
        block: node.block(),
    }
}

/// A level of the `blocks` layout.
impl<S: Slot> Level for &[S] {
    fn slots(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn entry(self, slot: usize) -> Option<Entry> {
        let content = *self.get(slot)?;
        if content.node().is_empty() {
            return None;
        }
        Some(entry_of(slot, content))
    }

    #[inline(always)]
    fn find(self, block: Block, word: u32) -> Option<Entry> {
        let slot = block.find(self, word)?;
        Some(entry_of(slot, self[slot]))
    }

    #[inline(always)]
    fn prefetch(self, block: Block, word: u32) {
        let home = block.home(word);
        let end = home + block.capacity.min(PREFETCHED_SLOTS) as usize;
        prefetch(self, home);
        prefetch(self, end.wrapping_sub(1));
    }

    #[inline(always)]
    fn find_all(
        self,
        searches: &[Search],
        probes: &mut Probes,
        mut take: impl FnMut(u32, bool, Entry),
    ) {
        probes.run(
            searches.len(),
            |index| searches[index].cursor.home(searches[index].word),
            |at| prefetch(self, at),
            #[inline(always)]
            |index, at, steps_taken| {
                let search = &searches[index];
                let Some(&content) = self.get(at) else {
                    return at;
                };
                let found = content.node();
                let is_there = found.word() == search.word;
                take(search.position, is_there, entry_of(at, content));
                search.cursor.step(found, search.word, at, steps_taken)
            },
        );
    }

    #[inline(always)]
    fn prefetch_unigram(self, word: u32) {
        prefetch(self, word as usize);
    }

    /// No processor can foresee which slots of a hash table are empty, so this first asks of a whole
    /// burst, without a branch, whether it has anything to take.
    fn scan(
        self,
        block: Block,
        log10_backoff: f32,
        mut log10_floor: f32,
        mut take: impl FnMut(u32) -> f32,
    ) {
        let reaches = |slot: &S, log10_floor: f32| {
            let node = slot.node();
            !node.is_empty() & (node.log10_probability + log10_backoff >= log10_floor)
        };
        for burst in self.get(block.range()).unwrap_or_default().chunks(BURST) {
            let reaching = burst
                .iter()
                .map(|slot| u32::from(reaches(slot, log10_floor)));
            if reaching.sum::<u32>() == 0 {
                continue;
            }
            for slot in burst {
                if reaches(slot, log10_floor) {
                    log10_floor = take(slot.node().word());
                }
            }
        }
    }
}
