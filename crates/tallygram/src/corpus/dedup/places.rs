//! From a row's number among all inputs to its file, and its number there.

use serde_json::Value;

use crate::input::{Dataset, RowNumbering, Rows};
use crate::output::{ColumnType, OutputColumn};

/// Rows that follow each other in one file, with no bad row between them.
struct RowRun {
    first_row: u64,
    first_number: u64,
    file: String,
}

impl RowRun {
    fn number_of(&self, row: u64) -> u64 {
        self.first_number + (row - self.first_row)
    }
}

pub(super) struct Places {
    runs: Vec<RowRun>,
    numbering: RowNumbering,
    rows: u64,
    has_several_files: bool,
}

impl Places {
    pub fn new(dataset: &Dataset) -> Self {
        Self {
            runs: Vec::new(),
            numbering: RowNumbering::default(),
            rows: 0,
            has_several_files: dataset.files().count() > 1,
        }
    }

    /// The columns that name a row.
    pub fn columns(&self) -> Vec<OutputColumn> {
        let mut columns = vec![OutputColumn::new("duplicate_of", ColumnType::Integer)];
        if self.has_several_files {
            columns.push(OutputColumn::new("duplicate_of_file", ColumnType::Text));
        }
        columns
    }

    /// Takes every block in turn.
    pub fn add(&mut self, rows: &Rows) {
        if rows.originals().is_empty() {
            for number in self.numbering.numbers(rows.tally()) {
                self.add_row(rows.file(), number);
            }
        }
        // The documents or messages of one block may each have a file of their own.
        for original in rows.originals() {
            let file = original.file.to_string_lossy();
            self.add_row(&file, self.next_number_in(&file).unwrap_or(1));
        }
    }

    /// The number that would continue the last run, if that is in `file`.
    fn next_number_in(&self, file: &str) -> Option<u64> {
        let run = self.runs.last().filter(|run| run.file == file)?;
        Some(run.number_of(self.rows))
    }

    fn add_row(&mut self, file: &str, number: u64) {
        if self.next_number_in(file) != Some(number) {
            self.runs.push(RowRun {
                first_row: self.rows,
                first_number: number,
                file: file.to_owned(),
            });
        }
        self.rows += 1;
    }

    /// The cells that name a row which has been added.
    pub fn cells(&self, row: u64) -> Vec<Value> {
        let run = &self.runs[self.runs.partition_point(|run| run.first_row <= row) - 1];
        let mut cells = vec![Value::from(run.number_of(row))];
        if self.has_several_files {
            cells.push(run.file.as_str().into());
        }
        cells
    }
}
