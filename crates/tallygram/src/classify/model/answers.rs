//! A result for every row, with its id, for a program that keeps a classifier open on a pipe.

use serde_json::Value;

use super::classifier::Classifier;
use super::watch::{BatchWatch, WatchedPredictor};
use crate::classify::data::document::Document;
use crate::classify::options::PredictOptions;
use crate::classify::predict::prediction::Prediction;
use crate::input::{BadRow, Dataset, NamedColumn, RowRequest, Rows};
use crate::{JobContext, Result, Setting};

/// The id is the only column that is asked for by name.
const ID_COLUMN: usize = 0;

/// Settings for [`Classifier::answer_rows`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct AnswerOptions {
    /// How labels are chosen.
    pub predict: PredictOptions,
    /// The name or number of the column whose cell each answer gets as its [`id`](Answer::id).
    pub id: Option<String>,
    /// Whether a row that cannot be read, or a blank line of JSON Lines, gets an answer that says so.
    /// Such a row then neither ends the job nor is passed over.
    pub answer_bad_rows: bool,
}

/// The result for one row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer<'a> {
    /// The row's cell in the [column of ids](AnswerOptions::id), which is null if it is missing.
    /// `None` without such a column, and for a row whose cells could not be read.
    pub id: Option<Value>,
    /// The prediction, or what is wrong with the row.
    pub outcome: std::result::Result<Prediction<'a>, String>,
}

impl Classifier {
    /// As [`predict_rows_in`](Self::predict_rows_in), with ids and with answers to bad rows. A pipe's
    /// rows reach `consume` as they arrive.
    ///
    /// ```
    /// use tallygram::JobContext;
    /// use tallygram::classify::{Answer, AnswerOptions, Classifier, TrainOptions};
    /// use tallygram::input::Dataset;
    ///
    /// let rows = Dataset::from_labelled([("red fox", "animal"), ("tall oak", "tree")]);
    /// let classifier = Classifier::train(&rows, &TrainOptions::default())?;
    /// let mut options = AnswerOptions::default();
    /// options.id = Some("text".into());
    /// let check = |answers: &[Answer<'_>]| {
    ///     assert_eq!(answers[1].id, Some("tall oak".into()));
    ///     assert_eq!(answers[1].outcome.as_ref().unwrap().label(), Some("tree"));
    ///     Ok(())
    /// };
    /// classifier.answer_rows(&rows, &options, check, &JobContext::new())?;
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn answer_rows<'a>(
        &'a self,
        dataset: &Dataset,
        options: &AnswerOptions,
        mut consume: impl FnMut(&[Answer<'a>]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        let job = &*job.watching(self.mapped_files());
        let id_column = options.id.as_deref().map(|name| NamedColumn {
            name,
            setting: Setting::Id,
        });
        let request = RowRequest {
            named: id_column.as_slice(),
            answers_bad_rows: options.answer_bad_rows,
            ..self.request(false)
        };
        let watch = BatchWatch::new(self);
        let start = |_| watch.predictor(options.predict);
        let answer = |predictor: &mut WatchedPredictor<'_, 'a>, rows: &Rows| {
            Ok(answer_block(predictor, rows, id_column.is_some()))
        };
        let consume = |answers: Vec<Answer<'a>>| consume(&answers);
        job.run(|| dataset.read(job, request, start, answer, consume))?;
        watch.report(job);
        Ok(())
    }
}

fn answer_block<'a>(
    predictor: &mut WatchedPredictor<'_, 'a>,
    rows: &Rows,
    has_ids: bool,
) -> Vec<Answer<'a>> {
    let refusal = |row: &BadRow| Answer {
        id: row.named_values.get(ID_COLUMN).cloned(),
        outcome: Err(row.error.to_string()),
    };
    let mut answers = Vec::with_capacity(rows.len());
    let mut bad_rows = rows.bad_rows().iter().peekable();
    for row in 0..rows.len() {
        while let Some(bad_row) = bad_rows.next_if(|bad_row| bad_row.rows_before == row) {
            answers.push(refusal(bad_row));
        }
        answers.push(Answer {
            id: has_ids.then(|| rows.named_value(row, ID_COLUMN)),
            outcome: Ok(predictor.predict(Document::of(rows, row))),
        });
    }
    answers.extend(bad_rows.map(refusal));
    answers
}
