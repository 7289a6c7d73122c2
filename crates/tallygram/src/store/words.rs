//! A vocabulary inside a container.

use serde::{Deserialize, Serialize};

use super::container::Container;
use super::section::Section;
use crate::Result;
use crate::text::{Interner, Vocabulary, WordSlot};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Hashing {
    seed: u64,
    longest_probe: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct StoredWords {
    slots: Section<WordSlot>,
    offsets: Section<u32>,
    spellings: Section,
    hashing: Hashing,
}

impl StoredWords {
    pub fn new(words: Vocabulary<'_>) -> Self {
        Self {
            slots: Section::new(words.slots.to_vec()),
            offsets: Section::new(words.offsets.to_vec()),
            spellings: Section::new(words.spellings.to_vec()),
            hashing: Hashing {
                seed: words.seed,
                longest_probe: words.longest_probe,
            },
        }
    }

    /// The hash table is two thirds of the bytes. Without it, the words can be searched only after
    /// [`searchable`](Self::searchable) has built it again.
    pub fn store(mut self, with_table: bool, container: &mut Container) {
        if !with_table {
            (self.slots, self.hashing.longest_probe) = (Section::new(Vec::new()), 0);
        }
        container.describe("words", &self.hashing);
        container.add("words.slots", self.slots);
        container.add("words.offsets", self.offsets);
        container.add("words.spellings", self.spellings);
    }

    pub fn load(container: &Container) -> Result<Self> {
        let words = Self {
            slots: container.section("words.slots")?,
            offsets: container.section("words.offsets")?,
            spellings: container.section("words.spellings")?,
            hashing: container.description("words")?,
        };
        let is_sound = words.hashing.longest_probe as usize <= words.slots.len()
            && (!words.slots.is_empty() || words.offsets.is_sorted());
        if words.offsets.is_empty() || !is_sound {
            return Err(container.damaged("its vocabulary is inconsistent"));
        }
        Ok(words)
    }

    pub fn searchable(self) -> Self {
        if !self.slots.is_empty() {
            return self;
        }
        let table = Interner::stored(self.view().iter());
        let Vocabulary {
            slots,
            seed,
            longest_probe,
            ..
        } = table.view();
        Self {
            slots: Section::new(slots.to_vec()),
            hashing: Hashing {
                seed,
                longest_probe,
            },
            ..self
        }
    }

    /// The same words in a table that can grow; `None` unless they are distinct and start with `reserved`.
    pub fn interner(&self, reserved: &[&str]) -> Option<Interner> {
        let (mut interner, words) = (Interner::new(reserved), self.view());
        let is_next = |(number, word): (u32, &[u8])| {
            !word.is_empty() && interner.intern(word).ok() == Some(number)
        };
        (words.offsets.is_sorted() && (0..).zip(words.iter()).all(is_next)).then_some(interner)
    }

    pub fn view(&self) -> Vocabulary<'_> {
        let Hashing {
            seed,
            longest_probe,
        } = self.hashing;
        Vocabulary {
            slots: &self.slots,
            offsets: &self.offsets,
            spellings: &self.spellings,
            seed,
            longest_probe,
        }
    }
}
