//! Scores every training row with a model that has not seen it.
//!
//! This takes one training for each fold, where cross-validating whole classifiers would take eleven:
//! the features are found once, the cost is fixed, and one blend serves all folds.

use super::Learner;
use crate::classify::calibrate::blend::{Blend, HeldOutLabels, WeightedLabels};
use crate::classify::methods::linear::train::bayes::BayesTile;
use crate::classify::methods::linear::train::matrix::SparseRow;
use crate::classify::methods::linear::train::problem::{LinearProblem, TrainingRows};
use crate::classify::methods::linear::train::svm::SvmTile;
use crate::classify::methods::linear::train::tile::{WIDE_TILE, first_columns};
use crate::{JobContext, Result};

/// A low cost keeps the SVM from bending to wrong labels.
const COST: f32 = 0.2;

/// The weights of the SVM's margins and of naive Bayes's scores, unless there are enough rows to fit
/// them.
const FIXED_WEIGHTS: [f64; 2] = [4.0, 0.0];
const LEAST_ROWS_TO_FIT: usize = 50;

/// Folds are trained together while they have no more scores than this, over all rows and classes.
const MOST_SCORES: usize = 1 << 23;

/// Rows that are held out together.
pub(crate) struct UnseenFold {
    pub rows: Vec<usize>,
    /// For each class, whether any other row has it.
    pub is_learned: Vec<bool>,
}

/// The SVM's margins and naive Bayes's scores, each with a value for every row and class.
type Signals = [Vec<f32>; 2];

impl Learner<'_> {
    /// Hands each row of the `folds` to `visit`, with its fold and its score for each class.
    pub fn score_unseen(
        &self,
        folds: &[UnseenFold],
        mut visit: impl FnMut(usize, &UnseenFold, &[f32]),
        job: &JobContext,
    ) -> Result<()> {
        let problem = self.problem();
        let classes = problem.classes();
        job.stage("checking", Some((folds.len() * problem.columns()) as u64));
        let scores_per_fold = (problem.rows.len() * classes).div_ceil(folds.len());
        let mut first_blend = None;
        for batch in folds.chunks((MOST_SCORES / scores_per_fold).max(1)) {
            let signals = if problem.columns() == 1 {
                score_folds::<1>(&problem, batch, job)?
            } else {
                score_folds::<WIDE_TILE>(&problem, batch, job)?
            };
            let signals = [&signals[0][..], &signals[1]];
            let blend = match &first_blend {
                Some(blend) => blend,
                None => first_blend.insert(fit_blend(&problem, batch, signals, job)?),
            };
            let scores = blend.scores(&signals[..blend.weights.len()]);
            let mut scores_by_row = scores.chunks(classes);
            for fold in batch {
                for (&row, scores) in fold.rows.iter().zip(&mut scores_by_row) {
                    visit(row, fold, scores);
                }
            }
        }
        Ok(())
    }
}

fn fit_blend(
    problem: &LinearProblem<'_>,
    folds: &[UnseenFold],
    signals: [&[f32]; 2],
    job: &JobContext,
) -> Result<Blend> {
    let mut rows = Vec::new();
    for fold in folds {
        for &row in &fold.rows {
            let WeightedLabels { labels, weight } = problem.rows[row];
            // A row whose only class was not learned says nothing of how far to trust the model.
            let is_telling = problem.is_multi_label || fold.is_learned[labels[0] as usize];
            let weight = if is_telling { weight } else { 0.0 };
            rows.push(WeightedLabels { labels, weight });
        }
    }
    if rows.iter().filter(|row| row.weight > 0.0).count() < LEAST_ROWS_TO_FIT {
        return Ok(Blend {
            weights: FIXED_WEIGHTS.to_vec(),
            bias: vec![0.0; problem.classes()],
            loss: 0.0,
        });
    }
    let held_out = HeldOutLabels {
        classes: problem.classes(),
        is_multi_label: problem.is_multi_label,
        rows,
    };
    // As in `auto`, naive Bayes has no part where a row may have several labels.
    let used = if problem.is_multi_label { 1 } else { 2 };
    held_out.fit(&signals[..used], &FIXED_WEIGHTS[..used], job)
}

/// The signals for the rows of one fold after another. Trains in tiles of `L` columns.
fn score_folds<const L: usize>(
    problem: &LinearProblem<'_>,
    folds: &[UnseenFold],
    job: &JobContext,
) -> Result<Signals> {
    let split = |(): &mut (), fold: &UnseenFold| {
        let training = TrainingRows::all_but(problem, &fold.rows);
        (training, problem.matrix.as_unseen(&fold.rows))
    };
    let (splits, _) = job.map(folds.iter(), || (), split)?;
    let mut tasks = Vec::new();
    for (training, held_out) in &splits {
        tasks.extend(first_columns::<L>(problem).map(|column| (training, &held_out[..], column)));
    }
    let score = |(): &mut (), (training, held_out, first_column)| {
        score_tile::<L>(problem, training, held_out, first_column, job)
    };
    let (tiles, _) = job.map(tasks.into_iter(), || (), score)?;
    let tiles = tiles.into_iter().collect::<Result<Vec<_>>>()?;

    let mut signals = Signals::default();
    let mut by_column = Vec::new();
    for (fold, tiles) in folds.iter().zip(tiles.chunks(tiles.len() / folds.len())) {
        for (index, signal) in signals.iter_mut().enumerate() {
            for row in 0..fold.rows.len() {
                by_column.clear();
                by_column.extend(tiles.iter().flat_map(|tile| tile[index][row]));
                problem.push_by_class(&by_column, signal);
            }
        }
    }
    Ok(signals)
}

/// One tile's part of the [`Signals`] for the `held_out` rows.
fn score_tile<const L: usize>(
    problem: &LinearProblem<'_>,
    training: &TrainingRows,
    held_out: &[SparseRow],
    first_column: usize,
    job: &JobContext,
) -> Result<[Vec<[f32; L]>; 2]> {
    let bayes = BayesTile::<L>::new(problem, training, first_column)?;
    let bayes_scores = held_out.iter().map(|row| bayes.score(row)).collect();
    let mut svm = SvmTile::new(bayes.tile);
    svm.train(COST, job)?;
    let margins = held_out.iter().map(|row| svm.score(row)).collect();
    job.advance(svm.tile.columns());
    Ok([margins, bayes_scores])
}
