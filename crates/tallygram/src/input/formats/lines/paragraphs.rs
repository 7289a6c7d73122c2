//! Plain text as prose: the lines between blank ones are a row.

use memchr::memchr_iter;

use crate::input::columns::BreakTest;
use crate::input::files::{Chunks, utf8};
use crate::input::formats::reader::UnparsedBlock;
use crate::input::rows::Cell;
use crate::{Place, Result};

/// So that a text without blank lines streams too, a row of this size ends with its next sentence
/// that ends a line.
const LONG_PARAGRAPH_BYTES: usize = 64 << 10;
/// If none does, it ends with the line that brings it to this size.
const LONGEST_PARAGRAPH_BYTES: usize = 1 << 20;

pub(super) fn next_paragraphs(
    chunks: &mut Chunks,
    is_break: BreakTest,
) -> Result<Option<UnparsedBlock>> {
    let mut ends = Vec::new();
    let chunk = chunks.next(|bytes, ended| {
        ends = row_ends(bytes, ended, is_break);
        ends.last().copied().unwrap_or(0)
    })?;
    let Some(chunk) = chunk else {
        return Ok(None);
    };
    Ok(Some(Box::new(move |rows| {
        let mut line = chunk.line;
        let mut start = 0;
        for end in ends {
            let bytes = &chunk.bytes[start..end];
            match utf8(bytes, rows.file(), line).map(str::trim_end) {
                Ok("") => {}
                Ok(text) => rows.push(Place::Line(line), |_| Cell::Text(text)),
                Err(error) => rows.reject_with(error),
            }
            line += memchr_iter(b'\n', bytes).count() as u64;
            start = end;
        }
    })))
}

/// Where each whole row ends in `bytes`, which start with one. A row's end depends only on the text
/// from its start, and never on how much has been read.
fn row_ends(bytes: &[u8], ended: bool, is_break: BreakTest) -> Vec<usize> {
    let mut ends = Vec::new();
    let mut row_start = 0;
    let mut line_start = 0;
    for line_feed in memchr_iter(b'\n', bytes) {
        let line = &bytes[line_start..line_feed];
        if line_start - row_start >= LONG_PARAGRAPH_BYTES
            && is_break(&bytes[row_start..line_start], line)
        {
            ends.push(line_start);
            row_start = line_start;
        }
        line_start = line_feed + 1;
        if line.trim_ascii().is_empty() || line_start - row_start >= LONGEST_PARAGRAPH_BYTES {
            ends.push(line_start);
            row_start = line_start;
        }
    }
    if ended && row_start < bytes.len() {
        ends.push(bytes.len());
    }
    ends
}
