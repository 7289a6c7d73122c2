//! A vocabulary inside a container.

use serde::{Deserialize, Serialize};

use super::container::Container;
use super::section::Section;
use crate::Result;
use crate::text::{Vocabulary, WordSlot};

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
    pub fn store(words: Vocabulary<'_>, container: &mut Container) {
        container.describe("words", &Hashing { seed: words.seed, longest_probe: words.longest_probe });
        container.add("words.slots", Section::new(words.slots.to_vec()));
        container.add("words.offsets", Section::new(words.offsets.to_vec()));
        container.add("words.spellings", Section::new(words.spellings.to_vec()));
    }

    pub fn load(container: &Container) -> Result<Self> {
        let words = Self {
            slots: container.section("words.slots")?,
            offsets: container.section("words.offsets")?,
            spellings: container.section("words.spellings")?,
            hashing: container.description("words")?,
        };
        if words.offsets.is_empty() || words.hashing.longest_probe as usize > words.slots.len() {
            return Err(container.damaged("its vocabulary is inconsistent"));
        }
        Ok(words)
    }

    pub fn view(&self) -> Vocabulary<'_> {
        let Hashing { seed, longest_probe } = self.hashing;
        Vocabulary {
            slots: &self.slots,
            offsets: &self.offsets,
            spellings: &self.spellings,
            seed,
            longest_probe,
        }
    }
}
