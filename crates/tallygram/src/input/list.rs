//! Lists of words.

use std::path::Path;

use super::dataset::Dataset;
use super::options::{Format, ReadOptions};
use super::roles::{Request, Role};
use super::rows::Rows;
use crate::Result;

/// The lines of a text file, trimmed and without the blank ones: a vocabulary or a dictionary.
pub fn read_list(path: impl AsRef<Path>) -> Result<Vec<String>> {
    let options = ReadOptions { format: Some(Format::Text), ..ReadOptions::default() };
    let lines = |(): &mut (), rows: &Rows| {
        Ok(rows.texts().map(str::trim).filter(|line| !line.is_empty()).map(str::to_owned).collect())
    };
    let mut list = Vec::new();
    let keep = |lines: Vec<String>| {
        list.extend(lines);
        Ok(())
    };
    Dataset::open([path], options)?.read(Request::new(&[Role::Text], None), |_| (), lines, keep)?;
    Ok(list)
}
