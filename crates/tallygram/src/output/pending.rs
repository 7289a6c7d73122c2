//! Holds rows on disk until all their columns are known.
//!
//! A JSON field may first appear in the last row, and several inputs may differ, but a table's
//! header comes first and the new columns' names must differ from all others. So each row waits in
//! a nameless file, which becomes an [`OutputTable`] after the last one.

use std::fs::File;
use std::io::{BufReader, Seek, Write};
use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use super::input_types::{column_names, date_type, dated_columns, formatted_cells};
use super::table::OutputTable;
use super::values::{ColumnType, FormattedCell, OutputColumn, RowResults, fields_of, free_name};
use crate::error::excerpt;
use crate::file::scratch_file;
use crate::input::{Rows, SheetCell};
use crate::{Error, JobContext, Result};

/// The most columns in an output, which is also Excel's limit.
const COLUMN_LIMIT: usize = 16_384;

const READ_BUFFER_BYTES: usize = 64 << 10;

/// The columns seen so far, in the order of their first appearance.
#[derive(Default)]
struct SeenColumns {
    types: IndexMap<String, ColumnType>,
    /// The inputs' names for the columns that were renamed to tell them apart.
    repeated_names: IndexMap<String, String>,
}

impl SeenColumns {
    fn add(&mut self, name: String, column_type: ColumnType) {
        let known = self.types.entry(name).or_insert(ColumnType::Empty);
        *known = known.widen(column_type);
    }

    /// Spreadsheets and databases do not tell names apart by letter case, so neither does this.
    fn has(&self, name: &str) -> bool {
        let mut names = self.types.keys();
        names.any(|other| other.trim().eq_ignore_ascii_case(name))
    }
}

/// One block of rows as the lines that will wait. It is made on any thread.
#[derive(Default)]
pub(crate) struct PendingBlock {
    lines: String,
    row_count: u64,
    columns: SeenColumns,
    #[cfg(feature = "parquet")]
    batch: Option<arrow_array::RecordBatch>,
}

impl PendingBlock {
    /// Rows without results are left out, but still show their columns.
    pub(super) fn new(rows: &Rows, results: &[RowResults]) -> Self {
        let mut block = Self::default();
        for (unique, name) in rows.repeated_names() {
            block
                .columns
                .repeated_names
                .insert(unique.to_owned(), name.to_owned());
        }
        if results.is_empty() {
            for name in column_names(rows) {
                block.columns.add(name, ColumnType::Empty);
            }
        }
        let dated_columns = dated_columns(rows);
        let mut later_cells = rows.sheet_cells();
        for (row, values) in results.iter().enumerate() {
            let cell_count = later_cells
                .iter()
                .take_while(|cell| cell.row == row)
                .count();
            let sheet_cells = later_cells.split_off(..cell_count).unwrap_or_default();
            let object = on_one_line(rows.whole(row));
            block.add_columns(&object, &dated_columns, rows, sheet_cells);
            if let Some(values) = values {
                block.add_line(&object, values, &formatted_cells(rows, sheet_cells));
            }
        }
        block
    }

    /// One row without results, whose fields are those of `object`. Its `edited` cells lose their formats.
    pub(super) fn of_object(rows: &Rows, row: usize, object: &str, edited: &[&str]) -> Self {
        let all_cells = rows.sheet_cells();
        let first = all_cells.partition_point(|cell| cell.row < row);
        let end = all_cells.partition_point(|cell| cell.row <= row);
        let sheet_cells = &all_cells[first..end];
        let mut formatted = formatted_cells(rows, sheet_cells);
        formatted.retain(|cell| !edited.contains(&&*cell.column));

        let mut block = Self::default();
        let object = on_one_line(object);
        block.add_columns(&object, &dated_columns(rows), rows, sheet_cells);
        block.add_line(&object, &[], &formatted);
        block
    }

    /// Also keeps that row with its types, but for the `replaced` columns, if it came from Parquet.
    #[cfg(feature = "parquet")]
    pub(super) fn with_types_of(self, rows: &Rows, row: usize, replaced: &[String]) -> Self {
        let batch = rows.typed(std::iter::once(row)).and_then(|batch| {
            let is_kept =
                |&column: &usize| !replaced.contains(batch.schema_ref().field(column).name());
            let kept: Vec<usize> = (0..batch.num_columns()).filter(is_kept).collect();
            batch.project(&kept).ok()
        });
        Self { batch, ..self }
    }

