//! Flags that several commands share, and their translation into the library's settings.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::Args;
use clap::builder::{BoolishValueParser, PossibleValuesParser, TypedValueParser};
use tallygram::classify::PredictOptions;
use tallygram::corpus::WriteOptions;
use tallygram::input::{Columns, Dataset, Format, Quote, ReadOptions};
use tallygram::lm::{LanguageModel, ScoreOptions};
use tallygram::{Case, Error, OpenOptions, Result, Splitting, Tokenizer};

use crate::console::Console;

/// Parses one of the library's named enums, and lets the help list its names.
pub fn one_of<T: FromStr<Err = Error> + Clone + Send + Sync + 'static>(
    names: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

pub fn output_path(name: &str) -> Result<PathBuf, String> {
    match name {
        "" | "-" => Err("name the output file".into()),
        _ if name.bytes().all(|byte| byte.is_ascii_digit()) => {
            Err(format!("-o names the output file; for a model's order, write --order {name}"))
        }
        _ => Ok(name.into()),
    }
}

pub fn probability(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value))
        .ok_or("expected a number from 0 to 1".into())
}

fn character(text: &str) -> Result<u8, String> {
    match (text.to_ascii_lowercase().as_str(), text.as_bytes()) {
        ("tab" | "\\t", _) => Ok(b'\t'),
        (_, &[byte]) => Ok(byte),
        _ => Err("expected one ASCII character, or \"tab\"".into()),
    }
}

fn quote(text: &str) -> Result<Quote, String> {
    if text.is_empty() || text.eq_ignore_ascii_case("none") {
        Ok(Quote::None)
    } else {
        character(text).map(Quote::With)
    }
}

/// The inputs, and how to read them.
#[derive(Args)]
pub struct Data {
    /// Files or folders; standard input if none, or for "-"
    #[arg(value_name = "DATA")]
    paths: Vec<PathBuf>,
    /// The inputs' format [default: by extension]
    #[arg(long, help_heading = READING, ignore_case = true, value_parser = one_of::<Format>(Format::NAMES))]
    format: Option<Format>,
    /// The character between cells, or "tab" [default: recognised]
    #[arg(long, value_name = "C", help_heading = READING, value_parser = character)]
    separator: Option<u8>,
    /// The character around cells, or "none" [default: "]
    #[arg(long, value_name = "C", help_heading = READING, value_parser = quote)]
    quote: Option<Quote>,
    /// Whether the table has a row of column names [default: recognised]
    #[arg(long, value_name = "yes|no", help_heading = READING, hide_possible_values = true, value_parser = BoolishValueParser::new())]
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

pub const READING: &str = "Reading";

impl Data {
    pub fn open(&self, columns: Columns, console: &Console) -> Result<Dataset> {
        let mut options = ReadOptions::default();
        options.format = self.format;
        options.columns = columns;
        options.separator = self.separator;
        options.quote = self.quote.unwrap_or_default();
        options.header = self.header;
        options.sheet.clone_from(&self.sheet);
        options.encoding.clone_from(&self.encoding);
        options.skip_bad_rows = self.skip_bad_rows;
        let paths = if self.paths.is_empty() { &[PathBuf::from("-")][..] } else { &self.paths };
        if self.paths.is_empty() && std::io::stdin().is_terminal() {
            console.note("reading what you type, a text on each line; Ctrl-D ends it");
        }
        Ok(Dataset::open(paths, options)?.with_monitor(console.monitor()))
    }
}

/// Inputs with a text in each row.
#[derive(Args)]
pub struct Texts {
    /// The text's column, by name or number; repeat it to join several [default: recognised]
    #[arg(long, value_name = "COL", help_heading = READING)]
    text: Vec<String>,
    #[command(flatten)]
    data: Data,
}

impl Texts {
    pub fn open(&self, console: &Console) -> Result<Dataset> {
        self.open_with(Columns::default(), console)
    }

    fn open_with(&self, mut columns: Columns, console: &Console) -> Result<Dataset> {
        columns.text.clone_from(&self.text);
        self.data.open(columns, console)
    }
}

/// Inputs with a text and a label in each row.
#[derive(Args)]
pub struct Examples {
    /// The label's column, by name or number [default: recognised]
    #[arg(long, value_name = "COL", help_heading = READING)]
    label: Option<String>,
    /// What stands between several labels in one cell
    #[arg(long, value_name = "S", help_heading = READING)]
    label_separator: Option<String>,
    #[command(flatten)]
    texts: Texts,
}

impl Examples {
    pub fn open(&self, console: &Console) -> Result<Dataset> {
        let mut columns = Columns::default();
        columns.label.clone_from(&self.label);
        columns.label_separator.clone_from(&self.label_separator);
        self.texts.open_with(columns, console)
    }
}

/// How text is prepared.
#[derive(Args)]
pub struct Preparation {
    /// Where to split the text [default: words for classifiers, whitespace for language models]
    #[arg(long, ignore_case = true, value_parser = one_of::<Splitting>(Splitting::NAMES))]
    tokenizer: Option<Splitting>,
    /// What to do with capitals [default: lower for classifiers, keep for language models]
    #[arg(long, ignore_case = true, value_parser = one_of::<Case>(Case::NAMES))]
    case: Option<Case>,
}

impl Preparation {
    pub fn over(&self, default: &Tokenizer) -> Tokenizer {
        Tokenizer::new(self.tokenizer.unwrap_or(default.splitting()), self.case.unwrap_or(default.case()))
    }

    pub fn open_options(&self, console: &Console) -> OpenOptions {
        let mut options = OpenOptions::default();
        options.splitting = self.tokenizer;
        options.case = self.case;
        options.monitor = console.monitor();
        options
    }
}

/// A language model to score with.
#[derive(Args)]
pub struct Scoring {
    /// A native model or an ARPA file; for ARPA, give --tokenizer and --case as in training
    pub model: PathBuf,
    /// Score lines without <s> and </s>
    #[arg(long)]
    no_boundaries: bool,
    #[command(flatten)]
    preparation: Preparation,
}

impl Scoring {
    pub fn open(&self, console: &Console) -> Result<(LanguageModel, ScoreOptions)> {
        let mut options = ScoreOptions::default();
        options.boundaries = self.no_boundaries.then_some(false);
        Ok((LanguageModel::open_with(&self.model, &self.preparation.open_options(console))?, options))
    }
}

/// When a classifier declines to answer.
#[derive(Args)]
pub struct Abstaining {
    /// Give no label whose probability is below P
    #[arg(long, value_name = "P", value_parser = probability)]
    min_probability: Option<f64>,
}

impl Abstaining {
    pub fn options(&self) -> PredictOptions {
        let mut options = PredictOptions::default();
        options.min_probability = self.min_probability;
        options
    }
}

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
        model: &Path,
        console: &Console,
        write: impl FnOnce(&WriteOptions) -> Result<u64>,
    ) -> Result<()> {
        tallygram::check_output(path, [model])?;
        let mut options = WriteOptions::default();
        options.escape_formulas = !self.no_escape;
        let rows = write(&options)?;
        console.note(&format!("wrote {rows} row{} to {}", if rows == 1 { "" } else { "s" }, path.display()));
        Ok(())
    }
}
