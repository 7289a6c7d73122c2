//! JSON Lines, JSON arrays, and objects written one after another.
//!
//! `lenient` makes standard JSON of what Python writes. Where a file is one object, `wrapper`,
//! `transpose` and `orients` find the rows in it. `framing` finds the rows where line ends do not,
//! `sample` finds the columns in the first rows, and `row` takes the wanted ones out of each, with
//! the help of `paths`. `syntax_error` words what is wrong with a row, and `editing` changes its text. `requests` reads the lines of
//! a program that waits for an answer to each.

mod editing;
mod framing;
mod lenient;
mod orients;
mod paths;
mod requests;
mod row;
mod sample;
mod syntax_error;
mod transpose;
mod wrapper;

use std::io::Cursor;
use std::ops::Range;

use serde::de::IgnoredAny;

pub(crate) use self::editing::with_edited_strings;
use self::framing::{FramedRows, Framing};
pub(crate) use self::lenient::standard_json;
use self::lenient::{members, value_length};
use self::orients::{are_numbered_rows, keyed_rows, split_rows};
pub(in crate::input) use self::requests::open_requests;
pub(super) use self::row::JsonRowParser;
pub(super) use self::sample::JsonSample;
use self::transpose::transposed;
use self::wrapper::Outline;
use super::lines::next_lines;
use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::input::columns::{InputColumns, SAMPLE_ROWS};
use crate::input::files::{CHUNK_BYTES, Chunk, Chunks, count_lines, utf8, whole_lines};
use crate::input::options::Format;
use crate::input::rows::{RowPlan, RowSyntax, Rows};
use crate::{Error, Place, Result};

/// By how much the sample grows while it holds no whole row.
const SAMPLE_GROWTH: usize = 4;

/// How far a column is sought that the first rows lack.
const DEEP_SAMPLE_BYTES: usize = 16 << 20;

struct JsonReader {
    chunks: Chunks,
    /// `None` for JSON Lines, where line ends tell the rows apart.
    framing: Option<Framing>,
    /// The keys under which the rows are, if the file is one object.
    row_path: Option<String>,
    sample: JsonSample,
    sample_size: SampleSize,
    /// The columns that were asked for by a path.
    asked_paths: Vec<String>,
}

#[derive(Clone, Copy)]
enum SampleSize {
    FirstRow,
    Usual,
    Deep,
}

/// The name promises JSON Lines, but the first line has the last word.
pub(super) fn open_json_lines(mut chunks: Chunks, setup: &ReaderSetup<'_>) -> Result<BoxedReader> {
    let first_line = chunks.first_line()?;
    if first_line.starts_with(b"[") || first_line == b"{" {
        return open_json(chunks, setup);
    }
    JsonReader::new(chunks, None, setup).start()
}

/// Many files of JSON Lines are named `.json`.
pub(super) fn open_json(mut chunks: Chunks, setup: &ReaderSetup<'_>) -> Result<BoxedReader> {
    if let Some((object, outline)) = sole_object(&mut chunks, setup)? {
        let name = chunks.name.clone();
        let (bytes, _) = chunks.sample(object.end)?;
        let entries = members(bytes, object);
        let lines = transposed(bytes, &entries, &setup.known_names)
            .or_else(|| split_rows(bytes, &entries))
            .or_else(|| keyed_rows(bytes, &entries, &setup.known_names));
        if let Some(lines) = lines {
            let lines = Chunks::undecoded(name, false, Cursor::new(lines));
            return JsonReader::new(lines, Some(Framing::default()), setup).start();
        }
        if let Some(list) = outline.row_list(&name, bytes, setup)? {
            chunks.take(list.start);
            let mut reader = JsonReader::new(chunks, Some(Framing::of_one_array()), setup);
            reader.row_path = Some(list.path);
            return reader.start();
        }
    }
    let rows_span_lines = !is_json_object(chunks.first_line()?);
    JsonReader::new(chunks, rows_span_lines.then(Framing::default), setup).start()
}

