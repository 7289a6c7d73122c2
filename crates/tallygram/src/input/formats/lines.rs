//! Plain text: a line is a row, unless the job asks for `paragraphs`.

mod paragraphs;

use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::input::columns::{BreakTest, InputColumns};
use crate::input::files::{Chunks, utf8, whole_lines};
use crate::input::options::Format;
use crate::input::rows::{Cell, RowPlan, RowSyntax, Rows};
use crate::{Place, Result, Setting};

struct LinesReader {
    chunks: Chunks,
    paragraphs: Option<BreakTest>,
}

pub(super) fn open(chunks: Chunks, setup: &ReaderSetup<'_>) -> Result<BoxedReader> {
    let paragraphs = setup.paragraphs;
    Ok(Box::new(LinesReader { chunks, paragraphs }))
}

impl FormatReader for LinesReader {
    fn columns(&self) -> InputColumns {
        plain_text_columns()
    }

    fn syntax(&self) -> RowSyntax {
        match self.paragraphs {
            Some(_) => RowSyntax::default(),
            None => RowSyntax::of_lines(Format::Text),
        }
    }

    fn next_block(&mut self, _: &RowPlan) -> Result<Option<UnparsedBlock>> {
        if let Some(is_break) = self.paragraphs {
            return paragraphs::next_paragraphs(&mut self.chunks, is_break);
        }
        next_lines(&mut self.chunks, |rows, place, line| {
            rows.push(place, |_| Cell::Text(line));
        })
    }
}

pub(super) fn plain_text_columns() -> InputColumns {
    let advice = format!(
        "this is read as plain text, which has no labels. Start each line with a label such as \
         __label__spam (fastText's format), or use a table (CSV, TSV, JSON Lines, JSON, xlsx, \
         Parquet) or a folder per class. If it is a table already, name the format, as in {} csv",
        Setting::Format
    );
    InputColumns::fixed_without_labels(&["text"], advice)
}

/// The next block of a format that has a row on each line. `add` gets each line without its end.
pub(super) fn next_lines(
    chunks: &mut Chunks,
    mut add: impl FnMut(&mut Rows, Place, &str) + Send + 'static,
) -> Result<Option<UnparsedBlock>> {
    let Some(chunk) = chunks.next(whole_lines)? else {
        return Ok(None);
    };
    Ok(Some(Box::new(move |rows| {
        let mut rest = &chunk.bytes[..];
        for (number, line) in chunk.lines() {
            let raw = take_raw_line(&mut rest, line.len());
            match utf8(line, rows.file(), number) {
                Ok(line) => rows.with_raw(raw, |rows| add(rows, Place::Line(number), line)),
                Err(error) => rows.reject_with(error),
            }
        }
    })))
}

/// Splits off the line of `length` bytes that starts `rest`, together with its line end.
#[inline]
fn take_raw_line<'a>(rest: &mut &'a [u8], length: usize) -> &'a [u8] {
    let end = match rest[length..].iter().position(|&byte| byte == b'\n') {
        Some(offset) => length + offset + 1,
        None => rest.len(),
    };
    rest.split_off(..end).unwrap_or_default()
}
