//! The commands for language models.

mod convert;
mod eval;
mod score;
mod train;

use std::path::Path;

use clap::Subcommand;
use tallygram::lm::{LanguageModel, OutputFormat, SaveOptions};
use tallygram::{Model, Result};

use super::info::report_saved;
use crate::console::Console;

/// Train and use language models
#[derive(Subcommand)]
pub enum Lm {
    Train(train::Train),
    Score(score::Score),
    Eval(eval::Eval),
    Convert(convert::Convert),
}

impl Lm {
    pub fn run(self, console: &Console) -> Result<()> {
        match self {
            Self::Train(command) => command.run(console),
            Self::Score(command) => command.run(console),
            Self::Eval(command) => command.run(console),
            Self::Convert(command) => command.run(console),
        }
    }
}

fn save(model: LanguageModel, path: &Path, format: Option<OutputFormat>, console: &Console) -> Result<()> {
    let mut options = SaveOptions::default();
    options.format = format;
    options.monitor = console.monitor();
    model.save_with(path, &options)?;
    report_saved(&Model::Language(model.into()), path, console)
}
