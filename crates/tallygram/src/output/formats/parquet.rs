//! Rows as Parquet. Columns from Parquet keep their types; others get the narrowest that fits.

mod schema;

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use arrow_array::builder::{Float64Builder, ListBuilder, StringBuilder};
use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray, new_null_array,
};
use arrow_cast::cast;
use arrow_schema::{DataType, Field, FieldRef, Schema, SchemaRef, TimeUnit};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;

use self::schema::{common_field, with_metadata_of};
use crate::Result;
use crate::error::excerpt;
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
    let path = table.path;
    let columns = table.columns.clone();
    let input_fields = input_fields(table, &batches.schemas);
    let mut fields = Vec::new();
    let mut untyped = Vec::new();
    for (index, column) in columns.iter().enumerate() {
        match input_fields.get(index) {
            Some(Some(field)) => fields.push(Arc::clone(field)),
            _ => {
                fields.push(field_of(column));
                untyped.push(index);
            }
        }
    }
    let mut writer = BatchWriter::new(path, with_metadata_of(&batches.schemas[0], fields), out)?;
    batches.read(path, |batch| {
        let cells = CellBatch::read(table, &untyped, |read| read.rows >= batch.num_rows())?;
        if cells.rows == 0 {
            return Ok(());
        }
        let typed_fields = input_fields.iter().flatten();
        let mut arrays: Vec<_> = typed_fields.map(|field| column_of(&batch, field)).collect();
        for (&index, array) in untyped.iter().zip(cells.arrays(&columns)) {
            arrays.insert(index, array);
        }
        writer.write(arrays)
    })?;
    writer.close()
}

/// The field of each of the inputs' columns, where they agree on its type.
fn input_fields(table: &OutputTable<'_>, schemas: &[SchemaRef]) -> Vec<Option<FieldRef>> {
    let mut fields = Vec::new();
    for name in &table.input_names {
        let field = common_field(schemas, name);
        let is_in_inputs = || {
            schemas
                .iter()
                .any(|schema| schema.fields().find(name).is_some())
        };
        if field.is_none() && is_in_inputs() {
            table.job.warn(format!(
                "the inputs differ in the type of the column {}, so it gets one that holds all its values",
                excerpt(name)
            ));
        }
        fields.push(field);
    }
    fields
}

/// The batch's values for `field`, which are null if it has none.
fn column_of(batch: &RecordBatch, field: &Field) -> ArrayRef {
    match batch.column_by_name(field.name()) {
        Some(array) if array.data_type() == field.data_type() => Arc::clone(array),
        _ => new_null_array(field.data_type(), batch.num_rows()),
    }
}

fn write_with_narrowest_types(
    table: &mut OutputTable<'_>,
    out: &mut (dyn Write + Send),
) -> Result<()> {
    let columns = table.columns.clone();
    let fields: Vec<_> = columns.iter().map(field_of).collect();
    let all: Vec<usize> = (0..columns.len()).collect();
    let mut writer = BatchWriter::new(table.path, Schema::new(fields), out)?;
    loop {
        let batch = CellBatch::read(table, &all, |read| read.bytes >= BATCH_BYTES)?;
        if batch.rows == 0 {
            return writer.close();
        }
        writer.write(batch.arrays(&columns))?;
    }
}

/// The cells of some rows in some columns of a table.
struct CellBatch<'a> {
    columns: &'a [usize],
    /// For each column, the JSON of each row.
    cells: Vec<Vec<String>>,
    rows: usize,
    bytes: usize,
}

impl<'a> CellBatch<'a> {
    /// Reads rows until the batch is full or the table ends.
    fn read(
        table: &mut OutputTable<'_>,
        columns: &'a [usize],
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
            for (column_cells, &column) in batch.cells.iter_mut().zip(columns) {
                let cell = row[column];
                column_cells.push(cell.json.to_owned());
                batch.bytes += BYTES_PER_CELL + cell.json.len();
            }
            batch.rows += 1;
        }
        Ok(batch)
    }

    fn arrays(&self, all_columns: &[OutputColumn]) -> Vec<ArrayRef> {
        let columns = self.columns.iter().zip(&self.cells);
        columns
            .map(|(&column, cells)| array_of(all_columns[column].column_type, cells))
            .collect()
    }
}

struct BatchWriter<'a, W: Write + Send> {
    path: &'a Path,
    schema: SchemaRef,
    parquet: ArrowWriter<W>,
}

impl<'a, W: Write + Send> BatchWriter<'a, W> {
    fn new(path: &'a Path, schema: Schema, out: W) -> Result<Self> {
        // Only readers built on Arrow find the metadata within its schema.
        let entries = schema.metadata().iter();
        let mut metadata: Vec<_> = entries
            .map(|(key, value)| KeyValue::new(key.clone(), value.clone()))
            .collect();
        metadata.sort_by(|a, b| a.key.cmp(&b.key));
        let schema = Arc::new(schema);
        let properties = WriterProperties::builder()
            .set_key_value_metadata(Some(metadata))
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
            cells.map(|json| json.trim_matches('"').parse::<f64>().ok()),
        )),
        ColumnType::Empty | ColumnType::Infinite | ColumnType::Text => Arc::new(texts(cells)),
        ColumnType::Date => dates(texts(cells), &DataType::Date32),
        ColumnType::DateAndTime => dates(
            texts(cells),
            &DataType::Timestamp(TimeUnit::Microsecond, None),
        ),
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

fn texts<'a>(cells: impl Iterator<Item = &'a String>) -> StringArray {
    cells.map(|json| JsonCell { json }.text()).collect()
}

fn dates(texts: StringArray, data_type: &DataType) -> ArrayRef {
    cast(&texts, data_type).expect("Arrow casts text to dates and times")
}
