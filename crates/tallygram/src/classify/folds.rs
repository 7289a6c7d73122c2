//! The models of cross-validation, each with the rows that it has not seen.

use hashbrown::HashMap;

use super::data::examples::{Document, Examples, Selection};
use super::methods::counted::Counts;
use super::model::Classifier;
use super::options::TrainOptions;
use super::recipe::Recipe;
use super::train::Trainer;
use crate::input::Dataset;
use crate::{Error, JobContext, Result};

pub(crate) struct HeldOutRow<'a> {
    pub document: Document<'a>,
    pub labels: Vec<String>,
}

/// Reads `dataset` once, and calls `test` for each of its stratified folds.
pub(crate) fn for_each_fold(
    dataset: &Dataset,
    options: &TrainOptions,
    folds: usize,
    mut test: impl FnMut(&Classifier, Vec<HeldOutRow<'_>>) -> Result<()>,
    job: &JobContext,
) -> Result<()> {
    if folds < 2 {
        return Err(Error::Setting(
            "cross-validation needs at least 2 folds".into(),
        ));
    }
    let recipe = Recipe::new(options, job)?;
    let examples = Examples::read(dataset, options.multi_label, job)?;
    let rows = examples.all();
    rows.classes.review(dataset, options, job)?;
    if rows.len() < folds {
        return Err(Error::Data(format!(
            "{}: {} rows cannot make {folds} folds; lower --folds",
            dataset.name(),
            rows.len()
        )));
    }
    let fold_of = rows.folds(folds, options.seed);
    warn_of_leaks(&rows, &fold_of, job);

    job.stage("validating", Some(folds as u64));
    let trainer = Trainer {
        recipe: &recipe,
        tokenizer: &options.tokenizer,
        columns: &examples.columns,
        seed: options.seed,
    };
    // Where counts are all there is, each row is counted once, and a fold's model is a subtraction.
    let counted = (0..folds).filter(|_| recipe.inexactness().is_none());
    let parts = counted
        .map(|fold| trainer.count(&rows.select(|row| (fold_of[row] == fold).into())?, job))
        .collect::<Result<Vec<_>>>()?;
    let all = Counts::sum(&parts)?;
    for fold in 0..folds {
        let rest = rows.select(|row| (fold_of[row] != fold).into())?;
        let model = match parts.get(fold) {
            _ if rest.classes.len() == 0 => Err(Error::Data(format!(
                "{}: too few rows have a label",
                dataset.name()
            ))),
            Some(part) => trainer.on_counts(&all.minus(part)?, None),
            None => trainer.on_rows(&rest, &job.silent()),
        };
        let held_out = |row: usize| HeldOutRow {
            document: rows.document(row),
            labels: rows
                .labels(row)
                .iter()
                .map(|&label| rows.classes.labels[label as usize].clone())
                .collect(),
        };
        test(
            &model?,
            (0..rows.len())
                .filter(|&row| fold_of[row] == fold)
                .map(held_out)
                .collect(),
        )?;
        job.advance(1);
    }
    Ok(())
}

fn warn_of_leaks(rows: &Selection<'_>, fold_of: &[usize], job: &JobContext) {
    // For each text: its first fold, whether it is in another too, and its number of rows.
    let mut texts = HashMap::<String, (usize, bool, usize)>::new();
    for (row, &fold) in fold_of.iter().enumerate() {
        let seen = texts
            .entry(rows.document(row).text.trim().to_lowercase())
            .or_insert((fold, false, 0));
        *seen = (seen.0, seen.1 || seen.0 != fold, seen.2 + 1);
    }
    let leaked: usize = texts
        .values()
        .filter(|seen| seen.1)
        .map(|seen| seen.2)
        .sum();
    if leaked > 0 {
        job.warn(format!(
            "{leaked} of the {} test texts also occur in rows used for training, so the figures may be higher than on new text; remove the duplicates to be sure",
            rows.len()
        ));
    }
}
