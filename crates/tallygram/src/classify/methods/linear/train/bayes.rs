//! Naive Bayes on a tile. It scores rows itself, and it steers the SVM by scaling the features.
//!
//! For each column, a feature is scaled by √(idf · (½ + ½ r² / mean r²)). Its *ratio* r is the
//! logarithm of how much commoner it is in the column's rows than in the rest.

use multiversion::multiversion;

use super::matrix::SparseRow;
use super::problem::{LinearProblem, TrainingRows};
use super::tile::{SQUARED_SCALES, Tile, WEIGHTS, by_lane, weigh_row};
use crate::Result;
use crate::classify::features::keys::RARITY_UNIT;
use crate::machine::vector::log10;

/// What naive Bayes adds to every count for its weights. For the ratios it adds 1.
const ALPHA: f32 = 0.1;

/// A tile whose weights are those of naive Bayes, and whose scales are ready for the SVM.
pub(super) struct BayesTile<'a, const L: usize> {
    pub tile: Tile<'a, L>,
    /// What every feature adds to the score. Apart from it most weights are zero.
    pub per_feature: [f32; L],
}

impl<'a, const L: usize> BayesTile<'a, L> {
    pub fn new(
        problem: &'a LinearProblem<'a>,
        training: &'a TrainingRows,
        first_column: usize,
    ) -> Result<Self> {
        let mut tile = Tile::zeroed(problem, training, first_column)?;
        let of_column = tile.add_counts(WEIGHTS);
        Ok(Self::of_counts(tile, of_column))
    }

    /// Takes a tile with counts in the place of its weights, and each column's total of them.
    pub fn of_counts(mut tile: Tile<'a, L>, of_column: [f32; L]) -> Self {
        let totals = CountTotals {
            of_column,
            ..CountTotals::of_all(tile.training)
        };
        set_weights_and_scales(&mut tile, &totals);
        Self {
            per_feature: totals.per_feature(tile.problem),
            tile,
        }
    }

    pub fn score(&self, row: &SparseRow) -> [f32; L] {
        let sums = weigh_row(&self.tile.lines, row);
        let features = row.scaled_total();
        by_lane(|lane| sums[lane] + features * self.per_feature[lane])
    }
}

/// The weighted counts of all features together.
#[derive(Clone, Copy)]
pub(super) struct CountTotals<const L: usize> {
    pub of_column: [f32; L],
    all: f32,
    /// How many distinct features there are.
    features: f32,
}

impl<const L: usize> CountTotals<L> {
    /// With nothing in any column yet.
    pub fn of_all(training: &TrainingRows) -> Self {
        let counts = training.sums.iter().map(|sums| sums.weighted_count);
        Self {
            of_column: [0.0; L],
            all: counts.map(f64::from).sum::<f64>() as f32,
            features: training.sums.len().max(1) as f32,
        }
    }

    /// How many times as many counts the rest has as the column.
    #[inline(always)]
    pub fn size_ratio(&self, lane: usize) -> f32 {
        (self.of_rest(lane) + self.features) / (self.of_column[lane] + self.features)
    }
    #[inline(always)]
    fn of_rest(&self, lane: usize) -> f32 {
        (self.all - self.of_column[lane]).max(0.0)
    }

    /// The part of each weight that comes from the denominator of the feature's probability.
    pub fn per_feature(&self, problem: &LinearProblem<'_>) -> [f32; L] {
        let added = ALPHA * self.features;
        by_lane(|lane| {
            // Only differences between classes matter, so the base is whatever keeps the numbers small.
            let base = if problem.is_binary {
                self.of_rest(lane)
            } else {
                self.all / problem.columns() as f32
            };
            ln((base + added) / (self.of_column[lane] + added))
        })
    }
}

/// The same bits on every platform, and loops over it vectorise.
#[inline(always)]
fn ln(value: f32) -> f32 {
    log10(value) * std::f32::consts::LN_10
}

/// The weight of a feature that a column has `count` times of `total`. It is measured against the
/// other class if there are just two, and else against a class that never has the feature.
#[inline(always)]
pub(super) fn bayes_weight(count: f32, total: f32, is_binary: bool) -> f32 {
    // A factor in place of a branch, so that loops over the lanes vectorise.
    let rival_count = (total - count).max(0.0) * f32::from(u8::from(is_binary));
    ln((count + ALPHA) / (ALPHA + rival_count))
}

/// The r of a feature that a column has `count` times of `total`.
#[inline(always)]
pub(super) fn ratio(count: f32, total: f32, size_ratio: f32) -> f32 {
    let rest = (total - count).max(0.0);
    ln((count + 1.0) / (rest + 1.0) * size_ratio)
}

/// The square of a feature's scale, given its r² / mean r².
#[inline(always)]
pub(super) fn squared_scale(rarity: u8, relative_square: f32) -> f32 {
    0.5 / RARITY_UNIT * f32::from(rarity) * (1.0 + relative_square)
}

/// [`bayes_weight`] in each lane.
#[inline(always)]
pub(super) fn bayes_weights<const L: usize>(
    mut counts: [f32; L],
    total: f32,
    is_binary: bool,
) -> [f32; L] {
    for count in &mut counts {
        *count = bayes_weight(*count, total, is_binary);
    }
    counts
}

/// Takes a tile with counts in the place of its weights.
#[multiversion(targets("x86_64+avx2"))]
fn set_weights_and_scales<const L: usize>(tile: &mut Tile<'_, L>, totals: &CountTotals<L>) {
    let inverse_means = set_weights_and_squared_ratios(tile, totals);
    let features = &tile.problem.matrix.features;
    for (line, feature) in tile.lines.iter_mut().zip(features) {
        let squared_ratios = line[SQUARED_SCALES];
        line[SQUARED_SCALES] = by_lane(|lane| {
            squared_scale(feature.rarity, squared_ratios[lane] * inverse_means[lane])
        });
    }
}

/// Leaves r² in the place of the scales, and returns 1 / mean r². In that mean a feature counts by
/// its squared values, so that scaling leaves the rows' mean squared length as it was.
#[inline(always)]
fn set_weights_and_squared_ratios<const L: usize>(
    tile: &mut Tile<'_, L>,
    totals: &CountTotals<L>,
) -> [f32; L] {
    let is_binary = tile.problem.is_binary;
    let size_ratios: [f32; L] = by_lane(|lane| totals.size_ratio(lane));
    let mut weighted_sums = [0.0f64; L];
    let mut all_squares = 0.0;
    let features = tile.problem.matrix.features.iter().zip(&tile.training.sums);
    for (line, (feature, sums)) in tile.lines.iter_mut().zip(features) {
        let counts = line[WEIGHTS];
        let total = sums.weighted_count;
        let ratios: [f32; L] = by_lane(|lane| ratio(counts[lane], total, size_ratios[lane]));
        let squared_ratios = by_lane(|lane| ratios[lane] * ratios[lane]);
        line[WEIGHTS] = bayes_weights(counts, total, is_binary);
        line[SQUARED_SCALES] = squared_ratios;

        let squares = sums.squares * f32::from(feature.rarity);
        weighted_sums = std::array::from_fn(|lane| {
            weighted_sums[lane] + f64::from(squares * squared_ratios[lane])
        });
        all_squares += f64::from(squares);
    }
    by_lane(|lane| {
        if weighted_sums[lane] > 0.0 {
            (all_squares / weighted_sums[lane]) as f32
        } else {
            0.0
        }
    })
}
