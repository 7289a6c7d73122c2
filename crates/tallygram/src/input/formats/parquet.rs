//! Apache Parquet. Rows pass through JSON, which gives every type and nesting one meaning.
//!
//! `json_lines` makes that JSON, `schema` has what the rows alone do not tell, and `dictionary` says
//! how large they may grow.

mod dictionary;
mod json_lines;
mod schema;

use std::fmt::Display;
use std::fs::File;
use std::sync::Arc;

use arrow_array::RecordBatch;
use hashbrown::HashSet;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::errors::ParquetError;

use self::dictionary::longest_entry;
use self::json_lines::as_json_lines;
pub(crate) use self::schema::{PANDAS_KEY, SPARK_KEY};
use self::schema::{WholeSchema, blank_row, spark_schema};
use super::guard::{INCONSISTENT, unless_panic};
use super::json::{JsonRowParser, JsonSample};
use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::file::Stream;
use crate::input::columns::{InputColumns, SAMPLE_ROWS};
use crate::input::files::{CHUNK_BYTES, ROW_LIMIT};
use crate::input::rows::RowPlan;
use crate::{Error, ErrorKind, JobContext, Place, Result};

/// A batch has about so many bytes, counting the columns that are not read, and at most so many rows.
const BATCH_BYTES: usize = 4 * CHUNK_BYTES;
const MOST_BATCH_ROWS: usize = 1024;

/// Even if every row has the longest entries of the dictionaries, a batch has no more bytes than this.
const MOST_BATCH_BYTES: usize = 64 * BATCH_BYTES;

struct ParquetReader {
    input: ParquetInput,
    columns: InputColumns,
    whole_schema: WholeSchema,
    row_count: i64,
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
        let stored = ArrowReaderMetadata::load(&file, ArrowReaderOptions::default())?;
        let Some(schema) = spark_schema(stored.schema()) else {
            return Ok(stored);
        };
        let options = ArrowReaderOptions::default().with_schema(schema);
        // The hint does not fit a file that stores real nanoseconds.
        let hinted = ArrowReaderMetadata::try_new(Arc::clone(stored.metadata()), options);
        Ok::<_, ParquetError>(hinted.unwrap_or(stored))
    })?;
    let row_count = metadata.metadata().file_metadata().num_rows();
    let file_bytes = file.metadata().map_or(0, |metadata| metadata.len());
    let input = ParquetInput {
        name,
        file,
        metadata,
    };
    Ok(Box::new(ParquetReader {
        columns: input.sample_columns(setup.known_names.paths())?,
        whole_schema: WholeSchema::new(input.metadata.schema(), row_count),
        row_count,
        input,
        batches: None,
        next_row_number: 1,
        stored_row_bytes: file_bytes as f64 / row_count.max(1) as f64,
        job: setup.job.clone(),
    }))
}

impl FormatReader for ParquetReader {
    fn columns(&self) -> InputColumns {
        self.columns.clone()
    }

    fn has_no_rows(&self) -> bool {
        self.row_count == 0
    }

    fn next_block(&mut self, plan: &RowPlan) -> Result<Option<UnparsedBlock>> {
        let first_row_number = self.next_row_number;
        let Some(batch) = self.next_batch(plan)? else {
            return Ok(None);
        };
        self.next_row_number += batch.num_rows() as u64;
        self.job
            .advance((self.stored_row_bytes * batch.num_rows() as f64) as usize);

        let path_of = |column: usize| plan.names[column].unique.clone();
        let wanted: Vec<String> = plan.wanted().map(path_of).collect();
        let lines = guarded(&self.input.name, || as_json_lines(&batch, &wanted))?;
        let mut parser = JsonRowParser::new(plan);
        Ok(Some(Box::new(move |rows| {
            let mut bad_rows = lines.bad_rows.iter().peekable();
            for (index, json) in lines.text.lines().enumerate() {
                let place = Place::Row(first_row_number + index as u64);
                match bad_rows.next_if(|bad| bad.index == index) {
                    Some(bad) => rows.reject(place, &bad.problem),
                    None => parser.add(json, place, rows),
                }
            }
            rows.keep_typed(batch, first_row_number);
        })))
    }
}

impl ParquetReader {
    /// A file without rows has one batch all the same, which carries its schema.
    fn next_batch(&mut self, plan: &RowPlan) -> Result<Option<RecordBatch>> {
        let input = &self.input;
        let is_first = self.batches.is_none();
        let batches = match &mut self.batches {
            Some(batches) => batches,
            None => self.batches.insert(input.batches(input.projection(plan))?),
        };
        let rows_before = self.next_row_number - 1;
        match guarded(&input.name, || batches.next().transpose())? {
            Some(batch) if plan.keeps_json => {
                guarded(&input.name, || self.whole_schema.apply(&batch, rows_before)).map(Some)
            }
            None if is_first => Ok(Some(self.whole_schema.empty_batch())),
            batch => Ok(batch),
        }
    }
}

