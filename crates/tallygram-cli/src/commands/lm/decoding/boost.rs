//! `tallygram lm boost`.

use std::path::PathBuf;

use clap::Args;
use tallygram::lm::Phrase;
use tallygram::{JobContext, Result};

use crate::commands::lm::saving::Saving;
use crate::flags::{Limits, Opening};
use crate::terminal::Console;

/// Make names and terms likelier in a language model, also those that it lacks
#[derive(Args)]
pub struct Boost {
    /// A language model
    model: PathBuf,
    /// A phrase on each line; after a tab, how many times as likely its first word is to be [default: 10]
    #[arg(long, value_name = "FILE")]
    phrases: PathBuf,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    opening: Opening,
}

impl Boost {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let job = &self.limits.applied_to(job);
        self.saving.check([self.model.as_path(), &self.phrases])?;
        let phrases = Phrase::read_all(&self.phrases)?;
        let model = self.opening.open(&self.model, job)?;
        let boosted = model.boost(&phrases, job)?;
        let mut facts = self.saving.save(boosted, job)?;
        facts.add("ngrams_before", model.ngram_counts());
        self.saving.print(&facts, console)
    }
}
