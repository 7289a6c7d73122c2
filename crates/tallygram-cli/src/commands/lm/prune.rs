//! `tallygram lm prune`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use tallygram::lm::Pruning;
use tallygram::{JobContext, Result};

use super::saving::Saving;
use crate::flags::{Limits, Opening, parse_size};
use crate::terminal::Console;

/// Make a language model smaller, by dropping the n-grams that matter least
#[derive(Args)]
#[command(group = ArgGroup::new("how_far").args(["entropy", "max_ngrams", "max_size"]).required(true))]
pub struct Prune {
    /// A language model
    model: PathBuf,
    /// Drop each n-gram whose loss alone would raise the perplexity by less than this share, such as 1e-8
    #[arg(long, value_name = "X")]
    entropy: Option<f64>,
    /// Keep at most so many n-grams, of all orders together
    #[arg(long, value_name = "N")]
    max_ngrams: Option<u64>,
    /// Keep as many n-grams as fit in a file of this size, such as 20M, before any compression
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    max_size: Option<u64>,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    opening: Opening,
}

impl Prune {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let job = &self.limits.applied_to(job);
        self.saving.check([self.model.as_path()])?;
        let model = self.opening.open(&self.model, job)?;
        let pruning = match (self.max_ngrams, self.max_size) {
            (Some(most), _) => Pruning::MaxNgrams(most),
            (None, Some(bytes)) => Pruning::MaxSize {
                bytes,
                format: self.saving.format(),
                compact: self.saving.compact,
            },
            (None, None) => Pruning::Entropy(self.entropy.expect("clap requires one of the three")),
        };
        let pruned = model.prune_in(pruning, job)?;
        let mut facts = self.saving.save(pruned, job)?;
        facts.add("ngrams_before", model.ngram_counts());
        self.saving.print(&facts, console)
    }
}
