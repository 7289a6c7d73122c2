//! Finds a model's words, whether it keeps their spellings or only their hashes.

use super::kenlm::HashedWords;
use crate::text::{Tokens, Vocabulary};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Lexicon<'a> {
    Spelled(Vocabulary<'a>),
    Hashed(HashedWords<'a>),
}

impl Lexicon<'_> {
    pub fn find(&self, word: &[u8]) -> Option<u32> {
        match self {
            Self::Spelled(words) => words.find(word),
            Self::Hashed(words) => words.find(word),
        }
    }

    /// As [`Vocabulary::find_all`].
    pub fn find_all(&self, tokens: &Tokens, numbers: &mut Vec<u32>) {
        match self {
            Self::Spelled(words) => words.find_all(tokens, numbers),
            Self::Hashed(words) => words.find_all(tokens, numbers),
        }
    }

    /// The number that a word has in the model's file.
    pub fn stored_number(&self, word: u32) -> u32 {
        match self {
            Self::Spelled(_) => word,
            Self::Hashed(words) => words.numbering.to_stored(word),
        }
    }
}
