//! One output of rows. Those that are in its format already go straight through; others are converted.

use std::io::Write;
use std::path::Path;

use serde_json::Value;

use super::spool::{self, Spool};
use super::values::Column;
use super::{delimited, json, verbatim};
use crate::file::{extension, write_whole};
use crate::input::{Format, Rows, Spelling, missing_feature};
use crate::{Error, JobContext, Result};

/// What an output is to hold.
pub(crate) struct Destination<'a> {
    pub path: &'a Path,
    pub format: Format,
    /// Those of the results.
    pub columns: Vec<Column>,
    pub escape_formulas: bool,
}

/// The format that an output's name asks for, if it is one that can be written.
pub(crate) fn format_of(path: &Path) -> Result<Option<Format>> {
    match Format::of_extension(&extension(path)) {
        Some(Format::Parquet) if !cfg!(feature = "parquet") => {
            Err(missing_feature(path.display(), Format::Parquet))
        }
        Some(Format::Xlsx) if !cfg!(feature = "xlsx") => {
            Err(missing_feature(path.display(), Format::Xlsx))
        }
        format => Ok(format.filter(|&format| format != Format::Mail)),
    }
}

/// One block's rows, prepared on any thread.
pub(crate) enum Part {
    Lines {
        bytes: Vec<u8>,
        spelling: Spelling,
        file: String,
    },
    Converted(Box<spool::Part>),
}

pub(crate) struct Sink<'a> {
    destination: &'a Destination<'a>,
    out: &'a mut (dyn Write + Send),
    /// That of the lines written so far.
    spelling: Option<Spelling>,
    spool: Option<Spool>,
}

impl Destination<'_> {
    /// `results` has an array of values for each row that is to be written.
    pub fn prepare(&self, rows: &Rows, results: &[Option<Value>]) -> Result<Part> {
        let Some(spelling) = rows.verbatim() else {
            if self.format == Format::Text {
                let problem = format!(
                    "the rows of {} have columns, which plain text would lose; end this name in .jsonl, .csv or .parquet",
                    rows.file()
                );
                return Err(Error::unusable(self.path.display(), problem));
            }
            return Ok(Part::Converted(
                spool::Part::new(rows, results, self.format == Format::Parquet).into(),
            ));
        };
        let mut bytes = Vec::new();
        for (row, results) in results
            .iter()
            .enumerate()
            .filter_map(|(row, results)| Some((row, results.as_ref()?.as_array()?)))
        {
            verbatim::write_row(
                rows.whole(row),
                spelling,
                &self.columns,
                results,
                &mut bytes,
            );
        }
        Ok(Part::Lines {
            bytes,
            spelling: spelling.clone(),
            file: rows.file().to_owned(),
        })
    }

    /// Writes what `fill` adds, whole or not at all.
    pub fn write<T>(
        &self,
        job: &JobContext,
        fill: impl FnOnce(&mut Sink<'_>) -> Result<T>,
    ) -> Result<T> {
        write_whole(self.path, |out| {
            let mut sink = Sink {
                destination: self,
                out,
                spelling: None,
                spool: None,
            };
            let filled = fill(&mut sink)?;
            sink.finish(job).map(|()| filled)
        })
    }
}

impl Sink<'_> {
    pub fn add(&mut self, part: Part) -> Result<()> {
        let Destination { path, columns, .. } = self.destination;
        let mixed = |file: &str| {
            let problem = format!(
                "{file} differs from the inputs before it in format or header, so its rows cannot go into one file unchanged; write a folder, or Parquet"
            );
            Error::unusable(path.display(), problem)
        };
        match part {
            Part::Converted(_) if self.spelling.is_some() => Err(mixed("an input")),
            Part::Converted(part) => match &mut self.spool {
                Some(spool) => spool.add(*part),
                None => self
                    .spool
                    .insert(Spool::new(path, columns.clone())?)
                    .add(*part),
            },
            Part::Lines {
                bytes,
                spelling,
                file,
            } => {
                let is_alike = |first: &Spelling| {
                    first.separator == spelling.separator
                        && first.header.trim_end() == spelling.header.trim_end()
                };
                let header = match &self.spelling {
                    None if self.spool.is_none() => {
                        verbatim::header(self.spelling.insert(spelling), columns)
                    }
                    Some(first) if is_alike(first) => Vec::new(),
                    _ => return Err(mixed(&file)),
                };
                [header, bytes]
                    .iter()
                    .try_for_each(|bytes| self.out.write_all(bytes))
                    .map_err(|cause| Error::write(path, cause))
            }
        }
    }

    fn finish(self, job: &JobContext) -> Result<()> {
        let Destination {
            path,
            format,
            columns,
            escape_formulas,
        } = self.destination;
        if self.spelling.is_some() || *format == Format::Text {
            return Ok(());
        }
        let mut table = self
            .spool
            .map_or_else(|| Spool::new(path, columns.clone()), Ok)?
            .finish(job)?;
        match format {
            Format::Csv => delimited::write(&mut table, b',', *escape_formulas, self.out),
            Format::Tsv => delimited::write(&mut table, b'\t', *escape_formulas, self.out),
            #[cfg(feature = "xlsx")]
            Format::Xlsx => super::xlsx::write(&mut table, self.out),
            #[cfg(feature = "parquet")]
            Format::Parquet => super::parquet::write(&mut table, self.out),
            _ => json::write(&mut table, *format == Format::Json, self.out),
        }
    }
}
