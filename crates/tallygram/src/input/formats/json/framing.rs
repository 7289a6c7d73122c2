//! Finds where each row starts and ends, in JSON whose rows may span lines.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::lenient::value_length;
use super::syntax_error::describe;

/// Where the reader stands between two rows.
#[derive(Clone, Copy, Default)]
pub(super) struct Framing {
    is_in_array: bool,
    /// Whether the rows are one array, and what follows that is to be passed over.
    has_one_array: bool,
    is_past_array: bool,
}

/// The whole rows at the start of some bytes.
pub(super) struct FramedRows {
    pub spans: Vec<Range<usize>>,
    /// How many of the bytes are dealt with. Without a problem, it is 0 only at the end of the input.
    pub length: usize,
    /// What is wrong after so many bytes. There are no rows then.
    pub problem: Option<String>,
}

enum Frame {
    Row(Range<usize>),
    /// There is nothing but punctuation up to this offset, and more input is needed.
    Unfinished(usize),
    Broken {
        offset: usize,
        problem: String,
    },
}

impl Framing {
    /// For an input that starts with an array of rows, and goes on with the object around it.
    pub fn of_one_array() -> Self {
        Self {
            has_one_array: true,
            ..Self::default()
        }
    }

    /// The rows at the start of `bytes`, up to any fault, without moving past them.
    pub fn first_rows(mut self, bytes: &[u8], ended: bool) -> Vec<&[u8]> {
        let mut rows = Vec::new();
        let mut start = 0;
        while let Frame::Row(span) = self.next_frame(bytes, start, ended) {
            start = span.end;
            rows.push(&bytes[span]);
        }
        rows
    }

    /// Moves past the rows at the start of `bytes`; `None` if more input is needed first.
    pub fn next_rows(&mut self, bytes: &[u8], ended: bool) -> Option<FramedRows> {
        let mut framed = FramedRows {
            spans: Vec::new(),
            length: 0,
            problem: None,
        };
        loop {
            match self.next_frame(bytes, framed.length, ended) {
                Frame::Row(span) => {
                    framed.length = span.end;
                    framed.spans.push(span);
                }
                Frame::Unfinished(offset) => {
                    framed.length = offset;
                    return (offset > 0 || ended).then_some(framed);
                }
                Frame::Broken { offset, problem } => {
                    // The rows before it go first, in case one of them is bad too.
                    if framed.spans.is_empty() {
                        framed.length = offset;
                        framed.problem = Some(problem);
                    }
                    return Some(framed);
                }
            }
        }
    }

    fn next_frame(&mut self, bytes: &[u8], from: usize, ended: bool) -> Frame {
        let start = self.skip_punctuation(bytes, from);
        let rest = &bytes[start..];
        if rest.is_empty() && ended && self.is_in_array {
            return Frame::Broken {
                offset: start,
                problem: "the array is never closed: the file seems cut off".into(),
            };
        }
        let mut values = serde_json::Deserializer::from_slice(rest).into_iter::<IgnoredAny>();
        match values.next() {
            Some(Ok(_)) => Frame::Row(start..start + values.byte_offset()),
            Some(Err(error)) if ended || !error.is_eof() => {
                let line_start = start_of_line(rest, error.line());
                let culprit = rest.get(line_start + error.column().saturating_sub(1));
                // The row's parser takes NaN and Infinity, and reports anything else.
                let may_be_number = matches!(culprit, Some(b'N' | b'I'));
                match may_be_number.then(|| value_length(rest)) {
                    Some(Some(length)) => Frame::Row(start..start + length),
                    Some(None) if !ended => Frame::Unfinished(start),
                    _ => Frame::Broken {
                        offset: start + line_start,
                        problem: describe(&error, &rest[line_start..]),
                    },
                }
            }
            Some(Err(_)) | None => Frame::Unfinished(start),
        }
    }

    /// The offset of the next value, or of the end of `bytes`.
    fn skip_punctuation(&mut self, bytes: &[u8], mut offset: usize) -> usize {
        while !self.is_past_array {
            match bytes.get(offset) {
                Some(b'[') if !self.is_in_array => self.is_in_array = true,
                Some(b']') if self.is_in_array => {
                    self.is_in_array = false;
                    self.is_past_array = self.has_one_array;
                }
                Some(b' ' | b'\t' | b'\r' | b'\n' | b',') => {}
                _ => return offset,
            }
            offset += 1;
        }
        bytes.len()
    }
}

/// The offset of the line with this number, counted from 1.
fn start_of_line(bytes: &[u8], number: usize) -> usize {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    lines.take(number.saturating_sub(1)).map(<[u8]>::len).sum()
}
