//! The schema of an output whose rows all come from Parquet.

use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema, SchemaRef};
use serde_json::{Value, json};

use crate::input::{PANDAS_KEY, SPARK_KEY};

/// Readers that find one of these take their columns from it, and would miss any new ones.
const AVRO_KEYS: [&str; 2] = ["parquet.avro.schema", "avro.schema"];

/// The field that holds the column `name` of all `schemas`; `None` if their types differ.
pub(super) fn common_field(schemas: &[SchemaRef], name: &str) -> Option<FieldRef> {
    let mut common: Option<&FieldRef> = None;
    let mut is_nullable = false;
    for schema in schemas {
        let Some((_, field)) = schema.fields().find(name) else {
            is_nullable = true;
            continue;
        };
        is_nullable |= field.is_nullable();
        match common.map(|common| common.data_type()) {
            // A shard in which a column has only nulls may not know its type.
            None | Some(DataType::Null) => common = Some(field),
            Some(known) if known == field.data_type() || field.data_type().is_null() => {}
            Some(_) => return None,
        }
    }
    Some(Arc::new(
        common?.as_ref().clone().with_nullable(is_nullable),
    ))
}

/// A schema of `fields` with the metadata of `input`, which is made to fit them.
pub(super) fn with_metadata_of(input: &Schema, fields: Vec<FieldRef>) -> Schema {
    let is_kept = |old: &FieldRef| {
        let is_same =
            |new: &FieldRef| new.name() == old.name() && new.data_type() == old.data_type();
        old.data_type().is_null() || fields.iter().any(is_same)
    };
    if !input.fields().iter().all(is_kept) {
        return Schema::new(fields);
    }
    let mut metadata = input.metadata().clone();
    if let Some(json) = metadata.remove(SPARK_KEY)
        && let Some(spark) = spark_with(&json, &fields)
    {
        metadata.insert(SPARK_KEY.to_owned(), spark);
    }
    if fields.len() > input.fields().len() {
        for key in AVRO_KEYS {
            metadata.remove(key);
        }
        let pandas = metadata.get(PANDAS_KEY);
        if let Some(pandas) = pandas.and_then(|json| pandas_with_text_names(json)) {
            metadata.insert(PANDAS_KEY.to_owned(), pandas);
        }
    }
    Schema::new_with_metadata(fields, metadata)
}

/// Spark reads only the columns that its metadata lists.
fn spark_with(json: &str, fields: &[FieldRef]) -> Option<String> {
    let mut spark: Value = serde_json::from_str(json).ok()?;
    let listed = spark.get_mut("fields")?.as_array_mut()?;
    for field in fields {
        if listed
            .iter()
            .any(|other| other["name"] == field.name().as_str())
        {
            continue;
        }
        listed.push(json!({
            "name": field.name(),
            "type": spark_type(field.data_type())?,
            "nullable": true,
            "metadata": {},
        }));
    }
    Some(spark.to_string())
}

fn spark_type(data_type: &DataType) -> Option<Value> {
    Some(match data_type {
        DataType::Boolean => json!("boolean"),
        DataType::Int64 => json!("long"),
        DataType::Float64 => json!("double"),
        DataType::Utf8 => json!("string"),
        DataType::List(item) => {
            let item_type = spark_type(item.data_type())?;
            json!({"type": "array", "elementType": item_type, "containsNull": true})
        }
        _ => return None,
    })
}

/// Where columns were named by numbers or tuples, pandas would fail to make such of the new names.
/// `None` if nothing needs to change.
fn pandas_with_text_names(json: &str) -> Option<String> {
    let mut pandas: Value = serde_json::from_str(json).ok()?;
    let levels = pandas.get_mut("column_indexes")?.as_array_mut()?;
    if let [only] = &levels[..]
        && only["pandas_type"] == "unicode"
    {
        return None;
    }
    levels.clear();
    Some(pandas.to_string())
}
