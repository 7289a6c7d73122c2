//! `tallygram eval`.

use std::path::PathBuf;

use clap::Args;
use tallygram::evaluate::{EvaluateOptions, Evaluation};
use tallygram::input::Columns;
use tallygram::{JobContext, Result};

use crate::flags::{Abstaining, ClassifierOpening, Examples, Reporting};
use crate::report::EvaluationPage;
use crate::terminal::Console;
use crate::terminal::evaluation::write_evaluation;

/// How many of the most confident mistakes a report shows.
const REPORTED_MISTAKES: usize = 20;

/// Measure a classifier on labelled text that it was not trained on
#[derive(Args)]
pub struct Eval {
    /// A classifier
    model: PathBuf,
    #[command(flatten)]
    opening: ClassifierOpening,
    #[command(flatten)]
    abstaining: Abstaining,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    examples: Examples,
}

impl Eval {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let classifier = self.opening.open(&self.model, job)?;
        let dataset = self.examples.open(Columns::default(), console)?;
        let inputs = dataset.files().chain([self.model.as_path()]);
        self.reporting.check(inputs)?;
        let options = evaluate_options(&self.abstaining, &self.reporting);
        let evaluation = Evaluation::of_classifier_in(&classifier, &dataset, options, job)?;
        show_evaluation(&evaluation, &self.reporting, console)
    }
}

pub(super) fn evaluate_options(abstaining: &Abstaining, reporting: &Reporting) -> EvaluateOptions {
    let mut options = EvaluateOptions::default();
    options.min_probability = abstaining.min_probability;
    options.mistakes = if reporting.is_wanted() {
        REPORTED_MISTAKES
    } else {
        0
    };
    options
}

pub(super) fn show_evaluation(
    evaluation: &Evaluation,
    reporting: &Reporting,
    console: &Console,
) -> Result<()> {
    reporting.write(console, || EvaluationPage::new(evaluation))?;
    console.result(evaluation, |out| write_evaluation(out, evaluation))
}
