//! The input's rows behind those that are learned from.

use crate::Place;
use crate::classify::{RowSource, Sources};

/// What exports write for an empty cell, in lower case.
const MISSING_WORDS: [&str; 9] = ["", "-", "na", "n/a", "#n/a", "nan", "nat", "null", "none"];

/// A row's cell in the column that decides the folds.
#[derive(Clone, Copy)]
pub(super) struct DecidingCell<'a> {
    pub content: &'a str,
    pub file: &'a str,
    pub place: Place,
}

impl<'a> DecidingCell<'a> {
    /// That of each example. The column must be the only named one of `sources`.
    pub fn of_rows(sources: &'a Sources) -> Vec<Self> {
        let cell = |source: &RowSource| {
            let rows = &sources.blocks[source.block];
            Self {
                content: rows.named_cell(source.row, 0).content().trim(),
                file: rows.file(),
                place: rows.place(source.row),
            }
        };
        sources.of_examples.iter().map(cell).collect()
    }

    pub fn is_missing(&self) -> bool {
        let mut words = MISSING_WORDS.iter();
        words.any(|word| word.eq_ignore_ascii_case(self.content))
    }
}
