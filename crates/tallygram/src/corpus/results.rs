//! The columns that each kind of model adds.

use std::path::Path;

use serde_json::{Value, json};

use super::annotate::annotate;
use super::writing::{WriteOptions, table_destination};
use crate::classify::{
    BatchWatch, Classifier, Document, PredictOptions, Prediction, WatchedPredictor,
};
use crate::input::{Dataset, Rows};
use crate::lm::{LanguageModel, Score, ScoreOptions, Scorer, UnknownWords};
use crate::output::{ColumnType, OutputColumn};
use crate::{Error, JobContext, Result};

/// Writes the rows of `dataset` with `predicted_label` and `predicted_probability`, or their plurals
/// for a multi-label classifier, and `top_1_label`, `top_1_probability` and so on if `top` is set.
/// Returns the number of rows.
///
/// ```no_run
/// use tallygram::classify::{Classifier, PredictOptions};
/// use tallygram::corpus::{WriteOptions, write_predictions};
/// use tallygram::input::{Dataset, ReadOptions};
///
/// let classifier = Classifier::open("queues.tg")?;
/// let tickets = Dataset::open(["tickets.csv"], ReadOptions::default())?;
/// let predict = PredictOptions::default();
/// write_predictions(&classifier, &tickets, predict, "sorted.xlsx", &WriteOptions::default())?;
/// # Ok::<(), tallygram::Error>(())
/// ```
pub fn write_predictions(
    classifier: &Classifier,
    dataset: &Dataset,
    predict: PredictOptions,
    path: impl AsRef<Path>,
    options: &WriteOptions,
) -> Result<u64> {
    let job = dataset.default_job();
    write_predictions_in(classifier, dataset, predict, path, options, &job).map_err(Error::plain)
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
    let columns = prediction_columns(classifier, predict);
    let destination = table_destination(dataset, path.as_ref(), columns, options)?;
    let request = classifier.request(false);
    let multi_label = classifier.is_multi_label();
    let job = &*job.watching(classifier.mapped_files());
    let watch = BatchWatch::new(classifier);
    let start = || watch.predictor(predict);
    let results_of = |predictor: &mut WatchedPredictor<'_, '_>, rows: &Rows| {
        predict_rows(predictor, rows, multi_label)
    };
    let row_count = job.run(|| annotate(dataset, request, &destination, start, results_of, job))?;
    watch.report(job);
    Ok(row_count)
}

pub(crate) fn prediction_columns(
    classifier: &Classifier,
    predict: PredictOptions,
) -> Vec<OutputColumn> {
    let mut columns = Vec::new();
    let mut add = |name: &str, column_type| columns.push(OutputColumn::new(name, column_type));
    if classifier.is_multi_label() {
        add("predicted_labels", ColumnType::TextList);
        add("predicted_probabilities", ColumnType::FloatList);
    } else {
        add("predicted_label", ColumnType::Text);
        add("predicted_probability", ColumnType::Float);
    }
    for rank in 1..=predict.top.min(classifier.labels().len()) {
        add(&format!("top_{rank}_label"), ColumnType::Text);
        add(&format!("top_{rank}_probability"), ColumnType::Float);
    }
    columns
}

fn predict_rows(
    predictor: &mut WatchedPredictor<'_, '_>,
    rows: &Rows,
    multi_label: bool,
) -> Vec<Vec<Value>> {
    let mut results = Vec::with_capacity(rows.len());
    for row in 0..rows.len() {
        let prediction = predictor.predict(Document::of(rows, row));
        results.push(prediction_values(&prediction, multi_label));
    }
    results
}

/// A value for each of the [`prediction_columns`].
pub(crate) fn prediction_values(prediction: &Prediction<'_>, multi_label: bool) -> Vec<Value> {
    let mut values = if multi_label {
        let chosen = prediction.chosen();
        let labels = chosen.iter().map(|scored| scored.label).collect();
        let probabilities = chosen.iter().map(|scored| scored.probability).collect();
        vec![labels, probabilities]
    } else {
        vec![json!(prediction.label()), json!(prediction.probability())]
    };
    for scored in prediction.top() {
        values.push(json!(scored.label));
        values.push(json!(scored.probability));
    }
    values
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
    let job = dataset.default_job();
    write_scores_in(model, dataset, score, path, options, &job).map_err(Error::plain)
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
    let columns = vec![
        OutputColumn::new("log10_probability", ColumnType::Float),
        OutputColumn::new("tokens", ColumnType::Integer),
        OutputColumn::new("oovs", ColumnType::Integer),
        OutputColumn::new("perplexity", ColumnType::Float),
    ];
    let destination = table_destination(dataset, path.as_ref(), columns, options)?;
    let job = &*job.watching(model.mapped_files());
    let start = || model.scorer(score);
    let unknown_words = UnknownWords::default();
    let results_of = |scorer: &mut Scorer<'_>, rows: &Rows| {
        let scores = scorer.score_batch(rows.texts());
        unknown_words.add_scores(&scores, model, score);
        score_values(&scores)
    };
    let request = model.request();
    let row_count = job.run(|| annotate(dataset, request, &destination, start, results_of, job))?;
    unknown_words.report(&[model], job);
    Ok(row_count)
}

fn score_values(scores: &[Score]) -> Vec<Vec<Value>> {
    let mut results = Vec::with_capacity(scores.len());
    for score in scores {
        results.push(vec![
            json!(score.log10_probability),
            json!(score.tokens),
            json!(score.oovs),
            json!(score.perplexity()),
        ]);
    }
    results
}
