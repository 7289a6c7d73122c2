//! One-vs-rest SVMs with the squared hinge, by dual coordinate descent (Hsieh and others, 2008).
//!
//! A tile of `L` classes is trained in one pass over the rows. A feature's weights for the tile and
//! their scales fill one cache line, which vector instructions handle at once. Tiles are independent,
//! so they suit threads, and no dense matrix of features by classes ever exists.

use multiversion::multiversion;

use super::matrix::{Entry, Matrix, Row};
use super::table::encode;
use crate::Result;
use crate::classify::features::keys::RARITY_UNIT;
use crate::machine::memory::Buffer;
use crate::machine::vector::{log10, prefetch};
use crate::random::Random;

/// What naive Bayes adds to every count.
const BAYES_ALPHA: f32 = 0.1;
/// The square of the constant feature behind the bias. At 1, the bias jumps about with every row.
const BIAS_SCALE: f32 = 0.1;
/// Training ends when an epoch gains less than this share of the objective.
const TOLERANCE: f32 = 0.03;
const MOST_EPOCHS: usize = 30;
/// A row whose slopes are all within this of the optimum's is not worth an update.
const SLACK: f32 = 0.04;
/// A row that lies this far beyond every margin is not visited again.
const SAFE_MARGIN: f32 = 0.1;
/// With many classes, smaller weights than this are dropped, which keeps the rows sparse.
const LEAST_WEIGHT: f32 = 0.1;

pub(crate) struct Problem<'a> {
    pub matrix: &'a Matrix,
    /// Each row's labels and weight.
    pub rows: Vec<(&'a [u32], f32)>,
    /// For each column, what the weight of its own rows is multiplied by.
    pub boosts: Vec<f32>,
    /// Whether one column decides between two classes.
    pub is_binary: bool,
    pub seed: u64,
}

/// The rows that are trained on, and what all tiles need to know of them.
pub(crate) struct Fold {
    rows: Vec<usize>,
    /// For each feature: its weighted count, and the sum of its squared values.
    sums: Vec<[f32; 2]>,
}

impl Fold {
    pub fn new(problem: &Problem<'_>, held_out: &[usize]) -> Self {
        let mut is_used = vec![true; problem.rows.len()];
        held_out.iter().for_each(|&row| is_used[row] = false);
        let rows: Vec<usize> = (0..is_used.len()).filter(|&row| is_used[row]).collect();
        let mut sums = vec![[0.0; 2]; problem.matrix.features.len()];
        for &row in &rows {
            for (entries, scale) in problem.matrix.rows[row].blocks() {
                for entry in entries {
                    let (count, sums) = (entry.value(), &mut sums[entry.feature()]);
                    *sums = [
                        sums[0] + count * problem.rows[row].1,
                        sums[1] + count * count * (scale * scale),
                    ];
                }
            }
        }
        Self { rows, sums }
    }
}

/// A feature's weights, and the squares of its scales. Both include its rarity.
type Line<const L: usize> = [[f32; L]; 2];

pub(crate) struct Tile<'a, const L: usize> {
    problem: &'a Problem<'a>,
    fold: &'a Fold,
    first: usize,
    lines: Buffer<Line<L>>,
    pub bias: [f32; L],
    /// What every feature adds to the naive Bayes score.
    pub per_feature: [f32; L],
    /// For each of the problem's rows.
    duals: Vec<[f32; L]>,
    /// Their squared lengths; zeros until a row is first needed.
    lengths: Vec<[f32; L]>,
    random: Random,
}

#[inline(always)]
fn each<const L: usize>(value: impl FnMut(usize) -> f32) -> [f32; L] {
    std::array::from_fn(value)
}

#[inline(always)]
fn ln(value: f32) -> f32 {
    log10(value) * std::f32::consts::LN_10
}

