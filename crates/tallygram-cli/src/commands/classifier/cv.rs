//! `tallygram cv`.

use clap::Args;
use tallygram::evaluate::{CvOptions, DateOrder, Evaluation};
use tallygram::{JobContext, Result};

use super::eval::{evaluate_options, show_evaluation};
use crate::flags::{Abstaining, Annotation, ConfusionForm, Learning, Reporting, one_of};
use crate::report::Provenance;
use crate::terminal::Console;

/// Measure a way of training by cross-validation, when there is no separate test set
#[derive(Args)]
pub struct CrossValidate {
    /// How many parts the rows are dealt into; each is tested on once
    #[arg(long, value_name = "K", default_value_t = 5)]
    folds: usize,
    /// Keep the rows that have the same value in this column, such as a customer, in one fold
    #[arg(long, value_name = "COL")]
    group: Option<String>,
    /// Train on the past and test on what follows, by the dates in this column
    #[arg(long, value_name = "COL")]
    time: Option<String>,
    /// How to read dates such as 01/02/24, where no date shows it
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    #[arg(value_parser = one_of::<DateOrder>(DateOrder::NAMES))]
    date_order: Option<DateOrder>,
    #[command(flatten)]
    abstaining: Abstaining,
    #[command(flatten)]
    annotation: Annotation,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    confusion: ConfusionForm,
    #[command(flatten)]
    learning: Learning,
}

impl CrossValidate {
    pub fn run(self, seed: u64, console: &Console, job: &JobContext) -> Result<()> {
        let dataset = self.learning.open(console)?;
        let inputs = dataset.files().chain(self.learning.files());
        let output = self.annotation.output.as_deref();
        self.reporting.check(inputs.chain(output))?;
        if let Some(path) = output {
            tallygram::check_output(path, self.learning.files())?;
        }
        let training = self.learning.options(seed)?;
        let mut options = CvOptions::default();
        options.folds = self.folds;
        options.group = self.group;
        options.time = self.time;
        options.date_order = self.date_order;
        options.learning_curve = self.reporting.is_wanted();
        options.output = output.map(Into::into);
        options.writing = self.annotation.write_options();
        options.evaluating = evaluate_options(&self.abstaining, &self.reporting);
        let mut evaluation = Evaluation::cv(&dataset, &training, &options, job)?;
        self.confusion.apply_to(&mut evaluation);
        if let Some(path) = output {
            console.note(&format!(
                "wrote the rows with their predictions to {}",
                path.display()
            ));
        }
        let provenance = || {
            Provenance::default()
                .with_data("data", &dataset)
                .with_training(&training)
                .with_optional("folds by group", options.group.as_ref())
                .with_optional("folds by time", options.time.as_ref())
                .with_optional("min probability", self.abstaining.min_probability)
        };
        show_evaluation(&evaluation, provenance, &self.reporting, console)
    }
}
