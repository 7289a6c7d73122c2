//! What a classifier is told of a row.

use crate::input::Rows;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Document<'a> {
    pub text: &'a str,
    /// Its categories and numbers, a line for each.
    pub fields: &'a str,
}

impl<'a> Document<'a> {
    pub fn of(rows: &'a Rows, row: usize) -> Self {
        Self {
            text: rows.text(row),
            fields: rows.fields(row),
        }
    }
}