impl<'a, const L: usize> Tile<'a, L> {
    /// The tile of the columns from `first` on. Until [`train`](Self::train), it scores by naive Bayes.
    pub fn new(problem: &'a Problem<'a>, fold: &'a Fold, first: usize) -> Result<Self> {
        let (lines, random) = (
            Buffer::zeroed(fold.sums.len())?,
            Random::new(problem.seed ^ first as u64),
        );
        let mut tile = Self {
            problem,
            fold,
            first,
            lines,
            bias: [0.0; L],
            per_feature: [0.0; L],
            duals: Vec::new(),
            lengths: Vec::new(),
            random,
        };
        let sizes = tile.count(0);
        prepare(&mut tile, sizes);
        Ok(tile)
    }

    /// How many of the tile's lanes are columns.
    pub fn columns(&self) -> usize {
        L.min(self.problem.boosts.len() - self.first)
    }

    fn lanes_of(&self, row: usize) -> impl Iterator<Item = usize> + use<'a, L> {
        let (first, columns) = (self.first, self.columns());
        self.problem.rows[row]
            .0
            .iter()
            .map(move |&label| (label as usize).wrapping_sub(first))
            .filter(move |&lane| lane < columns)
    }

    /// Adds each column's weighted counts to one half of the lines, and returns their sums.
    fn count(&mut self, half: usize) -> [f32; L] {
        let mut sizes = [0.0f64; L];
        for &row in &self.fold.rows {
            for lane in self.lanes_of(row) {
                let (entries, weight, lines) = (
                    self.problem.matrix.rows[row].entries(),
                    self.problem.rows[row].1,
                    &mut *self.lines,
                );
                entries
                    .iter()
                    .for_each(|entry| lines[entry.feature()][half][lane] += weight * entry.value());
                sizes[lane] += f64::from(weight)
                    * entries
                        .iter()
                        .map(|entry| u64::from(entry.count()))
                        .sum::<u64>() as f64;
            }
        }
        sizes.map(|size| size as f32)
    }

    /// Each row's scores.
    pub fn score(&self, rows: &[Row]) -> Vec<[f32; L]> {
        let is_bayes = self.duals.is_empty();
        let score = |row: &Row| {
            let (sums, mass) = (
                dot_alone(&self.lines, row),
                if is_bayes { row.mass() } else { 0.0 },
            );
            each(|lane| sums[lane] + self.bias[lane] + mass * self.per_feature[lane])
        };
        rows.iter().map(score).collect()
    }

    /// Trains with the cost C, starting from the solution for the previous one.
    pub fn train(&mut self, cost: f32) {
        if self.duals.is_empty() {
            self.duals = vec![[0.0; L]; self.problem.rows.len()];
            self.lengths = self.duals.clone();
            // Most rows are not of any one class, and from here they start on its margin.
            self.bias = [if self.problem.boosts.len() > 2 {
                -1.0
            } else {
                0.0
            }; L];
            self.lines.iter_mut().for_each(|line| line[0] = [0.0; L]);
        }
        let mut active = self.fold.rows.clone();
        // With few rows each one moves the weights a lot, and an epoch costs next to nothing.
        let tolerance = TOLERANCE * (active.len() as f32 / 2000.0).min(1.0);
        for pass in 0..MOST_EPOCHS {
            self.random.shuffle(&mut active);
            // In the first pass the weights still move too much to judge a row by.
            let gain = epoch(
                self,
                &mut active,
                cost,
                if pass == 0 {
                    3.0 * SAFE_MARGIN
                } else {
                    SAFE_MARGIN
                },
            );
            // At the optimum, the dual objective is half the sum of the duals.
            if gain <= tolerance * self.duals.as_flattened().iter().sum::<f32>() {
                break;
            }
        }
    }

    /// The features that have a weight in the blend of the SVM and naive Bayes, with its codes.
    pub fn into_codes(mut self, blend: [f32; 2]) -> Vec<(u32, [i8; L])> {
        self.lines.iter_mut().for_each(|line| line[1] = [0.0; L]);
        self.count(1);
        codes(&self, blend)
    }
}

/// The naive Bayes weight of a feature that a column has `own` times in `total`.
#[inline(always)]
fn lift(own: f32, total: f32, is_binary: bool) -> f32 {
    ln((own + BAYES_ALPHA)
        / (BAYES_ALPHA
            + if is_binary {
                (total - own).max(0.0)
            } else {
                0.0
            }))
}

