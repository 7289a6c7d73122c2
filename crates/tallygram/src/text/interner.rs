//! A vocabulary that grows.

use std::hash::BuildHasher;

use super::tokens::Tokens;
use super::vocabulary::{ABSENT, BATCH, Vocabulary, WordSlot};
use crate::machine::vector::prefetch;
use crate::{Error, Result};

/// The most words in a vocabulary: a language model's tables give a word 26 bits.
const WORD_LIMIT: usize = (1 << 26) - 1;
const LIMIT_REMEDY: &str =
    "check that the tokeniser suits the text, and remove junk such as encoded files";

/// The table is never more than half full, which keeps searches short.
const LEAST_SLOTS_PER_WORD: usize = 2;
/// When it would be, it is rebuilt with this many slots for each word.
const SLOTS_PER_WORD_AFTER_GROWTH: usize = 5;

/// The seed of a table that is stored, so that the same words always give the same bytes.
const STORED_SEED: u64 = 0;

/// Gives each new word the next number. Its fields are those of [`Vocabulary`].
#[derive(Clone, Debug)]
pub(crate) struct Interner {
    slots: Vec<WordSlot>,
    offsets: Vec<u32>,
    spellings: Vec<u8>,
    seed: u64,
    longest_probe: u32,
}

impl Interner {
    /// An interner that starts with `reserved`. Its hashing is random, so that no text can be
    /// written to collide; the numbers do not depend on it.
    pub fn new(reserved: &[&str]) -> Self {
        let seed = foldhash::fast::RandomState::default().hash_one(0);
        Self::of_distinct(reserved.iter().map(|word| word.as_bytes()), seed)
    }

    /// The table that a model stores for `words`, which are distinct and within the limits.
    pub fn stored<'a>(words: impl Iterator<Item = &'a [u8]>) -> Self {
        Self::of_distinct(words, STORED_SEED)
    }

    fn of_distinct<'a>(words: impl Iterator<Item = &'a [u8]>, seed: u64) -> Self {
        let mut interner = Self {
            slots: Vec::new(),
            offsets: vec![0],
            spellings: Vec::new(),
            seed,
            longest_probe: 0,
        };
        for word in words {
            interner.spellings.extend_from_slice(word);
            interner.offsets.push(interner.spellings.len() as u32);
        }
        interner.rebuild(LEAST_SLOTS_PER_WORD * interner.len() + 1);
        interner
    }

    #[inline(always)]
    pub fn view(&self) -> Vocabulary<'_> {
        Vocabulary {
            slots: &self.slots,
            offsets: &self.offsets,
            spellings: &self.spellings,
            seed: self.seed,
            longest_probe: self.longest_probe,
        }
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of `word`, which must not be empty.
    pub fn intern(&mut self, word: &[u8]) -> Result<u32> {
        self.make_room(1);
        match self.view().find(word) {
            Some(number) => Ok(number),
            None => self.add(word),
        }
    }

    /// Replaces `numbers` by those of `tokens`.
    pub fn intern_all(&mut self, tokens: &Tokens, numbers: &mut Vec<u32>) -> Result<()> {
        numbers.clear();
        let mut keys = [WordSlot::default(); BATCH];
        for first in (0..tokens.len()).step_by(BATCH) {
            self.make_room(BATCH);
            let are_all_known = self.view().find_batch(tokens, &mut keys, numbers);
            if are_all_known {
                continue;
            }
            for (index, number) in numbers.iter_mut().enumerate().skip(first) {
                if *number == ABSENT {
                    // It is looked for again, since a new word may occur twice in a batch.
                    *number = self.intern(tokens.get(index))?;
                }
            }
        }
        Ok(())
    }

    /// The numbers of another vocabulary's words. One that a damaged table has lost is U+FFFD.
    pub fn absorb(&mut self, words: Vocabulary<'_>) -> Result<Vec<u32>> {
        let mut tokens = Tokens::default();
        for word in words.iter() {
            if word.is_empty() {
                tokens.push("\u{FFFD}".as_bytes());
            } else {
                tokens.push(word);
            }
        }
        let mut numbers = Vec::new();
        self.intern_all(&tokens, &mut numbers)?;
        Ok(numbers)
    }

    /// Adds a word that is not there, and for which there is room.
    #[cold]
    fn add(&mut self, word: &[u8]) -> Result<u32> {
        if self.len() == WORD_LIMIT {
            return Err(Error::Limit {
                what: "different words",
                limit: WORD_LIMIT as u64,
                remedy: LIMIT_REMEDY,
            });
        }
        let end = u32::try_from(self.spellings.len() + word.len()).map_err(|_| Error::Limit {
            what: "bytes of different words",
            limit: u32::MAX.into(),
            remedy: LIMIT_REMEDY,
        })?;
        let mut slot = WordSlot::key_of(word);
        slot.number = self.len() as u32;
        self.spellings.extend_from_slice(word);
        self.offsets.push(end);
        self.place(slot);
        Ok(slot.number)
    }

    fn make_room(&mut self, new_words: usize) {
        let words = self.len() + new_words;
        if LEAST_SLOTS_PER_WORD * words >= self.slots.len() {
            self.rebuild(SLOTS_PER_WORD_AFTER_GROWTH * words);
        }
    }

    /// Fills a new table in the order of the numbers, so that the first words lie in their home slots.
    fn rebuild(&mut self, slot_count: usize) {
        self.slots = vec![WordSlot::default(); slot_count];
        self.longest_probe = 0;
        let mut batch = Vec::with_capacity(BATCH);
        for first in (0..self.len()).step_by(BATCH) {
            let words = self.view();
            for number in first..self.len().min(first + BATCH) {
                let mut slot = WordSlot::key_of(words.spelling(number as u32));
                slot.number = number as u32;
                prefetch(words.slots, words.home(slot));
                batch.push(slot);
            }
            for slot in batch.drain(..) {
                self.place(slot);
            }
        }
    }

    /// Puts a word's key and number in the first empty slot from its home on.
    fn place(&mut self, slot: WordSlot) {
        let mut index = self.view().home(slot);
        let mut probes = 1;
        while !self.slots[index].is_empty() {
            index = self.view().slot_after(index);
            probes += 1;
        }
        self.slots[index] = slot;
        self.longest_probe = self.longest_probe.max(probes);
    }
}
