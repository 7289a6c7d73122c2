//! Texts to predictions.

use super::options::PredictOptions;
use super::prediction::{Prediction, ScoredLabel};
use super::weights::Weights;
use crate::text::{Tokenizer, Tokens, Vocabulary};

/// One thread's means of predicting, made by [`Classifier::predictor`](super::Classifier::predictor).
/// It reuses its buffers from call to call.
#[derive(Debug)]
pub struct Predictor<'a> {
    pub(super) labels: &'a [String],
    pub(super) multi_label: bool,
    pub(super) tokenizer: &'a Tokenizer,
    pub(super) vocabulary: Vocabulary<'a>,
    pub(super) weights: &'a Weights,
    pub(super) options: PredictOptions,
    pub(super) buffers: Buffers,
}

#[derive(Debug, Default)]
pub(super) struct Buffers {
    tokens: Tokens,
    features: Vec<u32>,
    scores: Vec<f64>,
    ranking: Vec<usize>,
}

impl<'a> Predictor<'a> {
    /// Leaves each label's probability in the buffers, and returns whether any feature was known.
    fn weigh(&mut self, text: &str) -> bool {
        let Buffers { tokens, features, scores, .. } = &mut self.buffers;
        tokens.clear();
        self.tokenizer.append(text, tokens);
        self.vocabulary.find_all(tokens, features);
        let known = self.weights.score(features, scores);
        if self.multi_label {
            scores.iter_mut().for_each(|score| *score = 1.0 / (1.0 + (-*score).exp()));
        } else {
            softmax(scores);
        }
        known
    }

    /// The probability of each of the classifier's [`labels`](super::Classifier::labels).
    pub fn probabilities(&mut self, text: &str) -> &[f64] {
        self.weigh(text);
        &self.buffers.scores
    }

    /// The prediction for a text.
    pub fn predict(&mut self, text: &str) -> Prediction<'a> {
        let known = self.weigh(text);
        let Buffers { scores, ranking, .. } = &mut self.buffers;
        let passing =
            |passes: &dyn Fn(f64) -> bool| scores.iter().filter(|&&probability| passes(probability)).count();
        let chosen = match self.options.min_probability {
            Some(_) if !known => 0,
            Some(least) => passing(&|probability| probability >= least),
            None if self.multi_label => passing(&|probability| probability > 0.5),
            None => 1,
        };
        let chosen = if self.multi_label { chosen } else { chosen.min(1) };
        let top = self.options.top.min(scores.len());

        // In a tie the commoner label, which has the lower number, comes first.
        let by_rank = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
        ranking.clear();
        ranking.extend(0..scores.len());
        let wanted = chosen.max(top).max(1);
        ranking.select_nth_unstable_by(wanted - 1, by_rank);
        ranking[..wanted].sort_unstable_by(by_rank);
        let scored = |&label: &usize| ScoredLabel { label: &self.labels[label], probability: scores[label] };
        Prediction { ranked: ranking[..wanted].iter().map(scored).collect(), chosen, top }
    }
}

fn softmax(scores: &mut [f64]) {
    let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    scores.iter_mut().for_each(|score| *score = (*score - best).exp());
    let sum: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
}
