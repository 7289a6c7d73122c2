//! Which features a text has.
//!
//! | Block | Features | From |
//! |---|---|---|
//! | words | each distinct word, and each distinct phrase, once | [`Composer::compose`] |
//! | characters | the n-grams of each distinct word, as often as they occur in it | [`Composer::push_character_keys`] |
//! | extras | each extra, as often as it occurs | [`FeatureScheme::tokenize`] |
//!
//! A word's character n-grams are a step of their own because they are most of the work and the
//! same in every text. Training and scoring both take that step once for a word, and keep the result.

use super::hashes::{self, END_MARK, Phrase, START_MARK};
use crate::Result;
use crate::classify::data::document::Document;
use crate::classify::features::extras::Extras;
use crate::classify::settings::{ClassifierSettings, Lengths};
use crate::text::{Tokenizer, Tokens};

/// The set of a text's keys has at least so many slots for each, so that most take one probe.
const SLOTS_PER_KEY: usize = 4;

/// A text that could have more keys than this starts with room for only so many.
const MOST_KEYS_AT_FIRST: usize = 1 << 18;

/// The settings that decide a text's features.
#[derive(Debug)]
pub(crate) struct FeatureScheme {
    ngrams: Lengths,
    char_ngrams: Lengths,
    extras: Extras,
}

impl FeatureScheme {
    pub fn new(settings: &ClassifierSettings) -> Result<Self> {
        Ok(Self {
            ngrams: settings.ngrams,
            char_ngrams: settings.char_ngrams,
            extras: Extras::new(settings)?,
        })
    }

    /// Whether single words are features. If not, training gives them no weights, and so scoring
    /// need not ask.
    pub fn has_single_words(&self) -> bool {
        self.ngrams.has(1)
    }

    /// Fills `tokens` with the words of `document` and then its extras. Returns the number of words.
    #[inline(always)]
    pub fn tokenize(
        &self,
        tokenizer: &Tokenizer,
        document: Document<'_>,
        tokens: &mut Tokens,
    ) -> usize {
        tokens.clear();
        tokenizer.append(document.text, tokens);
        let word_count = tokens.len();
        self.extras.append(document, tokenizer, tokens);
        if tokens.has_syllables() && self.char_ngrams != Lengths::NONE {
            return tokens.pair_syllables(word_count);
        }
        word_count
    }

    /// A composer for one thread.
    pub fn composer(&self) -> Composer {
        Composer {
            ngrams: self.ngrams,
            char_ngrams: self.char_ngrams,
            marked: Vec::new(),
            seen: SeenKeys::default(),
            first_positions: Vec::new(),
            characters: Vec::new(),
        }
    }
}

/// Finds the features that come from words, for one text after another.
pub(crate) struct Composer {
    ngrams: Lengths,
    char_ngrams: Lengths,
    /// The keys of the text's words, between the marks.
    marked: Vec<u64>,
    seen: SeenKeys,
    /// Where each of the text's distinct words first stands.
    first_positions: Vec<usize>,
    characters: Vec<u32>,
}

impl Composer {
    /// Takes the keys of a text's words. Hands `visit` each distinct phrase where it first occurs,
    /// and keeps the [distinct words](Self::distinct_words).
    #[inline(always)]
    pub fn compose(&mut self, word_keys: impl Iterator<Item = u64>, mut visit: impl FnMut(Phrase)) {
        self.marked.clear();
        self.marked.push(START_MARK);
        self.marked.extend(word_keys);
        self.marked.push(END_MARK);

        let most_keys = self.marked.len() * self.ngrams.longest().max(1);
        self.seen.reset(most_keys.min(MOST_KEYS_AT_FIRST));
        if most_keys > MOST_KEYS_AT_FIRST {
            return self.compose_long_text(&mut visit);
        }
        self.find_distinct_words();
        hashes::visit_phrases(&self.marked, self.ngrams, |phrase| {
            if self.seen.insert(phrase.key) {
                visit(phrase);
            }
        });
    }

    /// A very long text repeats itself, so here the lists grow only with what is distinct.
    #[cold]
    fn compose_long_text(&mut self, visit: &mut dyn FnMut(Phrase)) {
        let mut distinct = 0;
        let mut is_new = |key| {
            self.seen.make_room(distinct);
            let is_new = self.seen.insert(key);
            distinct += usize::from(is_new);
            is_new
        };
        self.first_positions.clear();
        for (position, &key) in self.marked[1..self.marked.len() - 1].iter().enumerate() {
            if is_new(key) {
                self.first_positions.push(position);
            }
        }
        hashes::visit_phrases(&self.marked, self.ngrams, |phrase| {
            if is_new(phrase.key) {
                visit(phrase);
            }
        });
    }

    #[inline(always)]
    fn find_distinct_words(&mut self) {
        let word_keys = &self.marked[1..self.marked.len() - 1];
        self.first_positions.clear();
        self.first_positions.resize(word_keys.len(), 0);
        // Whether a word is new cannot be predicted, so each is written, and only a new one is kept.
        let mut distinct = 0;
        for (position, &key) in word_keys.iter().enumerate() {
            self.first_positions[distinct] = position;
            distinct += usize::from(self.seen.insert(key));
        }
        self.first_positions.truncate(distinct);
    }

    /// Where each distinct word of the last text first stands, in order.
    #[inline(always)]
    pub fn distinct_words(&self) -> &[usize] {
        &self.first_positions
    }

    /// The key of the word at `position` in the last text.
    #[inline(always)]
    pub fn word_key(&self, position: usize) -> u64 {
        self.marked[position + 1]
    }

    /// Appends the keys of the character n-grams of `word` to `keys`.
    #[inline(always)]
    pub fn push_character_keys(&mut self, word: &[u8], keys: &mut Vec<u64>) {
        hashes::split_characters(word, &mut self.characters);
        hashes::push_character_keys(&self.characters, self.char_ngrams, keys);
    }
}

/// The keys met in one text: a hash set with linear probing, in which 0 is an empty slot.
#[derive(Default)]
struct SeenKeys {
    slots: Vec<u64>,
}

impl SeenKeys {
    fn reset(&mut self, most_keys: usize) {
        let size = (SLOTS_PER_KEY * most_keys).next_power_of_two();
        self.slots.clear();
        self.slots.resize(size, 0);
    }

    /// Doubles the slots if so many `keys` fill three quarters of them.
    fn make_room(&mut self, keys: usize) {
        if keys < self.slots.len() / 4 * 3 {
            return;
        }
        let larger = vec![0; 2 * self.slots.len()];
        for key in std::mem::replace(&mut self.slots, larger) {
            if key != 0 {
                self.insert(key);
            }
        }
    }

    /// Returns whether `key` is new.
    #[inline(always)]
    fn insert(&mut self, key: u64) -> bool {
        let mask = self.slots.len() - 1;
        let mut at = key as usize;
        while (self.slots[at & mask] != 0) & (self.slots[at & mask] != key) {
            at = at.wrapping_add(1);
        }
        std::mem::replace(&mut self.slots[at & mask], key) == 0
    }
}
