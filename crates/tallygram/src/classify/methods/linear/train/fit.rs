//! Trains on all rows with the chosen settings, and codes the blend of the SVM's weights with those
//! of naive Bayes.

use multiversion::multiversion;

use super::bayes::{BayesTile, bayes_weights};
use super::problem::{LinearProblem, TrainingRows};
use super::rivals::{self, ClassWeights, RivalTrainer};
use super::select::ChosenSettings;
use super::svm::SvmTile;
use super::tile::{SQUARED_SCALES, Tile, WEIGHTS, any_lane, by_lane, first_columns};
use super::unlabelled::GuessedWeights;
use crate::classify::methods::linear::weights::{CodedWeight, WEIGHT_UNIT, decode, encode};
use crate::{JobContext, Result};

/// With many classes, smaller weights than this are dropped, which keeps the rows sparse.
const LEAST_WEIGHT: f32 = 0.1;

/// Once the SVM is trained its scales have served, and this half of the lines takes naive Bayes's
/// counts, which spares a second buffer of that size.
pub(super) const COUNTS: usize = SQUARED_SCALES;

pub(super) struct FittedWeights {
    /// One for each class.
    pub bias: Vec<f64>,
    /// What every known feature adds to each column.
    pub per_feature: Vec<f32>,
    pub rows: WeightRows,
}

/// Each feature's weights that are not zero.
pub(super) struct WeightRows {
    weights: Vec<CodedWeight>,
    /// Where each feature's start, and the last one's end.
    starts: Vec<usize>,
}

impl WeightRows {
    fn new() -> Self {
        Self {
            weights: Vec::new(),
            starts: vec![0],
        }
    }

    pub fn of(&self, feature: usize) -> &[CodedWeight] {
        &self.weights[self.starts[feature]..self.starts[feature + 1]]
    }

    /// Closes the row of the weights that were added last.
    fn end_feature(&mut self, problem: &LinearProblem<'_>) {
        let has_softmax_over_columns = !problem.is_multi_label && !problem.is_binary;
        if has_softmax_over_columns {
            centre(
                &mut self.weights,
                self.starts[self.starts.len() - 1],
                problem.columns(),
            );
        }
        self.starts.push(self.weights.len());
    }
}

pub(super) struct FittedTile<const L: usize> {
    svm_bias: [f32; L],
    bayes_per_feature: [f32; L],
    /// Only the features that have a weight here, in order.
    features: Vec<FeatureCodes<L>>,
}

impl<const L: usize> FittedTile<L> {
    /// Takes a tile with the SVM's [`WEIGHTS`] and naive Bayes's [`COUNTS`].
    pub fn new(
        tile: &Tile<'_, L>,
        svm_bias: [f32; L],
        bayes_per_feature: [f32; L],
        chosen: &ChosenSettings,
    ) -> Self {
        Self {
            svm_bias,
            bayes_per_feature,
            features: encode_blend(tile, chosen.svm_weight, chosen.bayes_weight),
        }
    }
}

struct FeatureCodes<const L: usize> {
    feature: u32,
    codes: [i8; L],
}

/// Trains in tiles of `L` columns.
pub(super) fn fit<const L: usize>(
    problem: &LinearProblem<'_>,
    training: &TrainingRows,
    chosen: &ChosenSettings,
    guessed: Option<&GuessedWeights>,
    job: &JobContext,
) -> Result<FittedWeights> {
    if rivals::suits(problem) {
        return fit_by_rivals(problem, training, chosen, job);
    }
    let work = |(): &mut (), first_column| {
        let bayes = BayesTile::<L>::new(problem, training, first_column)?;
        fit_tile(bayes, chosen, guessed, job)
    };
    let (tiles, _) = job.map(first_columns::<L>(problem), || (), work)?;
    let tiles = tiles.into_iter().collect::<Result<Vec<_>>>()?;

    FittedWeights::of_tiles(problem, &tiles, chosen, job)
}

impl FittedWeights {
    pub fn of_tiles<const L: usize>(
        problem: &LinearProblem<'_>,
        tiles: &[FittedTile<L>],
        chosen: &ChosenSettings,
        job: &JobContext,
    ) -> Result<Self> {
        let svm_bias: Vec<f32> = tiles.iter().flat_map(|tile| tile.svm_bias).collect();
        let per_feature: Vec<f32> = tiles
            .iter()
            .flat_map(|tile| tile.bayes_per_feature)
            .collect();
        let rows = join_tiles(problem, tiles, job)?;
        Ok(Self::new(problem, chosen, &svm_bias, &per_feature, rows))
    }

    /// The SVM's biases and what naive Bayes adds for each feature go by column, with any padding.
    fn new(
        problem: &LinearProblem<'_>,
        chosen: &ChosenSettings,
        svm_bias: &[f32],
        bayes_per_feature: &[f32],
        rows: WeightRows,
    ) -> Self {
        let mut by_class = Vec::new();
        problem.push_by_class(svm_bias, &mut by_class);
        let mut bias = chosen.bias.clone();
        for (bias, svm_bias) in bias.iter_mut().zip(by_class) {
            *bias += f64::from(chosen.svm_weight * svm_bias);
        }
        let per_feature = bayes_per_feature[..problem.columns()].iter();
        let per_feature = per_feature
            .map(|value| chosen.bayes_weight * value)
            .collect();
        Self {
            bias,
            per_feature,
            rows,
        }
    }
}

