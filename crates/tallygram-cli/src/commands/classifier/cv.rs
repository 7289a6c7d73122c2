//! `tallygram cv`.

use clap::Args;
use tallygram::evaluate::Evaluation;
use tallygram::{JobContext, Result};

use super::eval::{evaluate_options, show_evaluation};
use crate::flags::{Abstaining, Learning, Reporting};
use crate::report::Provenance;
use crate::terminal::Console;

/// Measure a way of training by cross-validation, when there is no separate test set
#[derive(Args)]
pub struct CrossValidate {
    /// How many parts the rows are dealt into; each is tested on once
    #[arg(long, value_name = "K", default_value_t = 5)]
    folds: usize,
    #[command(flatten)]
    abstaining: Abstaining,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    learning: Learning,
}

impl CrossValidate {
    pub fn run(self, seed: u64, console: &Console, job: &JobContext) -> Result<()> {
        let dataset = self.learning.open(console)?;
        let inputs = dataset.files().chain(self.learning.files());
        self.reporting.check(inputs)?;
        let training = self.learning.options(seed)?;
        let options = evaluate_options(&self.abstaining, &self.reporting);
        let evaluation =
            Evaluation::cross_validate_in(&dataset, &training, self.folds, options, job)?;
        let provenance = || {
            Provenance::default()
                .with_data("data", &dataset)
                .with_training(&training)
                .with_optional("min probability", self.abstaining.min_probability)
        };
        show_evaluation(&evaluation, provenance, &self.reporting, console)
    }
}
