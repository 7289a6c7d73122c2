use std::path::PathBuf;

use clap::Args;
use tallygram::Result;
use tallygram::classify::Classifier;
use tallygram::evaluate::Evaluation;

use crate::console::Console;
use crate::evaluation::describe;
use crate::flags::{Abstaining, Examples};

/// Measure a classifier on labelled text that it was not trained on
#[derive(Args)]
pub struct Eval {
    /// A classifier
    model: PathBuf,
    #[command(flatten)]
    abstaining: Abstaining,
    #[command(flatten)]
    examples: Examples,
}

impl Eval {
    pub fn run(self, console: &Console) -> Result<()> {
        let classifier = Classifier::open(&self.model)?;
        let evaluation = Evaluation::of_classifier(
            &classifier,
            &self.examples.open(Default::default(), console)?,
            self.abstaining.options(),
        )?;
        console.result(&evaluation, |out| describe(&evaluation, out))
    }
}
