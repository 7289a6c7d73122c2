//! The `tallygram` command: it translates arguments and results, and leaves the work to the library.
//!
//! It is a library only so that the Python package can hold it too. Use the `tallygram` crate instead.

mod commands;
mod flags;
mod report;
mod signals;
mod terminal;

use std::ffi::OsString;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use anyhow::anyhow;
use clap::{CommandFactory, Parser};
use tallygram::Error;

use crate::commands::Command;
pub use crate::flags::size as parse_size;
use crate::terminal::console::Console;

/// N-gram language models and text classifiers.
#[derive(Parser)]
#[command(name = "tallygram", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print results as JSON
    #[arg(long, global = true, help_heading = "General")]
    json: bool,
    /// Show no notes, summaries or progress bars; only results, warnings and errors
    #[arg(short, long, global = true, help_heading = "General")]
    quiet: bool,
    /// How many threads to use; results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", help_heading = "General", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The seed of whatever is random
    #[arg(
        long,
        global = true,
        value_name = "N",
        default_value_t = 0,
        help_heading = "General"
    )]
    seed: u64,
}

const EXAMPLES: &str = "Examples:
  tallygram train tickets.csv -o tickets.tgm
  tallygram predict tickets.tgm new.xlsx -o routed.xlsx
  tallygram lm train corpus.txt.gz --order 5 -o corpus.tgm
  tallygram lm eval corpus.tgm test.txt";

/// Runs the command with these arguments, of which the first is the program's name, and returns the exit
/// status. It takes over the process's signals, panics and threads, so nothing else should run in it.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let cli = Cli::parse_from(commands::spelled_out(arguments));
    let console = Console::new(cli.json, cli.quiet);
    // The library turns its dependencies' panics on bad files into errors, so a panic is reported
    // only once it has come all the way up.
    static PANIC: Mutex<String> = Mutex::new(String::new());
    let latest_panic = || PANIC.lock().unwrap_or_else(PoisonError::into_inner);
    panic::set_hook(Box::new(move |panic| *latest_panic() = panic.to_string()));
    let outcome =
        panic::catch_unwind(AssertUnwindSafe(|| run(cli, &console))).unwrap_or_else(|_| {
            Err(anyhow!(
                "a bug in tallygram, please report it: {}",
                latest_panic()
            ))
        });
    console.clear_progress();
    let Err(error) = outcome else { return 0 };
    let status = match error.downcast_ref() {
        // Whoever read the results, such as `head`, has seen enough.
        Some(Error::Write { cause, .. }) if cause.kind() == io::ErrorKind::BrokenPipe => return 0,
        Some(Error::Setting(_)) => 2,
        _ => 1,
    };
    console.error(&error.to_string());
    status
}

fn run(cli: Cli, console: &Console) -> anyhow::Result<()> {
    signals::clean_up_on_interrupt()?;
    let threads = cli.threads.map_or(0, usize::from);
    rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .use_current_thread()
        .build_global()?;
    cli.command.run(console, cli.seed, Cli::command)
}
