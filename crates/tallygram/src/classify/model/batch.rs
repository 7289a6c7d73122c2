//! Predictions for many rows, on all of a job's threads.

use super::classifier::Classifier;
use super::watch::{BatchWatch, WatchedPredictor};
use crate::classify::data::document::Document;
use crate::classify::options::PredictOptions;
use crate::classify::predict::prediction::Prediction;
use crate::input::{Dataset, Role, RowRequest, Rows};
use crate::{Error, JobContext, Result};

impl Classifier {
    /// Predicts every row of `dataset` on all threads, and hands the predictions to `consume` in
    /// order, a block at a time. If the rows clearly differ from those that an `auto` or `svm` model
    /// was trained on, a note says so at the end.
    pub fn predict_rows<'a>(
        &'a self,
        dataset: &Dataset,
        options: PredictOptions,
        consume: impl FnMut(&[Prediction<'a>]) -> Result<()> + Send,
    ) -> Result<()> {
        self.predict_rows_in(dataset, options, consume, &dataset.default_job())
            .map_err(Error::plain)
    }

    /// [`predict_rows`](Self::predict_rows) in a job's context.
    pub fn predict_rows_in<'a>(
        &'a self,
        dataset: &Dataset,
        options: PredictOptions,
        mut consume: impl FnMut(&[Prediction<'a>]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        let job = &*job.watching(self.mapped_files());
        let watch = BatchWatch::new(self);
        let start = |_| watch.predictor(options);
        let predict = |predictor: &mut WatchedPredictor<'_, 'a>, rows: &Rows| {
            let documents = (0..rows.len()).map(|row| Document::of(rows, row));
            Ok(documents
                .map(|document| predictor.predict(document))
                .collect())
        };
        let consume = |predictions: Vec<Prediction<'a>>| consume(&predictions);
        job.run(|| dataset.read(job, self.request(false), start, predict, consume))?;
        watch.report(job);
        Ok(())
    }

    /// [`predict_rows_in`](Self::predict_rows_in) for texts in memory, which are not copied.
    ///
    /// ```
    /// use tallygram::JobContext;
    /// use tallygram::classify::{Classifier, Method, PredictOptions, Prediction, TrainOptions};
    /// use tallygram::input::Dataset;
    ///
    /// let rows = Dataset::from_labelled([("red fox", "animal"), ("tall oak", "tree")]);
    /// let mut options = TrainOptions::default();
    /// options.method = Method::Multinomial;
    /// let classifier = Classifier::train(&rows, &options)?;
    ///
    /// let mut labels = Vec::new();
    /// classifier.predict_texts_in(
    ///     &["an oak", "a fox"],
    ///     PredictOptions::default(),
    ///     |predictions| {
    ///         labels.extend(predictions.iter().map(Prediction::label));
    ///         Ok(())
    ///     },
    ///     &JobContext::new(),
    /// )?;
    /// assert_eq!(labels, [Some("tree"), Some("animal")]);
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn predict_texts_in<'a>(
        &'a self,
        texts: &[impl AsRef<str> + Sync],
        options: PredictOptions,
        mut consume: impl FnMut(&[Prediction<'a>]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        let job = &*job.watching(self.mapped_files());
        let watch = BatchWatch::new(self);
        job.texts_in_order(
            texts,
            || watch.predictor(options),
            |predictor, texts| {
                texts
                    .iter()
                    .map(|text| {
                        predictor.predict(Document {
                            text: text.as_ref(),
                            fields: "",
                        })
                    })
                    .collect()
            },
            |predictions: Vec<Prediction<'a>>| consume(&predictions),
        )?;
        watch.report(job);
        Ok(())
    }

    /// What the classifier needs from a dataset, which may have to be `labelled`.
    pub(crate) fn request(&self, labelled: bool) -> RowRequest<'_> {
        let roles: &[Role] = if labelled {
            &[Role::Text, Role::Label, Role::Category, Role::Number]
        } else {
            &[Role::Text, Role::Category, Role::Number]
        };
        RowRequest {
            documents: true,
            multi_label: self.is_multi_label(),
            known_labels: self.known_names(),
            answers_each_row: !labelled,
            ..RowRequest::new(roles, Some(self.columns()))
        }
    }
}
