//! Rows as Parquet. Columns from Parquet keep their types; others get the narrowest that fits.

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use arrow_array::builder::{Float64Builder, ListBuilder, StringBuilder};
use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_schema::{Field, FieldRef, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use crate::Result;
use crate::output::arrow_rows::{ArrowBatches, write_error};
use crate::output::table::OutputTable;
use crate::output::values::{ColumnType, JsonCell, OutputColumn};

/// About how much memory the cells of one batch take.
const BATCH_BYTES: usize = 1 << 20;

/// What a cell takes in memory beyond its text: the size of a `String`.
const BYTES_PER_CELL: usize = 24;

/// The writer holds a row group in memory, and ends it once it is larger than this.
const ROW_GROUP_BYTES: usize = 32 << 20;

pub(super) fn write(table: &mut OutputTable<'_>, out: &mut (dyn Write + Send)) -> Result<()> {
    let batches = std::mem::take(&mut table.arrow_rows).into_batches();
    match batches.map_err(|cause| write_error(table.path, cause))? {
        Some(batches) => write_with_input_types(table, batches, out),
        None => write_with_narrowest_types(table, out),
    }
}

/// Writes each batch of the Parquet input again, beside its results.
fn write_with_input_types(
    table: &mut OutputTable<'_>,
    batches: ArrowBatches,
    out: &mut (dyn Write + Send),
) -> Result<()> {
    let new_columns = table.new_columns().to_vec();
    let mut fields = batches.schema().fields().to_vec();
    fields.extend(new_columns.iter().map(field_of));
    let mut writer = BatchWriter::new(table.path, fields, out)?;
    for batch in batches {
        let batch = batch.map_err(|cause| write_error(table.path, cause))?;
        let results = CellBatch::read(table, &new_columns, |read| read.rows >= batch.num_rows())?;
        if results.rows > 0 {
            let mut arrays = batch.columns().to_vec();
            arrays.extend(results.arrays());
            writer.write(arrays)?;
        }
    }
    writer.close()
}

fn write_with_narrowest_types(
    table: &mut OutputTable<'_>,
    out: &mut (dyn Write + Send),
) -> Result<()> {
    let columns = table.columns.clone();
    let fields = columns.iter().map(field_of).collect();
    let mut writer = BatchWriter::new(table.path, fields, out)?;
    loop {
        let batch = CellBatch::read(table, &columns, |read| read.bytes >= BATCH_BYTES)?;
        if batch.rows == 0 {
            return writer.close();
        }
        writer.write(batch.arrays())?;
    }
}

/// The cells of some rows in the last columns of a table.
struct CellBatch<'a> {
    columns: &'a [OutputColumn],
    /// For each column, the JSON of each row.
    cells: Vec<Vec<String>>,
    rows: usize,
    bytes: usize,
}

impl<'a> CellBatch<'a> {
    /// Reads rows until the batch is full or the table ends.
    fn read(
        table: &mut OutputTable<'_>,
        columns: &'a [OutputColumn],
        is_full: impl Fn(&Self) -> bool,
    ) -> Result<Self> {
        let mut batch = Self {
            columns,
            cells: vec![Vec::new(); columns.len()],
            rows: 0,
            bytes: 0,
        };
        let mut line = String::new();
        while !is_full(&batch)
            && let Some(row) = table.next_cells(&mut line)?
        {
            let wanted = &row[row.len() - columns.len()..];
            for (column_cells, cell) in batch.cells.iter_mut().zip(wanted) {
                column_cells.push(cell.json.to_owned());
                batch.bytes += BYTES_PER_CELL + cell.json.len();
            }
            batch.rows += 1;
        }
        Ok(batch)
    }

    fn arrays(&self) -> Vec<ArrayRef> {
        let columns = self.columns.iter().zip(&self.cells);
        columns
            .map(|(column, cells)| array_of(column.column_type, cells))
            .collect()
    }
}

struct BatchWriter<'a, W: Write + Send> {
    path: &'a Path,
    schema: SchemaRef,
    parquet: ArrowWriter<W>,
}

impl<'a, W: Write + Send> BatchWriter<'a, W> {
    fn new(path: &'a Path, fields: Vec<FieldRef>, out: W) -> Result<Self> {
        let schema = Arc::new(Schema::new(fields));
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(Default::default()))
            .build();
        let parquet = ArrowWriter::try_new(out, Arc::clone(&schema), Some(properties))
            .map_err(|cause| write_error(path, cause))?;
        Ok(Self {
            path,
            schema,
            parquet,
        })
    }

    fn write(&mut self, arrays: Vec<ArrayRef>) -> Result<()> {
        let failed = |cause| write_error(self.path, cause);
        let batch = RecordBatch::try_new(Arc::clone(&self.schema), arrays)
            .map_err(|cause| write_error(self.path, cause))?;
        self.parquet.write(&batch).map_err(failed)?;
        if self.parquet.memory_size() > ROW_GROUP_BYTES {
            self.parquet.flush().map_err(failed)?;
        }
        Ok(())
    }

    fn close(self) -> Result<()> {
        let closed = self.parquet.close();
        closed.map_err(|cause| write_error(self.path, cause))?;
        Ok(())
    }
}

fn field_of(column: &OutputColumn) -> FieldRef {
    // Asking an empty array for its type keeps the schema in step with the data.
    let data_type = array_of(column.column_type, &[]).data_type().clone();
    Arc::new(Field::new(&column.name, data_type, true))
}

/// The array of a column whose `cells` are JSON.
fn array_of(column_type: ColumnType, cells: &[String]) -> ArrayRef {
    let cells = cells.iter();
    match column_type {
        ColumnType::Boolean => Arc::new(BooleanArray::from_iter(
            cells.map(|json| json.parse::<bool>().ok()),
        )),
        ColumnType::Integer | ColumnType::LargeInteger => Arc::new(Int64Array::from_iter(
            cells.map(|json| json.parse::<i64>().ok()),
        )),
        ColumnType::Float => Arc::new(Float64Array::from_iter(
            cells.map(|json| json.parse::<f64>().ok()),
        )),
        ColumnType::Empty | ColumnType::Text => Arc::new(StringArray::from_iter(
            cells.map(|json| JsonCell { json }.text()),
        )),
        ColumnType::TextList => {
            let mut lists = ListBuilder::new(StringBuilder::new());
            lists.extend(cells.map(|json| serde_json::from_str::<Vec<Option<String>>>(json).ok()));
            Arc::new(lists.finish())
        }
        ColumnType::FloatList => {
            let mut lists = ListBuilder::new(Float64Builder::new());
            lists.extend(cells.map(|json| serde_json::from_str::<Vec<Option<f64>>>(json).ok()));
            Arc::new(lists.finish())
        }
    }
}
