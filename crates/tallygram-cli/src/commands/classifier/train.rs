use std::path::PathBuf;

use clap::Args;
use tallygram::classify::Classifier;
use tallygram::{Model, Result};

use crate::commands::info::report_saved;
use crate::flags::{Learning, output_path};
use crate::terminal::console::Console;

/// Train a classifier on labelled text
#[derive(Args)]
pub struct Train {
    /// Where to write the model
    #[arg(short, long, value_name = "MODEL", value_parser = output_path)]
    output: PathBuf,
    #[command(flatten)]
    learning: Learning,
}

impl Train {
    pub fn run(self, console: &Console, seed: u64) -> Result<()> {
        let dataset = self.learning.open(console)?;
        tallygram::check_output(&self.output, dataset.files().chain(self.learning.files()))?;
        save(
            Classifier::train(&dataset, &self.learning.options(seed)?)?,
            &self.output,
            console,
        )
    }
}

pub fn save(classifier: Classifier, path: &std::path::Path, console: &Console) -> Result<()> {
    classifier.save(path)?;
    report_saved(&Model::Classifier(classifier.into()), path, &[], console)
}
