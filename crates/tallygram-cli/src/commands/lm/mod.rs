//! The commands for language models.

mod classify;
mod compare;
mod convert;
mod eval;
mod generate;
mod mix;
mod next;
mod prune;
mod saving;
mod score;
mod train;

use clap::Subcommand;
use tallygram::Result;

use crate::terminal::console::Console;

/// Train and use language models
#[derive(Subcommand)]
pub enum Lm {
    Train(train::Train),
    Score(score::Score),
    Eval(eval::Eval),
    Compare(compare::Compare),
    Classify(classify::Classify),
    Next(next::Next),
    Generate(generate::Generate),
    Mix(mix::Mix),
    Prune(prune::Prune),
    Convert(convert::Convert),
}

impl Lm {
    pub fn run(self, console: &Console, seed: u64) -> Result<()> {
        match self {
            Self::Train(command) => command.run(console),
            Self::Score(command) => command.run(console),
            Self::Eval(command) => command.run(console),
            Self::Compare(command) => command.run(console),
            Self::Classify(command) => command.run(console),
            Self::Next(command) => command.run(console),
            Self::Generate(command) => command.run(console, seed),
            Self::Mix(command) => command.run(console),
            Self::Prune(command) => command.run(console),
            Self::Convert(command) => command.run(console),
        }
    }
}
