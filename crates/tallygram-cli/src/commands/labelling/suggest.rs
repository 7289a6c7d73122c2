//! `tallygram suggest`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use tallygram::input::Columns;
use tallygram::labelling::{SuggestOptions, suggest};
use tallygram::{JobContext, Result};

use crate::flags::{ExampleReading, Filling};
use crate::terminal::Console;
use crate::terminal::labelling::{rows, write_suggestions};

/// Choose the rows that are most worth labelling next
#[derive(Args)]
pub struct Suggest {
    /// Files or folders to choose from, whose own labels count too; standard input if none, or for "-"
    #[arg(value_name = "POOL")]
    pool: Vec<PathBuf>,
    /// Rows that have been labelled, such as an earlier round; may be repeated
    #[arg(long, alias = "labeled", value_name = "DATA")]
    labelled: Vec<PathBuf>,
    /// How many rows to choose
    #[arg(long, value_name = "N", default_value_t = SuggestOptions::default().count)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    count: usize,
    #[command(flatten)]
    filling: Filling,
    #[command(flatten)]
    reading: ExampleReading,
}

impl Suggest {
    pub fn run(self, seed: u64, console: &Console, job: &JobContext) -> Result<()> {
        let open = |paths: &[PathBuf]| self.reading.open(paths, Columns::default(), console);
        let pool = open(&self.pool)?;
        let labelled = (!self.labelled.is_empty()).then(|| open(&self.labelled));
        let labelled = labelled.transpose()?;
        let mut options = SuggestOptions::default();
        options.count = self.count;
        options.multi_label = self.filling.multi_label;
        options.output.clone_from(&self.filling.output);
        options.write = self.filling.write_options();
        options.seed = seed;

        let chosen = suggest(&pool, labelled.as_ref(), &options, job)?;
        if let Some(path) = &options.output {
            let written = rows(chosen.len() as u64);
            console.note(&format!("wrote {written} to label to {}", path.display()));
        }
        if options.output.is_none() || console.json {
            let has_several_inputs = pool.files().count() > 1;
            console.results(&chosen, |out| {
                write_suggestions(out, &chosen, has_several_inputs)
            })?;
        }
        Ok(())
    }
}
