//! JSON Lines, JSON arrays, and objects written one after another.

use std::ops::Range;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::json_row::{RowParser, describe};
use super::lines::next_lines;
use crate::input::chunks::{Chunks, count_lines, utf8, whole_lines};
use crate::input::options::Format;
use crate::input::reader::{Block, Column, Layout, Reader, SAMPLE_ROWS};
use crate::input::rows::{Plan, Spelling};
use crate::{Error, Place, Result};

pub(crate) struct Json {
    chunks: Chunks,
    /// `None` for JSON Lines, where line ends tell the rows apart.
    framing: Option<Framing>,
    columns: Vec<Column>,
    sampled: bool,
}

/// Where the reader stands in a file whose rows may span lines.
#[derive(Clone, Copy, Default)]
struct Framing {
    in_array: bool,
}

enum Step {
    Value(Range<usize>),
    /// There is nothing but punctuation up to this offset, and more input is needed.
    Wait(usize),
    Broken(usize, String),
}

impl Framing {
    fn step(&mut self, bytes: &[u8], mut at: usize, ended: bool) -> Step {
        loop {
            match bytes.get(at) {
                None if ended && self.in_array => {
                    return Step::Broken(
                        at,
                        "the array is never closed: the file seems cut off".into(),
                    );
                }
                None => return Step::Wait(at),
                Some(b'[') if !self.in_array => self.in_array = true,
                Some(b']') if self.in_array => self.in_array = false,
                Some(b' ' | b'\t' | b'\r' | b'\n' | b',') => {}
                Some(_) => break,
            }
            at += 1;
        }
        let mut values =
            serde_json::Deserializer::from_slice(&bytes[at..]).into_iter::<IgnoredAny>();
        match values.next() {
            Some(Ok(_)) => Step::Value(at..at + values.byte_offset()),
            Some(Err(error)) if ended || !error.is_eof() => {
                let mut lines = bytes[at..].split_inclusive(|&byte| byte == b'\n');
                let before: usize = lines
                    .by_ref()
                    .take(error.line().saturating_sub(1))
                    .map(<[u8]>::len)
                    .sum();
                Step::Broken(at + before, describe(&error))
            }
            _ => Step::Wait(at),
        }
    }
}

impl Json {
    /// `lines` says whether the name promises JSON Lines; the first line has the last word.
    pub fn open(mut chunks: Chunks, lines: bool) -> Result<Self> {
        let first = chunks.first_line()?;
        let by_line = is_object(first) || lines && !first.starts_with(b"[") && first != b"{";
        let framing = (!by_line).then(Framing::default);
        let mut reader = Self {
            chunks,
            framing,
            columns: Vec::new(),
            sampled: false,
        };
        // A pipe's second row may be long in coming, and its first is usually enough.
        if reader.chunks.is_pipe && by_line {
            note_columns(reader.chunks.first_line()?, &mut reader.columns);
        }
        if reader.columns.is_empty() {
            reader.look_further()?;
        }
        Ok(reader)
    }
}

pub(crate) fn is_object(line: &[u8]) -> bool {
    line.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(line).is_ok()
}

/// Adds a row's fields, nested ones by their path, to `columns`.
pub(crate) fn note_columns(row: &[u8], columns: &mut Vec<Column>) {
    fn note(path: String, value: &Value, columns: &mut Vec<Column>) {
        if let Value::Object(fields) = value {
            for (key, value) in fields {
                note(
                    if path.is_empty() {
                        key.clone()
                    } else {
                        format!("{path}.{key}")
                    },
                    value,
                    columns,
                );
            }
        } else if !path.is_empty() {
            let same = |column: &Column| {
                column
                    .name
                    .as_ref()
                    .is_some_and(|name| name.eq_ignore_ascii_case(&path))
            };
            let at = columns.iter().position(same).unwrap_or(columns.len());
            // Objects keyed by ids would otherwise make a column of every id.
            if at == columns.len() && (at < 1000 || at < 16_384 && !path.contains('.')) {
                columns.push(Column {
                    name: Some(path),
                    samples: Vec::new(),
                });
            }
            let sample = match value {
                Value::Null => String::new(),
                Value::String(text) => text.chars().take(300).collect(),
                other => other.to_string(),
            };
            if let Some(column) = columns.get_mut(at).filter(|_| !sample.is_empty()) {
                column.samples.push(sample);
            }
        }
    }
    if let Ok(row) = serde_json::from_str(&String::from_utf8_lossy(row)) {
        note(String::new(), &row, columns);
    }
}

