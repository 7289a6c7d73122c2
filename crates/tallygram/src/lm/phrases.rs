//! Names and terms that a model is to find likelier, as users list them.

use std::path::Path;
use std::str::FromStr;

use crate::error::excerpt;
use crate::input::{parse_number, read_commented_lines};
use crate::{Error, ErrorKind, Result};

/// A factor may be up to this, and down to its inverse. Beyond that, the words that are left have less
/// probability than stored numbers can tell from rounding.
const MOST_FACTOR: f64 = 1e6;

/// A name or term for [`LanguageModel::boost`](super::LanguageModel::boost).
///
/// ```
/// use tallygram::lm::Phrase;
///
/// assert_eq!("zorvex plus\t50".parse::<Phrase>()?, Phrase::new("zorvex plus", 50.0)?);
/// assert_eq!("zorvex".parse::<Phrase>()?.factor(), Phrase::DEFAULT_FACTOR);
/// # Ok::<(), tallygram::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Phrase {
    text: String,
    factor: f64,
}

impl Phrase {
    /// The factor of a line that gives none.
    pub const DEFAULT_FACTOR: f64 = 10.0;

    /// The first word of `text` is to be `factor` times as likely, which may be from 1e-6 to 1e6.
    pub fn new(text: impl Into<String>, factor: f64) -> Result<Self> {
        let text = text.into();
        if !(1.0 / MOST_FACTOR..=MOST_FACTOR).contains(&factor) {
            return Err(Error::Setting(format!(
                "the factor of {} must be from 1e-6 to 1e6, such as 10, not {factor}",
                excerpt(&text)
            )));
        }
        Ok(Self { text, factor })
    }

    /// The phrases of a file. Each line is one, with a tab and a factor after it if wanted. A CSV
    /// file or a workbook has them in two columns. A heading and lines after `# ` are passed over.
    pub fn read_all(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        let path = path.as_ref();
        let file = path.display().to_string();
        let mut phrases = Vec::new();
        for (place, line) in read_commented_lines(path)? {
            let at_line = |error: Error| Error::malformed(&file, place, error);
            phrases.push(line.parse().map_err(at_line)?);
        }
        if phrases.is_empty() {
            let problem = "it has no phrases; list them, one on each line";
            return Err(Error::in_file(ErrorKind::NoData, file, problem));
        }
        Ok(phrases)
    }

    /// Its words, before a model has prepared them.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// How many times as likely its first word is to be.
    pub fn factor(&self) -> f64 {
        self.factor
    }
}

/// Some programs quote every cell of a table.
fn unquoted(cell: &str) -> &str {
    let cell = cell.trim();
    let inside = cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inside.unwrap_or(cell)
}

/// Reads a line of a file of phrases.
impl FromStr for Phrase {
    type Err = Error;

    fn from_str(line: &str) -> Result<Self> {
        let line = line.trim_end();
        let Some((text, factor)) = line.split_once('\t') else {
            return Self::new(line.trim(), Self::DEFAULT_FACTOR);
        };
        let (text, factor) = (unquoted(text), unquoted(factor));
        // A tab within the number would be taken for a mark of thousands.
        let parsed = parse_number(factor).ok().flatten();
        match parsed.filter(|_| !factor.contains('\t') && !text.is_empty()) {
            Some(factor) => Self::new(text, factor),
            None => Err(Error::Setting(format!(
                "{} is not a phrase, a tab and a factor such as 10 or 2.5",
                excerpt(line)
            ))),
        }
    }
}