/// An open file, which can be read from its start any number of times.
struct ParquetInput {
    name: String,
    file: File,
    metadata: ArrowReaderMetadata,
}

impl ParquetInput {
    /// The schema's columns, with samples from the first batch. Only that shows the keys of maps.
    fn sample_columns(&self, asked_paths: &[String]) -> Result<InputColumns> {
        let mut sample = JsonSample::with_fields_of(&blank_row(self.metadata.schema().fields()));
        let mut batches = self.batches(ProjectionMask::all())?;
        if let Some(batch) = guarded(&self.name, || batches.next().transpose())? {
            let first_rows = batch.slice(0, batch.num_rows().min(SAMPLE_ROWS));
            let lines = guarded(&self.name, || as_json_lines(&first_rows, &[]))?;
            for json in lines.text.lines() {
                sample.add_row(json.as_bytes());
            }
        }
        Ok(without_null_parents(sample.columns(asked_paths)))
    }

    /// The outermost fields that hold what `plan` wants.
    fn projection(&self, plan: &RowPlan) -> ProjectionMask {
        let mut needed = Vec::new();
        for (index, field) in self.metadata.schema().fields().iter().enumerate() {
            let name = field.name().to_lowercase();
            let is_within =
                |column: usize| plan.names[column].unique.to_lowercase().starts_with(&name);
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
        let batch_rows = (BATCH_BYTES / row_bytes.max(1))
            .min(MOST_BATCH_BYTES / self.most_bytes_from_dictionaries(&projection)?.max(1))
            .clamp(1, MOST_BATCH_ROWS);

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

    /// A row that is stored in a few bits may stand for a long entry of a dictionary in each column.
    /// This is the sum of the longest entries, in the row group where it is greatest.
    fn most_bytes_from_dictionaries(&self, projection: &ProjectionMask) -> Result<usize> {
        let file = self
            .file
            .try_clone()
            .map_err(|cause| Error::read(&self.name, cause))?;
        let file = Arc::new(file);
        let mut most_bytes = 0;
        for group in self.metadata.metadata().row_groups() {
            let mut bytes = 0;
            for (leaf, column) in group.columns().iter().enumerate() {
                if projection.leaf_included(leaf) {
                    bytes += guarded(&self.name, || longest_entry(&file, column))?;
                }
            }
            most_bytes = most_bytes.max(bytes);
        }
        Ok(most_bytes)
    }

    /// The mean size of an uncompressed row, in the row group where that is greatest.
    fn decoded_row_bytes(&self) -> usize {
        let groups = self.metadata.metadata().row_groups().iter();
        let means = groups.map(|group| group.total_byte_size() / group.num_rows().max(1));
        usize::try_from(means.max().unwrap_or(0)).unwrap_or(0)
    }
}

/// A struct or a map that is null in some row looks like a column itself, beside its fields.
fn without_null_parents(mut input: InputColumns) -> InputColumns {
    let in_lists = input.columns.split_off(input.in_lists.start);
    let mut parents = HashSet::new();
    for column in &input.columns {
        let path = column.name.as_deref().unwrap_or_default();
        parents.extend(
            path.match_indices('.')
                .map(|(dot, _)| path[..dot].to_owned()),
        );
    }
    let is_parent = |name: &String| parents.contains(name);
    input.columns.retain(|column| {
        !column.samples.is_empty() || !column.name.as_ref().is_some_and(is_parent)
    });
    input.in_lists = input.columns.len()..input.columns.len() + in_lists.len();
    input.columns.extend(in_lists);
    input
}

/// Runs a call into the Parquet library, which may panic on a damaged file.
fn guarded<T, E>(name: &str, call: impl FnOnce() -> Result<T, E>) -> Result<T>
where
    E: std::error::Error + Send + Sync + 'static,
{
    match unless_panic(call) {
        Some(Ok(value)) => Ok(value),
        Some(Err(cause)) => Err(unreadable(name, &cause).caused_by(cause)),
        None => Err(unreadable(name, INCONSISTENT)),
    }
}

fn unreadable(name: &str, cause: impl Display) -> Error {
    let cause = cause.to_string();
    // Spark does not check its strings, and the library has no other way to tell of this.
    let problem = if cause.contains("non UTF-8 data") {
        "a column of strings holds bytes that are not UTF-8; store it as binary to learn the row"
            .to_owned()
    } else {
        format!("this Parquet file cannot be read, and may be cut off or damaged ({cause})")
    };
    Error::in_file(ErrorKind::Malformed, name, problem)
}
