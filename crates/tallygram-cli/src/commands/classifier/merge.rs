use std::path::PathBuf;

use clap::Args;
use tallygram::Result;
use tallygram::classify::Classifier;

use crate::flags::output_path;
use crate::terminal::console::Console;

/// Add count-based classifiers, exactly as if one were trained on all their rows
#[derive(Args)]
pub struct Merge {
    /// Classifiers with the same settings
    #[arg(value_name = "MODEL", required = true)]
    models: Vec<PathBuf>,
    /// Where to write the model
    #[arg(short, long, value_name = "OUT", value_parser = output_path)]
    output: PathBuf,
}

impl Merge {
    pub fn run(self, console: &Console) -> Result<()> {
        tallygram::check_output(&self.output, &self.models)?;
        let models = self
            .models
            .iter()
            .map(Classifier::open)
            .collect::<Result<Vec<_>>>()?;
        super::train::save(Classifier::merge(&models)?, &self.output, console)
    }
}
