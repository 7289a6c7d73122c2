//! What it takes to answer every row in its place: the bad rows, and the named cells of all.

use std::fmt::Display;

use serde_json::Value;

use super::{BadRow, Cell, Rows};
use crate::Place;

impl Rows {
    /// A [named cell](Self::named_cell) as JSON. A missing one is null.
    pub fn named_value(&self, row: usize, column: usize) -> Value {
        value_of(self.named_cell(row, column))
    }

    /// The rows that were left out, if the job answers those.
    pub fn bad_rows(&self) -> &[BadRow] {
        &self.bad_rows
    }

    /// Leaves out a row whose cells could be read.
    pub(in crate::input) fn reject_cells<'a>(
        &mut self,
        place: Place,
        cell: impl Fn(usize) -> Cell<&'a str>,
        problem: impl Display,
    ) {
        self.reject(place, problem);
        self.name_last_bad_row(&cell);
    }

    /// Keeps the named cells of the row that was just left out.
    pub(super) fn name_last_bad_row<'a>(&mut self, cell: &impl Fn(usize) -> Cell<&'a str>) {
        if let (Some(extras), Some(row)) = (&self.plan.extras, self.bad_rows.last_mut()) {
            let cells = extras.named.iter().map(|&column| cell(column));
            row.named_values = cells.map(value_of).collect();
        }
    }
}

fn value_of(cell: Cell<&str>) -> Value {
    match cell {
        Cell::Missing => Value::Null,
        Cell::Text(text) => text.into(),
        Cell::Scalar(json) | Cell::Nested(json) => {
            serde_json::from_str(json).unwrap_or_else(|_| json.into())
        }
    }
}
