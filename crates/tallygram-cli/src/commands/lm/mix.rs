use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use tallygram::Result;
use tallygram::input::Columns;
use tallygram::lm::LanguageModel;

use super::saving::Saving;
use crate::flags::{Preparation, TextReading};
use crate::terminal::console::Console;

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
    preparation: Preparation,
    #[command(flatten)]
    reading: TextReading,
}

impl Mix {
    pub fn run(self, console: &Console) -> Result<()> {
        let valid = (!self.valid.is_empty())
            .then(|| self.reading.open(&self.valid, Columns::default(), console))
            .transpose()?;
        self.saving.check(
            self.models
                .iter()
                .map(|path| &**path)
                .chain(valid.iter().flat_map(|valid| valid.files())),
        )?;
        let models = self
            .models
            .iter()
            .map(|path| self.preparation.open(path, console))
            .collect::<Result<Vec<_>>>()?;
        let weights = match valid {
            Some(valid) => LanguageModel::mixing_weights(&models, &valid)?,
            None if self.weights.is_empty() => {
                console.note("the weights are equal; give --weights, or learn them with --valid");
                vec![1.0; models.len()]
            }
            None => self.weights,
        };
        let mix = LanguageModel::mix(&models, &weights, &console.monitor())?;
        let shares: Vec<f64> = weights
            .iter()
            .map(|weight| weight / weights.iter().sum::<f64>())
            .collect();
        self.saving
            .save(mix, &[("weights", json!(shares))], console)
    }
}
