//! `tallygram lm convert`.

use std::path::PathBuf;

use clap::Args;
use tallygram::lm::LanguageModel;
use tallygram::{JobContext, Result};

use super::saving::Saving;
use crate::flags::{Limits, Opening};
use crate::terminal::Console;

/// Write a language model in another format
#[derive(Args)]
pub struct Convert {
    /// A native model, an ARPA file or a KenLM trie; for the last two, give --tokenizer and --case as in training
    model: PathBuf,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    limits: Limits,
    /// The ARPA file's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    #[command(flatten)]
    opening: Opening,
}

impl Convert {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let job = &self.limits.applied_to(job);
        self.saving.check([self.model.as_path()])?;
        let mut options = self.opening.open_options()?;
        options.encoding = self.encoding;
        let model = LanguageModel::open_in(&self.model, &options, job)?;
        let facts = self.saving.save(model, job)?;
        self.saving.print(&facts, console)
    }
}
