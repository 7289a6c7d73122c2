//! Whether a text belongs to any class.
//!
//! Examples of "none of these" are few, and the texts that they stand for are of every kind, so their
//! own class recognises little. A better sign is that no other class stands out. The *gate* is a logistic
//! regression on both, and the none-label gets the score that gives it the gate's probability.

use super::familiarity::WordCounts;
use super::rows::{Decisions, HeldOutScores};
use crate::store::schema::held_out::StoredGate;
use crate::{JobContext, Result};

/// With fewer held-out rows than this on either side, the none-label stays an ordinary class.
const LEAST_ROWS: usize = 5;

/// Such texts are commoner in service than in training data. The probabilities take them for at
/// least this share of all texts, so that a threshold turns them away.
const LEAST_SHARE: f64 = 0.2;
/// Without a threshold it takes more evidence to give no answer: as much as at this share.
const LEAST_SHARE_FOR_ANSWER: f64 = 0.05;

// The weights of the parts of a text's strangeness. A few dozen examples are too few to fit these.
const OWN_SCORE_WEIGHT: f64 = 0.6;
const DEVIATION_WEIGHT: f64 = 2.0;
const UNKNOWN_WORDS_WEIGHT: f64 = 4.0;

/// Among fewer classes than this, the scores' deviation is mostly the best one's lead.
const LEAST_CLASSES_FOR_DEVIATION: usize = 20;

const STARTING_WEIGHTS: [f64; 2] = [0.5, 0.0];

/// What a text's scores say of the none-label.
struct GateInput {
    /// Its strangeness, and the none-label's log odds as a class.
    signals: [f64; 2],
    /// ln Σ exp(score) of the other classes.
    ln_weight_of_others: f64,
}

impl GateInput {
    fn new(scores: &[f64], none_class: usize, words: WordCounts) -> Self {
        let others = || scores[..none_class].iter().chain(&scores[none_class + 1..]);
        let count = scores.len() - 1;
        let best = others().copied().fold(f64::NEG_INFINITY, f64::max);
        let mean = others().sum::<f64>() / count as f64;
        let relative_weight: f64 = others().map(|score| (score - best).exp()).sum();
        let ln_weight_of_others = best + relative_weight.ln();

        let own_score = scores[none_class];
        let mut strangeness = OWN_SCORE_WEIGHT * (own_score - mean) - (best - mean);
        strangeness += UNKNOWN_WORDS_WEIGHT * words.unknown_share();
        if count >= LEAST_CLASSES_FOR_DEVIATION {
            let squares: f64 = others().map(|score| (score - mean).powi(2)).sum();
            strangeness += DEVIATION_WEIGHT * (squares / count as f64).sqrt();
        }
        Self {
            signals: [strangeness, own_score - ln_weight_of_others],
            ln_weight_of_others,
        }
    }
}

/// Replaces the none-label's score.
pub(super) fn apply(gate: &StoredGate, scores: &mut [f64], none_class: usize, words: WordCounts) {
    let input = GateInput::new(scores, none_class, words);
    let [strangeness, class_log_odds] = input.signals;
    let log_odds = gate.weights[0] * strangeness + gate.weights[1] * class_log_odds + gate.bias;
    scores[none_class] = input.ln_weight_of_others + log_odds;
}

/// `prepare` does to a row's scores whatever comes before the gate.
pub(super) fn fit(
    held_out: &HeldOutScores<'_>,
    none_class: usize,
    prepare: impl Fn(&mut [f64], WordCounts),
    job: &JobContext,
) -> Result<Option<StoredGate>> {
    let rows = &held_out.truth.rows;
    let is_none = |row: usize| rows[row].labels == [none_class as u32];
    let mut counts = [0; 2];
    let mut weights = [0.0; 2];
    for (row, truth) in rows.iter().enumerate() {
        let side = usize::from(is_none(row));
        counts[side] += usize::from(truth.weight > 0.0);
        weights[side] += f64::from(truth.weight);
    }
    if counts.iter().any(|&count| count < LEAST_ROWS) {
        return Ok(None);
    }
    let odds = weights[1] / weights[0];
    let odds_at_least = |share: f64| odds.max(share / (1.0 - share));
    let boost = (odds_at_least(LEAST_SHARE) / odds) as f32;

    let mut decisions = Decisions::new();
    held_out.for_each_row(|row, scores| {
        let words = held_out.words[row];
        prepare(scores, words);
        let signals = GateInput::new(scores, none_class, words).signals;
        let weight = rows[row].weight * if is_none(row) { boost } else { 1.0 };
        decisions.add(signals, is_none(row), weight);
    });
    let blend = decisions.fit(&STARTING_WEIGHTS, job)?;
    Ok(Some(StoredGate {
        weights: [blend.weights[0], blend.weights[1]],
        bias: blend.bias[0],
        lead: (odds_at_least(LEAST_SHARE) / odds_at_least(LEAST_SHARE_FOR_ANSWER)).ln(),
    }))
}
