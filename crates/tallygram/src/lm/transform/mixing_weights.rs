//! Learns the weights of a mix on held-out text, by expectation maximisation.

use super::mix::check_mixable;
use crate::input::{Dataset, Rows};
use crate::lm::layout::tables::from_log10;
use crate::lm::model::LanguageModel;
use crate::lm::options::ScoreOptions;
use crate::lm::query::scorer::Scorer;
use crate::lm::query::unknown::UnknownWords;
use crate::text::{END, UNKNOWN};
use crate::{Error, ErrorKind, JobContext, Result};

const MOST_ITERATIONS: usize = 1000;

/// The weights are final once none changes by this much in an iteration.
const TOLERANCE: f64 = 1e-7;

impl LanguageModel {
    /// The weights for [`mix`](Self::mix) under which the text of `valid` is likeliest, found by
    /// expectation maximisation.
    pub fn mixing_weights(models: &[Self], valid: &Dataset) -> Result<Vec<f64>> {
        Self::mixing_weights_in(models, valid, &valid.default_job()).map_err(Error::plain)
    }

    /// [`mixing_weights`](Self::mixing_weights) in a job's context.
    pub fn mixing_weights_in(
        models: &[Self],
        valid: &Dataset,
        job: &JobContext,
    ) -> Result<Vec<f64>> {
        job.run(|| {
            check_mixable(models)?;
            let probabilities = token_probabilities(models, valid, job)?;
            if probabilities.is_empty() {
                let problem = format!("{}: there is no text to learn the weights on", valid.name());
                return Err(Error::refused(ErrorKind::NoData, problem));
            }
            likeliest_weights(&probabilities, models.len(), job)
        })
    }
}

/// For each token of `valid` in turn, its probability in each model. A token that is impossible in
/// all of them says nothing of the weights, and is left out.
fn token_probabilities(
    models: &[LanguageModel],
    valid: &Dataset,
    job: &JobContext,
) -> Result<Vec<f64>> {
    let start = |_| {
        let scorers = models
            .iter()
            .map(|model| model.scorer(ScoreOptions::default()));
        scorers.collect()
    };
    let unknown_words = UnknownWords::default();
    let score = |scorers: &mut Vec<Scorer<'_>>, rows: &Rows| {
        Ok(block_probabilities(scorers, rows, &unknown_words))
    };
    let mut probabilities = Vec::new();
    valid.read(job, models[0].whole_text_request(), start, score, |block| {
        for token in block.chunks(models.len()) {
            if token.iter().any(|&probability| probability > 0.0) {
                probabilities.extend_from_slice(token);
            }
        }
        Ok(())
    })?;
    unknown_words.report(models, job);
    Ok(probabilities)
}

fn block_probabilities(
    scorers: &mut [Scorer<'_>],
    rows: &Rows,
    unknown_words: &UnknownWords,
) -> Vec<f64> {
    // The models prepare text alike, so each finds the same tokens.
    let scores_by_model: Vec<_> = scorers
        .iter_mut()
        .map(|scorer| scorer.token_scores(rows.texts()))
        .collect();
    let mut probabilities = Vec::new();
    let mut words = 0;
    let mut unknown = 0;
    for token in 0..scores_by_model[0].len() {
        let scores = scores_by_model.iter().map(|scores| scores[token]);
        // Only a word that no model knows is the mix's <unk>.
        let is_known = scores.clone().any(|(word, _)| word != UNKNOWN);
        words += u64::from(scores.clone().all(|(word, _)| word != END));
        unknown += u64::from(!is_known);
        for (word, log10_probability) in scores {
            if is_known && word == UNKNOWN {
                probabilities.push(0.0);
            } else {
                probabilities.push(from_log10(log10_probability));
            }
        }
    }
    unknown_words.add(words, unknown);
    probabilities
}

fn likeliest_weights(
    probabilities: &[f64],
    model_count: usize,
    job: &JobContext,
) -> Result<Vec<f64>> {
    let mut weights = vec![1.0 / model_count as f64; model_count];
    for _ in 0..MOST_ITERATIONS {
        job.check_cancelled()?;
        let improved = mean_responsibilities(probabilities, &weights);
        let mut changes = improved.iter().zip(&weights).map(|(new, old)| new - old);
        let has_converged = changes.all(|change| change.abs() < TOLERANCE);
        weights = improved;
        if has_converged {
            break;
        }
    }
    Ok(weights)
}

/// One iteration. A model's responsibility for a token is its share of the token's mixed probability.
fn mean_responsibilities(probabilities: &[f64], weights: &[f64]) -> Vec<f64> {
    let mut responsibilities = vec![0.0; weights.len()];
    for token in probabilities.chunks(weights.len()) {
        let terms = token
            .iter()
            .zip(weights)
            .map(|(probability, weight)| probability * weight);
        let mixed: f64 = terms.clone().sum();
        for (responsibility, term) in responsibilities.iter_mut().zip(terms) {
            *responsibility += term / mixed;
        }
    }
    let token_count = probabilities.len() / weights.len();
    for responsibility in &mut responsibilities {
        *responsibility /= token_count as f64;
    }
    responsibilities
}
