//! `tallygram update`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use tallygram::classify::Classifier;
use tallygram::input::{Columns, Dataset};
use tallygram::{JobContext, Result};

use super::train::save_and_describe;
use crate::flags::{ExampleReading, Holding, READING, parse_output_path};
use crate::terminal::Console;

/// Make a count-based classifier learn or forget rows, exactly as if it were trained anew
#[derive(Args)]
#[command(group = ArgGroup::new("rows").args(["add", "remove"]).required(true).multiple(true))]
pub struct Update {
    /// A classifier
    model: PathBuf,
    /// Rows to learn
    #[arg(long, value_name = "DATA", num_args = 1..)]
    add: Vec<PathBuf>,
    /// Rows to forget, which it must have learned
    #[arg(long, value_name = "DATA", num_args = 1..)]
    remove: Vec<PathBuf>,
    /// Where to write the model, which may be where it is
    #[arg(short, long, value_name = "OUT", value_parser = parse_output_path)]
    output: PathBuf,
    #[command(flatten)]
    holding: Holding,
    /// The column that says how much each row counts [default: as in training]
    #[arg(long, value_name = "COL", help_heading = READING)]
    weight: Option<String>,
    #[command(flatten)]
    reading: ExampleReading,
}

impl Update {
    pub fn run(self, console: &Console, job: &JobContext) -> Result<()> {
        let added = self.open_rows(&self.add, console)?;
        let removed = self.open_rows(&self.remove, console)?;
        let inputs = added.iter().chain(&removed).flat_map(Dataset::files);
        tallygram::check_output(&self.output, inputs)?;

        let mut classifier = Classifier::open_in(&self.model, &self.holding.open_options(), job)?;
        if let Some(rows) = added {
            classifier = classifier.with_rows_in(&rows, job)?;
        }
        if let Some(rows) = removed {
            classifier = classifier.without_rows_in(&rows, job)?;
        }
        save_and_describe(&classifier, &self.output, console, job)
    }

    /// Here no paths mean no rows, and not standard input.
    fn open_rows(&self, paths: &[PathBuf], console: &Console) -> Result<Option<Dataset>> {
        if paths.is_empty() {
            return Ok(None);
        }
        let mut columns = Columns::default();
        columns.weight.clone_from(&self.weight);
        self.reading.open(paths, columns, console).map(Some)
    }
}
