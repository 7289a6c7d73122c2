//! What `auto` makes of each training row when it has seen neither the row nor its group.

use crate::classify::calibrate::head::LinkFunction;
use crate::classify::data::examples::{Examples, Selection};
use crate::classify::methods::family::{settings_for, with_default_splitting};
use crate::classify::methods::linear::{FurtherTexts, Learner, UnseenFold};
use crate::classify::options::TrainOptions;
use crate::input::Dataset;
use crate::{JobContext, Result};

/// Few rows are dealt into more folds, since each row that a model lacks matters more.
const FEW_ROWS: usize = 2000;
const FOLDS_OF_FEW_ROWS: usize = 10;
const FOLDS: usize = 5;

pub(crate) struct UnseenRow<'a> {
    /// Its place in the dataset.
    pub row: usize,
    /// For each class. The classes are in the order of a classifier's labels.
    pub probabilities: &'a [f64],
    /// For each class, whether the model had any row of it.
    pub is_learned: &'a [bool],
}

/// Hands each row of `dataset` to `visit`, in no particular order. All rows must have a text and
/// labels. `group_of` has the first row of each one's group, and there must be two groups or more.
pub(crate) fn predict_unseen(
    dataset: &Dataset,
    options: &TrainOptions,
    group_of: &[u32],
    mut visit: impl FnMut(UnseenRow<'_>),
    job: &JobContext,
) -> Result<()> {
    let job = &job.progress_only();
    let options = &with_default_splitting(options);
    let settings = settings_for(options, job)?;
    let examples = Examples::read(dataset, options.multi_label, job)?;
    let rows = examples.all();
    let folds = deal_folds(&rows, group_of, options.seed);
    let further = FurtherTexts {
        has_label_names: false,
        unlabelled: &[],
    };
    let learner = Learner::new(
        &rows,
        further,
        Vec::new(),
        &settings,
        &options.tokenizer,
        options.seed,
        job,
    )?;

    let link = if rows.classes.multi_label {
        LinkFunction::Sigmoids
    } else {
        LinkFunction::Softmax
    };
    let mut wide_scores = Vec::new();
    let mut probabilities = Vec::new();
    let visit_scores = |row, fold: &UnseenFold, scores: &[f32]| {
        wide_scores.clear();
        for (&score, &is_learned) in scores.iter().zip(&fold.is_learned) {
            wide_scores.push(if is_learned { score.into() } else { f64::MIN });
        }
        link.apply(&wide_scores, &mut probabilities);
        visit(UnseenRow {
            row,
            probabilities: &probabilities,
            is_learned: &fold.is_learned,
        });
    };
    learner.score_unseen(&folds, visit_scores, job)
}

fn deal_folds(rows: &Selection<'_>, group_of: &[u32], seed: u64) -> Vec<UnseenFold> {
    let fold_count = if rows.len() < FEW_ROWS {
        FOLDS_OF_FEW_ROWS
    } else {
        FOLDS
    };
    let mut rows_by_fold = vec![Vec::new(); fold_count];
    let fold_of = rows.grouped_folds(group_of, fold_count, seed);
    for (row, fold) in fold_of.into_iter().enumerate() {
        rows_by_fold[fold].push(row);
    }
    rows_by_fold.retain(|held_out| !held_out.is_empty());

    let mut folds = Vec::new();
    for held_out in rows_by_fold {
        let mut training_rows = rows.classes.label_rows.clone();
        for &class in held_out.iter().flat_map(|&row| rows.labels(row)) {
            training_rows[class as usize] -= 1;
        }
        folds.push(UnseenFold {
            rows: held_out,
            is_learned: training_rows.iter().map(|&rows| rows > 0).collect(),
        });
    }
    folds
}
