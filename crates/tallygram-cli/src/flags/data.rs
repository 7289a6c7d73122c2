//! What to read, and how.
//!
//! There are three levels, each with the flags of the one before: any table ([`Data`]), rows with a
//! text ([`Texts`]), and rows with a text and a label ([`Examples`]). Each level has a struct without
//! the paths too, for commands that name their inputs by flags.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::BoolishValueParser;
use tallygram::Result;
use tallygram::input::{Columns, Dataset, Format, Quote, ReadOptions};

use super::values::{one_of, parse_character, parse_quote};
use crate::terminal::Console;

/// The heading of these flags in the help.
pub const READING: &str = "Reading";

/// The path by which the library knows standard input.
pub const STANDARD_INPUT: &str = "-";

/// The inputs, and how to read them.
#[derive(Args)]
pub struct Data {
    /// Files or folders; standard input if none, or for "-"
    #[arg(value_name = "DATA")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

/// How to read inputs.
#[derive(Args)]
struct Reading {
    /// The inputs' format [default: by extension]
    #[arg(long, help_heading = READING, ignore_case = true)]
    #[arg(value_parser = one_of::<Format>(Format::NAMES))]
    format: Option<Format>,
    /// The character between cells, or "tab" [default: recognised]
    #[arg(long, value_name = "C", help_heading = READING, value_parser = parse_character)]
    separator: Option<u8>,
    /// The character around cells, or "none"; \" if quotes within cells have a backslash [default: recognised]
    #[arg(long, value_name = "C", help_heading = READING, value_parser = parse_quote)]
    quote: Option<Quote>,
    /// Whether the table has a row of column names [default: recognised]
    #[arg(long, value_name = "yes|no", help_heading = READING, hide_possible_values = true)]
    #[arg(value_parser = BoolishValueParser::new())]
    header: Option<bool>,
    /// The workbook's sheet [default: the first]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    sheet: Option<String>,
    /// The text's encoding, such as windows-1252 [default: UTF-8, or as a byte order mark says]
    #[arg(long, value_name = "NAME", help_heading = READING)]
    encoding: Option<String>,
    /// Pass over malformed rows, and report how many and where
    #[arg(long, help_heading = READING)]
    skip_bad_rows: bool,
}

impl Data {
    pub fn open(&self, columns: Columns, console: &Console) -> Result<Dataset> {
        self.reading.open(&self.paths, columns, console)
    }
}

impl Reading {
    fn open(&self, paths: &[PathBuf], columns: Columns, console: &Console) -> Result<Dataset> {
        let options = self.options(columns);
        if paths.is_empty() {
            if std::io::stdin().is_terminal() {
                console.note("reading what you type, a text on each line; Ctrl-D ends it");
            }
            return Dataset::open([STANDARD_INPUT], options);
        }
        if paths.iter().any(|path| looks_like_sentence(path)) {
            console.note(
                "DATA names files; to give a text itself, pipe it in: echo 'some text' | tallygram ...",
            );
        }
        Dataset::open(paths, options)
    }

    fn options(&self, columns: Columns) -> ReadOptions {
        let mut options = ReadOptions::default();
        options.format = self.format;
        options.columns = columns;
        options.separator = self.separator;
        options.quote = self.quote.unwrap_or_default();
        options.header = self.header;
        options.sheet.clone_from(&self.sheet);
        options.encoding.clone_from(&self.encoding);
        options.skip_bad_rows = self.skip_bad_rows;
        options
    }
}

/// Whether the user probably typed a text where a file's name belongs.
fn looks_like_sentence(path: &Path) -> bool {
    let has_extension = path.extension().is_some_and(|ending| !ending.is_empty());
    path.to_string_lossy().contains(' ') && !has_extension && !path.exists()
}

/// How to read inputs that have a text in each row.
#[derive(Args)]
pub struct TextReading {
    /// The text's column, by name or number; repeat it to join several [default: recognised]
    #[arg(long, value_name = "COL", help_heading = READING)]
    text: Vec<String>,
    #[command(flatten)]
    reading: Reading,
}

impl TextReading {
    pub fn open(
        &self,
        paths: &[PathBuf],
        mut columns: Columns,
        console: &Console,
    ) -> Result<Dataset> {
        columns.text.clone_from(&self.text);
        self.reading.open(paths, columns, console)
    }
}

/// Inputs with a text in each row.
#[derive(Args)]
pub struct Texts {
    /// Files or folders; standard input if none, or for "-"
    #[arg(value_name = "DATA")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    pub reading: TextReading,
}

impl Texts {
    pub fn open(&self, console: &Console) -> Result<Dataset> {
        self.reading.open(&self.paths, Columns::default(), console)
    }
}

/// How to read inputs that have a text and a label in each row.
#[derive(Args)]
pub struct ExampleReading {
    /// The label's column, by name or number; repeat it for several, as with a 0/1 column for each label [default: recognised]
    #[arg(long, value_name = "COL", help_heading = READING)]
    label: Vec<String>,
    /// What stands between several labels in one cell
    #[arg(long, value_name = "S", help_heading = READING)]
    label_separator: Option<String>,
    #[command(flatten)]
    reading: TextReading,
}

impl ExampleReading {
    pub fn open(
        &self,
        paths: &[PathBuf],
        mut columns: Columns,
        console: &Console,
    ) -> Result<Dataset> {
        columns.set_labels(self.label.clone());
        columns.label_separator.clone_from(&self.label_separator);
        self.reading.open(paths, columns, console)
    }
}

/// Inputs with a text and a label in each row.
#[derive(Args)]
pub struct Examples {
    /// Files or folders; standard input if none, or for "-"
    #[arg(value_name = "DATA")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    reading: ExampleReading,
}

impl Examples {
    pub fn open(&self, columns: Columns, console: &Console) -> Result<Dataset> {
        self.reading.open(&self.paths, columns, console)
    }

    /// Other inputs that are written in the same way. Their columns are left to be recognised.
    pub fn open_alike(&self, paths: &[PathBuf], console: &Console) -> Result<Dataset> {
        let reading = &self.reading.reading.reading;
        reading.open(paths, Columns::default(), console)
    }
}
