//! A model with new words, in which each word's probability is multiplied by a factor.
//!
//! The probability of w after h becomes f(w) · p(w|h) / Z(h), where the *total* Z(h) is the sum of
//! f · p over all words. With sums over only the words listed after h, and h' for h without its first,
//! Z(h) = Σ f(w) · p(w|h) + backoff(h) · (Z(h') − Σ f(w) · p(w|h')).
//! Nothing here assumes that p sums to 1, which in a rounded model it does not.

use super::tokens::NumberedPhrase;
use crate::lm::layout::level::{Entry, Level};
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::{Tables, from_log10};
use crate::machine::memory::Buffer;
use crate::text::{BEGIN, MARKERS};
use crate::{JobContext, Result};

/// A new word starts with the probability below which the rarest words have this share together.
const RARE_SHARE: f64 = 0.05;

pub(super) struct WeightedModel<'a> {
    /// The model as it was. New words have the numbers past its last.
    pub tables: Tables<'a>,
    /// By word, new ones too. That of `<s>`, which is never predicted, is 0.
    factors: Vec<f64>,
    /// The unigram probability of a new word, before its factor.
    new_word_probability: f64,
    /// The total of the empty context.
    unigram_total: f64,
    /// The totals of the contexts that have continuations, by length from 1 and then by slot.
    totals: Vec<Buffer<f32>>,
}

impl<'a> WeightedModel<'a> {
    /// `words` is the size of the vocabulary with the new ones.
    pub fn new(
        tables: Tables<'a>,
        words: usize,
        phrases: &[NumberedPhrase],
        job: &JobContext,
    ) -> Result<Self> {
        let mut model = Self {
            factors: word_factors(words, phrases),
            new_word_probability: rare_probability(&tables),
            unigram_total: 0.0,
            totals: Vec::new(),
            tables,
        };
        let unigrams = (0..words as u32).map(|word| model.weight(&[word]));
        model.unigram_total = unigrams.sum();
        for order in 2..=model.tables.order() {
            let totals = model.totals_of_contexts(order, job)?;
            model.totals.push(totals);
        }
        Ok(model)
    }

    pub fn words(&self) -> usize {
        self.factors.len()
    }

    pub fn factor(&self, word: u32) -> f64 {
        self.factors[word as usize]
    }

    /// The probability of the last word of `ngram` after the others, before any factor.
    pub fn unweighted(&self, ngram: &[u32]) -> f64 {
        let conditional = self.tables.conditional(ngram);
        if (ngram[ngram.len() - 1] as usize) < self.tables.words() {
            conditional.probability()
        } else {
            from_log10(conditional.log10_backoff) * self.new_word_probability
        }
    }

    fn weight(&self, ngram: &[u32]) -> f64 {
        self.factor(ngram[ngram.len() - 1]) * self.unweighted(ngram)
    }

    /// The probability of the last word of `ngram` after the others.
    pub fn probability(&self, ngram: &[u32]) -> f64 {
        let total = self.total(&ngram[..ngram.len() - 1]);
        if total > 0.0 || ngram.len() == 1 {
            self.weight(ngram) / total
        } else {
            // A context that allows no word at all leaves the answer to the shorter one.
            self.probability(&ngram[1..])
        }
    }

    /// Z of any context that is shorter than the order.
    pub fn total(&self, context: &[u32]) -> f64 {
        let Some(shorter) = context.get(1..) else {
            return self.unigram_total;
        };
        match self.tables.locate(context) {
            None => self.total(shorter),
            Some(entry) if entry.block.is_empty() => {
                from_log10(entry.log10_backoff) * self.total(shorter)
            }
            Some(entry) => self.totals[context.len() - 1][entry.slot].into(),
        }
    }

    /// Those of the contexts of the n-grams of `order`, by slot. The shorter ones' must be known.
    fn totals_of_contexts(&self, order: usize, job: &JobContext) -> Result<Buffer<f32>> {
        let totals_of = |ngrams: Ngrams<Entry>| {
            job.advance(ngrams.len());
            let mut found = Vec::new();
            for (words, entries) in ngrams.by_context() {
                if let Some(context) = self.tables.locate(words) {
                    let total = self.sum_over(words, context.log10_backoff, entries);
                    found.push((context.slot, total as f32));
                }
            }
            found
        };
        let mut totals = job.budget().buffer(self.tables.levels[order - 2].slots())?;
        self.tables.list(job, order, totals_of, |piece| {
            for (slot, total) in piece {
                totals[slot] = total;
            }
            Ok(())
        })?;
        Ok(totals)
    }

    /// `entries` are all the n-grams that continue `context`.
    fn sum_over(&self, context: &[u32], log10_backoff: f32, entries: &[Entry]) -> f64 {
        let mut listed = 0.0;
        let mut left_in_shorter = self.total(&context[1..]);
        let mut suffix = [&context[1..], &[0]].concat();
        for entry in entries {
            // A placeholder's word backs off as if it were not listed.
            if !entry.log10_probability.is_nan() {
                suffix[context.len() - 1] = entry.word;
                listed += self.factor(entry.word) * from_log10(entry.log10_probability);
                left_in_shorter -= self.weight(&suffix);
            }
        }
        listed + from_log10(log10_backoff) * left_in_shorter.max(0.0)
    }
}

/// A word that starts several phrases has the greatest of their factors.
fn word_factors(words: usize, phrases: &[NumberedPhrase]) -> Vec<f64> {
    let mut given: Vec<Option<f64>> = vec![None; words];
    for phrase in phrases {
        let factor = &mut given[phrase.words[0] as usize];
        *factor = Some(phrase.factor.max(factor.unwrap_or(0.0)));
    }
    given[BEGIN as usize] = Some(0.0);
    given.iter().map(|factor| factor.unwrap_or(1.0)).collect()
}

/// The unigram probability of a fairly rare word.
fn rare_probability(tables: &Tables<'_>) -> f64 {
    let words = MARKERS.len() as u32..tables.words() as u32;
    let probability_of = |word| tables.conditional(&[word]).probability();
    let mut probabilities: Vec<f64> = words.map(probability_of).collect();
    probabilities.sort_unstable_by(f64::total_cmp);
    let mut still_needed = RARE_SHARE * probabilities.iter().sum::<f64>();
    for probability in probabilities {
        still_needed -= probability;
        if still_needed < 0.0 {
            return probability;
        }
    }
    // The model has nothing but markers.
    RARE_SHARE
}
