//! How inputs are to be read.

use serde::{Deserialize, Serialize};

use crate::named::named_enum;

named_enum! {
    /// The format of an input, apart from its compression.
    pub enum Format ("format") {
        /// Plain text; a line is a row.
        Text = "text",
        /// JSON Lines: one object on each line.
        JsonLines = "jsonl",
        /// A JSON array of objects, or objects one after another.
        Json = "json",
        /// A table whose separator is a comma, a semicolon, a tab or a bar.
        Csv = "csv",
        /// The same, with the tab preferred and stray quotes kept as text.
        Tsv = "tsv",
        /// A sheet of an Excel workbook.
        Xlsx = "xlsx",
        /// Apache Parquet.
        Parquet = "parquet",
        /// fastText's lines, with `__label__` before each label.
        FastText = "fasttext",
        /// A file is a row, and its folder is the label.
        Folder = "folder",
        /// E-mail messages, one to a file or in mbox files; their folder is the label.
        Mail = "mail",
    }
}

impl Format {
    pub(crate) fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "jsonl" | "ndjson" | "jsonlines" => Self::JsonLines,
            "json" => Self::Json,
            "csv" | "psv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "xlsx" | "xlsm" => Self::Xlsx,
            "parquet" | "pq" => Self::Parquet,
            "eml" | "mbox" => Self::Mail,
            _ => return None,
        })
    }
}

/// Which columns hold what. Each is a name, in any letter case, or a number counted from 1; a
/// nested JSON field is `outer.inner`. Columns left unset are recognised where that is evident.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Columns {
    /// The text. Several columns are joined by line breaks.
    pub text: Vec<String>,
    /// The label, or the true label beside [`predicted`](Self::predicted).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// Another system's prediction, for [`Evaluation::of_table`](crate::evaluate::Evaluation::of_table).
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub predicted: Option<String>,
    /// What stands between several labels in one cell. With it, an empty cell means "no label".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_separator: Option<String>,
    /// How much each row counts in training, from 0 to a million.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub weight: Option<String>,
    /// Columns whose values a classifier takes as features, such as the sender.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub categories: Vec<String>,
    /// Likewise for numbers, which are put in logarithmic bins.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub numbers: Vec<String>,
}

/// How the cells of a CSV or TSV file are quoted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quote {
    /// With `"`, unless a tab-separated file evidently has no quoting.
    #[default]
    Auto,
    /// With this ASCII character.
    With(u8),
    /// Not at all: quotes are text.
    None,
}

/// Settings for reading. Whatever is left unset is recognised from the files.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format of every input, whatever its extension.
    pub format: Option<Format>,
    /// Which columns hold what.
    pub columns: Columns,
    /// The ASCII character between the cells of a CSV or TSV file.
    pub separator: Option<u8>,
    /// How such cells are quoted.
    pub quote: Quote,
    /// Whether a table has a row of column names.
    pub header: Option<bool>,
    /// The name or number of a workbook's sheet. The default is the first that is not empty.
    pub sheet: Option<String>,
    /// The encoding of text without a byte order mark, such as `windows-1252`. The default is UTF-8.
    pub encoding: Option<String>,
    /// Pass over malformed rows, with a warning, and do not stop at the first.
    pub skip_bad_rows: bool,
}
