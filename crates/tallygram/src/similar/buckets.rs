//! The texts that have each key of one band.

use crate::Result;
use crate::machine::budget::Budget;
use crate::machine::memory::Buffer;
use crate::machine::vector::prefetch;

/// How many texts a key remembers. A key that more have stems from what they all share, such as a
/// footer, and comparing each with all the others would take quadratic time. Those that are truly
/// alike share other bands too.
const MOST_TEXTS_PER_KEY: usize = 4;
const FIRST_SLOTS: usize = 1024;

/// A key, and its text's number plus one. It is all zeros if empty.
type Slot = [u32; 2];

/// A hash table with linear probing, in which a key may stand several times. It is between 60% and
/// 80% full, since these tables are nearly all the memory that a search for duplicates holds.
pub(super) struct Buckets {
    slots: Buffer<Slot>,
    len: usize,
}

impl Buckets {
    pub fn new(budget: &Budget) -> Result<Self> {
        Ok(Self {
            slots: budget.buffer(FIRST_SLOTS)?,
            len: 0,
        })
    }

    pub fn prefetch(&self, key: u32) {
        prefetch(&self.slots, home(key, &self.slots));
    }

    /// Adds the texts that have `key` to `texts`. Returns the slot for one more, if the key has room.
    pub fn find(&self, key: u32, texts: &mut Vec<u32>) -> Option<usize> {
        let before = texts.len();
        let vacancy = probe(&self.slots, key, |text| texts.push(text));
        (texts.len() - before < MOST_TEXTS_PER_KEY).then_some(vacancy)
    }

    /// Fills the slot that the last [`find`](Self::find) gave.
    pub fn fill(&mut self, vacancy: usize, key: u32, text: u32, budget: &Budget) -> Result<()> {
        self.slots[vacancy] = [key, text + 1];
        self.len += 1;
        if self.len > self.slots.len() / 5 * 4 {
            self.grow(budget)?;
        }
        Ok(())
    }

    #[cold]
    fn grow(&mut self, budget: &Budget) -> Result<()> {
        // A small table grows faster, since its moves cost more than its room.
        let slots = self.slots.len();
        let more = if slots < 1 << 17 { slots } else { slots / 3 };
        let mut buffer = budget.buffer(slots + more)?;
        let larger: &mut [Slot] = &mut buffer;
        for &[key, text] in self.slots.iter() {
            if text != 0 {
                larger[probe(larger, key, |_| ())] = [key, text];
            }
        }
        self.slots = buffer;
        Ok(())
    }
}

/// The key is taken as a fraction of the table, so a table that grows is written in order.
fn home(key: u32, slots: &[Slot]) -> usize {
    ((u128::from(key) * slots.len() as u128) >> u32::BITS) as usize
}

/// Hands `visit` each text with `key`, and returns the empty slot that ends the search.
#[inline(always)]
fn probe(slots: &[Slot], key: u32, mut visit: impl FnMut(u32)) -> usize {
    let mut place = home(key, slots);
    loop {
        let [found, text] = slots[place];
        if text == 0 {
            return place;
        }
        if found == key {
            visit(text - 1);
        }
        place += 1;
        if place == slots.len() {
            place = 0;
        }
    }
}
