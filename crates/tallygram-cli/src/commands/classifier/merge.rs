//! `tallygram merge`.

use std::path::PathBuf;

use clap::Args;
use tallygram::classify::Classifier;
use tallygram::{JobContext, Result};

use super::train::save_and_describe;
use crate::flags::{Holding, parse_output_path};
use crate::terminal::Console;

/// Add count-based classifiers, exactly as if one were trained on all their rows
#[derive(Args)]
pub struct Merge {
    /// Classifiers with the same settings
    #[arg(value_name = "MODEL", required = true)]
    models: Vec<PathBuf>,
    /// Where to write the model
    #[arg(short, long, value_name = "OUT", value_parser = parse_output_path)]
    output: PathBuf,
    #[command(flatten)]
    holding: Holding,
}

impl Merge {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        tallygram::check_output(&self.output, &self.models)?;
        let mut classifiers = Vec::new();
        for path in &self.models {
            classifiers.push(Classifier::open_in(
                path,
                &self.holding.open_options(),
                job,
            )?);
        }
        let merged = Classifier::merge_in(&classifiers, job)?;
        save_and_describe(&merged, &self.output, console, job)
    }
}
