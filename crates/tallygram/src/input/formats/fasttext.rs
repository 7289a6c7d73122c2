//! fastText's training format: each word of a line that starts with `__label__` is a label.

use super::lines::{NO_LABELS, next_lines};
use crate::Result;
use crate::input::cell::Cell;
use crate::input::chunks::Chunks;
use crate::input::options::Format;
use crate::input::reader::{Block, Layout, Reader};
use crate::input::rows::{Plan, Spelling};

const PREFIX: &str = "__label__";

pub(crate) struct FastText {
    chunks: Chunks,
    has_labels: bool,
}

impl FastText {
    pub fn open(mut chunks: Chunks) -> Result<Self> {
        let has_labels =
            is_labelled(chunks.first_line()?) || is_labelled(chunks.sample(1 << 20)?.0);
        Ok(Self { chunks, has_labels })
    }
}

/// Whether a word of `text` starts with the prefix.
pub(crate) fn is_labelled(text: &[u8]) -> bool {
    memchr::memmem::find_iter(text, PREFIX).any(|at| at == 0 || text[at - 1].is_ascii_whitespace())
}

impl Reader for FastText {
    fn layout(&self) -> Layout {
        match self.has_labels {
            true => Layout::fixed(&["text", "label"]),
            false => Layout {
                label_advice: Some(NO_LABELS),
                ..Layout::fixed(&["text"])
            },
        }
    }

    fn spelling(&self) -> Spelling {
        Spelling {
            format: Some(Format::Text),
            ..Spelling::default()
        }
    }

    fn next_block(&mut self, _: &Plan) -> Result<Option<Block>> {
        let mut text = String::new();
        next_lines(&mut self.chunks, move |rows, place, line| {
            let labels = separate(line, &mut text);
            let list = if labels.len() > 1 {
                serde_json::to_string(&labels).ok()
            } else {
                None
            };
            let label = match (&list, labels.first()) {
                (Some(list), _) => Cell::Nested(list.as_str()),
                (None, Some(label)) => Cell::Text(*label),
                (None, None) => Cell::Missing,
            };
            rows.push(place, |column| {
                [Cell::Text(text.trim_ascii()), label][column]
            });
        })
    }
}

/// Returns a line's labels, and leaves the rest of it in `text`.
fn separate<'a>(line: &'a str, text: &mut String) -> Vec<&'a str> {
    text.clear();
    let mut labels = Vec::new();
    for word in line.split_inclusive(|c: char| c.is_ascii_whitespace()) {
        match word.strip_prefix(PREFIX) {
            Some(label) => labels.push(label.trim_ascii()),
            None => text.push_str(word),
        }
    }
    labels
}
