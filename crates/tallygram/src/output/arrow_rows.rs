//! Holds Parquet input on disk with its types, which JSON would lose, until the output is written.

use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::{ArrowError, SchemaRef};
use parquet::errors::ParquetError;

use crate::file::scratch_file;
use crate::{Error, Result};

/// The input's rows as Arrow streams, for as long as all come from Parquet.
#[derive(Default)]
pub(super) struct ArrowRows {
    /// That of each stream. A new one starts in the same file wherever the columns change.
    schemas: Vec<SchemaRef>,
    writer: Option<Box<StreamWriter<File>>>,
    has_untyped_rows: bool,
}

impl ArrowRows {
    /// Adds a block of rows for the output at `path`. It has no batch unless it came from Parquet.
    pub fn add(&mut self, batch: Option<RecordBatch>, path: &Path) -> Result<()> {
        let failed = |cause| write_error(path, cause);
        let Some(batch) = batch.filter(|_| !self.has_untyped_rows) else {
            self.has_untyped_rows = true;
            self.writer = None;
            return Ok(());
        };
        let fields = batch.schema_ref().fields();
        let is_alike = self
            .schemas
            .last()
            .is_some_and(|last| last.fields() == fields);
        let mut writer = match self.writer.take() {
            Some(writer) if is_alike => writer,
            earlier => {
                let file = match earlier {
                    Some(writer) => writer.into_inner().map_err(failed)?,
                    None => scratch_file(path)?,
                };
                self.schemas.push(batch.schema());
                Box::new(StreamWriter::try_new(file, batch.schema_ref()).map_err(failed)?)
            }
        };
        writer.write(&batch).map_err(failed)?;
        self.writer = Some(writer);
        Ok(())
    }

    /// The batches from the start, if all rows were kept.
    pub fn into_batches(self) -> Result<Option<ArrowBatches>, ArrowError> {
        let Some(writer) = self.writer else {
            return Ok(None);
        };
        let mut file = writer.into_inner()?;
        file.rewind()?;
        Ok(Some(ArrowBatches {
            schemas: self.schemas,
            file: BufReader::new(file),
        }))
    }
}

pub(super) struct ArrowBatches {
    /// At least one.
    pub schemas: Vec<SchemaRef>,
    file: BufReader<File>,
}

impl ArrowBatches {
    /// Hands each batch to `take`. `path` is that of the output.
    pub fn read(
        mut self,
        path: &Path,
        mut take: impl FnMut(RecordBatch) -> Result<()>,
    ) -> Result<()> {
        let failed = |cause| write_error(path, cause);
        for _ in &self.schemas {
            for batch in StreamReader::try_new(&mut self.file, None).map_err(failed)? {
                take(batch.map_err(failed)?)?;
            }
        }
        Ok(())
    }
}

/// A failure of Arrow or Parquet to write `path`. It keeps the kind of any system error behind it,
/// so that a full disk is reported as one.
pub(super) fn write_error(path: &Path, cause: impl Into<ParquetError>) -> Error {
    let cause: ParquetError = cause.into();
    Error::write(path, io::Error::new(system_error_kind(&cause), cause))
}

fn system_error_kind(error: &ParquetError) -> io::ErrorKind {
    let mut next: Option<&(dyn std::error::Error + 'static)> = Some(error);
    while let Some(error) = next {
        if let Some(system_error) = error.downcast_ref::<io::Error>() {
            return system_error.kind();
        }
        next = error.source();
    }
    io::ErrorKind::Other
}
