//! fastText's training format: each word of a line that starts with `__label__` is a label.

use memchr::memmem;

use super::lines::{next_lines, plain_text_columns};
use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::input::columns::InputColumns;
use crate::input::files::Chunks;
use crate::input::options::Format;
use crate::input::rows::{Cell, LABEL_PREFIX, RowPlan, RowSyntax, Rows};
use crate::{Place, Result};

/// A file without a label in so many bytes is taken to have none.
const LABEL_SEARCH_BYTES: usize = 1 << 20;

struct FastTextReader {
    chunks: Chunks,
    has_labels: bool,
}

pub(super) fn open(mut chunks: Chunks, setup: &ReaderSetup<'_>) -> Result<BoxedReader> {
    // The first line is tried by itself, so that a pipe need not send more.
    let mut has_labels = has_fasttext_label(chunks.first_line()?);
    if !has_labels && !setup.answers_each_row {
        let (start, _) = chunks.sample(LABEL_SEARCH_BYTES)?;
        has_labels = has_fasttext_label(start);
    }
    Ok(Box::new(FastTextReader { chunks, has_labels }))
}

/// Whether a word of `text` starts with the prefix.
pub(crate) fn has_fasttext_label(text: &[u8]) -> bool {
    let starts_word = |offset: usize| offset == 0 || text[offset - 1].is_ascii_whitespace();
    memmem::find_iter(text, LABEL_PREFIX).any(starts_word)
}

impl FormatReader for FastTextReader {
    fn columns(&self) -> InputColumns {
        if self.has_labels {
            InputColumns::fixed(&["text", "label"])
        } else {
            plain_text_columns()
        }
    }

    fn syntax(&self) -> RowSyntax {
        RowSyntax::of_lines(Format::Text)
    }

    fn next_block(&mut self, _: &RowPlan) -> Result<Option<UnparsedBlock>> {
        let mut text = String::new();
        next_lines(&mut self.chunks, move |rows, place, line| {
            add_line(rows, place, line, &mut text);
        })
    }
}

/// `text` is a buffer that one line leaves to the next.
fn add_line(rows: &mut Rows, place: Place, line: &str, text: &mut String) {
    text.clear();
    let mut labels = Vec::new();
    // Files joined end to end bring their byte order mark along.
    let line = line.strip_prefix('\u{FEFF}').unwrap_or(line);
    for word in line.split_inclusive(|c: char| c.is_ascii_whitespace()) {
        match word.strip_prefix(LABEL_PREFIX) {
            Some(label) => labels.push(label.trim_ascii()),
            None => text.push_str(word),
        }
    }
    // In a line pasted from a web page, even the space after the label may be a no-break space.
    if text.is_empty()
        && let Some(last) = labels.last_mut()
        && let Some((label, rest)) = last.split_once(char::is_whitespace)
    {
        *last = label;
        text.push_str(rest);
    }
    let list;
    let label = match labels[..] {
        [] => Cell::Missing,
        [label] => Cell::Text(label),
        _ => {
            list = serde_json::to_string(&labels).unwrap_or_default();
            Cell::Nested(list.as_str())
        }
    };
    let cells = [Cell::Text(text.trim_ascii()), label];
    rows.push(place, |column| cells[column]);
}
