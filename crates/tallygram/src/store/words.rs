//! A vocabulary inside a container.

use super::container::Container;
use super::schema::words::StoredHashing;
use super::section::Section;
use crate::Result;
use crate::text::{Interner, Vocabulary, WordSlot};

/// The arrays of a [`Vocabulary`], as sections.
#[derive(Clone, Debug)]
pub(crate) struct StoredWords {
    slots: Section<WordSlot>,
    offsets: Section<u32>,
    spellings: Section,
    hashing: StoredHashing,
}

fn hashing_of(words: Vocabulary<'_>) -> StoredHashing {
    StoredHashing {
        seed: words.seed,
        longest_probe: words.longest_probe,
    }
}

impl StoredWords {
    pub fn new(words: Vocabulary<'_>) -> Self {
        Self {
            slots: Section::new(words.slots.to_vec()),
            offsets: Section::new(words.offsets.to_vec()),
            spellings: Section::new(words.spellings.to_vec()),
            hashing: hashing_of(words),
        }
    }

    /// The hash table is two thirds of the bytes. Without it, the words can be searched only after
    /// [`searchable`](Self::searchable) has built it again.
    pub fn store(mut self, with_table: bool, container: &mut Container) {
        if !with_table {
            self.slots = Section::new(Vec::new());
            self.hashing.longest_probe = 0;
        }
        container.set_metadata("words", &self.hashing);
        container.add("words.slots", self.slots);
        container.add("words.offsets", self.offsets);
        container.add("words.spellings", self.spellings);
    }

    pub fn load(container: &Container) -> Result<Self> {
        let words = Self {
            slots: container.section("words.slots")?,
            offsets: container.section("words.offsets")?,
            spellings: container.section("words.spellings")?,
            hashing: container.metadata("words")?,
        };
        if !words.is_sound() {
            return Err(container.damaged("its vocabulary is inconsistent"));
        }
        Ok(words)
    }

    /// Checks only what bounds the time and memory of later work, since opening must not read a
    /// large vocabulary through.
    fn is_sound(&self) -> bool {
        let searches_end = self.hashing.longest_probe as usize <= self.slots.len();
        // A table that is left out will be built of all words, which must then not overlap.
        let can_be_searched = !self.slots.is_empty() || self.offsets.is_sorted();
        !self.offsets.is_empty() && searches_end && can_be_searched
    }

    /// With its hash table built, if that was left out.
    pub fn searchable(mut self) -> Self {
        if self.slots.is_empty() {
            let table = Interner::stored(self.view().iter());
            self.slots = Section::new(table.view().slots.to_vec());
            self.hashing = hashing_of(table.view());
        }
        self
    }

    /// The same words in a table that can grow; `None` unless they are distinct and start with `reserved`.
    pub fn interner(&self, reserved: &[&str]) -> Option<Interner> {
        let words = self.view();
        if !words.offsets.is_sorted() {
            return None;
        }
        let mut interner = Interner::new(reserved);
        for (number, word) in (0..).zip(words.iter()) {
            if word.is_empty() || interner.intern(word).ok()? != number {
                return None;
            }
        }
        Some(interner)
    }

    pub fn view(&self) -> Vocabulary<'_> {
        Vocabulary {
            slots: &self.slots,
            offsets: &self.offsets,
            spellings: &self.spellings,
            seed: self.hashing.seed,
            longest_probe: self.hashing.longest_probe,
        }
    }
}
