//! One file for each command.

mod classifier;
mod completions;
mod explain;
mod filter;
mod info;
mod kenlm;
mod lm;
mod select;

use clap::Subcommand;
pub use kenlm::spelled_out;

use self::classifier::{cv, eval, merge, metrics, predict, train, update};
use crate::terminal::console::Console;

#[derive(Subcommand)]
pub enum Command {
    Train(train::Train),
    Predict(predict::Predict),
    Eval(eval::Eval),
    Cv(cv::CrossValidate),
    Metrics(metrics::Metrics),
    Update(update::Update),
    Merge(merge::Merge),
    #[command(subcommand)]
    Lm(lm::Lm),
    Filter(filter::Filter),
    Select(select::Select),
    Explain(explain::Explain),
    Info(info::Info),
    #[command(subcommand)]
    Kenlm(kenlm::Kenlm),
    Completions(completions::Completions),
}

impl Command {
    /// `whole` describes the whole command line.
    pub fn run(
        self,
        console: &Console,
        seed: u64,
        whole: fn() -> clap::Command,
    ) -> anyhow::Result<()> {
        Ok(match self {
            Self::Train(command) => command.run(console, seed),
            Self::Predict(command) => command.run(console),
            Self::Eval(command) => command.run(console),
            Self::Cv(command) => command.run(console, seed),
            Self::Metrics(command) => command.run(console),
            Self::Update(command) => command.run(console),
            Self::Merge(command) => command.run(console),
            Self::Lm(command) => command.run(console, seed),
            Self::Filter(command) => command.run(console),
            Self::Select(command) => command.run(console, seed),
            Self::Kenlm(command) => command.run(console),
            Self::Explain(command) => command.run(console),
            Self::Info(command) => command.run(console),
            Self::Completions(command) => command.run(whole()),
        }?)
    }
}
