//! JSON Lines, JSON arrays, and objects written one after another.
//!
//! `framing` finds the rows where line ends do not, `sample` finds the columns in the first rows,
//! and `row` takes the wanted ones out of each. `syntax_error` words what is wrong with a row.

mod framing;
mod row;
mod sample;
mod syntax_error;

use serde::de::IgnoredAny;

use self::framing::{FramedRows, Framing};
pub(super) use self::row::JsonRowParser;
pub(super) use self::sample::sample_json_row;
use super::lines::next_lines;
use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::input::columns::{InputColumns, SAMPLE_ROWS, SampledColumn};
use crate::input::files::{CHUNK_BYTES, Chunk, Chunks, count_lines, utf8, whole_lines};
use crate::input::options::Format;
use crate::input::rows::{RowPlan, RowSyntax, Rows};
use crate::{Error, Place, Result};

/// By how much the sample grows while it holds no whole row.
const SAMPLE_GROWTH: usize = 4;

struct JsonReader {
    chunks: Chunks,
    /// `None` for JSON Lines, where line ends tell the rows apart.
    framing: Option<Framing>,
    columns: Vec<SampledColumn>,
    /// Whether the columns come from a full sample, and not from the first row alone.
    is_sampled: bool,
}

/// The name promises JSON Lines, but the first line has the last word.
pub(super) fn open_json_lines(mut chunks: Chunks, _: &ReaderSetup<'_>) -> Result<BoxedReader> {
    let first_line = chunks.first_line()?;
    let rows_span_lines = first_line.starts_with(b"[") || first_line == b"{";
    open(chunks, rows_span_lines)
}

/// Many files of JSON Lines are named `.json`.
pub(super) fn open_json(mut chunks: Chunks, _: &ReaderSetup<'_>) -> Result<BoxedReader> {
    let rows_span_lines = !is_json_object(chunks.first_line()?);
    open(chunks, rows_span_lines)
}

fn open(chunks: Chunks, rows_span_lines: bool) -> Result<BoxedReader> {
    let mut reader = JsonReader {
        chunks,
        framing: rows_span_lines.then(Framing::default),
        columns: Vec::new(),
        is_sampled: false,
    };
    // A pipe's second row may be long in coming, and its first is usually enough.
    if reader.chunks.is_pipe && !rows_span_lines {
        sample_json_row(reader.chunks.first_line()?, &mut reader.columns);
    }
    if reader.columns.is_empty() {
        reader.look_further()?;
    }
    Ok(Box::new(reader))
}

pub(crate) fn is_json_object(line: &[u8]) -> bool {
    line.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(line).is_ok()
}

impl FormatReader for JsonReader {
    fn columns(&self) -> InputColumns {
        InputColumns::found(self.columns.clone())
    }

    fn syntax(&self) -> RowSyntax {
        match self.framing {
            Some(_) => RowSyntax::default(),
            None => RowSyntax::of_lines(Format::JsonLines),
        }
    }

    fn look_further(&mut self) -> Result<bool> {
        if self.is_sampled {
            return Ok(false);
        }
        self.is_sampled = true;
        self.columns.clear();
        let mut size = CHUNK_BYTES;
        loop {
            let (bytes, ended) = self.chunks.sample(size)?;
            let rows = match self.framing {
                Some(framing) => framing.first_rows(bytes, ended),
                None => filled_lines(bytes, ended),
            };
            for row in rows.iter().take(SAMPLE_ROWS) {
                sample_json_row(row, &mut self.columns);
            }
            // Without columns no row can be read, and reading then names the first one's fault.
            if ended || !rows.is_empty() {
                return Ok(true);
            }
            size *= SAMPLE_GROWTH;
        }
    }

    fn next_block(&mut self, plan: &RowPlan) -> Result<Option<UnparsedBlock>> {
        let mut parser = JsonRowParser::new(plan);
        let Some(framing) = &mut self.framing else {
            return next_lines(&mut self.chunks, move |rows, place, line| {
                if !line.trim_ascii().is_empty() {
                    parser.add(line, place, rows);
                }
            });
        };
        let framed = self
            .chunks
            .look(|bytes, ended| framing.next_rows(bytes, ended))?;
        let chunk = self.chunks.take(framed.length);
        if let Some(problem) = framed.problem {
            let place = Place::Line(chunk.line + count_lines(&chunk.bytes));
            return Err(Error::malformed(&self.chunks.name, place, problem));
        }
        if framed.length == 0 {
            return Ok(None);
        }
        Ok(Some(Box::new(move |rows| {
            add_framed_rows(rows, &chunk, framed, &mut parser);
        })))
    }
}

fn filled_lines(bytes: &[u8], ended: bool) -> Vec<&[u8]> {
    let lines = bytes[..whole_lines(bytes, ended)].split(|&byte| byte == b'\n');
    lines.filter(|line| !line.trim_ascii().is_empty()).collect()
}

fn add_framed_rows(rows: &mut Rows, chunk: &Chunk, framed: FramedRows, parser: &mut JsonRowParser) {
    let mut line = chunk.line;
    let mut previous_start = 0;
    for span in framed.spans {
        line += count_lines(&chunk.bytes[previous_start..span.start]);
        previous_start = span.start;
        match utf8(&chunk.bytes[span], rows.file(), line) {
            Ok(json) => parser.add(json, Place::Line(line), rows),
            Err(error) => rows.reject_with(error),
        }
    }
}
