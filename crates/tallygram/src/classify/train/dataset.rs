//! Trains a classifier on a dataset.

use super::trainer::Trainer;
use crate::classify::data::examples::{CopiedExamples, Examples, SpilledExamples};
use crate::classify::data::register::training_request;
use crate::classify::data::unlabelled::unlabelled_rows;
use crate::classify::methods::counts::{CountingRule, Counts};
use crate::classify::methods::family::{Family, Learning, settings_for, with_default_splitting};
use crate::classify::model::Classifier;
use crate::classify::options::{Balance, TrainOptions};
use crate::classify::settings::ClassifierSettings;
use crate::input::Dataset;
use crate::{Error, ErrorKind, JobContext, Result, Setting};

impl Classifier {
    /// Learns from the texts and labels of `dataset`. Rows that lack either are counted in a warning.
    ///
    /// ```
    /// use tallygram::classify::{Classifier, TrainOptions};
    /// use tallygram::input::Dataset;
    ///
    /// let rows = Dataset::from_labelled([("red fox", "animal"), ("tall oak", "tree")]);
    /// let classifier = Classifier::train(&rows, &TrainOptions::default())?;
    /// assert_eq!(classifier.labels(), ["animal", "tree"]);
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn train(dataset: &Dataset, options: &TrainOptions) -> Result<Self> {
        Self::train_in(dataset, options, &dataset.default_job()).map_err(Error::plain)
    }

    /// [`train`](Self::train) in a job's context.
    pub fn train_in(dataset: &Dataset, options: &TrainOptions, job: &JobContext) -> Result<Self> {
        job.run(|| {
            let options = &with_default_splitting(options);
            let settings = settings_for(options, job)?;
            let needs_rows_again = settings.calibrate || settings.resamples();
            if !needs_rows_again
                && let Learning::Counting(rule) = Family::of(settings.method).learning(&settings)?
            {
                return train_in_one_pass(dataset, options, &settings, &*rule, job);
            }
            train_on_copy(dataset, options, &settings, job)
        })
    }
}

/// Counts the rows as they are read, and keeps none of them.
fn train_in_one_pass(
    dataset: &Dataset,
    options: &TrainOptions,
    settings: &ClassifierSettings,
    rule: &dyn CountingRule,
    job: &JobContext,
) -> Result<Classifier> {
    let request = training_request(None, options.multi_label);
    let (counts, columns) = Counts::of_dataset(dataset, request, rule, &options.tokenizer, job)?;
    counts.classes.review(dataset, options, job)?;
    Trainer::new(settings, options, &columns).on_counts(&counts, job)
}

fn train_on_copy(
    dataset: &Dataset,
    options: &TrainOptions,
    settings: &ClassifierSettings,
    job: &JobContext,
) -> Result<Classifier> {
    let examples = match Family::of(settings.method).learning(settings)? {
        Learning::Counting(_) => Examples::read(dataset, options.multi_label, job)?,
        Learning::Linear => {
            match CopiedExamples::read(dataset, options.multi_label, options.seed, job)? {
                CopiedExamples::InMemory(examples) => examples,
                CopiedExamples::Spilled(spilled) => {
                    return train_in_batches(dataset, &spilled, options, settings, job);
                }
            }
        }
    };
    let rows = examples.all();
    rows.classes.review(dataset, options, job)?;
    rows.review_spelling(&options.tokenizer, job);
    let unlabelled = unlabelled_rows(dataset, &examples, options, job)?;
    let trainer = Trainer::new(settings, options, &examples.columns);
    trainer.with_unlabelled(&unlabelled).on_rows(&rows, job)
}

fn train_in_batches(
    dataset: &Dataset,
    spilled: &SpilledExamples,
    options: &TrainOptions,
    settings: &ClassifierSettings,
    job: &JobContext,
) -> Result<Classifier> {
    let memory = Setting::Memory;
    let obstacle = match settings.balance {
        Balance::Oversample | Balance::Undersample => {
            Some(format!("use {} weights", Setting::Balance))
        }
        _ if dataset.unlabelled().is_some() => Some(format!("leave out {}", Setting::Unlabelled)),
        _ => None,
    };
    if let Some(remedy) = obstacle {
        let problem =
            format!("its rows do not fit in memory together; {remedy}, or give a greater {memory}");
        return Err(Error::in_file(ErrorKind::Limit, dataset.name(), problem));
    }
    let _claim = job
        .budget()
        .claim(SpilledExamples::working_bytes(job.budget().bytes()));
    let mut parts = spilled.parts();
    let sample = parts.next().expect("only rows are spilled");
    let rows = sample.all();
    rows.classes.review(dataset, options, job)?;
    rows.review_spelling(&options.tokenizer, job);
    job.note(format!(
        "the rows do not fit in memory together, so {} of the {} choose the features, and the others are learned in batches; a greater {memory} may give a better model",
        rows.len(),
        rows.classes.rows
    ));
    Trainer::new(settings, options, &sample.columns).on_batches(&rows, &mut parts, job)
}
