//! The row in which each text first stood, by a hash of the text.

use crate::Result;
use crate::machine::budget::Budget;
use crate::machine::memory::Buffer;
use crate::machine::vector::prefetch;

const FIRST_SLOTS: usize = 1024;

/// With 128 bits, a trillion texts have a chance of 10⁻¹⁵ that any two share one.
pub(super) type Fingerprint = [u64; 2];

/// A fingerprint, and its row plus one. It is all zeros if empty.
type Slot = [u64; 3];

/// A hash table with linear probing, which goes to a file when it outgrows the budget.
pub(super) struct Fingerprints {
    slots: Buffer<Slot>,
    len: usize,
    budget: Budget,
}

impl Fingerprints {
    pub fn new(budget: &Budget) -> Result<Self> {
        Ok(Self {
            slots: budget.buffer(FIRST_SLOTS)?,
            len: 0,
            budget: budget.clone(),
        })
    }

    pub fn prefetch(&self, fingerprint: Fingerprint) {
        prefetch(&self.slots, home(fingerprint, &self.slots));
    }

    /// The earlier row that has `fingerprint`. If none has, `row` is remembered for it.
    pub fn match_or_add(&mut self, fingerprint: Fingerprint, row: u64) -> Result<Option<u64>> {
        let place = place_of(fingerprint, &self.slots);
        let [.., stored_row] = self.slots[place];
        if stored_row != 0 {
            return Ok(Some(stored_row - 1));
        }
        self.slots[place] = [fingerprint[0], fingerprint[1], row + 1];
        self.len += 1;
        if self.len > self.slots.len() / 4 * 3 {
            self.grow()?;
        }
        Ok(None)
    }

    #[cold]
    fn grow(&mut self) -> Result<()> {
        let mut buffer = self.budget.buffer(2 * self.slots.len())?;
        let larger: &mut [Slot] = &mut buffer;
        for &[high, low, row] in self.slots.iter() {
            if row != 0 {
                larger[place_of([high, low], larger)] = [high, low, row];
            }
        }
        self.slots = buffer;
        Ok(())
    }
}

/// The hash is taken as a fraction of the table, so a table that grows is written in order.
fn home([high, _]: Fingerprint, slots: &[Slot]) -> usize {
    ((u128::from(high) * slots.len() as u128) >> u64::BITS) as usize
}

/// The slot that has `fingerprint`, or else the empty one where it belongs.
fn place_of(fingerprint: Fingerprint, slots: &[Slot]) -> usize {
    let mut place = home(fingerprint, slots);
    loop {
        let [high, low, row] = slots[place];
        if row == 0 || [high, low] == fingerprint {
            return place;
        }
        // The number of slots is a power of two.
        place = (place + 1) & (slots.len() - 1);
    }
}
