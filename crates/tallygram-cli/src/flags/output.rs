//! Files that results are written to.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use askama::Template;
use clap::Args;
use serde::Serialize;
use tallygram::corpus::WriteOptions;
use tallygram::evaluate::Evaluation;
use tallygram::{Error, Result};

use super::values::parse_output_path;
use crate::terminal::{Console, STANDARD_OUTPUT};

/// A table to write results into.
#[derive(Args)]
pub struct Annotation {
    /// Write the input rows with the results as new columns: .csv, .tsv, .xlsx, .jsonl, .json or .parquet, and then .gz, .zst, .xz or .bz2 if wanted
    #[arg(short, long, value_name = "FILE", value_parser = parse_output_path)]
    pub output: Option<PathBuf>,
    /// In CSV and TSV, leave text as it is even where a spreadsheet would run it as a formula
    #[arg(long, requires = "output")]
    no_escape: bool,
}

impl Annotation {
    pub fn write_options(&self) -> WriteOptions {
        write_options(self.no_escape)
    }

    /// Lets `write_rows`, which returns their number, write to `path`, and reports it. The output may
    /// replace none of `models`.
    pub fn write(
        &self,
        path: &Path,
        models: &[&Path],
        console: &Console,
        write_rows: impl FnOnce(&WriteOptions) -> Result<u64>,
    ) -> Result<()> {
        tallygram::check_output(path, models)?;
        let rows = write_rows(&self.write_options())?;
        let noun = if rows == 1 { "row" } else { "rows" };
        console.note(&format!("wrote {rows} {noun} to {}", path.display()));
        Ok(())
    }
}

/// A table in which someone gives or corrects labels.
#[derive(Args)]
pub struct Filling {
    /// Write the rows as a table to fill in, which then trains as it is: .xlsx, .csv, .tsv, .jsonl, .json or .parquet. A file that holds labels is never replaced
    #[arg(short, long, value_name = "FILE", value_parser = parse_output_path)]
    pub output: Option<PathBuf>,
    /// In CSV and TSV, leave text as it is even where a spreadsheet would run it as a formula
    #[arg(long, requires = "output")]
    no_escape: bool,
    /// Let a text have any number of labels; lists of labels in the data imply this
    #[arg(long)]
    pub multi_label: bool,
}

impl Filling {
    pub fn write_options(&self) -> WriteOptions {
        write_options(self.no_escape)
    }
}

fn write_options(no_escape: bool) -> WriteOptions {
    let mut options = WriteOptions::default();
    options.escape_formulas = !no_escape;
    options
}

/// Where the rows that are kept go.
#[derive(Args)]
pub struct Keeping {
    /// Where to write the kept rows; in the input's format they are unchanged
    #[arg(short, long, value_name = "OUT", value_parser = parse_output_path)]
    pub output: PathBuf,
    /// When turning other rows into CSV or TSV, leave text as it is even where a spreadsheet would run it as a formula
    #[arg(long)]
    no_escape: bool,
}

impl Keeping {
    pub fn options(&self) -> WriteOptions {
        write_options(self.no_escape)
    }

    /// Prints the summary, unless the rows themselves went to standard output.
    pub fn summarize(
        &self,
        console: &Console,
        summary: &impl Serialize,
        write_text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        if self.output == Path::new(STANDARD_OUTPUT) || !console.wants_summaries() {
            return Ok(());
        }
        console.result(summary, write_text)
    }
}

/// How JSON gives the confusion matrix.
#[derive(Args)]
pub struct ConfusionForm {
    /// With --json, list only the cells of the confusion matrix that are not 0, as [truth, predicted, count]
    #[arg(long)]
    sparse_confusion: bool,
}

impl ConfusionForm {
    pub fn apply_to(&self, evaluation: &mut Evaluation) {
        if self.sparse_confusion
            && let Some(confusion) = &mut evaluation.confusion
        {
            confusion.make_sparse();
        }
    }
}

/// A page to draw the results on.
#[derive(Args)]
pub struct Reporting {
    /// Also write a self-contained page with charts
    #[arg(long, value_name = "FILE.html", value_parser = parse_output_path)]
    report: Option<PathBuf>,
}

impl Reporting {
    pub fn is_wanted(&self) -> bool {
        self.report.is_some()
    }

    pub fn path(&self) -> Option<&Path> {
        self.report.as_deref()
    }

    /// Fails before the work is done if the page cannot be written.
    pub fn check<'a>(&self, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        match &self.report {
            Some(path) => tallygram::check_output(path, inputs),
            None => Ok(()),
        }
    }

    /// Makes the page and writes it, if one is wanted.
    pub fn write<P: Template>(
        &self,
        console: &Console,
        make_page: impl FnOnce() -> P,
    ) -> Result<()> {
        let Some(path) = &self.report else {
            return Ok(());
        };
        let html = make_page().render().map_err(|cause| Error::Write {
            path: path.clone(),
            cause: cause.into_io_error(),
        })?;
        tallygram::write_output(path, html.as_bytes())?;
        console.note(&format!("wrote the report to {}", path.display()));
        Ok(())
    }
}
