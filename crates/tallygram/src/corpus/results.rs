//! The columns that each kind of model adds.

use std::path::Path;

use serde_json::{Value, json};

use super::annotate::{WriteOptions, annotate};
use crate::classify::{Classifier, Document, PredictOptions, Prediction};
use crate::input::Dataset;
use crate::lm::{LanguageModel, ScoreOptions};
use crate::output::values::{Column, Kind};
use crate::{Error, JobContext, Result};

/// Writes the rows of `dataset` with `predicted_label` and `predicted_probability`, or their plurals
/// for a multi-label classifier, and `top_1_label`, `top_1_probability` and so on if `top` is set.
/// Returns the number of rows.
pub fn write_predictions(
    classifier: &Classifier,
    dataset: &Dataset,
    predict: PredictOptions,
    path: impl AsRef<Path>,
    options: &WriteOptions,
) -> Result<u64> {
    write_predictions_in(
        classifier,
        dataset,
        predict,
        path,
        options,
        &dataset.default_job(),
    )
    .map_err(Error::plain)
}

/// [`write_predictions()`] in a job's context.
pub fn write_predictions_in(
    classifier: &Classifier,
    dataset: &Dataset,
    predict: PredictOptions,
    path: impl AsRef<Path>,
    options: &WriteOptions,
    job: &JobContext,
) -> Result<u64> {
    let path = path.as_ref();
    job.run(|| {
        let multi_label = classifier.is_multi_label();
        let mut columns = match multi_label {
            true => vec![
                Column::new("predicted_labels", Kind::Texts),
                Column::new("predicted_probabilities", Kind::Floats),
            ],
            false => vec![
                Column::new("predicted_label", Kind::Text),
                Column::new("predicted_probability", Kind::Float),
            ],
        };
        for rank in 1..=predict.top.min(classifier.labels().len()) {
            columns.push(Column::new(format!("top_{rank}_label"), Kind::Text));
            columns.push(Column::new(format!("top_{rank}_probability"), Kind::Float));
        }
        let values = |prediction: Prediction<'_>| {
            let chosen = prediction.chosen().iter();
            let mut values = match multi_label {
                true => vec![
                    chosen.clone().map(|scored| scored.label).collect(),
                    chosen.map(|scored| scored.probability).collect(),
                ],
                false => vec![json!(prediction.label()), json!(prediction.probability())],
            };
            values.extend(
                prediction
                    .top()
                    .iter()
                    .flat_map(|scored| [json!(scored.label), json!(scored.probability)]),
            );
            Value::Array(values)
        };
        let request = classifier.request(false);
        annotate(
            dataset,
            request,
            columns,
            path,
            options,
            || classifier.predictor(predict),
            |predictor, rows| {
                (0..rows.len())
                    .map(|row| values(predictor.predict_document(Document::of(rows, row))))
                    .collect()
            },
            job,
        )
    })
}

/// Writes the rows of `dataset` with `log10_probability`, `tokens`, `oovs` and `perplexity`.
/// Returns the number of rows.
pub fn write_scores(
    model: &LanguageModel,
    dataset: &Dataset,
    score: ScoreOptions,
    path: impl AsRef<Path>,
    options: &WriteOptions,
) -> Result<u64> {
    write_scores_in(model, dataset, score, path, options, &dataset.default_job())
        .map_err(Error::plain)
}

/// [`write_scores()`] in a job's context.
pub fn write_scores_in(
    model: &LanguageModel,
    dataset: &Dataset,
    score: ScoreOptions,
    path: impl AsRef<Path>,
    options: &WriteOptions,
    job: &JobContext,
) -> Result<u64> {
    let path = path.as_ref();
    job.run(|| {
        let columns = [
            ("log10_probability", Kind::Float),
            ("tokens", Kind::Integer),
            ("oovs", Kind::Integer),
            ("perplexity", Kind::Float),
        ];
        let columns = columns.map(|(name, kind)| Column::new(name, kind)).to_vec();
        annotate(
            dataset,
            model.request(),
            columns,
            path,
            options,
            || model.scorer(score),
            |scorer, rows| {
                let scores = scorer.score_batch(rows.texts()).into_iter();
                scores
                    .map(|score| {
                        json!([
                            score.log10_probability,
                            score.tokens,
                            score.oovs,
                            score.perplexity()
                        ])
                    })
                    .collect()
            },
            job,
        )
    })
}
