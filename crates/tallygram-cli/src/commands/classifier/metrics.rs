//! `tallygram metrics`.

use clap::Args;
use tallygram::evaluate::Evaluation;
use tallygram::input::Columns;
use tallygram::{JobContext, Result};

use super::eval::show_evaluation;
use crate::flags::{Data, READING, Reporting};
use crate::terminal::Console;

/// Measure any system's predictions, from a table that has them beside the truth
#[derive(Args)]
pub struct Metrics {
    /// The true label's column, by name or number [default: recognised]
    #[arg(long, value_name = "COL")]
    truth: Option<String>,
    /// The predicted label's column [default: recognised]
    #[arg(long, value_name = "COL")]
    predicted: Option<String>,
    /// What stands between several labels in one cell
    #[arg(long, value_name = "S", help_heading = READING)]
    label_separator: Option<String>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    data: Data,
}

impl Metrics {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let mut columns = Columns::default();
        columns.label = self.truth;
        columns.predicted = self.predicted;
        columns.label_separator = self.label_separator;
        let dataset = self.data.open(columns, console)?;
        self.reporting.check(dataset.files())?;
        let evaluation = Evaluation::of_table_in(&dataset, job)?;
        show_evaluation(&evaluation, &self.reporting, console)
    }
}