/// [`fit`] with many classes.
fn fit_by_rivals(
    problem: &LinearProblem<'_>,
    training: &TrainingRows,
    chosen: &ChosenSettings,
    job: &JobContext,
) -> Result<FittedWeights> {
    let encode_class = |class: ClassWeights| {
        let (svm_weights, svm_bias) = &class.svms[0];
        let mut codes = Vec::new();
        for (local, &feature) in class.features.iter().enumerate() {
            let bayes = class.bayes.get(local).copied().unwrap_or(0.0);
            let weight = chosen.svm_weight * svm_weights[local] + chosen.bayes_weight * bayes;
            if weight.abs() > LEAST_WEIGHT {
                codes.push((feature as usize, encode(weight)));
            }
        }
        (codes, (*svm_bias, class.bayes_per_feature))
    };
    let classes =
        RivalTrainer::new(problem, training).train_all(&[chosen.cost], encode_class, job)?;
    let (codes_by_class, (svm_bias, per_feature)): (Vec<_>, (Vec<f32>, Vec<f32>)) =
        classes.into_iter().unzip();

    let mut by_feature = vec![Vec::new(); training.sums.len()];
    for (column, codes) in codes_by_class.into_iter().enumerate() {
        for (feature, code) in codes {
            by_feature[feature].push(CodedWeight {
                column: column as u16,
                code,
            });
        }
    }
    let mut rows = WeightRows::new();
    for weights in by_feature {
        rows.weights.extend(weights);
        rows.end_feature(problem);
    }
    Ok(FittedWeights::new(
        problem,
        chosen,
        &svm_bias,
        &per_feature,
        rows,
    ))
}

fn fit_tile<const L: usize>(
    bayes: BayesTile<'_, L>,
    chosen: &ChosenSettings,
    guessed: Option<&GuessedWeights>,
    job: &JobContext,
) -> Result<FittedTile<L>> {
    let mut svm = SvmTile::new(bayes.tile);
    svm.train(chosen.cost, job)?;
    job.advance(1);
    svm.tile.clear(COUNTS);
    svm.tile.add_counts(COUNTS);
    let mut svm_weight = chosen.svm_weight;
    if let Some(guessed) = guessed {
        let further = guessed.of_tile::<L>(svm.tile.first_column);
        for (line, further) in svm.tile.lines.iter_mut().zip(further) {
            line[WEIGHTS] = by_lane(|lane| svm_weight * line[WEIGHTS][lane] + further[lane]);
        }
        svm_weight = 1.0;
    }
    Ok(FittedTile {
        svm_bias: svm.bias,
        bayes_per_feature: bayes.per_feature,
        features: encode_blend(&svm.tile, svm_weight, chosen.bayes_weight),
    })
}

/// Takes a tile with the SVM's [`WEIGHTS`] and naive Bayes's [`COUNTS`].
#[multiversion(targets("x86_64+avx2"))]
fn encode_blend<const L: usize>(
    tile: &Tile<'_, L>,
    svm_weight: f32,
    bayes_weight: f32,
) -> Vec<FeatureCodes<L>> {
    let is_binary = tile.problem.is_binary;
    let least = if L == 1 { 0.0 } else { LEAST_WEIGHT };
    let is_kept = |weight: f32| weight.abs() > least;
    let mut features = Vec::new();
    for (feature, (line, sums)) in (0..).zip(tile.lines.iter().zip(&tile.training.sums)) {
        let bayes = bayes_weights(line[COUNTS], sums.weighted_count, is_binary);
        let weights: [f32; L] =
            by_lane(|lane| svm_weight * line[WEIGHTS][lane] + bayes_weight * bayes[lane]);
        if any_lane::<L>(|lane| is_kept(weights[lane])) {
            let codes = weights.map(|weight| if is_kept(weight) { encode(weight) } else { 0 });
            features.push(FeatureCodes { feature, codes });
        }
    }
    features
}

/// Gathers each feature's codes from all tiles.
fn join_tiles<const L: usize>(
    problem: &LinearProblem<'_>,
    tiles: &[FittedTile<L>],
    job: &JobContext,
) -> Result<WeightRows> {
    let columns = problem.columns();
    let mut remaining: Vec<_> = tiles.iter().map(|tile| &tile.features[..]).collect();
    let mut rows = WeightRows::new();
    for feature in 0..problem.matrix.features.len() as u32 {
        job.check_cancelled()?;
        for (tile, rest) in remaining.iter_mut().enumerate() {
            if let Some((next, later)) = rest.split_first()
                && next.feature == feature
            {
                push_nonzero((tile * L..columns).zip(next.codes), &mut rows.weights);
                *rest = later;
            }
        }
        rows.end_feature(problem);
    }
    Ok(rows)
}

/// `codes` gives each with its column.
fn push_nonzero(codes: impl Iterator<Item = (usize, i8)>, weights: &mut Vec<CodedWeight>) {
    for (column, code) in codes {
        if code != 0 {
            let column = column as u16;
            weights.push(CodedWeight { column, code });
        }
    }
}

/// Takes their median from one feature's weights, which are those from `start` on. Under a softmax
/// that changes nothing, and what is left shows how far the feature tells the classes apart.
fn centre(weights: &mut Vec<CodedWeight>, start: usize, columns: usize) {
    let is_median_zero = 2 * (weights.len() - start) < columns;
    if is_median_zero {
        return;
    }
    let mut codes = vec![0; columns];
    for weight in weights.drain(start..) {
        codes[usize::from(weight.column)] = weight.code;
    }
    let mut ranked = codes.clone();
    let (_, &mut median, _) = ranked.select_nth_unstable((columns - 1) / 2);
    let centred = |code| encode((decode(code) - decode(median)) * WEIGHT_UNIT);
    push_nonzero(codes.into_iter().map(centred).enumerate(), weights);
}
