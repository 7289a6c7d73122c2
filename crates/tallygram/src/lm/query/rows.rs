//! Scores a dataset on all threads.

use super::scorer::{Score, Scorer};
use super::unknown::UnknownWords;
use crate::input::{Dataset, Role, RowRequest, Rows};
use crate::lm::model::LanguageModel;
use crate::lm::options::ScoreOptions;
use crate::{Error, JobContext, Result};

/// The scores of one block of rows.
struct ScoredRows {
    scores: Vec<Score>,
    /// Where and why the first of them that is zero is so.
    first_zero: Option<String>,
}

impl LanguageModel {
    /// Scores every row of `dataset` on all threads, and hands the scores to `consume` in order, a
    /// block at a time. A note names the first factor that is zero.
    pub fn score_rows(
        &self,
        dataset: &Dataset,
        options: ScoreOptions,
        consume: impl FnMut(&[Score]) -> Result<()> + Send,
    ) -> Result<()> {
        self.score_rows_in(dataset, options, consume, &dataset.default_job())
            .map_err(Error::plain)
    }

    /// [`score_rows`](Self::score_rows) in a job's context.
    pub fn score_rows_in(
        &self,
        dataset: &Dataset,
        options: ScoreOptions,
        consume: impl FnMut(&[Score]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        job.run(|| self.read_scores(dataset, options, true, consume, job))
    }

    /// [`score_rows_in`](Self::score_rows_in) for texts in memory, which are not copied.
    pub fn score_texts_in(
        &self,
        texts: &[impl AsRef<str> + Sync],
        options: ScoreOptions,
        mut consume: impl FnMut(&[Score]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        let job = &*job.watching(self.mapped_files());
        let unknown_words = UnknownWords::default();
        job.texts_in_order(
            texts,
            || self.scorer(options),
            |scorer, texts| scorer.score_batch(texts),
            |scores| {
                unknown_words.add_scores(&scores, self, options);
                consume(&scores)
            },
        )?;
        unknown_words.report(&[self], job);
        Ok(())
    }

    /// With `score_blank`, a row without a sentence is scored as one empty sentence. Without
    /// it only the sum matters, so that wrapped lines of prose can be joined.
    pub(crate) fn read_scores(
        &self,
        dataset: &Dataset,
        options: ScoreOptions,
        score_blank: bool,
        mut consume: impl FnMut(&[Score]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        let job = &*job.watching(self.mapped_files());
        let unknown_words = UnknownWords::default();
        let work = |scorer: &mut Scorer<'_>, rows: &Rows| {
            let scores = scorer.score_all(rows.texts(), score_blank);
            unknown_words.add_scores(&scores, self, options);
            let first_zero = self.describe_first_zero(rows, &scores, options);
            Ok(ScoredRows { scores, first_zero })
        };
        let mut has_noted_zero = false;
        let consume = |block: ScoredRows| {
            if !has_noted_zero && let Some(zero) = block.first_zero {
                job.note(format!("{zero}; `explain` shows every factor of a text"));
                has_noted_zero = true;
            }
            consume(&block.scores)
        };
        let request = if score_blank {
            self.request()
        } else {
            self.whole_text_request()
        };
        dataset.read(job, request, |_| self.scorer(options), work, consume)?;
        unknown_words.report(&[self], job);
        Ok(())
    }

    fn describe_first_zero(
        &self,
        rows: &Rows,
        scores: &[Score],
        options: ScoreOptions,
    ) -> Option<String> {
        let is_zero = |score: &Score| score.log10_probability == f64::NEG_INFINITY;
        let row = scores.iter().position(is_zero)?;
        let cause = self.cause_of_zero(rows.text(row), options)?;
        Some(format!("{}, {}: {cause}", rows.file(), rows.place(row)))
    }

    /// What it needs from a dataset whose rows get no answers of their own.
    pub(crate) fn whole_text_request(&self) -> RowRequest<'_> {
        RowRequest {
            paragraphs: self.tokenizer().break_test(),
            ..self.request()
        }
    }

    /// What the model needs from a dataset that it scores.
    pub(crate) fn request(&self) -> RowRequest<'_> {
        let trained_on = self.training().map(|training| &training.columns);
        RowRequest {
            answers_each_row: true,
            ..RowRequest::new(&[Role::Text], trained_on)
        }
    }
}
