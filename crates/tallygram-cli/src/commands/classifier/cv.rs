use clap::Args;
use tallygram::Result;
use tallygram::evaluate::Evaluation;

use super::eval;
use crate::flags::{Abstaining, Learning, Reporting};
use crate::terminal::console::Console;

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
    pub fn run(self, console: &Console, seed: u64) -> Result<()> {
        let dataset = self.learning.open(console)?;
        self.reporting
            .check(dataset.files().chain(self.learning.files()))?;
        let options = eval::options(&self.abstaining, &self.reporting);
        let evaluation = Evaluation::cross_validate(
            &dataset,
            &self.learning.options(seed)?,
            self.folds,
            options,
        )?;
        eval::show(&evaluation, &self.reporting, console)
    }
}
