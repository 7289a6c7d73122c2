//! Rows that the caller holds in memory.

use std::sync::Arc;

use crate::input::cell::Cell;
use crate::input::chunks::CHUNK_BYTES;
use crate::input::reader::{Block, Column, Layout, Reader, SAMPLE_ROWS};
use crate::input::rows::Plan;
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
            ColumnCells::PerRow(cells) => cells[row].map(String::as_str),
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
        // Only training on labels has a use for weights.
        if !self.is_only_texts() {
            self.columns.retain(|column| column.name != name);
            self.columns.push(MemoryColumn::new(name, weights));
        }
        name
    }

    fn is_only_texts(&self) -> bool {
        self.has_fixed_names && self.columns.len() == 1
    }

    fn samples(&self, column: &MemoryColumn) -> Vec<String> {
        let mut samples = Vec::new();
        for row in 0..self.row_count.min(SAMPLE_ROWS) {
            let content = column.cell(row).content().copied().unwrap_or_default();
            if !content.is_empty() {
                samples.push(content.chars().take(300).collect());
            }
        }
        samples
    }
}

pub(crate) struct MemoryReader {
    table: Arc<MemoryTable>,
    next_row: usize,
}

impl MemoryReader {
    pub fn new(table: &MemoryTable) -> Self {
        Self {
            table: Arc::new(table.clone()),
            next_row: 0,
        }
    }
}

impl Reader for MemoryReader {
    fn layout(&self) -> Layout {
        let table = &self.table;
        let mut layout = Layout {
            columns: Vec::new(),
            fixed: table.has_fixed_names,
            label_advice: table
                .is_only_texts()
                .then_some("these texts have no labels"),
        };
        for column in &table.columns {
            let samples = if table.has_fixed_names {
                Vec::new()
            } else {
                table.samples(column)
            };
            let name = Some(column.name.clone());
            layout.columns.push(Column { name, samples });
        }
        layout
    }

    fn next_block(&mut self, plan: &Plan) -> Result<Option<Block>> {
        let first_row = self.next_row;
        let mut bytes = 0;
        while bytes < CHUNK_BYTES && self.next_row < self.table.row_count {
            for &column in &plan.text {
                let cell = self.table.columns[column].cell(self.next_row);
                bytes += cell.content().map_or(0, |text| text.len());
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
