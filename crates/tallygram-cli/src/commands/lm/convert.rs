use std::path::PathBuf;

use clap::Args;
use tallygram::Result;
use tallygram::lm::LanguageModel;

use super::saving::Saving;
use crate::flags::Preparation;
use crate::terminal::console::Console;

/// Write a language model in another format
#[derive(Args)]
pub struct Convert {
    /// A native model, an ARPA file or a KenLM trie; for the last two, give --tokenizer and --case as in training
    model: PathBuf,
    #[command(flatten)]
    saving: Saving,
    /// The ARPA file's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    #[command(flatten)]
    preparation: Preparation,
}

impl Convert {
    pub fn run(self, console: &Console) -> Result<()> {
        self.saving.check([&*self.model])?;
        let mut options = self.preparation.open_options(console)?;
        options.encoding = self.encoding;
        self.saving.save(
            LanguageModel::open_with(&self.model, &options)?,
            &[],
            console,
        )
    }
}
