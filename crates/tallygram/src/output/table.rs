//! All rows of an output with their final columns, as the writer of each format reads them.
//!
//! The rows are in a nameless file, a line for each: its JSON object, the JSON array of its
//! results, and any array of its formatted cells, with tabs between them.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use indexmap::{IndexMap, IndexSet};
use serde_json::value::RawValue;

use super::form::Form;
use super::values::{JsonCell, OutputColumn, fields_of};
use crate::{Error, JobContext, Result};

pub(super) struct OutputTable<'a> {
    /// That of the output, for messages.
    pub path: &'a Path,
    pub job: &'a JobContext,
    pub row_count: u64,
    /// The inputs' columns, and then the new ones.
    pub columns: Vec<OutputColumn>,
    /// The names of the inputs' columns, by which a field finds its place.
    pub input_names: IndexSet<String>,
    /// The inputs' names for the columns that were renamed to tell them apart.
    pub repeated_names: IndexMap<String, String>,
    /// Present if the table is for someone to fill in.
    pub form: Option<&'a Form>,
    pub lines: BufReader<File>,
    #[cfg(feature = "parquet")]
    pub arrow_rows: super::arrow_rows::ArrowRows,
}

/// A row as it is stored.
pub(super) struct ObjectRow<'a> {
    /// The input's columns, as a JSON object.
    pub object: &'a str,
    pub results: Vec<JsonCell<'a>>,
    /// A JSON array of [`FormattedCell`](super::values::FormattedCell)s.
    #[cfg_attr(not(feature = "xlsx"), allow(dead_code))]
    pub formatted_cells: Option<&'a str>,
}

impl OutputTable<'_> {
    /// What stands above a column in a format that lets names repeat.
    pub fn heading<'name>(&'name self, column: &'name OutputColumn) -> &'name str {
        self.repeated_names
            .get(&column.name)
            .unwrap_or(&column.name)
    }

    /// The columns of the results.
    pub fn new_columns(&self) -> &[OutputColumn] {
        &self.columns[self.input_names.len()..]
    }

    /// Reads the next row into the buffer `line`.
    pub fn next_object<'line>(
        &mut self,
        line: &'line mut String,
    ) -> Result<Option<ObjectRow<'line>>> {
        self.job.check_cancelled()?;
        line.clear();
        self.lines
            .read_line(line)
            .map_err(|cause| Error::write(self.path, cause))?;
        let mut parts = line.trim_end().split('\t');
        let (Some(object), Some(results)) = (parts.next(), parts.next()) else {
            return Ok(None);
        };
        let results: Vec<&RawValue> =
            serde_json::from_str(results).map_err(|cause| Error::write(self.path, cause))?;
        self.job.advance(1);
        let results = results.into_iter().map(JsonCell::new).collect();
        Ok(Some(ObjectRow {
            object,
            results,
            formatted_cells: parts.next(),
        }))
    }

    /// Reads the next row into the buffer `line`, and returns its cell in each column.
    pub fn next_cells<'line>(
        &mut self,
        line: &'line mut String,
    ) -> Result<Option<Vec<JsonCell<'line>>>> {
        let row = self.next_object(line)?;
        Ok(row.map(|row| self.cells_of(row)))
    }

    /// A row's cell in each column.
    pub fn cells_of<'line>(&self, row: ObjectRow<'line>) -> Vec<JsonCell<'line>> {
        let mut cells = vec![JsonCell::NULL; self.input_names.len()];
        for (name, value) in fields_of(row.object) {
            let column = self.input_names.get_index_of(&name).unwrap_or_default();
            cells[column] = JsonCell::new(value);
        }
        cells.extend(row.results);
        cells
    }
}
