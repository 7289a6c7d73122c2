//! `tallygram train`.

use std::path::{Path, PathBuf};

use clap::Args;
use tallygram::classify::Classifier;
use tallygram::{JobContext, Result};

use crate::flags::{Learning, Limits, parse_output_path};
use crate::terminal::Console;
use crate::terminal::description::ModelFacts;

/// Train a classifier on labelled text
#[derive(Args)]
pub struct Train {
    /// Where to write the model
    #[arg(short, long, value_name = "MODEL", value_parser = parse_output_path)]
    output: PathBuf,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    learning: Learning,
}

impl Train {
    pub fn run(self, seed: u64, console: &Console, job: &JobContext) -> Result<()> {
        let job = &self.limits.applied_to(job);
        let dataset = self.learning.open(console)?;
        let inputs = dataset.files().chain(self.learning.files());
        tallygram::check_output(&self.output, inputs)?;
        let options = self.learning.options(seed)?;
        let classifier = Classifier::train_in(&dataset, &options, job)?;
        save_and_describe(&classifier, &self.output, console, job)
    }
}

pub(super) fn save_and_describe(
    classifier: &Classifier,
    path: &Path,
    console: &Console,
    job: &JobContext,
) -> Result<()> {
    classifier.save_in(path, job)?;
    let mut facts = ModelFacts::new(&classifier.describe(), path);
    facts.add("id", classifier.id());
    facts.print_saved(path, console)
}