    /// Notes the types of the fields of one of `rows`.
    fn add_columns(
        &mut self,
        object: &str,
        dated_columns: &IndexMap<String, ColumnType>,
        rows: &Rows,
        sheet_cells: &[SheetCell],
    ) {
        for (name, value) in fields_of(object) {
            let mut column_type = ColumnType::of(value.get());
            if column_type == ColumnType::Text {
                let dated = dated_columns.get(&name).copied();
                let dated = dated.or_else(|| date_type(rows, sheet_cells, &name));
                column_type = dated.unwrap_or(column_type);
            }
            self.columns.add(name, column_type);
        }
    }

    /// Rows that no input has, and that are only their results.
    pub(super) fn of_results(rows: impl Iterator<Item = Vec<Value>>) -> Self {
        let mut block = Self::default();
        for results in rows {
            block.add_line("{}", &results, &[]);
        }
        block
    }

    fn add_line(&mut self, object: &str, results: &[Value], formatted: &[FormattedCell<'_>]) {
        let results = serde_json::to_string(results).expect("JSON values are valid JSON");
        self.lines.extend([object, "\t", &results]);
        if !formatted.is_empty() {
            let formatted = serde_json::to_string(formatted).expect("formats are valid JSON");
            self.lines.extend(["\t", &formatted]);
        }
        self.lines.push('\n');
        self.row_count += 1;
    }

    /// Also keeps the rows with their types, if they came from Parquet.
    #[cfg(feature = "parquet")]
    pub(super) fn with_types(rows: &Rows, results: &[RowResults]) -> Self {
        let written = (0..rows.len()).filter(|&row| results[row].is_some());
        Self {
            batch: rows.typed(written),
            ..Self::new(rows, results)
        }
    }
}

/// Within JSON, line ends and tabs can only be spacing.
fn on_one_line(json: &str) -> String {
    json.replace(['\n', '\r', '\t'], " ")
}

/// The rows that wait for the output at `path`.
pub(super) struct PendingRows<'a> {
    path: &'a Path,
    file: File,
    row_count: u64,
    input_columns: SeenColumns,
    new_columns: &'a [OutputColumn],
    #[cfg(feature = "parquet")]
    arrow_rows: super::arrow_rows::ArrowRows,
}

impl<'a> PendingRows<'a> {
    pub fn new(path: &'a Path, new_columns: &'a [OutputColumn]) -> Result<Self> {
        Ok(Self {
            path,
            file: scratch_file(path)?,
            row_count: 0,
            input_columns: SeenColumns::default(),
            new_columns,
            #[cfg(feature = "parquet")]
            arrow_rows: Default::default(),
        })
    }

    /// Settles the order of these columns, whichever rows have them.
    pub fn declare(&mut self, names: &[String]) {
        for name in names {
            self.input_columns.add(name.clone(), ColumnType::Empty);
        }
    }

    pub fn add(&mut self, block: PendingBlock) -> Result<()> {
        self.row_count += block.row_count;
        self.input_columns
            .repeated_names
            .extend(block.columns.repeated_names);
        for (name, column_type) in block.columns.types {
            self.input_columns.add(name, column_type);
        }
        if self.input_columns.types.len() + self.new_columns.len() > COLUMN_LIMIT {
            return Err(Error::Limit {
                what: "columns",
                limit: COLUMN_LIMIT as u64,
                remedy: "put the varying fields into a nested object",
            });
        }
        #[cfg(feature = "parquet")]
        self.arrow_rows.add(block.batch, self.path)?;
        self.file
            .write_all(block.lines.as_bytes())
            .map_err(|cause| Error::write(self.path, cause))
    }

    pub fn finish(mut self, job: &'a JobContext) -> Result<OutputTable<'a>> {
        self.file
            .rewind()
            .map_err(|cause| Error::write(self.path, cause))?;
        let columns = self.final_columns(job);
        job.stage("writing", Some(self.row_count));
        Ok(OutputTable {
            path: self.path,
            job,
            row_count: self.row_count,
            columns,
            input_names: self.input_columns.types.into_keys().collect(),
            repeated_names: self.input_columns.repeated_names,
            form: None,
            lines: BufReader::with_capacity(READ_BUFFER_BYTES, self.file),
            #[cfg(feature = "parquet")]
            arrow_rows: self.arrow_rows,
        })
    }

    /// The inputs' columns, and then the new ones under names that no input has.
    fn final_columns(&self, job: &JobContext) -> Vec<OutputColumn> {
        let mut columns = Vec::new();
        for (name, &column_type) in &self.input_columns.types {
            columns.push(OutputColumn::new(name, column_type));
        }
        for column in self.new_columns {
            let name = free_name(&column.name, |name| self.input_columns.has(name));
            if name != column.name {
                job.note(format!(
                    "the input has a column {}, so the new one is {}",
                    excerpt(&column.name),
                    excerpt(&name)
                ));
            }
            columns.push(OutputColumn::new(name, column.column_type));
        }
        columns
    }
}
