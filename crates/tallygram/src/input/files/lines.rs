//! Lines within bytes that have been read.

use memchr::{memchr_iter, memrchr};

use super::decode::failed_encoding;
use crate::{Error, Place, Result, Setting};

/// The bytes of some whole rows.
pub(crate) struct Chunk {
    pub bytes: Vec<u8>,
    /// The number of the line on which `bytes` starts.
    pub line: u64,
}

impl Chunk {
    /// Each line's number and bytes, without its line end.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let is_unfinished = self.bytes.last().is_some_and(|&last| last != b'\n');
        let unfinished_end = is_unfinished.then_some(self.bytes.len());
        let ends = memchr_iter(b'\n', &self.bytes).chain(unfinished_end);
        let mut start = 0;
        let lines = ends.map(move |end| {
            let line = &self.bytes[start..end];
            start = end + 1;
            line.strip_suffix(b"\r").unwrap_or(line)
        });
        (self.line..).zip(lines)
    }
}

/// How many of `bytes` are whole lines. If the input has `ended`, its last line needs no line end.
pub(crate) fn whole_lines(bytes: &[u8], ended: bool) -> usize {
    if ended {
        bytes.len()
    } else {
        memrchr(b'\n', bytes).map_or(0, |line_end| line_end + 1)
    }
}

/// How many line feeds there are.
pub(crate) fn count_lines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

/// `bytes`, which start on `line` of `file`, as text.
pub(crate) fn utf8<'a>(bytes: &'a [u8], file: &str, line: u64) -> Result<&'a str> {
    simdutf8::compat::from_utf8(bytes).map_err(|error| {
        let (valid, invalid) = bytes.split_at(error.valid_up_to());
        let problem = match failed_encoding(invalid) {
            Some(encoding) => format!(
                "some bytes here are not {encoding}; the file is damaged, or has another encoding"
            ),
            None => format!(
                "the byte 0x{:02X} is not UTF-8; name the file's encoding, such as {} windows-1252",
                invalid[0],
                Setting::Encoding
            ),
        };
        Error::malformed(file, Place::Line(line + count_lines(valid)), problem)
    })
}
