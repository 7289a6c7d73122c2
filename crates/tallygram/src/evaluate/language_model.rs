//! How well a language model predicts a test set.

use crate::input::Dataset;
use crate::lm::{LanguageModel, Score, ScoreOptions};
use crate::{Error, ErrorKind, JobContext, Result};

/// The score of a whole test set, from which [`Score::perplexity`] follows.
///
/// ```
/// use tallygram::evaluate::perplexity;
/// use tallygram::input::Dataset;
/// use tallygram::lm::{LanguageModel, ScoreOptions, TrainOptions};
///
/// let text = Dataset::from_texts(["red fox runs", "red hen sits"]);
/// let model = LanguageModel::train(&text, &TrainOptions::default())?;
/// let test = Dataset::from_texts(["red fox sits"]);
/// let score = perplexity(&model, &test, ScoreOptions::default())?;
/// // The end of the sentence is a token too.
/// assert_eq!(score.tokens, 4);
/// # Ok::<(), tallygram::Error>(())
/// ```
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
    let mut total = Score::default();
    // Adding row by row keeps the rounding independent of where blocks end.
    let add_scores = |scores: &[Score]| {
        for &score in scores {
            total += score;
        }
        Ok(())
    };
    job.run(|| model.read_scores(dataset, options, false, add_scores, job))?;
    if total.tokens == 0 {
        let problem = format!(
            "{}: there is no text to evaluate on; it is empty or has only blank lines",
            dataset.name()
        );
        return Err(Error::refused(ErrorKind::NoData, problem));
    }
    Ok(total)
}
