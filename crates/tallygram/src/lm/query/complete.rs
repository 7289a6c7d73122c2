//! The likeliest words that start with the letters typed so far.
//!
//! A word gets its probability from the longest context that lists it, or else from its unigram. So
//! the best words are among the best of each context's block and the best unigrams, and no other need
//! be scored.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use hashbrown::HashSet;

use super::distribution::{KenlmContexts, NativeContexts};
use super::sample::NextWord;
use crate::Result;
use crate::lm::layout::alphabetical::{AlphabeticalWords, ScoredWord};
use crate::lm::layout::any_tables::with_tables;
use crate::lm::layout::kenlm::{ReversedLevel, ReversedTables};
use crate::lm::layout::level::Level;
use crate::lm::layout::tables::{Tables, from_log10, with_level};
use crate::lm::model::LanguageModel;
use crate::text::{BEGIN, END, Sentences, UNKNOWN, Vocabulary};

/// About so many slots of a block can be passed over in the time that one word takes to look up.
const SLOTS_PER_LOOKUP: usize = 32;

impl LanguageModel {
    /// The `top` likeliest words after `text` that start with `prefix`, with the probabilities that
    /// [`next_words`](Self::next_words) gives them.
    ///
    /// The prefix is prepared like any text. If that makes several tokens of it, the last is completed.
    /// The first call sorts the vocabulary, and later ones look at few of its words, unless the model
    /// is a KenLM binary. That holds for the empty prefix too.
    ///
    /// ```
    /// use tallygram::input::Dataset;
    /// use tallygram::lm::{LanguageModel, TrainOptions};
    ///
    /// let text = Dataset::from_texts(["hot tea", "hot tea", "hot soup", "cold salad"]);
    /// let model = LanguageModel::train(&text, &TrainOptions::default())?;
    /// assert_eq!(model.completions("hot", "s", 1)?[0].word, "soup");
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn completions(&self, text: &str, prefix: &str, top: usize) -> Result<Vec<NextWord<'_>>> {
        let vocabulary = self.readable_vocabulary()?;
        let mut history = self.prefix(text).history;
        let mut typed = self.tokens_of(prefix);
        let letters = typed.pop().unwrap_or_default();
        for token in typed {
            history.push(self.inner_word(&token).unwrap_or(UNKNOWN));
        }

        let words = self.alphabetical_words()?;
        let mut search = PrefixSearch {
            vocabulary,
            words,
            letters: letters.as_bytes(),
            range: words.starting_with(letters.as_bytes(), vocabulary),
            top,
            best: BinaryHeap::new(),
            kept: HashSet::new(),
        };
        with_tables!(self.any_tables(), tables => tables.complete(&history, &mut search));
        let next_word = |Reverse(found): Reverse<ScoredWord>| NextWord {
            word: vocabulary.word(found.word),
            probability: from_log10(found.log10_probability),
        };
        let likeliest_first = search.best.into_sorted_vec();
        Ok(likeliest_first.into_iter().map(next_word).collect())
    }

    /// Whether the model knows `word`: as it stands, or as the one token that preparing it gives.
    /// It does not know `<unk>`.
    pub fn contains(&self, word: &str) -> bool {
        if let Some(number) = self.lexicon().find(word.as_bytes()) {
            return number == BEGIN || (number != UNKNOWN && self.any_tables().lists(number));
        }
        matches!(&self.tokens_of(word)[..], [token] if self.inner_word(token).is_some())
    }

    fn tokens_of(&self, text: &str) -> Vec<String> {
        let mut sentences = Sentences::default();
        sentences.add(text, self.tokenizer(), false);
        sentences.tokens.strings()
    }

    /// The number of a token, unless it is unknown or a marker.
    fn inner_word(&self, token: &str) -> Option<u32> {
        let number = self.lexicon().find(token.as_bytes());
        number.filter(|&number| number > END)
    }

    /// The words that can be predicted. They are sorted when they are first needed.
    fn alphabetical_words(&self) -> Result<&AlphabeticalWords> {
        let vocabulary = self.readable_vocabulary()?;
        let unused = self.unused_words()?;
        Ok(self.alphabetical.get_or_init(|| {
            let tables = self.any_tables();
            let is_predicted = |word: &u32| *word != BEGIN && unused.binary_search(word).is_err();
            let unigram = |word| ScoredWord {
                word,
                log10_probability: tables.conditional(&[word]).log10_probability,
            };
            let words = (0..tables.words() as u32).filter(is_predicted);
            AlphabeticalWords::new(words.map(unigram), vocabulary)
        }))
    }
}

