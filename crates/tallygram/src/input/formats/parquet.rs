//! Apache Parquet. Rows pass through JSON, which gives every type and nesting one meaning.

use std::fmt::Display;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_json::writer::{LineDelimited, WriterBuilder};
use arrow_schema::{ArrowError, DataType};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};

use super::json::note_columns;
use super::json_row::RowParser;
use crate::file::Stream;
use crate::input::chunks::{CHUNK_BYTES, ROW_LIMIT};
use crate::input::reader::{Block, Column, Layout, Reader, SAMPLE_ROWS};
use crate::input::rows::Plan;
use crate::{Error, JobContext, Place, Result};

pub(crate) struct Parquet {
    name: String,
    file: File,
    metadata: ArrowReaderMetadata,
    columns: Vec<Column>,
    batches: Option<ParquetRecordBatchReader>,
    next_row: u64,
    /// The file's bytes for each row, to report progress by.
    row_bytes: f64,
    job: JobContext,
}

/// Runs a call into the Parquet library, which may panic on a damaged file.
fn guarded<T, E: Display>(name: &str, call: impl FnOnce() -> Result<T, E>) -> Result<T> {
    let cause = match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(value)) => return Ok(value),
        Ok(Err(error)) => error.to_string(),
        Err(_) => "its data is inconsistent".into(),
    };
    Err(Error::unusable(
        name,
        format!("this Parquet file cannot be read, and may be cut off or damaged ({cause})"),
    ))
}

impl Parquet {
    pub fn open(stream: Stream, job: &JobContext) -> Result<Self> {
        let name = stream.name.clone();
        let file = stream.into_file()?;
        let metadata = guarded(&name, || {
            ArrowReaderMetadata::load(&file, Default::default())
        })?;
        let rows = metadata.metadata().file_metadata().num_rows().max(1);
        let row_bytes = file
            .metadata()
            .map_or(0.0, |found| found.len() as f64 / rows as f64);
        let (columns, job) = (Vec::new(), job.clone());
        let mut reader = Self {
            name,
            file,
            metadata,
            columns,
            batches: None,
            next_row: 1,
            row_bytes,
            job,
        };
        let mut batches = reader.batches(ProjectionMask::all())?;
        if let Some(first) = guarded(&reader.name, || batches.next().transpose())? {
            let first = first.slice(0, first.num_rows().min(SAMPLE_ROWS));
            let json = guarded(&reader.name, || as_json_lines(&first))?;
            json.lines()
                .for_each(|row| note_columns(row.as_bytes(), &mut reader.columns));
        }
        Ok(reader)
    }

    fn batches(&self, columns: ProjectionMask) -> Result<ParquetRecordBatchReader> {
        let groups = self.metadata.metadata().row_groups().iter();
        let row_bytes = groups
            .map(|group| group.total_byte_size() / group.num_rows().max(1))
            .max();
        let row_bytes = usize::try_from(row_bytes.unwrap_or(0)).unwrap_or(0);
        if row_bytes > ROW_LIMIT {
            return Err(Error::unusable(
                &self.name,
                format!(
                    "its rows are longer than {} MB, which is the limit",
                    ROW_LIMIT >> 20
                ),
            ));
        }
        let file = self
            .file
            .try_clone()
            .map_err(|cause| Error::read(&self.name, cause))?;
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(file, self.metadata.clone());
        let rows = (4 * CHUNK_BYTES / row_bytes.max(1)).clamp(1, 1024);
        guarded(&self.name, || {
            builder
                .with_projection(columns)
                .with_batch_size(rows)
                .build()
        })
    }
}

impl Reader for Parquet {
    fn layout(&self) -> Layout {
        Layout {
            columns: self.columns.clone(),
            ..Layout::default()
        }
    }

    fn next_block(&mut self, plan: &Plan) -> Result<Option<Block>> {
        let batches = match &mut self.batches {
            Some(batches) => batches,
            None => {
                let fields = self.metadata.schema().fields().iter().enumerate();
                let needed = fields.filter(|(_, field)| {
                    plan.whole
                        || plan
                            .wanted()
                            .any(|column| plan.names[column].0.starts_with(field.name()))
                });
                let mask = ProjectionMask::roots(
                    self.metadata.parquet_schema(),
                    needed.map(|(index, _)| index),
                );
                self.batches.insert(self.batches(mask)?)
            }
        };
        let Some(batch) = guarded(&self.name, || batches.next().transpose())? else {
            return Ok(None);
        };
        let first = self.next_row;
        self.next_row += batch.num_rows() as u64;
        self.job
            .advance((self.row_bytes * batch.num_rows() as f64) as usize);
        let json = guarded(&self.name, || as_json_lines(&batch))?;
        let mut parser = RowParser::new(plan);
        Ok(Some(Box::new(move |rows| {
            for (number, row) in (first..).zip(json.lines()) {
                parser.add(row, Place::Row(number), rows);
            }
            rows.batch = Some((batch, first));
        })))
    }
}

fn as_json_lines(batch: &RecordBatch) -> Result<String, ArrowError> {
    // Some writers store text as untyped bytes, which would otherwise come out in hexadecimal.
    let readable = |column: &ArrayRef| {
        let strict = arrow_cast::CastOptions {
            safe: false,
            ..Default::default()
        };
        let is_bytes = matches!(
            column.data_type(),
            DataType::Binary | DataType::LargeBinary | DataType::BinaryView
        );
        let text = is_bytes
            .then(|| arrow_cast::cast_with_options(column, &DataType::LargeUtf8, &strict).ok());
        text.flatten().unwrap_or_else(|| Arc::clone(column))
    };
    let names = batch.schema_ref().fields().iter().map(|field| field.name());
    let batch = RecordBatch::try_from_iter(names.zip(batch.columns().iter().map(readable)))?;
    let mut writer = WriterBuilder::new()
        .with_explicit_nulls(true)
        .build::<_, LineDelimited>(Vec::new());
    writer.write(&batch)?;
    writer.finish()?;
    String::from_utf8(writer.into_inner()).map_err(|error| ArrowError::ExternalError(error.into()))
}
