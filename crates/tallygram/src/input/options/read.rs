//! All settings for reading, and their check.

use encoding_rs::Encoding;

use super::columns::Columns;
use super::format::Format;
use crate::{Error, Result};

/// How the cells of a CSV or TSV file are quoted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Quote {
    /// With `"`, unless the first rows evidently have `'`, backslashes or, between tabs, no quoting.
    #[default]
    Auto,
    /// With this ASCII character.
    With(u8),
    /// Not at all: quotes are text.
    None,
    /// With this ASCII character, which within a cell has a backslash before it.
    Escaped(u8),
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

impl ReadOptions {
    /// Refuses settings with which no input could be read.
    pub(in crate::input) fn check(&self) -> Result<()> {
        if let Some(name) = &self.encoding {
            encoding_named(name)?;
        }
        if !self.has_usable_punctuation() {
            let problem =
                "the separator and the quote must be different ASCII characters, and no line end";
            return Err(Error::Setting(problem.into()));
        }
        if self.columns.label.is_some() && !self.columns.labels.is_empty() {
            let problem = "name either one column of labels or several, not both";
            return Err(Error::Setting(problem.into()));
        }
        if self.columns.label_separator.as_deref() == Some("") {
            return Err(Error::Setting(
                "the label separator must not be empty".into(),
            ));
        }
        Ok(())
    }

    fn has_usable_punctuation(&self) -> bool {
        let is_usable = |byte: u8| byte.is_ascii() && byte != b'\n' && byte != b'\r';
        let is_quote_usable = match self.quote {
            Quote::With(quote) | Quote::Escaped(quote) => {
                is_usable(quote) && Some(quote) != self.separator
            }
            Quote::Auto | Quote::None => true,
        };
        is_quote_usable && self.separator.is_none_or(is_usable)
    }
}

/// An encoding by any of its labels, whether written with hyphens, underscores or neither.
pub(crate) fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let spellings = [
        name.to_owned(),
        name.replace('_', "-"),
        name.replace(['-', '_'], ""),
    ];
    for spelling in spellings {
        if let Some(encoding) = Encoding::for_label_no_replacement(spelling.as_bytes()) {
            return Ok(encoding);
        }
    }
    Err(Error::Setting(format!(
        "unknown encoding {name:?}; some known ones are windows-1252, utf-16le, shift_jis and gbk"
    )))
}
