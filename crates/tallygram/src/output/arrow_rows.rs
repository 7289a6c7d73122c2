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

pub(super) type ArrowBatches = StreamReader<BufReader<File>>;

/// The input's rows as an Arrow stream, for as long as all come from Parquet with one schema.
#[derive(Default)]
pub(super) enum ArrowRows {
    #[default]
    NoneYet,
    Kept {
        schema: SchemaRef,
        writer: Box<StreamWriter<File>>,
    },
    /// Some rows had no types, or other types than those before them.
    Mixed,
}

impl ArrowRows {
    /// Adds a block of rows for the output at `path`. It has no batch unless it came from Parquet.
    pub fn add(&mut self, batch: Option<RecordBatch>, path: &Path) -> Result<()> {
        let failed = |cause| write_error(path, cause);
        let Some(batch) = batch else {
            *self = Self::Mixed;
            return Ok(());
        };
        if let Self::NoneYet = self {
            let file = scratch_file(path)?;
            let writer = StreamWriter::try_new(file, batch.schema_ref()).map_err(failed)?;
            *self = Self::Kept {
                schema: batch.schema(),
                writer: Box::new(writer),
            };
        }
        match self {
            Self::Kept { schema, writer } if schema.fields() == batch.schema_ref().fields() => {
                writer.write(&batch).map_err(failed)?;
            }
            _ => *self = Self::Mixed,
        }
        Ok(())
    }

    /// The batches from the start, if all rows were kept.
    pub fn into_batches(self) -> Result<Option<ArrowBatches>, ArrowError> {
        let Self::Kept { writer, .. } = self else {
            return Ok(None);
        };
        let mut file = writer.into_inner()?;
        file.rewind()?;
        StreamReader::try_new_buffered(file, None).map(Some)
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
