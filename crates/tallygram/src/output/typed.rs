//! Holds Parquet input on disk with its types, until the output is written.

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

/// The input's rows with their types, on disk, for as long as all come from Parquet with one schema.
#[derive(Default)]
pub(crate) enum TypedRows {
    #[default]
    NoneYet,
    Kept(SchemaRef, Box<StreamWriter<File>>),
    Mixed,
}

pub(crate) fn failed(path: &Path, cause: impl Into<ParquetError>) -> Error {
    let cause: ParquetError = cause.into();
    let sources = std::iter::successors(Some(&cause as &dyn std::error::Error), |error| {
        error.source()
    });
    let kind = sources
        .filter_map(|error| error.downcast_ref::<io::Error>())
        .next()
        .map_or(io::ErrorKind::Other, io::Error::kind);
    Error::write(path, io::Error::new(kind, cause))
}

impl TypedRows {
    pub fn add(&mut self, batch: Option<RecordBatch>, path: &Path) -> Result<()> {
        let Some(batch) = batch else {
            *self = Self::Mixed;
            return Ok(());
        };
        if let Self::NoneYet = self {
            let writer = StreamWriter::try_new(scratch_file(path)?, batch.schema_ref())
                .map_err(|cause| failed(path, cause))?;
            *self = Self::Kept(batch.schema(), writer.into());
        }
        match self {
            Self::Kept(schema, writer) if schema.fields() == batch.schema_ref().fields() => {
                writer.write(&batch).map_err(|cause| failed(path, cause))?;
            }
            _ => *self = Self::Mixed,
        }
        Ok(())
    }

    pub fn into_reader(self) -> Result<Option<StreamReader<BufReader<File>>>, ArrowError> {
        let Self::Kept(_, writer) = self else {
            return Ok(None);
        };
        let mut file = writer.into_inner()?;
        file.rewind()?;
        StreamReader::try_new_buffered(file, None).map(Some)
    }
}
