//! Runs an evaluation over a dataset.

use super::figures::Evaluation;
use super::mistakes::Mistakes;
use super::tally::Tally;
use crate::classify::{
    Classifier, Document, HeldOutRow, PredictOptions, Prediction, Predictor, TrainOptions,
    for_each_fold,
};
use crate::error::{excerpt, some_of};
use crate::input::{Dataset, Request, Role, Rows, canonical_label};
use crate::lm::{LanguageModel, Score, ScoreOptions};
use crate::{Error, JobContext, Result};

/// The score of a whole test set, from which [`Score::perplexity`] follows.
pub fn perplexity(
    model: &LanguageModel,
    dataset: &Dataset,
    options: ScoreOptions,
) -> Result<Score> {
    perplexity_in(model, dataset, options, &dataset.default_job()).map_err(Error::plain)
}

/// [`perplexity()`] in a job's context.
pub fn perplexity_in(
    model: &LanguageModel,
    dataset: &Dataset,
    options: ScoreOptions,
    job: &JobContext,
) -> Result<Score> {
    job.run(|| {
        let mut total = Score::default();
        // Adding row by row keeps the rounding independent of where blocks end.
        model.read_scores(
            dataset,
            options,
            false,
            |scores| {
                scores.iter().for_each(|&score| total += score);
                Ok(())
            },
            job,
        )?;
        if total.tokens == 0 {
            return Err(Error::Data(format!(
                "{}: there is no text to evaluate on; it is empty or has only blank lines",
                dataset.name()
            )));
        }
        Ok(total)
    })
}

/// A cell's labels and whether they are a list, unless they are missing.
type OwnedLabels = Option<(Vec<String>, bool)>;

fn owned(rows: &Rows, row: usize, column: usize) -> OwnedLabels {
    rows.labels(row, column)
        .map(|labels| (labels.iter().map(str::to_owned).collect(), labels.is_list))
}

impl Tally {
    /// Returns the true labels, unless they are missing and the row is passed over.
    fn admit(&mut self, truth: OwnedLabels) -> Option<Vec<String>> {
        self.without_truth += u64::from(truth.is_none());
        let (labels, is_list) = truth?;
        self.multi_label |= is_list;
        Some(labels)
    }
}

/// Settings for evaluating a classifier.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct EvaluateOptions {
    /// As in [`PredictOptions`]. A row without a label counts as wrong.
    pub min_probability: Option<f64>,
    /// How many [`mistakes`](Evaluation::mistakes) to list.
    pub mistakes: usize,
}

impl EvaluateOptions {
    fn predicting(self) -> PredictOptions {
        PredictOptions {
            min_probability: self.min_probability,
            top: 0,
        }
    }
}

/// The record of a classifier's predictions.
struct Trial {
    tally: Tally,
    mistakes: Mistakes,
}

impl Trial {
    fn new(options: EvaluateOptions) -> Self {
        Self {
            tally: Tally::default(),
            mistakes: Mistakes::new(options.mistakes),
        }
    }

    fn add(
        &mut self,
        document: Document<'_>,
        truth: &[String],
        prediction: &Prediction<'_>,
    ) -> Result<()> {
        let best = prediction.best();
        self.mistakes.add(document, truth, prediction);
        self.tally.add_confidence(
            best.probability,
            truth.iter().any(|label| label == best.label),
        );
        self.tally.add(
            truth.iter().map(String::as_str),
            prediction.chosen().iter().map(|chosen| chosen.label),
        )
    }

    fn finish(self, dataset: &Dataset, job: &JobContext) -> Result<Evaluation> {
        Ok(Evaluation {
            mistakes: self.mistakes.finish(),
            ..self.tally.finish(&dataset.name(), job)?
        })
    }
}

impl Evaluation {
    /// Compares a classifier's predictions with the labels of `dataset`.
    pub fn of_classifier(
        classifier: &Classifier,
        dataset: &Dataset,
        options: EvaluateOptions,
    ) -> Result<Self> {
        Self::of_classifier_in(classifier, dataset, options, &dataset.default_job())
            .map_err(Error::plain)
    }

