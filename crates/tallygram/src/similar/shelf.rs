//! The words of many texts, which are written once and seldom read.

use crate::Result;
use crate::machine::budget::Budget;
use crate::machine::memory::Buffer;

const FIRST_SEGMENT_WORDS: usize = 1 << 13;
/// Segments double in size up to this, which is 64 MB.
const LARGEST_SEGMENT_WORDS: usize = 1 << 23;

/// Texts lie in segments that never move. Those that do not fit the budget are temporary files.
pub(super) struct Shelf {
    /// Each text is its number of words, and then those.
    segments: Vec<Buffer<u64>>,
    /// How much of the last segment is taken.
    used: usize,
    /// Each text's segment, and where it starts there.
    places: Vec<(u32, u32)>,
    budget: Budget,
}

impl Shelf {
    pub fn new(budget: &Budget) -> Self {
        Self {
            segments: Vec::new(),
            used: 0,
            places: Vec::new(),
            budget: budget.clone(),
        }
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn push(&mut self, words: &[u64]) -> Result<()> {
        let needed = 1 + words.len();
        let capacity = self.segments.last().map_or(0, |segment| segment.len());
        if self.used + needed > capacity {
            let usual = (2 * capacity).clamp(FIRST_SEGMENT_WORDS, LARGEST_SEGMENT_WORDS);
            self.segments.push(self.budget.buffer(usual.max(needed))?);
            self.used = 0;
        }
        let last = self.segments.len() - 1;
        let room = &mut self.segments[last][self.used..][..needed];
        room[0] = words.len() as u64;
        room[1..].copy_from_slice(words);
        self.places.push((last as u32, self.used as u32));
        self.used += needed;
        Ok(())
    }

    pub fn get(&self, text: u32) -> &[u64] {
        let (segment, start) = self.places[text as usize];
        let stored = &self.segments[segment as usize][start as usize..];
        &stored[1..][..stored[0] as usize]
    }
}