/// Turns the counts in the lines into naive Bayes weights and into scales. A feature's scale grows
/// with its log-count ratio, the column against the rest.
#[multiversion(targets("x86_64+avx2"))]
fn prepare<const L: usize>(tile: &mut Tile<'_, L>, sizes: [f32; L]) {
    let (features, sums, is_binary) = (
        &tile.problem.matrix.features,
        &tile.fold.sums,
        tile.problem.is_binary,
    );
    let (all, size) = (
        sums.iter().map(|sums| f64::from(sums[0])).sum::<f64>() as f32,
        features.len().max(1) as f32,
    );
    let rest = |lane: usize| (all - sizes[lane]).max(0.0);
    let balance: [f32; L] = each(|lane| (rest(lane) + size) / (sizes[lane] + size));
    let (mut weighted, mut squares) = ([0.0f64; L], 0.0);
    for ((line, &[total, square]), feature) in tile.lines.iter_mut().zip(sums).zip(features) {
        let ratios: [f32; L] = each(|lane| {
            ln((line[0][lane] + 1.0) / ((total - line[0][lane]).max(0.0) + 1.0) * balance[lane])
        });
        *line = [
            each(|lane| lift(line[0][lane], total, is_binary)),
            each(|lane| ratios[lane] * ratios[lane]),
        ];
        let square = square * f32::from(feature.rarity);
        weighted = std::array::from_fn(|lane| weighted[lane] + f64::from(square * line[1][lane]));
        squares += f64::from(square);
    }
    let inverse_means: [f32; L] = each(|lane| {
        if weighted[lane] > 0.0 {
            (squares / weighted[lane]) as f32
        } else {
            0.0
        }
    });
    for (line, feature) in tile.lines.iter_mut().zip(features) {
        line[1] = each(|lane| {
            0.5 / RARITY_UNIT
                * f32::from(feature.rarity)
                * (1.0 + line[1][lane] * inverse_means[lane])
        });
    }
    // Only differences between classes matter, so the base is whatever keeps the numbers small.
    let base = |lane: usize| {
        if is_binary {
            rest(lane)
        } else {
            all / tile.problem.boosts.len() as f32
        }
    };
    tile.per_feature =
        each(|lane| ln((base(lane) + BAYES_ALPHA * size) / (sizes[lane] + BAYES_ALPHA * size)));
}

#[multiversion(targets("x86_64+avx2"))]
fn codes<const L: usize>(tile: &Tile<'_, L>, [svm, bayes]: [f32; 2]) -> Vec<(u32, [i8; L])> {
    let mut codes = Vec::new();
    let least = if L == 1 { 0.0 } else { LEAST_WEIGHT };
    for ((feature, line), sums) in (0..).zip(&*tile.lines).zip(&tile.fold.sums) {
        let weights: [f32; L] = each(|lane| {
            svm * line[0][lane] + bayes * lift(line[1][lane], sums[0], tile.problem.is_binary)
        });
        if weights
            .iter()
            .fold(false, |any, weight| any | (weight.abs() > least))
        {
            codes.push((
                feature,
                weights.map(|weight| {
                    if weight.abs() > least {
                        encode(weight)
                    } else {
                        0
                    }
                }),
            ));
        }
    }
    codes
}

/// A row's product with the weights or, with `HALF` 1, its squared length under the scales.
#[inline(always)]
fn dot<const L: usize, const HALF: usize>(lines: &[Line<L>], row: &Row) -> [f32; L] {
    let (mut total, raised) = (
        [0.0; L],
        |value: f32| if HALF == 0 { value } else { value * value },
    );
    for (entries, scale) in row.blocks() {
        let add = |sum: &mut [f32; L], entry: Entry| {
            let (line, value) = (&lines[entry.feature()][HALF], raised(entry.value()));
            *sum = each(|lane| sum[lane] + value * line[lane]);
        };
        // Several sums, so that one addition need not wait for the last.
        let ([mut a, mut b, mut c, mut d], (fours, rest)) =
            ([[0.0; L]; 4], entries.as_chunks::<4>());
        for four in fours {
            add(&mut a, four[0]);
            add(&mut b, four[1]);
            add(&mut c, four[2]);
            add(&mut d, four[3]);
        }
        rest.iter().for_each(|&entry| add(&mut a, entry));
        total =
            each(|lane| total[lane] + raised(scale) * ((a[lane] + b[lane]) + (c[lane] + d[lane])));
    }
    total
}

