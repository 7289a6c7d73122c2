//! `tallygram metrics`.

use clap::Args;
use tallygram::evaluate::Evaluation;
use tallygram::input::Columns;
use tallygram::{JobContext, Result};

use super::eval::show_evaluation;
use crate::flags::{ConfusionForm, Data, READING, Reporting};
use crate::report::Provenance;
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
    confusion: ConfusionForm,
    #[command(flatten)]
    data: Data,
}

impl Metrics {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let mut columns = Columns::default();
        columns.label.clone_from(&self.truth);
        columns.predicted.clone_from(&self.predicted);
        columns.label_separator = self.label_separator;
        let dataset = self.data.open(columns, console)?;
        self.reporting.check(dataset.files())?;
        let mut evaluation = Evaluation::of_table_in(&dataset, job)?;
        self.confusion.apply_to(&mut evaluation);
        let provenance = || {
            Provenance::default()
                .with_data("data", &dataset)
                .with_optional("truth", self.truth)
                .with_optional("predicted", self.predicted)
        };
        show_evaluation(&evaluation, provenance, &self.reporting, console)
    }
}
