//! Finished language models as the classes of a classifier.

use std::f64::consts::LN_10;

use super::engine::{Engine, Weigher};
use super::shares::Shares;
use crate::JobContext;
use crate::classify::data::document::Document;
use crate::lm::{LanguageModel, ScoreOptions, Scorer, UnknownWords};
use crate::text::{END, Tokenizer, UNKNOWN};

/// As in ARPA files, a log10 probability of -99 stands for zero, so that a text which every class
/// rules out still has a likeliest one.
const LOG10_LIMIT: f64 = 99.0;

/// A token's log10 probability as a natural logarithm.
pub(super) fn ln_probability(log10_probability: impl Into<f64>) -> f64 {
    log10_probability.into().clamp(-LOG10_LIMIT, LOG10_LIMIT) * LN_10
}

/// A model for each class. Each prepares text in its own way.
#[derive(Debug)]
pub(crate) struct FinishedModels {
    pub models: Vec<LanguageModel>,
    pub options: ScoreOptions,
    pub unknown_words: UnknownWords,
}

impl Engine for FinishedModels {
    fn weigher<'a>(&'a self, _: &'a Tokenizer) -> Box<dyn Weigher + 'a> {
        let scorers = self.models.iter().map(|model| model.scorer(self.options));
        Box::new(FinishedWeigher {
            engine: self,
            scorers: scorers.collect(),
            words: 0,
            known_words: 0,
        })
    }

    /// The size of the largest vocabulary.
    fn features(&self) -> usize {
        let words = self.models.iter().map(|model| model.ngram_counts()[0]);
        words.max().unwrap_or(0) as usize
    }

    fn report(&self, job: &JobContext) {
        self.unknown_words.report(&self.models, job);
    }
}

struct FinishedWeigher<'a> {
    engine: &'a FinishedModels,
    scorers: Vec<Scorer<'a>>,
    /// Over all its documents, each by the model that knew most of it.
    words: u64,
    known_words: u64,
}

/// Threads hand in their counts only once, so that they do not contend.
impl Drop for FinishedWeigher<'_> {
    fn drop(&mut self) {
        let unknown = self.words - self.known_words;
        self.engine.unknown_words.add(self.words, unknown);
    }
}

impl Weigher for FinishedWeigher<'_> {
    fn weigh(&mut self, document: Document<'_>, scores: &mut [f64]) -> usize {
        let mut most_known = 0;
        let mut words = 0;
        for (scorer, score) in self.scorers.iter_mut().zip(scores) {
            let tokens = scorer.token_scores([document.text].into_iter());
            *score = tokens.iter().map(|&(_, log10)| ln_probability(log10)).sum();
            let known = tokens
                .iter()
                .filter(|&&(word, _)| word != UNKNOWN && word != END);
            let known = known.count();
            if known >= most_known {
                most_known = known;
                words = tokens.iter().filter(|&&(word, _)| word != END).count();
            }
        }
        self.words += words as u64;
        self.known_words += most_known as u64;
        most_known
    }

    fn shares(&mut self, document: Document<'_>, class: usize) -> Shares {
        let mut shares = Shares::default();
        for factor in self.engine.models[class].explain(document.text, self.engine.options) {
            shares.add(factor.word, 1, ln_probability(factor.log10_probability));
        }
        shares
    }
}