#[multiversion(targets("x86_64+avx2"))]
fn dot_alone<const L: usize>(lines: &[Line<L>], row: &Row) -> [f32; L] {
    dot::<L, 0>(lines, row)
}

/// One pass over the `active` rows, which drops those that lie so far beyond every `margin`. Returns
/// twice the gain in the dual objective.
#[multiversion(targets("x86_64+avx2"))]
fn epoch<const L: usize>(
    tile: &mut Tile<'_, L>,
    active: &mut Vec<usize>,
    cost: f32,
    margin: f32,
) -> f32 {
    let (rows, columns, mut gain, mut kept) = (&tile.problem.matrix.rows, tile.columns(), 0.0, 0);
    for turn in 0..active.len() {
        let (row, weight) = (active[turn], tile.problem.rows[active[turn]].1);
        active
            .get(turn + 2)
            .inspect(|&&ahead| prefetch(rows, ahead));
        if let Some(&next) = active.get(turn + 1) {
            (0..rows[next].entries().len().min(256))
                .step_by(16)
                .for_each(|at| prefetch(rows[next].entries(), at));
            prefetch(&tile.duals, next);
            prefetch(&tile.lengths, next);
            prefetch(&tile.problem.rows, next);
        }
        let (mut signs, mut softness) = ([-1.0; L], [0.5 / (cost * weight); L]);
        for lane in tile.lanes_of(row) {
            (signs[lane], softness[lane]) =
                (1.0, softness[lane] / tile.problem.boosts[tile.first + lane]);
        }
        let (lines, duals) = (&mut *tile.lines, &mut tile.duals[row]);
        let sums = dot::<L, 0>(lines, &rows[row]);
        let slope = |lane: usize| {
            signs[lane] * (sums[lane] + tile.bias[lane]) - 1.0 + softness[lane] * duals[lane]
        };
        let slopes: [f32; L] = each(|lane| if lane < columns { slope(lane) } else { 1.0 });
        active[kept] = row;
        kept += usize::from((0..L).fold(false, |any, lane| {
            any | (duals[lane] > 0.0) | (slopes[lane] < margin)
        }));
        let is_off =
            |lane: usize| (slopes[lane] < -SLACK) | ((slopes[lane] > SLACK) & (duals[lane] > 0.0));
        if !(0..L).fold(false, |any, lane| any | is_off(lane)) {
            continue;
        }
        let lengths = &mut tile.lengths[row];
        if lengths[0] == 0.0 {
            *lengths = dot::<L, 1>(lines, &rows[row]);
        }
        let curves: [f32; L] = each(|lane| lengths[lane] + BIAS_SCALE + softness[lane]);
        let steps: [f32; L] = each(|lane| (-slopes[lane] / curves[lane]).max(-duals[lane]));
        *duals = each(|lane| duals[lane] + steps[lane]);
        gain += (0..L)
            .map(|lane| steps[lane] * steps[lane] * curves[lane])
            .sum::<f32>();
        tile.bias = each(|lane| tile.bias[lane] + BIAS_SCALE * signs[lane] * steps[lane]);
        for (entries, scale) in rows[row].blocks() {
            let steps: [f32; L] = each(|lane| scale * signs[lane] * steps[lane]);
            for entry in entries {
                let (line, count) = (&mut lines[entry.feature()], entry.value());
                line[0] = each(|lane| line[0][lane] + count * steps[lane] * line[1][lane]);
            }
        }
    }
    active.truncate(kept);
    gain
}
