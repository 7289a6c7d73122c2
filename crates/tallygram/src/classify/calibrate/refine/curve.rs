//! The log odds of each label of a multi-label classifier.
//!
//! A straight line through an SVM's margins is fitted by the many labels that are plainly false, and is
//! far too sure of the few that are given. So a broken line is fitted to each row's likeliest labels.
//! A term for a label's rarity moves its cut-off, and a row's best label, which is right more often
//! than its score says, gets a bonus.

use super::rows::{Decisions, HeldOutScores};
use crate::classify::data::classes::Classes;
use crate::store::schema::held_out::StoredCurve;
use crate::{JobContext, Result};

/// With fewer held-out rows than this, the straight line stays.
const LEAST_ROWS: usize = 200;
/// So many of each row's labels are fitted to.
const CANDIDATES: usize = 12;

/// The ends of the line's pieces.
const KNOTS: [f64; PIECES + 1] = [f64::NEG_INFINITY, -4.0, -2.0, 0.0, 2.0, f64::INFINITY];
const PIECES: usize = 5;
/// A level piece would make labels tie.
const LEAST_SLOPE: f64 = 0.05;

/// The weights at which the fit begins: the slopes, the best label's bonus, and the weight of rarity.
const STARTING_WEIGHTS: [f64; PIECES + 2] = [1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0];

#[derive(Clone, Debug)]
pub(super) struct Curve {
    pub stored: StoredCurve,
    /// What each label gets beside the line.
    offsets: Vec<f64>,
}

/// How much of the way from 0 to `score` lies in each piece.
#[inline]
fn pieces_of(score: f64) -> [f64; PIECES] {
    std::array::from_fn(|piece| {
        let within = |value: f64| value.clamp(KNOTS[piece], KNOTS[piece + 1]);
        within(score) - within(0.0)
    })
}

/// For each label, the natural logarithm of how many times rarer it is than the commonest.
fn rarities(classes: &Classes) -> Vec<f64> {
    let commonest = classes.label_weights[0] as f64;
    let weights = classes.label_weights.iter();
    weights
        .map(|&weight| (commonest / weight as f64).ln())
        .collect()
}

impl Curve {
    pub fn new(stored: StoredCurve, classes: &Classes) -> Self {
        let mut offsets = rarities(classes);
        for offset in &mut offsets {
            *offset = stored.bias + stored.rarity_weight * *offset;
        }
        Self { stored, offsets }
    }

    pub fn apply(&self, scores: &mut [f64]) {
        let slopes = self.stored.slopes;
        for (score, offset) in scores.iter_mut().zip(&self.offsets) {
            let rises = pieces_of(*score).into_iter().zip(slopes);
            *score = offset + rises.map(|(run, slope)| run * slope).sum::<f64>();
        }
        let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        for score in scores.iter_mut().filter(|score| **score == best) {
            *score += self.stored.best_bonus;
        }
    }

    /// The curve, and the cut-off that goes with it. Rarity has a part only if that raises the micro-F1.
    pub fn fit(
        held_out: &HeldOutScores<'_>,
        classes: &Classes,
        at_least_one: bool,
        job: &JobContext,
    ) -> Result<Option<(Self, f64)>> {
        if held_out.truth.rows.len() < LEAST_ROWS {
            return Ok(None);
        }
        let decisions = candidates(held_out, &rarities(classes));
        let fit_from = |start: &[f64]| -> Result<_> {
            let blend = decisions.fit(start, job)?;
            let stored = StoredCurve {
                slopes: std::array::from_fn(|piece| blend.weights[piece].max(LEAST_SLOPE)),
                bias: blend.bias[0],
                best_bonus: blend.weights[PIECES],
                rarity_weight: blend.weights.get(PIECES + 1).copied().unwrap_or(0.0),
            };
            let curve = Self::new(stored, classes);
            let mut log_odds = Vec::with_capacity(held_out.scores.len());
            held_out.for_each_row(|_, scores| {
                curve.apply(scores);
                log_odds.extend(scores.iter().map(|&score| score as f32));
            });
            Ok((curve, held_out.truth.best_cutoff(&log_odds, at_least_one)))
        };
        let (with_rarity, without) = rayon::join(
            || fit_from(&STARTING_WEIGHTS),
            || fit_from(&STARTING_WEIGHTS[..=PIECES]),
        );
        let with_rarity = with_rarity?;
        let without = without?;
        let (curve, cutoff) = if with_rarity.1.f1 > without.1.f1 {
            with_rarity
        } else {
            without
        };
        Ok(Some((curve, cutoff.score.into())))
    }
}

/// Whether each of a row's likeliest labels is true, with the signals of [`STARTING_WEIGHTS`].
fn candidates(held_out: &HeldOutScores<'_>, rarities: &[f64]) -> Decisions<{ PIECES + 2 }> {
    let mut decisions = Decisions::new();
    let mut ranking = Vec::new();
    let by_row = held_out.scores.chunks(held_out.truth.classes);
    for (truth, scores) in held_out.truth.rows.iter().zip(by_row) {
        let best_first = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
        ranking.clear();
        ranking.extend(0..scores.len());
        if ranking.len() > CANDIDATES {
            ranking.select_nth_unstable_by(CANDIDATES, best_first);
            ranking.truncate(CANDIDATES);
        }
        ranking.sort_unstable_by(best_first);
        for (rank, &label) in ranking.iter().enumerate() {
            let mut signals = [0.0; PIECES + 2];
            signals[..PIECES].copy_from_slice(&pieces_of(scores[label].into()));
            signals[PIECES] = f64::from(rank == 0);
            signals[PIECES + 1] = rarities[label];
            decisions.add(
                signals,
                truth.labels.contains(&(label as u32)),
                truth.weight,
            );
        }
    }
    decisions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_follows_the_pieces_and_gains_by_rarity_and_by_being_the_best() {
        let classes = Classes {
            label_weights: vec![8, 8, 2],
            ..Classes::default()
        };
        let stored = StoredCurve {
            slopes: [3.0, 2.0, 1.0, 0.5, 0.25],
            bias: -1.0,
            rarity_weight: 0.5,
            best_bonus: 10.0,
        };
        let mut scores = [-5.0, 6.0, 1.0];
        Curve::new(stored, &classes).apply(&mut scores);
        let expected = [
            -1.0 - 2.0 * 1.0 - 2.0 * 2.0 - 3.0,
            -1.0 + 2.0 * 0.5 + 4.0 * 0.25 + 10.0,
            -1.0 + 0.5 + 2f64.ln(),
        ];
        for (score, expected) in scores.into_iter().zip(expected) {
            assert!((score - expected).abs() < 1e-12, "{scores:?}");
        }
    }
}
