use std::path::PathBuf;

use clap::{ArgGroup, Args};
use tallygram::Result;
use tallygram::classify::Classifier;
use tallygram::input::Columns;

use crate::flags::{ExampleReading, READING, output_path};
use crate::terminal::console::Console;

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
    #[arg(short, long, value_name = "OUT", value_parser = output_path)]
    output: PathBuf,
    /// The column that says how much each row counts [default: as in training]
    #[arg(long, value_name = "COL", help_heading = READING)]
    weight: Option<String>,
    #[command(flatten)]
    reading: ExampleReading,
}

impl Update {
    pub fn run(self, console: &Console) -> Result<()> {
        let mut columns = Columns::default();
        columns.weight = self.weight;
        let open = |paths: &[PathBuf]| {
            (!paths.is_empty())
                .then(|| self.reading.open(paths, columns.clone(), console))
                .transpose()
        };
        let (add, remove) = (open(&self.add)?, open(&self.remove)?);
        tallygram::check_output(
            &self.output,
            add.iter()
                .chain(&remove)
                .flat_map(|dataset| dataset.files()),
        )?;
        let mut classifier = Classifier::open(&self.model)?;
        if let Some(rows) = add {
            classifier = classifier.with_rows(&rows)?;
        }
        if let Some(rows) = remove {
            classifier = classifier.without_rows(&rows)?;
        }
        super::train::save(classifier, &self.output, console)
    }
}
