//! Improves the guesses and the blend in turn.

use rayon::prelude::*;

use super::fold::{Fold, Mixture, true_vote};
use super::tally::Ballot;
use super::views::{VIEWS, Views};
use super::weights::GuessedWeights;
use crate::classify::calibrate::blend::HeldOutLabels;
use crate::classify::methods::linear::train::extract::Extracted;
use crate::classify::methods::linear::train::problem::LinearProblem;
use crate::classify::methods::linear::train::select::ChosenSettings;
use crate::{JobContext, Result};

/// How often the rows are guessed. More rounds gain nothing.
const ROUNDS: usize = 3;

/// The weights where there are too few rows to hold any out. Those of the SVM and of naive Bayes on
/// true labels are then multiplied by [`FIXED_SHARE`], since the views say much the same again.
const FIXED_VIEW_WEIGHTS: [f32; VIEWS] = [0.5, 0.25, 0.25];
const FIXED_SHARE: f32 = 0.5;

/// Learns from the matrix's rows that follow the labelled ones. `chosen` is the blend for the
/// labelled rows alone, and becomes the one to which the weights that it returns are to be added.
pub(in crate::classify::methods::linear::train) fn learn_from_unlabelled<const L: usize>(
    problem: &LinearProblem<'_>,
    extracted: &Extracted,
    held_out: &[Vec<usize>],
    chosen: &mut ChosenSettings,
    job: &JobContext,
) -> Result<GuessedWeights> {
    job.stage("learning from unlabelled rows", Some(ROUNDS as u64 + 1));
    let views = Views::new(problem.matrix, extracted, problem.classes());
    let whole = [Vec::new()];
    let splits = if held_out.is_empty() {
        &whole
    } else {
        held_out
    };
    let new_fold = |rows: &Vec<usize>| Fold::new::<L>(problem, &views, rows, chosen.cost, job);
    let mut folds = splits
        .par_iter()
        .map(new_fold)
        .collect::<Result<Vec<_>>>()?;
    job.advance(1);

    let truth = problem.labels_of(held_out);
    let mut mixture = Mixture {
        svm_weight: chosen.svm_weight,
        bayes_weight: chosen.bayes_weight,
        view_weights: [0.0; VIEWS],
        bias: chosen.bias.clone(),
    };
    for _ in 0..ROUNDS {
        let guess = |fold: &mut Fold<'_>| fold.guess(&mixture, job);
        folds.par_iter_mut().try_for_each(guess)?;
        if held_out.is_empty() {
            mixture.svm_weight = FIXED_SHARE * chosen.svm_weight;
            mixture.bayes_weight = FIXED_SHARE * chosen.bayes_weight;
            mixture.view_weights = FIXED_VIEW_WEIGHTS;
        } else {
            (mixture, chosen.held_out_scores) = refit(&mixture, &folds, &truth, job)?;
        }
        job.advance(1);
    }

    // Where the folds disagree, a row counts for each of their guesses in part.
    let share = 1.0 / folds.len() as f32;
    let guessed = folds.iter().flat_map(|fold| fold.guessed_votes(share));
    let known = (0..problem.rows.len()).map(|row| true_vote(problem, row));
    let ballot = Ballot::new(&views, known.chain(guessed));
    drop(folds);

    chosen.svm_weight = mixture.svm_weight;
    chosen.bayes_weight = mixture.bayes_weight;
    chosen.bias = mixture.bias;
    GuessedWeights::new(views, ballot, mixture.view_weights, job)
}

/// The mixture that suits the held-out rows best, given the folds' guesses, and its scores for
/// those rows. The search begins at `last`.
fn refit(
    last: &Mixture,
    folds: &[Fold<'_>],
    truth: &HeldOutLabels<'_>,
    job: &JobContext,
) -> Result<(Mixture, Vec<f32>)> {
    let score = |fold: &Fold<'_>| fold.score_held_out(job);
    let by_fold = folds.par_iter().map(score).collect::<Result<Vec<_>>>()?;
    let mut signals = vec![Vec::new(); by_fold[0].len()];
    for fold in by_fold {
        for (signal, scores) in signals.iter_mut().zip(fold) {
            signal.extend(scores);
        }
    }
    let signals: Vec<&[f32]> = signals.iter().map(Vec::as_slice).collect();

    let start = [last.svm_weight, last.bayes_weight].into_iter();
    let start: Vec<f64> = start.chain(last.view_weights).map(f64::from).collect();
    let blend = truth.fit(&signals, &start, job)?;
    let weight = |signal: usize| blend.weights[signal] as f32;
    let scores = blend.scores(&signals);
    let mixture = Mixture {
        svm_weight: weight(0),
        bayes_weight: weight(1),
        view_weights: std::array::from_fn(|view| weight(2 + view)),
        bias: blend.bias,
    };
    Ok((mixture, scores))
}
