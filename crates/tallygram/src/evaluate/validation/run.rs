//! Cross-validation, step by step.

use super::curve::learning_curve;
use super::first_run::FirstRun;
use super::folds::Folds;
use super::new_texts::NewTextTest;
use super::options::CvOptions;
use super::output::RowOutput;
use super::source::DecidingCell;
use super::tester::{Tester, accuracy_of};
use crate::classify::{FoldData, TrainOptions};
use crate::evaluate::classifier::EvaluateOptions;
use crate::evaluate::figures::{Evaluation, NewTexts};
use crate::input::Dataset;
use crate::{Error, JobContext, Result};

impl Evaluation {
    /// Stratified cross-validation: each row of `dataset` is predicted by a classifier trained on the
    /// other folds, and the figures are those of all rows together.
    pub fn cross_validate(
        dataset: &Dataset,
        training: &TrainOptions,
        folds: usize,
        options: EvaluateOptions,
    ) -> Result<Self> {
        Self::cross_validate_in(dataset, training, folds, options, &dataset.default_job())
            .map_err(Error::plain)
    }

    /// [`cross_validate`](Self::cross_validate) in a job's context.
    pub fn cross_validate_in(
        dataset: &Dataset,
        training: &TrainOptions,
        folds: usize,
        options: EvaluateOptions,
        job: &JobContext,
    ) -> Result<Self> {
        let options = CvOptions {
            folds,
            evaluating: options,
            ..CvOptions::default()
        };
        Self::cv(dataset, training, &options, job)
    }

    /// Cross-validation with all its settings: by group or by time, with a learning curve, and with
    /// each row's prediction written to a table.
    ///
    /// ```no_run
    /// use tallygram::JobContext;
    /// use tallygram::classify::TrainOptions;
    /// use tallygram::evaluate::{CvOptions, Evaluation};
    /// use tallygram::input::{Dataset, ReadOptions};
    ///
    /// let tickets = Dataset::open(["tickets.csv"], ReadOptions::default())?;
    /// let mut options = CvOptions::default();
    /// options.group = Some("customer".into());
    /// let evaluation = Evaluation::cv(&tickets, &TrainOptions::default(), &options, &JobContext::new())?;
    /// println!("{:?}", evaluation.new_texts);
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn cv(
        dataset: &Dataset,
        training: &TrainOptions,
        options: &CvOptions,
        job: &JobContext,
    ) -> Result<Self> {
        job.run(|| validate(dataset, training, options, job))
    }
}

fn validate(
    dataset: &Dataset,
    training: &TrainOptions,
    options: &CvOptions,
    job: &JobContext,
) -> Result<Evaluation> {
    options.check()?;
    let path = options.output.as_deref();
    let output = path.map(|path| RowOutput::new(dataset, path, &options.writing));
    let mut output = output.transpose()?;

    let column = options.deciding_column();
    let (data, sources) =
        FoldData::read(dataset, training, column.as_slice(), path.is_some(), job)?;
    let trainer = data.trainer();
    let rows = &trainer.rows;
    let cells = column.map(|_| DecidingCell::of_rows(&sources));
    let cells = cells.unwrap_or_default();
    let folds = Folds::deal(rows, &cells, dataset, options, training.seed, job)?;
    // Only an output still needs the input's rows.
    let sources = output.is_some().then_some(sources);

    let tester = Tester {
        rows,
        trainer: &trainer,
        twin_of: &rows.twins(job)?,
        predicting: options.evaluating.for_predicting(),
        seed: training.seed,
    };
    let (mut evaluation, verdicts) = FirstRun::run(
        &tester,
        &folds,
        options.evaluating,
        output.as_mut(),
        dataset,
        job,
    )?;

    let new_texts = verdicts.len() as u64;
    let test = NewTextTest::new(
        &tester,
        &folds,
        verdicts,
        evaluation.documents as usize,
        job,
    )?;
    let accuracy = test.as_ref().and_then(|test| accuracy_of(&test.verdicts));
    evaluation.new_texts = Some(NewTexts {
        accuracy,
        documents: new_texts,
        is_from_second_run: test.as_ref().is_some_and(NewTextTest::is_second_run),
    });
    match test.filter(|_| accuracy.is_some()) {
        None => job.warn(
            "nearly all rows are twins of one another, so these figures say nothing of new texts",
        ),
        Some(test) if options.learning_curve => {
            evaluation.learning_curve = learning_curve(&tester, &test, job)?;
        }
        Some(_) => {}
    }
    if let Some((output, sources)) = output.zip(sources) {
        output.write(&sources, job)?;
    }
    Ok(evaluation)
}