struct PrefixSearch<'a> {
    vocabulary: Vocabulary<'a>,
    words: &'a AlphabeticalWords,
    letters: &'a [u8],
    /// Which of the sorted `words` start with the letters.
    range: Range<usize>,
    top: usize,
    /// Up to `top` words, with the least likely one on top.
    best: BinaryHeap<Reverse<ScoredWord>>,
    /// Every word that is or was among the best.
    kept: HashSet<u32>,
}

impl PrefixSearch<'_> {
    /// What a word must beat.
    fn worst(&self) -> Option<ScoredWord> {
        let is_full = self.best.len() >= self.top;
        self.best.peek().filter(|_| is_full).map(|worst| worst.0)
    }

    fn would_keep(&self, candidate: ScoredWord) -> bool {
        let is_possible = candidate.log10_probability > f32::NEG_INFINITY;
        self.top > 0 && is_possible && self.worst().is_none_or(|worst| candidate > worst)
    }

    /// `word` starts with the letters. No letters are the start of a marker.
    fn offer(&mut self, word: u32, log10_probability: f32) {
        let candidate = ScoredWord {
            word,
            log10_probability,
        };
        let is_wanted = word > END || (word != BEGIN && self.letters.is_empty());
        if is_wanted && self.would_keep(candidate) && self.kept.insert(word) {
            self.best.push(Reverse(candidate));
            if self.best.len() > self.top {
                self.best.pop();
            }
        }
    }

    /// Scores every word that starts with the letters.
    fn offer_all(&mut self, log10_probability_of: impl Fn(u32) -> f32) {
        for unigram in &self.words.sorted()[self.range.clone()] {
            self.offer(unigram.word, log10_probability_of(unigram.word));
        }
    }

    /// Scores the words for as long as backing off to their unigrams would make them good enough.
    fn offer_unigrams(&mut self, contexts: &NativeContexts<'_, '_>) {
        for mut unigram in self.words.likeliest_first(self.range.clone()) {
            unigram.log10_probability += contexts.log10_backoffs[0];
            if !self.would_keep(unigram) {
                break;
            }
            self.offer(unigram.word, contexts.log10_probability(unigram.word));
        }
    }

    /// Scores the words that the context of `length` lists, where that would make them good enough.
    fn offer_listed(&mut self, contexts: &NativeContexts<'_, '_>, length: usize) {
        let block = contexts.entries[length - 1].block;
        let log10_backoff = contexts.log10_backoffs[length];
        let log10_floor = |search: &Self| {
            let worst = search.worst();
            worst.map_or(f32::MIN, |worst| worst.log10_probability)
        };
        let first_floor = log10_floor(self);
        let consider = |word: u32| {
            let is_word = (word as usize) < contexts.tables.words();
            if is_word && self.vocabulary.spelling(word).starts_with(self.letters) {
                self.offer(word, contexts.log10_probability(word));
            }
            log10_floor(self)
        };
        with_level!(contexts.tables.levels[length], level => {
            level.scan(block, log10_backoff, first_floor, consider);
        });
    }
}

impl Tables<'_> {
    fn complete(&self, history: &[u32], search: &mut PrefixSearch<'_>) {
        let contexts = NativeContexts::new(self, history);
        let blocks = contexts.entries.iter().map(|context| context.block);
        let slots: usize = blocks.map(|block| block.capacity as usize).sum();
        if search.range.len() <= slots / SLOTS_PER_LOOKUP {
            return search.offer_all(|word| contexts.log10_probability(word));
        }
        // The largest block comes last, when few of its words can still be good enough.
        search.offer_unigrams(&contexts);
        for length in (1..=contexts.entries.len()).rev() {
            search.offer_listed(&contexts, length);
        }
    }
}

impl<L: ReversedLevel> ReversedTables<L> {
    /// These tables cannot list what follows a context.
    fn complete(&self, history: &[u32], search: &mut PrefixSearch<'_>) {
        let contexts = KenlmContexts::new(self, history);
        search.offer_all(|word| contexts.log10_probability(word));
    }
}
