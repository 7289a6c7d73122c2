//! Files that results are written to.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use askama::Template;
use clap::Args;
use serde::Serialize;
use tallygram::corpus::WriteOptions;
use tallygram::{Error, Result};

use super::values::output_path;
use crate::terminal::console::Console;

/// A table to write results into.
#[derive(Args)]
pub struct Annotation {
    /// Write the input rows with the results as new columns: .csv, .tsv, .xlsx, .jsonl, .json or .parquet, and then .gz, .zst, .xz or .bz2 if wanted
    #[arg(short, long, value_name = "FILE", value_parser = output_path)]
    pub output: Option<PathBuf>,
    /// In CSV and TSV, leave text as it is even where a spreadsheet would run it as a formula
    #[arg(long, requires = "output")]
    no_escape: bool,
}

impl Annotation {
    /// Calls `write`, which returns the number of rows, and reports it.
    pub fn write(
        &self,
        path: &Path,
        models: &[&Path],
        console: &Console,
        write: impl FnOnce(&WriteOptions) -> Result<u64>,
    ) -> Result<()> {
        tallygram::check_output(path, models)?;
        let mut options = WriteOptions::default();
        options.escape_formulas = !self.no_escape;
        let rows = write(&options)?;
        console.note(&format!(
            "wrote {rows} row{} to {}",
            if rows == 1 { "" } else { "s" },
            path.display()
        ));
        Ok(())
    }
}

/// Where the rows that are kept go.
#[derive(Args)]
pub struct Keeping {
    /// Where to write the kept rows; in the input's format they are unchanged
    #[arg(short, long, value_name = "OUT", value_parser = output_path)]
    pub output: PathBuf,
    /// Add the scores to the rows
    #[arg(long)]
    pub scores: bool,
    /// When turning other rows into CSV or TSV, leave text as it is even where a spreadsheet would run it as a formula
    #[arg(long)]
    no_escape: bool,
}

impl Keeping {
    pub fn options(&self) -> WriteOptions {
        let mut options = WriteOptions::default();
        options.escape_formulas = !self.no_escape;
        options
    }

    /// Prints the summary, unless the rows themselves went to standard output.
    pub fn summarize(
        &self,
        console: &Console,
        summary: &impl Serialize,
        describe: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let is_silent = self.output == Path::new("/dev/stdout") || console.quiet && !console.json;
        if is_silent {
            Ok(())
        } else {
            console.result(summary, describe)
        }
    }
}

/// A page to draw the results on.
#[derive(Args)]
pub struct Reporting {
    /// Also write a self-contained page with charts
    #[arg(long, value_name = "FILE.html", value_parser = output_path)]
    report: Option<PathBuf>,
}

impl Reporting {
    pub fn is_wanted(&self) -> bool {
        self.report.is_some()
    }

    /// Fails before the work is done if the page cannot be written.
    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        self.report
            .as_ref()
            .map_or(Ok(()), |path| tallygram::check_output(path, inputs))
    }

    pub fn write<P: Template>(&self, console: &Console, page: impl FnOnce() -> P) -> Result<()> {
        let Some(path) = &self.report else {
            return Ok(());
        };
        let page = page().render().map_err(|cause| Error::Write {
            path: path.clone(),
            cause: cause.into_io_error(),
        })?;
        tallygram::write_output(path, page.as_bytes())?;
        console.note(&format!("wrote the report to {}", path.display()));
        Ok(())
    }
}
