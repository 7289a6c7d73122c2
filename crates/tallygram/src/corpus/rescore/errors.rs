//! Counts word errors.

use crate::text::{Losses, MARKERS, Splitting, Tokenizer, UNKNOWN};

/// Finds the words that are compared: what white space separates, after a model's rules for
/// capitals, normalising and spelling.
pub(super) struct WordReader<'a> {
    model: &'a Tokenizer,
    /// The model's, without its splitting and its alphabet.
    plain: Tokenizer,
}

impl<'a> WordReader<'a> {
    pub fn new(model: &'a Tokenizer) -> Self {
        let plain = Tokenizer::new(Splitting::Whitespace, model.case())
            .with_normalization(model.normalization());
        Self { model, plain }
    }

    pub fn words(&self, text: &str) -> Vec<String> {
        let mut words = Vec::new();
        for token in self.plain.tokenize(text) {
            let spelled = self.model.spelled(&token, &mut Losses::default());
            // Two numbers that an alphabet cannot spell are still different words.
            if self.model.alphabet().is_some() && spelled.contains(MARKERS[UNKNOWN as usize]) {
                let bare = token.trim_matches(|c: char| c.is_ascii_punctuation());
                words.push(bare.to_lowercase());
            } else {
                words.extend(spelled.split_whitespace().map(str::to_owned));
            }
        }
        words
    }
}

/// The fewest substitutions, insertions and deletions that turn `truth` into `words` (Levenshtein).
pub(super) fn word_errors(words: &[String], truth: &[String]) -> u64 {
    // The distance from the words so far to each start of the truth.
    let mut distances: Vec<u64> = (0..=truth.len() as u64).collect();
    for word in words {
        let mut diagonal = distances[0];
        distances[0] += 1;
        for (index, right_word) in truth.iter().enumerate() {
            let by_substitution = diagonal + u64::from(word != right_word);
            diagonal = distances[index + 1];
            let by_insertion = diagonal + 1;
            let by_deletion = distances[index] + 1;
            distances[index + 1] = by_substitution.min(by_insertion).min(by_deletion);
        }
    }
    distances[truth.len()]
}
