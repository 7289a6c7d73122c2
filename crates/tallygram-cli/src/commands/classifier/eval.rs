use std::path::PathBuf;

use clap::Args;
use tallygram::Result;
use tallygram::classify::Classifier;
use tallygram::evaluate::{EvaluateOptions, Evaluation};
use tallygram::input::Columns;

use crate::flags::{Abstaining, Examples, Reporting};
use crate::report::EvaluationPage;
use crate::terminal::console::Console;
use crate::terminal::evaluation::describe;

/// Measure a classifier on labelled text that it was not trained on
#[derive(Args)]
pub struct Eval {
    /// A classifier
    model: PathBuf,
    #[command(flatten)]
    abstaining: Abstaining,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    examples: Examples,
}

impl Eval {
    pub fn run(self, console: &Console) -> Result<()> {
        let classifier = Classifier::open(&self.model)?;
        let dataset = self.examples.open(Columns::default(), console)?;
        self.reporting
            .check(dataset.files().chain([&*self.model]))?;
        let evaluation = Evaluation::of_classifier(
            &classifier,
            &dataset,
            options(&self.abstaining, &self.reporting),
        )?;
        show(&evaluation, &self.reporting, console)
    }
}

pub fn options(abstaining: &Abstaining, reporting: &Reporting) -> EvaluateOptions {
    let mut options = EvaluateOptions::default();
    options.min_probability = abstaining.min_probability;
    options.mistakes = if reporting.is_wanted() { 20 } else { 0 };
    options
}

pub fn show(evaluation: &Evaluation, reporting: &Reporting, console: &Console) -> Result<()> {
    reporting.write(console, || EvaluationPage::new(evaluation))?;
    console.result(evaluation, |out| describe(evaluation, out))
}
