//! Rows as Parquet. Columns from Parquet keep their types; others get the narrowest that fits.

use std::io::Write;
use std::sync::Arc;

use arrow_array::builder::{Float64Builder, ListBuilder, StringBuilder};
use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, RecordBatch, StringArray};
use arrow_schema::{Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::spool::Table;
use super::typed::failed;
use super::values::{Json, Kind};
use crate::Result;

const BATCH_BYTES: usize = 1 << 20;
const ROW_GROUP_BYTES: usize = 32 << 20;

pub(crate) fn write(table: &mut Table, out: &mut (dyn Write + Send)) -> Result<()> {
    let path = table.path.clone();
    let mut typed = std::mem::take(&mut table.typed)
        .into_reader()
        .map_err(|cause| failed(&path, cause))?;
    let built = if typed.is_some() {
        table.results().to_vec()
    } else {
        table.columns.clone()
    };
    let kept = typed
        .iter()
        .flat_map(|reader| reader.schema().fields().to_vec());
    let new = built.iter().map(|column| {
        Arc::new(Field::new(
            &column.name,
            array(column.kind, &[]).data_type().clone(),
            true,
        ))
    });
    let schema = Arc::new(Schema::new(kept.chain(new).collect::<Vec<_>>()));
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(Default::default()))
        .build();
    let mut writer = ArrowWriter::try_new(out, Arc::clone(&schema), Some(properties))
        .map_err(|cause| failed(&path, cause))?;

    let mut line = String::new();
    loop {
        let input = typed
            .as_mut()
            .and_then(Iterator::next)
            .transpose()
            .map_err(|cause| failed(&path, cause))?;
        let (mut values, mut rows, mut bytes) = (vec![Vec::new(); built.len()], 0, 0);
        while input
            .as_ref()
            .map_or(bytes < BATCH_BYTES, |input| rows < input.num_rows())
            && let Some(cells) = table.next_cells(&mut line)?
        {
            let cells = &cells[cells.len() - built.len()..];
            values
                .iter_mut()
                .zip(cells)
                .for_each(|(values, cell)| values.push(cell.0.to_owned()));
            (rows, bytes) = (
                rows + 1,
                bytes + cells.iter().map(|cell| 24 + cell.0.len()).sum::<usize>(),
            );
        }
        if rows == 0 && input.is_some() {
            continue;
        } else if rows == 0 {
            return writer
                .close()
                .map(drop)
                .map_err(|cause| failed(&path, cause));
        }
        let kept = input
            .iter()
            .flat_map(|input| input.columns().iter().cloned());
        let arrays = kept.chain(
            built
                .iter()
                .zip(&values)
                .map(|(column, values)| array(column.kind, values)),
        );
        let batch = RecordBatch::try_new(Arc::clone(&schema), arrays.collect())
            .map_err(|cause| failed(&path, cause))?;
        writer.write(&batch).map_err(|cause| failed(&path, cause))?;
        if writer.memory_size() > ROW_GROUP_BYTES {
            writer.flush().map_err(|cause| failed(&path, cause))?;
        }
    }
}

/// `values` are JSON.
fn array(kind: Kind, values: &[String]) -> ArrayRef {
    let values = values.iter();
    match kind {
        Kind::Boolean => Arc::new(
            values
                .map(|json| json.parse().ok())
                .collect::<BooleanArray>(),
        ),
        Kind::Integer | Kind::LargeInteger => Arc::new(
            values
                .map(|json| json.parse::<i64>().ok())
                .collect::<Int64Array>(),
        ),
        Kind::Float => Arc::new(
            values
                .map(|json| json.parse::<f64>().ok())
                .collect::<Float64Array>(),
        ),
        Kind::Empty | Kind::Text => Arc::new(
            values
                .map(|json| Json(json).text())
                .collect::<StringArray>(),
        ),
        Kind::Texts => {
            let mut lists = ListBuilder::new(StringBuilder::new());
            lists.extend(values.map(|json| serde_json::from_str::<Vec<Option<String>>>(json).ok()));
            Arc::new(lists.finish())
        }
        Kind::Floats => {
            let mut lists = ListBuilder::new(Float64Builder::new());
            lists.extend(values.map(|json| serde_json::from_str::<Vec<Option<f64>>>(json).ok()));
            Arc::new(lists.finish())
        }
    }
}
