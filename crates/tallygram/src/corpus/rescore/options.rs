//! The settings of rescoring.

use std::path::PathBuf;

use crate::corpus::writing::WriteOptions;
use crate::lm::ScoreOptions;
use crate::{Error, Result, Setting};

/// Settings for [`rescore()`](super::rescore). Columns are given by name or number.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RescoreOptions {
    /// The column in which the candidates for one utterance are alike. They need not be neighbours.
    pub group: String,
    /// The column of each candidate's own score, of which a higher one is better. Without it, all are 0.
    pub score: Option<String>,
    /// The column of the right text, which at least one row of a group must give if the group is to count.
    pub truth: Option<String>,
    /// What the natural logarithm of the model's probability is multiplied by. By default it is
    /// learned if there is a `truth`, and is otherwise 1.
    pub lm_weight: Option<f64>,
    /// What each word adds. By default it is learned if there is a `truth`, and is otherwise 0.
    pub word_bonus: Option<f64>,
    /// How the model scores a text.
    pub scoring: ScoreOptions,
    /// A table to write the best rows to, with all their columns.
    pub output: Option<PathBuf>,
    /// How it is written.
    pub writing: WriteOptions,
}

impl RescoreOptions {
    /// The defaults, with this column of groups.
    pub fn new(group: impl Into<String>) -> Self {
        Self {
            group: group.into(),
            score: None,
            truth: None,
            lm_weight: None,
            word_bonus: None,
            scoring: ScoreOptions::default(),
            output: None,
            writing: WriteOptions::default(),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_bad_weight = |weight: &f64| !(0.0..f64::INFINITY).contains(weight);
        let problem = if let Some(weight) = self.lm_weight.filter(is_bad_weight) {
            format!("{} must be 0 or more, not {weight}", Setting::LmWeight)
        } else if let Some(bonus) = self.word_bonus.filter(|bonus| !bonus.is_finite()) {
            format!("{} must be a number, not {bonus}", Setting::WordBonus)
        } else {
            return Ok(());
        };
        Err(Error::Setting(problem))
    }
}
