//! The count of what an alphabet could not keep.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use crate::error::{counted, some_of};
use crate::{JobContext, Setting};

/// How many of the missing characters a report names.
const CHARACTERS_NAMED: usize = 10;

/// What an [`Alphabet`](crate::Alphabet) did to some text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Losses {
    /// How many words there were.
    pub words: u64,
    /// How many of them could not be spelled, and became `<unk>`.
    pub unspelled_words: u64,
    /// The characters that were to blame, each with how often it occurred.
    pub missing: BTreeMap<char, u64>,
    /// How many characters became plainer ones, as `é` may become `e`.
    pub folded: u64,
    /// How many signs, such as punctuation, became spaces.
    pub dropped: u64,
}

impl Losses {
    pub(crate) fn add(&mut self, other: &Self) {
        self.words += other.words;
        self.unspelled_words += other.unspelled_words;
        self.folded += other.folded;
        self.dropped += other.dropped;
        for (&character, &count) in &other.missing {
            *self.missing.entry(character).or_default() += count;
        }
    }

    /// Tells the user of any loss. If most words were lost, that is a warning.
    pub(crate) fn report(&self, job: &JobContext) {
        let mut parts = Vec::new();
        if self.unspelled_words > 0 {
            let mut missing: Vec<_> = self.missing.iter().collect();
            missing.sort_by_key(|&(_, count)| Reverse(count));
            let names = missing.iter().map(|(c, _)| format!("\"{c}\""));
            parts.push(format!(
                "{} of {} ({:.1}%) became <unk> for want of {}",
                self.unspelled_words,
                counted(self.words, "word"),
                100.0 * self.unspelled_words as f64 / self.words as f64,
                some_of(names, CHARACTERS_NAMED)
            ));
        }
        if self.folded > 0 {
            parts.push(format!("folded {}", counted(self.folded, "character")));
        }
        if self.dropped > 0 {
            parts.push(format!("dropped {}", counted(self.dropped, "sign")));
        }
        let summary = format!("with {}: {}", Setting::Alphabet, parts.join("; "));
        if self.unspelled_words > self.words / 2 {
            job.warn(format!(
                "{summary}; check that the alphabet is for this language"
            ));
        } else if !parts.is_empty() {
            job.note(summary);
        }
    }
}
