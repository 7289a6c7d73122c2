//! Plain text: a line is a row.

use crate::input::cell::Cell;
use crate::input::chunks::{Chunks, utf8, whole_lines};
use crate::input::options::Format;
use crate::input::reader::{Block, Layout, Reader};
use crate::input::rows::{Plan, Rows, Spelling};
use crate::{Place, Result};

pub(crate) struct Lines(pub Chunks);

pub(crate) const NO_LABELS: &str = "this is read as plain text, which has no labels. Start each line \
    with a label such as __label__spam (fastText's format), or use a table (CSV, TSV, JSON Lines, JSON, \
    xlsx, Parquet) or a folder per class. If it is a table already, name the format, as in --format csv";

impl Reader for Lines {
    fn layout(&self) -> Layout {
        Layout {
            label_advice: Some(NO_LABELS),
            ..Layout::fixed(&["text"])
        }
    }

    fn spelling(&self) -> Spelling {
        Spelling {
            format: Some(Format::Text),
            ..Spelling::default()
        }
    }

    fn next_block(&mut self, _: &Plan) -> Result<Option<Block>> {
        next_lines(&mut self.0, |rows, place, line| {
            rows.push(place, |_| Cell::Text(line))
        })
    }
}

/// The next block of a format that has a row on each line.
pub(crate) fn next_lines(
    chunks: &mut Chunks,
    mut add: impl FnMut(&mut Rows, Place, &str) + Send + 'static,
) -> Result<Option<Block>> {
    let Some(chunk) = chunks.next(whole_lines)? else {
        return Ok(None);
    };
    Ok(Some(Box::new(move |rows| {
        let mut rest = &chunk.bytes[..];
        for (number, line) in chunk.lines() {
            let end = rest[line.len()..]
                .iter()
                .position(|&byte| byte == b'\n')
                .map_or(rest.len(), |at| line.len() + at + 1);
            let raw = rest.split_off(..end).unwrap_or_default();
            match utf8(line, rows.file(), number) {
                Ok(line) => rows.with_raw(raw, |rows| add(rows, Place::Line(number), line)),
                Err(error) => rows.bad.push(error),
            }
        }
    })))
}
