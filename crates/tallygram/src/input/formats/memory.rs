//! Rows that the caller holds in memory.

use std::sync::Arc;

use super::reader::{BoxedReader, FormatReader, UnparsedBlock};
use crate::input::columns::{InputColumns, SAMPLE_ROWS, SampledColumn, shortened_sample};
use crate::input::files::CHUNK_BYTES;
use crate::input::rows::{Cell, RowPlan};
use crate::{Place, Result};

/// What a row counts for beyond the bytes of its text, so that empty rows fill a block too.
const BYTES_PER_ROW: usize = 16;

/// The column of weights beside plain texts and labels.
const WEIGHT_COLUMN: &str = "weight";

/// The same beside the caller's columns, one of which may well be called "weight".
const ADDED_WEIGHT_COLUMN: &str = "(weight)";

/// Columns of one length. Clones share the cells.
#[derive(Clone, Debug)]
pub(crate) struct MemoryTable {
    columns: Vec<MemoryColumn>,
    row_count: usize,
    /// Whether we named the columns, so that there is no choice among them to make or report.
    has_fixed_names: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct MemoryColumn {
    name: String,
    cells: ColumnCells,
}

#[derive(Clone, Debug)]
enum ColumnCells {
    PerRow(Arc<Vec<Cell<String>>>),
    Constant(Cell<&'static str>),
}

impl MemoryColumn {
    pub fn new(name: impl Into<String>, cells: Vec<Cell<String>>) -> Self {
        Self {
            name: name.into(),
            cells: ColumnCells::PerRow(Arc::new(cells)),
        }
    }

    fn cell(&self, row: usize) -> Cell<&str> {
        match &self.cells {
            ColumnCells::PerRow(cells) => cells[row].borrowed(),
            ColumnCells::Constant(cell) => *cell,
        }
    }
}

impl MemoryTable {
    /// The caller's columns, each of which has `row_count` cells.
    pub fn named_by_caller(columns: Vec<MemoryColumn>, row_count: usize) -> Self {
        Self {
            columns,
            row_count,
            has_fixed_names: false,
        }
    }

    pub fn of_texts(texts: Vec<Cell<String>>) -> Self {
        // No text lacks a label here, so a job that needs labels says that there are no rows.
        if texts.is_empty() {
            return Self::of_labelled(texts, Vec::new());
        }
        Self {
            row_count: texts.len(),
            columns: vec![MemoryColumn::new("text", texts)],
            has_fixed_names: true,
        }
    }

    /// Texts and as many cells of labels. Each row has the weight 1.
    pub fn of_labelled(texts: Vec<Cell<String>>, labels: Vec<Cell<String>>) -> Self {
        let weights = MemoryColumn {
            name: WEIGHT_COLUMN.into(),
            cells: ColumnCells::Constant(Cell::Scalar("1")),
        };
        Self {
            row_count: texts.len(),
            columns: vec![
                MemoryColumn::new("text", texts),
                MemoryColumn::new("label", labels),
                weights,
            ],
            has_fixed_names: true,
        }
    }

    pub fn row_count(&self) -> usize {
        self.row_count
    }

    /// Gives each row its weight, and returns the name of their column.
    pub fn set_weights(&mut self, weights: Vec<Cell<String>>) -> &'static str {
        let name = if self.has_fixed_names {
            WEIGHT_COLUMN
        } else {
            ADDED_WEIGHT_COLUMN
        };
        self.columns.retain(|column| column.name != name);
        self.columns.push(MemoryColumn::new(name, weights));
        name
    }

    fn is_unlabelled(&self) -> bool {
        self.has_fixed_names && self.columns.iter().all(|column| column.name != "label")
    }

    pub fn reader(&self) -> BoxedReader {
        Box::new(MemoryReader {
            table: Arc::new(self.clone()),
            next_row: 0,
        })
    }

    fn sampled(&self, column: &MemoryColumn) -> SampledColumn {
        let mut sampled = SampledColumn::named(&column.name);
        for row in 0..self.row_count.min(SAMPLE_ROWS) {
            let content = column.cell(row).content();
            if !content.is_empty() {
                sampled.samples.push(shortened_sample(content));
            }
        }
        sampled
    }
}

struct MemoryReader {
    table: Arc<MemoryTable>,
    next_row: usize,
}

impl FormatReader for MemoryReader {
    fn columns(&self) -> InputColumns {
        let table = &self.table;
        let names: Vec<&str> = table.columns.iter().map(|column| &*column.name).collect();
        if table.is_unlabelled() {
            InputColumns::fixed_without_labels(&names, "these texts have no labels")
        } else if table.has_fixed_names {
            InputColumns::fixed(&names)
        } else {
            let sampled = table.columns.iter().map(|column| table.sampled(column));
            InputColumns::found(sampled.collect())
        }
    }

    fn next_block(&mut self, plan: &RowPlan) -> Result<Option<UnparsedBlock>> {
        let first_row = self.next_row;
        let mut bytes = 0;
        while bytes < CHUNK_BYTES && self.next_row < self.table.row_count {
            for &column in &plan.text {
                let cell = self.table.columns[column].cell(self.next_row);
                bytes += cell.content().len();
            }
            bytes += BYTES_PER_ROW;
            self.next_row += 1;
        }
        let block_rows = first_row..self.next_row;
        if block_rows.is_empty() {
            return Ok(None);
        }
        let table = Arc::clone(&self.table);
        Ok(Some(Box::new(move |rows| {
            for row in block_rows {
                let place = Place::Row(row as u64 + 1);
                rows.push(place, |column| table.columns[column].cell(row));
            }
        })))
    }
}
