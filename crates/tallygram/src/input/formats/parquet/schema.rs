//! What a file's schema says beyond its rows, and what pandas and Spark mean by theirs.

use std::sync::Arc;

use arrow_array::{Int64Array, RecordBatch};
use arrow_schema::{ArrowError, DataType, Field, FieldRef, Fields, Schema, SchemaRef, TimeUnit};
use hashbrown::HashSet;
use serde_json::{Value, json};

/// The keys under which pandas and Spark describe the columns in a file's metadata.
pub(crate) const PANDAS_KEY: &str = "pandas";
pub(crate) const SPARK_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";

/// A row that has every field, however deep, and null for each value.
pub(super) fn blank_row(fields: &Fields) -> Value {
    let member_of = |field: &FieldRef| (field.name().clone(), blank_value(field.data_type()));
    Value::Object(fields.iter().map(member_of).collect())
}

fn blank_value(data_type: &DataType) -> Value {
    match data_type {
        DataType::Struct(fields) => blank_row(fields),
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::ListView(item)
        | DataType::LargeListView(item)
        | DataType::FixedSizeList(item, _) => json!([blank_value(item.data_type())]),
        _ => Value::Null,
    }
}

/// For a file by Spark, the schema to read it with, if that is not its own.
///
/// Spark stores its microseconds in a type that is read as nanoseconds. Those overflow after the
/// year 2262, and Spark refuses a file that has them.
pub(super) fn spark_schema(schema: &Schema) -> Option<SchemaRef> {
    schema.metadata().get(SPARK_KEY)?;
    let fields: Fields = schema.fields().iter().map(in_microseconds).collect();
    let is_changed = fields != *schema.fields();
    is_changed.then(|| Arc::new(Schema::new_with_metadata(fields, schema.metadata().clone())))
}

fn in_microseconds(field: &FieldRef) -> FieldRef {
    let data_type = match field.data_type() {
        DataType::Timestamp(TimeUnit::Nanosecond, None) => {
            DataType::Timestamp(TimeUnit::Microsecond, None)
        }
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(in_microseconds).collect()),
        DataType::List(item) => DataType::List(in_microseconds(item)),
        DataType::Map(entry, is_sorted) => DataType::Map(in_microseconds(entry), *is_sorted),
        other => other.clone(),
    };
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}

/// The schema in which whole rows are handed on, with the metadata that batches lack.
///
/// pandas stores an index of evenly spaced numbers only as a range in the metadata, which fits no
/// subset of the rows. If it has a name, it is the user's data, so it becomes a column.
pub(super) struct WholeSchema {
    schema: SchemaRef,
    index: Option<RangeIndex>,
}

struct RangeIndex {
    start: i64,
    step: i64,
}

impl WholeSchema {
    pub fn new(schema: &SchemaRef, row_count: i64) -> Self {
        let schema = with_unique_names(schema);
        Self::with_index_column(&schema, row_count).unwrap_or_else(|| Self {
            schema: Arc::new(schema),
            index: None,
        })
    }

    fn with_index_column(schema: &Schema, row_count: i64) -> Option<Self> {
        let mut pandas: Value = serde_json::from_str(schema.metadata().get(PANDAS_KEY)?).ok()?;
        let [range] = &pandas["index_columns"].as_array()?[..] else {
            return None;
        };
        let name = range["name"].as_str()?.to_owned();
        let start = range["start"].as_i64()?;
        let step = range["step"].as_i64()?;
        let span = range["stop"].as_i64()?.checked_sub(start)?;
        let length = span.unsigned_abs().div_ceil(step.unsigned_abs().max(1));
        if length != row_count as u64 || schema.column_with_name(&name).is_some() {
            return None;
        }
        pandas["index_columns"] = json!([name]);
        pandas["columns"].as_array_mut()?.push(json!({
            "name": name,
            "field_name": name,
            "pandas_type": "int64",
            "numpy_type": "int64",
            "metadata": null,
        }));
        let mut metadata = schema.metadata().clone();
        metadata.insert(PANDAS_KEY.to_owned(), pandas.to_string());
        let mut fields = schema.fields().to_vec();
        fields.push(Arc::new(Field::new(name, DataType::Int64, true)));
        Some(Self {
            schema: Arc::new(Schema::new_with_metadata(fields, metadata)),
            index: Some(RangeIndex { start, step }),
        })
    }

    pub fn empty_batch(&self) -> RecordBatch {
        RecordBatch::new_empty(Arc::clone(&self.schema))
    }

    /// `batch` has all the file's columns, and so many of its rows come before it.
    pub fn apply(&self, batch: &RecordBatch, rows_before: u64) -> Result<RecordBatch, ArrowError> {
        let mut columns = batch.columns().to_vec();
        if let Some(RangeIndex { start, step }) = self.index {
            let rows = (rows_before as i64..).take(batch.num_rows());
            let values = rows.map(|row| start.wrapping_add(row.wrapping_mul(step)));
            columns.push(Arc::new(Int64Array::from_iter_values(values)));
        }
        RecordBatch::try_new(Arc::clone(&self.schema), columns)
    }
}

/// A column whose name is taken gets its number after that, as in a CSV file.
fn with_unique_names(schema: &Schema) -> Schema {
    let mut taken = HashSet::new();
    let mut fields = Vec::new();
    for (number, field) in (1..).zip(schema.fields()) {
        let mut name = field.name().clone();
        while !taken.insert(name.clone()) {
            name = format!("{name}_{number}");
        }
        fields.push(field.as_ref().clone().with_name(name));
    }
    Schema::new_with_metadata(fields, schema.metadata().clone())
}
