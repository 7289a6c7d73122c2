//! CSV and TSV.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::dialect::{COLUMN_LIMIT, Dialect, Field, Split, sniff};
use crate::error::counted;
use crate::input::cell::Cell;
use crate::input::chunks::{Chunk, Chunks, count_lines, utf8};
use crate::input::columns::header;
use crate::input::columns::roles::KnownNames;
use crate::input::options::{Format, ReadOptions};
use crate::input::reader::{Block, Layout, Reader};
use crate::input::rows::{Plan, Rows, Spelling};
use crate::{Error, JobContext, Place, Result};

pub(crate) struct Delimited {
    chunks: Chunks,
    shape: Arc<Shape>,
    spelling: Spelling,
}

struct Shape {
    dialect: Dialect,
    layout: Layout,
    /// Every row must have this many cells: up to the last column that has a name.
    least_width: usize,
    has_header: bool,
}

/// A row's bytes, and its fields or what is wrong with it.
type Record = (Range<usize>, Result<Range<usize>, &'static str>);

impl Delimited {
    pub fn open(
        mut chunks: Chunks,
        usual: u8,
        options: &ReadOptions,
        known: &KnownNames,
        job: &JobContext,
    ) -> Result<Self> {
        // Excel's way to declare the separator.
        let declared = match chunks.first_line()? {
            [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] if separator.is_ascii() => {
                Some(*separator)
            }
            line if line.eq_ignore_ascii_case(b"sep=") => Some(b'\t'),
            _ => None,
        };
        if declared.is_some() {
            chunks.next(|bytes, _| {
                bytes
                    .iter()
                    .position(|&byte| byte == b'=')
                    .map_or(0, |at| bytes.len().min(at + 2))
            })?;
        }
        let mut size = 256 << 10;
        let sample = loop {
            let (bytes, ended) = chunks.sample(size)?;
            // Splitting a very long row four ways would take several times its size in memory.
            if ended || count_lines(bytes) > 2 {
                let sample = sniff(
                    bytes,
                    ended,
                    options.separator.or(declared),
                    usual,
                    options.quote,
                    known,
                );
                if ended || sample.grid.len() > 1 || !sample.grid.is_empty() && size > 1 << 20 {
                    break sample;
                }
            } else if size > 1 << 20
                && let Some(end) = memchr::memrchr(b'\n', bytes)
            {
                break sniff(
                    &bytes[..=end],
                    false,
                    options.separator.or(declared),
                    usual,
                    options.quote,
                    known,
                );
            }
            size *= 4;
        };
        let heading = header::find(&chunks.name, &sample.grid, known, options.header, job)?;
        let format = Some(if usual == b'\t' {
            Format::Tsv
        } else {
            Format::Csv
        });
        let mut spelling = Spelling {
            format,
            separator: sample.dialect.separator,
            header: String::new(),
        };
        if let Some(last) = heading.rows.checked_sub(1) {
            let start = last.checked_sub(1).map_or(0, |title| sample.ends[title]);
            spelling.header =
                String::from_utf8_lossy(&chunks.take(sample.ends[last]).bytes[start..])
                    .trim_start_matches(['\r', '\n'])
                    .into();
        }
        let columns = &heading.layout.columns;
        if columns.len() > COLUMN_LIMIT {
            return Err(Error::unusable(
                &chunks.name,
                format!("it has more than {COLUMN_LIMIT} columns, which is the limit"),
            ));
        }
        let has_header = heading.rows > 0;
        let needed = columns.iter().rposition(|column| match has_header {
            true => column.name.is_some(),
            false => !column.samples.is_empty(),
        });
        let least_width = needed.map_or(0, |last| last + 1);
        let shape = Shape {
            dialect: sample.dialect,
            layout: heading.layout,
            least_width,
            has_header,
        };
        Ok(Self {
            chunks,
            shape: Arc::new(shape),
            spelling,
        })
    }
}

impl Reader for Delimited {
    fn layout(&self) -> Layout {
        self.shape.layout.clone()
    }

    fn spelling(&self) -> Spelling {
        self.spelling.clone()
    }

    fn next_block(&mut self, _: &Plan) -> Result<Option<Block>> {
        let shape = Arc::clone(&self.shape);
        let (mut fields, mut records) = (Vec::new(), Vec::<Record>::new());
        let chunk = self.chunks.next(|bytes, ended| {
            let mut at = 0;
            while at < bytes.len() {
                let first = fields.len();
                let (end, outcome) = match shape.dialect.split(
                    bytes,
                    at,
                    ended,
                    shape.layout.columns.len(),
                    &mut fields,
                ) {
                    Split::Row(end) => (end, Ok(first..fields.len())),
                    Split::Malformed(end, problem) => (end, Err(problem)),
                    Split::Unfinished => break,
                };
                records.push((at..end, outcome));
                at = end;
            }
            at
        })?;
        Ok(chunk.map(|chunk| -> Block {
            Box::new(move |rows| shape.parse(&chunk, &records, &fields, rows))
        }))
    }
}

impl Shape {
    fn parse(&self, chunk: &Chunk, records: &[Record], fields: &[Field], rows: &mut Rows) {
        let mut next_line = chunk.line;
        let mut cells: Vec<Cow<'_, str>> = Vec::new();
        for (span, outcome) in records {
            let bytes = &chunk.bytes[span.clone()];
            let line = next_line;
            next_line += count_lines(bytes);
            let text = match utf8(bytes, rows.file(), line) {
                Ok(text) => text,
                Err(error) => {
                    rows.bad.push(error);
                    continue;
                }
            };
            match outcome {
                Ok(range) => {
                    cells.clear();
                    cells.extend(fields[range.clone()].iter().map(|field| {
                        let cell =
                            &text[field.bytes.start - span.start..field.bytes.end - span.start];
                        self.dialect.unescape(cell, field.quoted)
                    }));
                    // In a table of one column, only quotes tell an empty text from an empty row.
                    let is_quoted_text = self.least_width == 1 && fields[range.start].quoted;
                    rows.with_raw(bytes, |rows| {
                        self.add(&cells, is_quoted_text, Place::Line(line), rows)
                    });
                }
                Err(problem) => rows.reject(
                    Place::Line(line),
                    format!(
                        "{problem}; if quotes are ordinary text in this file, pass --quote none"
                    ),
                ),
            }
        }
    }

    fn add(&self, cells: &[Cow<'_, str>], keep_empty: bool, place: Place, rows: &mut Rows) {
        let columns = &self.layout.columns;
        let used = cells
            .iter()
            .rposition(|cell| !cell.trim().is_empty())
            .map_or(0, |last| last + 1);
        // Files joined end to end bring their header along.
        let is_header = used > 1
            && used == self.least_width
            && cells.iter().zip(columns).all(|(cell, column)| {
                cell.trim().trim_start_matches('\u{FEFF}')
                    == column.name.as_deref().unwrap_or_default()
            });
        if is_header || used == 0 && !keep_empty {
            return;
        }
        if used > columns.len() || cells.len() < self.least_width {
            let separator = char::from(self.dialect.separator);
            let problem = format!(
                "this row has {} where the table has {}; a cell that holds {separator:?} or a line break must be in quotes",
                counted(cells.len() as u64, "cell"),
                self.least_width,
            );
            return rows.reject(place, problem);
        }
        rows.spilled += u64::from(
            self.has_header
                && used > self.least_width
                && !rows.plan.wanted().any(|c| c >= self.least_width),
        );
        rows.push(place, |column| {
            cells
                .get(column)
                .map_or(Cell::Missing, |cell| Cell::Text(&**cell))
        });
    }
}
