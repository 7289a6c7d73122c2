//! Phrases to boost, in the forms that the package passes on.

use std::path::PathBuf;

use pyo3::prelude::*;
use tallygram::lm::Phrase;

use crate::errors::Raise;

#[derive(FromPyObject)]
pub enum Phrases {
    File(PathBuf),
    Listed(Vec<ListedPhrase>),
}

#[derive(FromPyObject)]
pub enum ListedPhrase {
    /// As a line of a file.
    Line(String),
    WithFactor(String, f64),
}

impl Phrases {
    pub fn read(self) -> PyResult<Vec<Phrase>> {
        let phrase = |listed| match listed {
            ListedPhrase::Line(line) => line.parse().raise(),
            ListedPhrase::WithFactor(text, factor) => Phrase::new(text, factor).raise(),
        };
        match self {
            Self::File(path) => Phrase::read_all(path).raise(),
            Self::Listed(listed) => listed.into_iter().map(phrase).collect(),
        }
    }
}
