//! One file for each command.

mod completions;
mod eval;
mod info;
mod lm;
mod metrics;
mod predict;
mod train;

use clap::Subcommand;

use crate::console::Console;

#[derive(Subcommand)]
pub enum Command {
    Train(train::Train),
    Predict(predict::Predict),
    Eval(eval::Eval),
    Metrics(metrics::Metrics),
    #[command(subcommand)]
    Lm(lm::Lm),
    Info(info::Info),
    Completions(completions::Completions),
}

impl Command {
    /// `whole` describes the whole command line.
    pub fn run(self, console: &Console, seed: u64, whole: fn() -> clap::Command) -> anyhow::Result<()> {
        Ok(match self {
            Self::Train(command) => command.run(console),
            Self::Predict(command) => command.run(console),
            Self::Eval(command) => command.run(console),
            Self::Metrics(command) => command.run(console),
            Self::Lm(command) => command.run(console, seed),
            Self::Info(command) => command.run(console),
            Self::Completions(command) => command.run(whole()),
        }?)
    }
}
