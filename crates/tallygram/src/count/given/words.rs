//! What the words of a count file are to a model.
//!
//! They are tokens already, so none is split further. But each is put in the case and the form that
//! the model's tokeniser gives it, since no query could match it otherwise.

use crate::count::corpus::CorpusOptions;
use crate::error::excerpt;
use crate::text::{Interner, MARKERS, Splitting, Tokens, UNKNOWN};
use crate::{JobContext, Result, Setting};

/// How Web 1T, and the lists that were made from it, spell the [`MARKERS`].
const CAPITAL_MARKERS: [&str; 3] = ["<UNK>", "<S>", "</S>"];

pub(super) struct ModelWords<'a> {
    pub vocabulary: Interner,
    options: &'a CorpusOptions<'a>,
    /// Whether the [`CAPITAL_MARKERS`] are markers. Beside `<s>` and `</s>` they are plain words.
    has_capital_markers: bool,
    /// The first in the alphabet of the words that the tokeniser would split or drop.
    unmatchable_word: Option<String>,
    tokens: Tokens,
}

impl<'a> ModelWords<'a> {
    pub fn new(options: &'a CorpusOptions<'a>, has_capital_markers: bool) -> Result<Self> {
        Ok(Self {
            vocabulary: options.known_words()?,
            options,
            has_capital_markers,
            unmatchable_word: None,
            tokens: Tokens::default(),
        })
    }

    /// The model's number for each of the file's `words`.
    pub fn numbers_of(&mut self, words: &Interner) -> Result<Vec<u32>> {
        let words = words.view();
        let numbers = 0..words.len() as u32;
        numbers
            .map(|word| self.number_of(words.word(word)))
            .collect()
    }

    fn number_of(&mut self, word: &str) -> Result<u32> {
        for (number, (marker, in_capitals)) in (0..).zip(MARKERS.into_iter().zip(CAPITAL_MARKERS)) {
            if word == marker || (self.has_capital_markers && word == in_capitals) {
                return Ok(number);
            }
        }
        self.prepare(word);
        let token = self.tokens.get(0);
        if self.options.closed_vocabulary.is_some() {
            return Ok(self.vocabulary.view().find(token).unwrap_or(UNKNOWN));
        }
        self.vocabulary.intern(token)
    }

    /// Leaves the one token of `word` in `tokens`.
    fn prepare(&mut self, word: &str) {
        let tokenizer = self.options.tokenizer;
        self.tokens.clear();
        // A piece of a word would be cut anew, as if it were a whole one.
        if !matches!(tokenizer.splitting(), Splitting::Subwords(_)) {
            tokenizer.append(word, &mut self.tokens);
            if self.tokens.len() == 1 {
                return;
            }
            if self
                .unmatchable_word
                .as_deref()
                .is_none_or(|first| word < first)
            {
                self.unmatchable_word = Some(word.to_owned());
            }
            self.tokens.clear();
        }
        self.tokens.push(word.as_bytes());
    }

    pub fn warn_of_unmatchable_words(&self, name: &str, job: &JobContext) {
        if let Some(word) = &self.unmatchable_word {
            job.warn(format!(
                "{name}: some words, such as {}, are not one token as this model prepares text, so no text will match them; give the {} that they were counted with",
                excerpt(word),
                Setting::Tokenizer
            ));
        }
    }
}
