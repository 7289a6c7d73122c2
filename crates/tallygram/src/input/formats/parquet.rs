//! Apache Parquet. Rows pass through JSON, which gives every type and nesting one meaning.

use std::fmt::Display;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_cast::{CastOptions, cast_with_options};
use arrow_json::writer::{LineDelimited, WriterBuilder};
use arrow_schema::{ArrowError, DataType};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};

use super::json::{JsonRowParser, sample_json_row};
use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::file::Stream;
use crate::input::columns::{InputColumns, SAMPLE_ROWS, SampledColumn};
use crate::input::files::{CHUNK_BYTES, ROW_LIMIT};
use crate::input::rows::RowPlan;
use crate::{Error, ErrorKind, JobContext, Place, Result};

/// A batch has about so many bytes, counting the columns that are not read, and at most so many rows.
const BATCH_BYTES: usize = 4 * CHUNK_BYTES;
const MOST_BATCH_ROWS: usize = 1024;

struct ParquetReader {
    input: ParquetInput,
    columns: Vec<SampledColumn>,
    /// Made for the first block, when it is known which columns are wanted.
    batches: Option<ParquetRecordBatchReader>,
    next_row_number: u64,
    /// The file's bytes for each row, to report progress by.
    stored_row_bytes: f64,
    job: JobContext,
}

pub(super) fn open(stream: Stream, setup: &ReaderSetup<'_>) -> Result<BoxedReader> {
    let name = stream.name.clone();
    let file = stream.into_file()?;
    let metadata = guarded(&name, || {
        ArrowReaderMetadata::load(&file, ArrowReaderOptions::default())
    })?;
    let row_count = metadata.metadata().file_metadata().num_rows();
    let file_bytes = file.metadata().map_or(0, |metadata| metadata.len());
    let input = ParquetInput {
        name,
        file,
        metadata,
    };
    Ok(Box::new(ParquetReader {
        columns: input.sample_columns()?,
        input,
        batches: None,
        next_row_number: 1,
        stored_row_bytes: file_bytes as f64 / row_count.max(1) as f64,
        job: setup.job.clone(),
    }))
}

impl FormatReader for ParquetReader {
    fn columns(&self) -> InputColumns {
        InputColumns::found(self.columns.clone())
    }

    fn next_block(&mut self, plan: &RowPlan) -> Result<Option<UnparsedBlock>> {
        let input = &self.input;
        let batches = match &mut self.batches {
            Some(batches) => batches,
            None => self.batches.insert(input.batches(input.projection(plan))?),
        };
        let Some(batch) = guarded(&input.name, || batches.next().transpose())? else {
            return Ok(None);
        };
        let first_row_number = self.next_row_number;
        self.next_row_number += batch.num_rows() as u64;
        self.job
            .advance((self.stored_row_bytes * batch.num_rows() as f64) as usize);

        let json_lines = guarded(&input.name, || as_json_lines(&batch))?;
        let mut parser = JsonRowParser::new(plan);
        Ok(Some(Box::new(move |rows| {
            for (number, json) in (first_row_number..).zip(json_lines.lines()) {
                parser.add(json, Place::Row(number), rows);
            }
            rows.keep_typed(batch, first_row_number);
        })))
    }
}

/// An open file, which can be read from its start any number of times.
struct ParquetInput {
    name: String,
    file: File,
    metadata: ArrowReaderMetadata,
}

impl ParquetInput {
    /// The columns that the first batch shows.
    fn sample_columns(&self) -> Result<Vec<SampledColumn>> {
        let mut columns = Vec::new();
        let mut batches = self.batches(ProjectionMask::all())?;
        if let Some(batch) = guarded(&self.name, || batches.next().transpose())? {
            let sample = batch.slice(0, batch.num_rows().min(SAMPLE_ROWS));
            for json in guarded(&self.name, || as_json_lines(&sample))?.lines() {
                sample_json_row(json.as_bytes(), &mut columns);
            }
        }
        Ok(columns)
    }

    /// The outermost fields that hold what `plan` wants.
    fn projection(&self, plan: &RowPlan) -> ProjectionMask {
        let mut needed = Vec::new();
        for (index, field) in self.metadata.schema().fields().iter().enumerate() {
            let is_within = |column: usize| plan.names[column].unique.starts_with(field.name());
            if plan.keeps_json || plan.wanted().any(is_within) {
                needed.push(index);
            }
        }
        ProjectionMask::roots(self.metadata.parquet_schema(), needed)
    }

    fn batches(&self, projection: ProjectionMask) -> Result<ParquetRecordBatchReader> {
        let row_bytes = self.decoded_row_bytes();
        if row_bytes > ROW_LIMIT {
            let problem = format!(
                "its rows are longer than {} MB, which is the limit",
                ROW_LIMIT >> 20
            );
            return Err(Error::in_file(ErrorKind::Limit, &self.name, problem));
        }
        let batch_rows = (BATCH_BYTES / row_bytes.max(1)).clamp(1, MOST_BATCH_ROWS);
        let file = self
            .file
            .try_clone()
            .map_err(|cause| Error::read(&self.name, cause))?;
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(file, self.metadata.clone());
        guarded(&self.name, || {
            builder
                .with_projection(projection)
                .with_batch_size(batch_rows)
                .build()
        })
    }

    /// The mean size of an uncompressed row, in the row group where that is greatest.
    fn decoded_row_bytes(&self) -> usize {
        let groups = self.metadata.metadata().row_groups().iter();
        let means = groups.map(|group| group.total_byte_size() / group.num_rows().max(1));
        usize::try_from(means.max().unwrap_or(0)).unwrap_or(0)
    }
}

/// Runs a call into the Parquet library, which may panic on a damaged file.
fn guarded<T, E>(name: &str, call: impl FnOnce() -> Result<T, E>) -> Result<T>
where
    E: std::error::Error + Send + Sync + 'static,
{
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(cause)) => Err(unreadable(name, &cause).caused_by(cause)),
        Err(_panic) => Err(unreadable(name, "its data is inconsistent")),
    }
}

fn unreadable(name: &str, cause: impl Display) -> Error {
    let problem =
        format!("this Parquet file cannot be read, and may be cut off or damaged ({cause})");
    Error::in_file(ErrorKind::Malformed, name, problem)
}

fn as_json_lines(batch: &RecordBatch) -> Result<String, ArrowError> {
    let names = batch.schema_ref().fields().iter().map(|field| field.name());
    let columns = batch.columns().iter().map(bytes_as_text);
    let readable = RecordBatch::try_from_iter(names.zip(columns))?;
    let mut writer = WriterBuilder::new()
        .with_explicit_nulls(true)
        .build::<_, LineDelimited>(Vec::new());
    writer.write(&readable)?;
    writer.finish()?;
    String::from_utf8(writer.into_inner()).map_err(|error| ArrowError::ExternalError(error.into()))
}

/// Some writers store text as untyped bytes, which would otherwise come out in hexadecimal.
fn bytes_as_text(column: &ArrayRef) -> ArrayRef {
    let is_bytes = matches!(
        column.data_type(),
        DataType::Binary | DataType::LargeBinary | DataType::BinaryView
    );
    // A "safe" cast would make null of whatever is not UTF-8.
    let strict = CastOptions {
        safe: false,
        ..CastOptions::default()
    };
    if is_bytes && let Ok(text) = cast_with_options(column, &DataType::LargeUtf8, &strict) {
        return text;
    }
    Arc::clone(column)
}