    /// [`of_classifier`](Self::of_classifier) in a job's context.
    pub fn of_classifier_in<'a>(
        classifier: &'a Classifier,
        dataset: &Dataset,
        options: EvaluateOptions,
        job: &JobContext,
    ) -> Result<Self> {
        job.run(|| {
            let mut trial = Trial::new(options);
            trial.tally.multi_label = classifier.is_multi_label();
            let work = |predictor: &mut Predictor<'a>, rows: &Rows| {
                // A blank line of a fastText file is no row that lacks a label.
                let is_blank = |&row: &usize| {
                    rows.text(row).trim().is_empty()
                        && rows
                            .labels(row, 0)
                            .is_none_or(|labels| labels.iter().len() == 0)
                };
                let outcome = |row: usize| {
                    let content = [rows.text(row), rows.fields(row)].map(|part| {
                        if options.mistakes > 0 {
                            part.to_owned()
                        } else {
                            String::new()
                        }
                    });
                    (
                        owned(rows, row, 0),
                        predictor.predict_document(Document::of(rows, row)),
                        content,
                    )
                };
                Ok((0..rows.len())
                    .filter(|row| !is_blank(row))
                    .map(outcome)
                    .collect::<Vec<_>>())
            };
            dataset.read(
                job,
                classifier.request(true),
                |_| classifier.predictor(options.predicting()),
                work,
                |outcomes| {
                    for (truth, prediction, [text, fields]) in outcomes {
                        if let Some(truth) = trial.tally.admit(truth) {
                            trial.add(
                                Document {
                                    text: &text,
                                    fields: &fields,
                                },
                                &truth,
                                &prediction,
                            )?;
                        }
                    }
                    Ok(())
                },
            )?;
            trial.mistakes.weigh(classifier);
            let evaluation = trial.finish(dataset, job)?;
            let known: hashbrown::HashSet<&String> = classifier.labels().iter().collect();
            let unknown = evaluation
                .labels
                .iter()
                .filter(|figures| !known.contains(&figures.label));
            let unknown = some_of(unknown.map(|figures| excerpt(&figures.label)), 5);
            if !unknown.is_empty() {
                job.warn(format!(
                "the model was not trained on these labels, and can never predict them: {unknown}"
            ));
            }
            Ok(evaluation)
        })
    }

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
        job.run(|| {
            let (mut trial, mut accuracies) = (Trial::new(options), Vec::new());
            for_each_fold(
                dataset,
                training,
                folds,
                |classifier, rows| {
                    let start = || classifier.predictor(options.predicting());
                    let predict = |predictor: &mut _, rows: &[HeldOutRow<'_>]| {
                        rows.iter()
                            .map(|row| Predictor::predict_document(predictor, row.document))
                            .collect::<Vec<_>>()
                    };
                    let mut right = 0;
                    for (row, prediction) in rows
                        .iter()
                        .zip(job.map(rows.chunks(64), start, predict)?.0.iter().flatten())
                    {
                        let chosen = prediction.chosen();
                        right += usize::from(
                            chosen.len() == row.labels.len()
                                && chosen
                                    .iter()
                                    .all(|own| row.labels.iter().any(|label| label == own.label)),
                        );
                        trial.add(row.document, &row.labels, prediction)?;
                    }
                    accuracies.push(right as f64 / rows.len() as f64);
                    trial.tally.multi_label = classifier.is_multi_label();
                    trial.mistakes.weigh(classifier);
                    Ok(())
                },
                job,
            )?;
            Ok(Self {
                folds: accuracies,
                ..trial.finish(dataset, job)?
            })
        })
    }

    /// Compares two columns of a table: [`label`](crate::input::Columns::label) and
    /// [`predicted`](crate::input::Columns::predicted). An empty prediction counts as wrong.
    pub fn of_table(dataset: &Dataset) -> Result<Self> {
        Self::of_table_in(dataset, &dataset.default_job()).map_err(Error::plain)
    }

    /// [`of_table`](Self::of_table) in a job's context.
    pub fn of_table_in(dataset: &Dataset, job: &JobContext) -> Result<Self> {
        job.run(|| {
            let mut tally = Tally::default();
            let work = |(): &mut (), rows: &Rows| {
                Ok((0..rows.len())
                    .map(|row| (owned(rows, row, 0), owned(rows, row, 1)))
                    .collect::<Vec<_>>())
            };
            dataset.read(
                job,
                Request::new(&[Role::Truth, Role::Predicted], None),
                |_| (),
                work,
                |outcomes| {
                    for (truth, predicted) in outcomes {
                        if let Some(truth) = tally.admit(truth) {
                            let (predicted, is_list) = predicted.unwrap_or_default();
                            tally.multi_label |= is_list;
                            tally.add(
                                truth.iter().map(String::as_str),
                                predicted.iter().map(String::as_str),
                            )?;
                        }
                    }
                    Ok(())
                },
            )?;
            tally.finish(&dataset.name(), job)
        })
    }

    /// Compares pairs of a true and a predicted set of labels.
    pub fn of_label_sets<S: AsRef<str>>(
        pairs: impl IntoIterator<Item = (impl AsRef<[S]>, impl AsRef<[S]>)>,
    ) -> Result<Self> {
        let mut tally = Tally::default();
        tally.multi_label = true;
        for (truth, predicted) in pairs {
            let [truth, predicted] = [truth.as_ref(), predicted.as_ref()]
                .map(|set| Vec::from_iter(set.iter().map(|label| canonical_label(label.as_ref()))));
            tally.add(
                truth.iter().map(AsRef::as_ref),
                predicted.iter().map(AsRef::as_ref),
            )?;
        }
        tally.finish("the data", &JobContext::new())
    }

    /// Compares pairs of a true and a predicted label.
    pub fn of_labels(
        pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self> {
        let mut tally = Tally::default();
        for (truth, predicted) in pairs {
            let (truth, predicted) = (
                canonical_label(truth.as_ref()),
                canonical_label(predicted.as_ref()),
            );
            tally.add([&*truth].into_iter(), [&*predicted].into_iter())?;
        }
        tally.finish("the data", &JobContext::new())
    }
}
