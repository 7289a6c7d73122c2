//! Holds rows on disk until all their columns are known.
//!
//! A JSON field may first appear in the last row, and several inputs may differ, but a table's
//! header comes first and the new columns' names must differ from all others. So each row waits in
//! a nameless file, as a line with its JSON object, a tab, and the array of its results.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;

use super::values::{Column, Json, Kind, fields, free_name};
use crate::error::excerpt;
use crate::file::scratch_file;
use crate::input::Rows;
use crate::{Error, JobContext, Result};

/// One block of rows, prepared on any thread.
pub(crate) struct Part {
    lines: String,
    rows: u64,
    columns: IndexMap<String, Kind>,
    #[cfg(feature = "parquet")]
    typed: Option<arrow_array::RecordBatch>,
}

impl Part {
    /// Rows without results are left out, but still show their columns. `typed` asks to keep the
    /// types of Parquet input.
    #[cfg_attr(not(feature = "parquet"), allow(unused_variables))]
    pub fn new(rows: &Rows, results: &[Option<Value>], typed: bool) -> Self {
        let (mut lines, mut columns) = (String::new(), IndexMap::new());
        for (row, results) in results.iter().enumerate() {
            // Within JSON these characters can only be spacing.
            let object = rows.whole(row).replace(['\n', '\r', '\t'], " ");
            for (name, value) in fields(&object) {
                let kind = columns.entry(name).or_insert(Kind::Empty);
                *kind = kind.widen(Kind::of(value.get()));
            }
            results
                .iter()
                .for_each(|results| lines.extend([&object, "\t", &results.to_string(), "\n"]));
        }
        Self {
            lines,
            rows: results.iter().flatten().count() as u64,
            columns,
            #[cfg(feature = "parquet")]
            typed: typed
                .then(|| rows.typed((0..rows.len()).filter(|&row| results[row].is_some())))
                .flatten(),
        }
    }
}

pub(crate) struct Spool {
    path: PathBuf,
    file: File,
    rows: u64,
    columns: IndexMap<String, Kind>,
    results: Vec<Column>,
    #[cfg(feature = "parquet")]
    typed: super::typed::TypedRows,
}

/// The most columns in an output, which is also Excel's limit.
const COLUMN_LIMIT: usize = 16_384;

impl Spool {
    pub fn new(path: &Path, results: Vec<Column>) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            file: scratch_file(path)?,
            rows: 0,
            columns: IndexMap::new(),
            results,
            #[cfg(feature = "parquet")]
            typed: Default::default(),
        })
    }

    pub fn add(&mut self, part: Part) -> Result<()> {
        self.rows += part.rows;
        for (name, kind) in part.columns {
            let known = self.columns.entry(name).or_insert(Kind::Empty);
            *known = known.widen(kind);
        }
        if self.columns.len() + self.results.len() > COLUMN_LIMIT {
            return Err(Error::Limit {
                what: "columns",
                limit: COLUMN_LIMIT as u64,
                remedy: "put the varying fields into a nested object",
            });
        }
        #[cfg(feature = "parquet")]
        self.typed.add(part.typed, &self.path)?;
        self.file
            .write_all(part.lines.as_bytes())
            .map_err(|cause| Error::write(&self.path, cause))
    }

    pub fn finish(mut self, job: &JobContext) -> Result<Table> {
        self.file
            .rewind()
            .map_err(|cause| Error::write(&self.path, cause))?;
        // Spreadsheets and databases do not tell names apart by letter case.
        let is_taken = |name: &str| {
            self.columns
                .keys()
                .any(|other| other.trim().eq_ignore_ascii_case(name))
        };
        for result in self
            .results
            .iter_mut()
            .filter(|result| is_taken(&result.name))
        {
            let free = free_name(&result.name, is_taken);
            job.note(format!(
                "the input has a column {}, so the new one is {}",
                excerpt(&result.name),
                excerpt(&free)
            ));
            result.name = free;
        }
        job.stage("writing", Some(self.rows));
        Ok(Table {
            path: self.path,
            rows: self.rows,
            columns: self
                .columns
                .iter()
                .map(|(name, &kind)| Column::new(name, kind))
                .chain(self.results)
                .collect(),
            inputs: self.columns,
            lines: BufReader::with_capacity(1 << 16, self.file),
            job: job.clone(),
            #[cfg(feature = "parquet")]
            typed: self.typed,
        })
    }
}

/// All rows, ready to be written.
pub(crate) struct Table {
    pub path: PathBuf,
    pub rows: u64,
    /// The inputs' columns, and then the results'.
    pub columns: Vec<Column>,
    pub job: JobContext,
    inputs: IndexMap<String, Kind>,
    lines: BufReader<File>,
    #[cfg(feature = "parquet")]
    pub typed: super::typed::TypedRows,
}

impl Table {
    pub fn results(&self) -> &[Column] {
        &self.columns[self.inputs.len()..]
    }

    /// Reads the next row into `line`, and returns its JSON object and its results.
    pub fn next_object<'a>(
        &mut self,
        line: &'a mut String,
    ) -> Result<Option<(&'a str, Vec<Json<'a>>)>> {
        line.clear();
        self.lines
            .read_line(line)
            .map_err(|cause| Error::write(&self.path, cause))?;
        let Some((object, results)) = line.split_once('\t') else {
            return Ok(None);
        };
        let results: Vec<&RawValue> =
            serde_json::from_str(results).map_err(|cause| Error::write(&self.path, cause))?;
        self.job.advance(1);
        Ok(Some((
            object,
            results.into_iter().map(|value| Json(value.get())).collect(),
        )))
    }

    /// Reads the next row into `line`, and returns its value in each column.
    pub fn next_cells<'a>(&mut self, line: &'a mut String) -> Result<Option<Vec<Json<'a>>>> {
        let Some((object, results)) = self.next_object(line)? else {
            return Ok(None);
        };
        let mut cells = vec![Json("null"); self.inputs.len()];
        for (name, value) in fields(object) {
            cells[self.inputs.get_index_of(&name).unwrap_or_default()] = Json(value.get());
        }
        cells.extend(results);
        Ok(Some(cells))
    }
}
