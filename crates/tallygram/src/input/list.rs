//! Lists of words.

use std::path::Path;

use super::dataset::Dataset;
use super::options::{Format, ReadOptions};
use crate::Result;

/// The lines of a text file, trimmed and without the blank ones: a vocabulary or a dictionary.
pub fn read_list(path: impl AsRef<Path>) -> Result<Vec<String>> {
    let lines = read_lines(path.as_ref())?;
    let trimmed = lines.iter().map(|line| line.trim());
    Ok(trimmed
        .filter(|line| !line.is_empty())
        .map(str::to_owned)
        .collect())
}

/// Every line of a list, as it stands.
pub(crate) fn read_lines(path: &Path) -> Result<Vec<String>> {
    let options = ReadOptions {
        format: Some(Format::Text),
        ..ReadOptions::default()
    };
    let lines = Dataset::open([path], options).and_then(|list| list.texts());
    // The setting for an encoding is for the data, and does not reach a list.
    lines.map_err(|error| error.with_encoding_remedy("save the list as UTF-8"))
}