impl Reader for Json {
    fn layout(&self) -> Layout {
        Layout {
            columns: self.columns.clone(),
            ..Layout::default()
        }
    }

    fn spelling(&self) -> Spelling {
        Spelling {
            format: self.framing.is_none().then_some(Format::JsonLines),
            ..Spelling::default()
        }
    }

    fn look_further(&mut self) -> Result<bool> {
        if std::mem::replace(&mut self.sampled, true) {
            return Ok(false);
        }
        self.columns.clear();
        let mut size = 128 << 10;
        loop {
            let (bytes, ended) = self.chunks.sample(size)?;
            let mut rows: Vec<&[u8]> = Vec::new();
            if let Some(mut framing) = self.framing {
                let mut at = 0;
                while let Step::Value(span) = framing.step(bytes, at, ended) {
                    at = span.end;
                    rows.push(&bytes[span]);
                }
            } else {
                let lines = bytes[..whole_lines(bytes, ended)].split(|&byte| byte == b'\n');
                rows.extend(lines.filter(|line| !line.trim_ascii().is_empty()));
            }
            rows.iter()
                .take(SAMPLE_ROWS)
                .for_each(|row| note_columns(row, &mut self.columns));
            // Without columns no row can be read, and reading then names the first one's fault.
            if ended || !rows.is_empty() {
                return Ok(true);
            }
            size *= 4;
        }
    }

    fn next_block(&mut self, plan: &Plan) -> Result<Option<Block>> {
        let mut parser = RowParser::new(plan);
        let Some(framing) = &mut self.framing else {
            return next_lines(&mut self.chunks, move |rows, place, line| {
                if !line.trim_ascii().is_empty() {
                    parser.add(line, place, rows);
                }
            });
        };
        let mut spans = Vec::new();
        let (length, broken, ended) = self.chunks.look(|bytes, ended| {
            let (mut ahead, mut at) = (*framing, 0);
            let (length, broken) = loop {
                match ahead.step(bytes, at, ended) {
                    Step::Value(span) => {
                        at = span.end;
                        spans.push(span);
                    }
                    Step::Wait(length) => break (length, None),
                    // The rows before it go first, in case one of them is bad too.
                    Step::Broken(..) if at > 0 => break (at, None),
                    Step::Broken(length, problem) => break (length, Some(problem)),
                }
            };
            let done = length > 0 || ended || broken.is_some();
            *framing = if done { ahead } else { *framing };
            done.then_some((length, broken, ended && length == 0))
        })?;
        let chunk = self.chunks.take(length);
        if let Some(problem) = broken {
            let place = Place::Line(chunk.line + count_lines(&chunk.bytes));
            return Err(Error::malformed(&self.chunks.name, place, problem));
        }
        Ok((!ended).then(|| -> Block {
            Box::new(move |rows| {
                let (mut line, mut counted) = (chunk.line, 0);
                for span in spans {
                    line += count_lines(
                        &chunk.bytes[std::mem::replace(&mut counted, span.start)..span.start],
                    );
                    match utf8(&chunk.bytes[span], rows.file(), line) {
                        Ok(row) => parser.add(row, Place::Line(line), rows),
                        Err(error) => rows.bad.push(error),
                    }
                }
            })
        }))
    }
}
