//! The commands for language models, which follow `lm`.
//!
//! `saving` has the flags of all that write a model. `train` estimates one and `compare` several,
//! and `mix`, `prune` and `convert` make one from others. `decoding` has `boost` and `rescore`.
//! The rest ask a model about text.

mod saving;

mod train;

mod compare;
mod convert;
mod mix;
mod prune;

mod decoding;

mod classify;
mod eval;
mod generate;
mod next;
mod score;

use clap::Subcommand;
use tallygram::{JobContext, Result};

use crate::terminal::Console;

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
    Rescore(decoding::Rescore),
    Boost(decoding::Boost),
    Mix(mix::Mix),
    Prune(prune::Prune),
    Convert(convert::Convert),
}

impl Lm {
    pub fn run(self, seed: u64, console: &Console, job: &JobContext) -> Result<()> {
        match self {
            Self::Train(command) => command.run(console, job),
            Self::Score(command) => command.run(console, job),
            Self::Eval(command) => command.run(console, job),
            Self::Compare(command) => command.run(console, job),
            Self::Classify(command) => command.run(console, job),
            Self::Next(command) => command.run(console, job),
            Self::Generate(command) => command.run(seed, console, job),
            Self::Rescore(command) => command.run(console, job),
            Self::Boost(command) => command.run(console, job),
            Self::Mix(command) => command.run(console, job),
            Self::Prune(command) => command.run(console, job),
            Self::Convert(command) => command.run(console, job),
        }
    }
}
