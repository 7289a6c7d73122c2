//! Finished language models as the classes of a classifier.

use std::f64::consts::LN_10;

use super::engine::{Engine, Weigher};
use crate::classify::data::examples::Document;
use crate::classify::predict::explanation::Shares;
use crate::lm::{LanguageModel, ScoreOptions, Scorer};
use crate::text::{END, Tokenizer, UNKNOWN};

/// A token's log10 probability as a natural logarithm. As in ARPA files, -99 stands for zero, so that
/// a text which every class rules out still has a likeliest one.
pub(crate) fn evidence(log10: impl Into<f64>) -> f64 {
    log10.into().clamp(-99.0, 99.0) * LN_10
}

#[derive(Debug)]
pub(crate) struct Finished {
    pub models: Vec<LanguageModel>,
    pub options: ScoreOptions,
}

impl Engine for Finished {
    fn weigher<'a>(&'a self, _: &'a Tokenizer) -> Box<dyn Weigher + 'a> {
        Box::new((
            self,
            self.models
                .iter()
                .map(|model| model.scorer(self.options))
                .collect::<Vec<_>>(),
        ))
    }

    fn features(&self) -> usize {
        self.models
            .iter()
            .map(|model| model.ngram_counts()[0] as usize)
            .max()
            .unwrap_or(0)
    }
}

impl Weigher for (&Finished, Vec<Scorer<'_>>) {
    fn weigh(&mut self, document: Document<'_>, scores: &mut [f64]) -> usize {
        let known = self.1.iter_mut().zip(scores).map(|(scorer, score)| {
            let tokens = scorer.token_scores([document.text].into_iter());
            *score = tokens.iter().map(|&(_, log10)| evidence(log10)).sum();
            tokens
                .iter()
                .filter(|&&(word, _)| word != UNKNOWN && word != END)
                .count()
        });
        known.max().unwrap_or(0)
    }

    fn shares(&mut self, document: Document<'_>, class: usize) -> Shares {
        let mut shares = Shares::default();
        for factor in self.0.models[class].explain(document.text, self.0.options) {
            shares.add(factor.word, 1, evidence(factor.log10_probability));
        }
        shares
    }
}
