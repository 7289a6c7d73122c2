use std::path::PathBuf;

use clap::{ArgGroup, Args};
use serde_json::json;
use tallygram::Result;
use tallygram::lm::Pruning;

use super::saving::Saving;
use crate::flags::Preparation;
use crate::terminal::console::Console;

/// Make a language model smaller, by dropping the n-grams that matter least
#[derive(Args)]
#[command(group = ArgGroup::new("how_far").args(["entropy", "max_ngrams"]).required(true))]
pub struct Prune {
    /// A language model
    model: PathBuf,
    /// Drop each n-gram whose loss alone would raise the perplexity by less than this share, such as 1e-8
    #[arg(long, value_name = "X")]
    entropy: Option<f64>,
    /// Keep at most so many n-grams, of all orders together
    #[arg(long, value_name = "N")]
    max_ngrams: Option<u64>,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    preparation: Preparation,
}

impl Prune {
    pub fn run(self, console: &Console) -> Result<()> {
        self.saving.check([&*self.model])?;
        let model = self.preparation.open(&self.model, console)?;
        let pruning = self.max_ngrams.map_or(
            Pruning::Entropy(self.entropy.unwrap_or(0.0)),
            Pruning::MaxNgrams,
        );
        let before = [("ngrams_before", json!(model.ngram_counts()))];
        self.saving
            .save(model.prune(pruning, &console.monitor())?, &before, console)
    }
}