/// Where the object is that makes up the whole input, if one does and it is not evidently a row.
fn sole_object(
    chunks: &mut Chunks,
    setup: &ReaderSetup<'_>,
) -> Result<Option<(Range<usize>, Outline)>> {
    chunks.look(|bytes, ended| {
        let rest = bytes.trim_ascii_start();
        if rest.first().is_some_and(|&first| first != b'{') {
            return Some(None);
        }
        let Some(length) = value_length(rest) else {
            return ended.then_some(None);
        };
        if !rest[length..].trim_ascii().is_empty() {
            return Some(None);
        }
        let start = bytes.len() - rest.len();
        let object = start..start + length;
        let outline = Outline::of(bytes, object.clone());
        // A pipe's first row is not kept waiting for the second.
        if outline.is_row(setup) && !are_numbered_rows(bytes, &members(bytes, object.clone())) {
            return Some(None);
        }
        ended.then_some(Some((object, outline)))
    })
}

pub(crate) fn is_json_object(line: &[u8]) -> bool {
    let is_valid = |json: &[u8]| serde_json::from_slice::<IgnoredAny>(json).is_ok();
    let standard = || standard_json(&String::from_utf8_lossy(line));
    line.starts_with(b"{")
        && (is_valid(line) || standard().is_some_and(|json| is_valid(json.as_bytes())))
}

impl JsonReader {
    fn new(chunks: Chunks, framing: Option<Framing>, setup: &ReaderSetup<'_>) -> Self {
        Self {
            chunks,
            framing,
            row_path: None,
            sample: JsonSample::default(),
            sample_size: SampleSize::FirstRow,
            asked_paths: setup.known_names.paths().to_vec(),
        }
    }

    fn start(mut self) -> Result<BoxedReader> {
        // A pipe's second row may be long in coming, and its first is usually enough.
        if self.chunks.is_pipe && self.framing.is_none() {
            self.sample.add_row(self.chunks.first_line()?);
        }
        if self.sample.is_empty() {
            self.look_further()?;
        }
        Ok(Box::new(self))
    }

    /// Samples at most `most_rows` of the rows in the next `size` bytes, or else the first row.
    fn take_sample(&mut self, mut size: usize, most_rows: usize) -> Result<()> {
        self.sample = JsonSample::default();
        loop {
            let (bytes, ended) = self.chunks.sample(size)?;
            let rows = match self.framing {
                Some(framing) => framing.first_rows(bytes, ended),
                None => filled_lines(bytes, ended),
            };
            for row in rows.iter().take(most_rows) {
                self.sample.add_row(row);
            }
            // Without columns no row can be read, and reading then names the first one's fault.
            if ended || !rows.is_empty() {
                return Ok(());
            }
            size *= SAMPLE_GROWTH;
        }
    }
}

impl FormatReader for JsonReader {
    fn columns(&self) -> InputColumns {
        InputColumns {
            row_path: self.row_path.clone(),
            ..self.sample.columns(&self.asked_paths)
        }
    }

    fn syntax(&self) -> RowSyntax {
        match self.framing {
            Some(_) => RowSyntax::default(),
            None => RowSyntax::of_lines(Format::JsonLines),
        }
    }

    fn look_further(&mut self) -> Result<bool> {
        match self.sample_size {
            SampleSize::FirstRow => {
                self.sample_size = SampleSize::Usual;
                self.take_sample(CHUNK_BYTES, SAMPLE_ROWS)?;
            }
            SampleSize::Usual if !self.chunks.is_pipe => {
                self.sample_size = SampleSize::Deep;
                self.take_sample(DEEP_SAMPLE_BYTES, usize::MAX)?;
            }
            SampleSize::Usual | SampleSize::Deep => return Ok(false),
        }
        Ok(true)
    }

    fn next_block(&mut self, plan: &RowPlan) -> Result<Option<UnparsedBlock>> {
        let mut parser = JsonRowParser::new(plan);
        let Some(framing) = &mut self.framing else {
            return next_lines(&mut self.chunks, move |rows, place, line| {
                parser.add_line(line, place, rows);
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
