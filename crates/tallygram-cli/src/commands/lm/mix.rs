//! `tallygram lm mix`.

use std::path::PathBuf;

use clap::Args;
use tallygram::input::{Columns, Dataset};
use tallygram::lm::LanguageModel;
use tallygram::{JobContext, Result};

use super::saving::Saving;
use crate::flags::{Limits, Opening, TextReading};
use crate::terminal::Console;

/// Interpolate finished language models into one
#[derive(Args)]
pub struct Mix {
    /// The models, which may differ in order and vocabulary
    #[arg(value_name = "MODEL", required = true)]
    models: Vec<PathBuf>,
    /// Each model's weight, such as 0.7,0.3 [default: equal]
    #[arg(long, value_delimiter = ',', conflicts_with = "valid")]
    weights: Vec<f64>,
    /// Learn the weights under which this text is likeliest; may be repeated
    #[arg(long, value_name = "DATA")]
    valid: Vec<PathBuf>,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    opening: Opening,
    #[command(flatten)]
    reading: TextReading,
}

impl Mix {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let job = &self.limits.applied_to(job);
        let valid = if self.valid.is_empty() {
            None
        } else {
            Some(
                self.reading
                    .open(&self.valid, Columns::default(), console)?,
            )
        };
        let model_files = self.models.iter().map(PathBuf::as_path);
        let valid_files = valid.iter().flat_map(Dataset::files);
        self.saving.check(model_files.chain(valid_files))?;

        let mut models = Vec::new();
        for path in &self.models {
            models.push(self.opening.open(path, job)?);
        }
        let weights = match valid {
            Some(valid) => LanguageModel::mixing_weights_in(&models, &valid, job)?,
            None if self.weights.is_empty() => {
                console.note("the weights are equal; give --weights, or learn them with --valid");
                vec![1.0; models.len()]
            }
            None => self.weights,
        };
        let mix = LanguageModel::mix_in(&models, &weights, job)?;

        let mut facts = self.saving.save(mix, job)?;
        let total: f64 = weights.iter().sum();
        let shares: Vec<f64> = weights.iter().map(|weight| weight / total).collect();
        facts.add("weights", shares);
        self.saving.print(&facts, console)
    }
}
