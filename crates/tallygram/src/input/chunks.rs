//! A stream decoded to UTF-8 and cut into chunks of whole rows.

use std::io::{self, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr};

use crate::file::Stream;
use crate::{Error, Place, Result};

/// The most bytes in one row.
pub(super) const ROW_LIMIT: usize = 256 << 20;
/// The usual size of a chunk: with its tokens it stays in one core's cache.
pub(super) const CHUNK_BYTES: usize = 128 << 10;

pub(crate) struct Chunks {
    pub name: String,
    pub is_pipe: bool,
    reader: Box<dyn Read + Send>,
    pending: Vec<u8>,
    ended: bool,
    /// The number of the line on which `pending` starts.
    line: u64,
    /// Whether lines end in a lone carriage return, as old Mac programs write them.
    lone_returns: bool,
}

pub(crate) struct Chunk {
    pub bytes: Vec<u8>,
    /// The number of the line on which `bytes` starts.
    pub line: u64,
}

pub(super) fn encoding_named(name: &str) -> Result<&'static Encoding> {
    let spellings = [
        name.to_owned(),
        name.replace('_', "-"),
        name.replace(['-', '_'], ""),
    ];
    let known = spellings
        .iter()
        .find_map(|name| Encoding::for_label_no_replacement(name.as_bytes()));
    known.ok_or_else(|| {
        Error::Setting(format!(
            "unknown encoding {name:?}; some known ones are windows-1252, utf-16le, shift_jis and gbk"
        ))
    })
}

impl Chunks {
    pub fn new(stream: Stream, encoding: Option<&str>) -> Result<Self> {
        // UTF-8 passes through unchecked, so that a bad byte can be reported with its line.
        let encoding = encoding.map(encoding_named).transpose()?;
        let decoder = DecodeReaderBytesBuilder::new()
            .encoding(encoding.filter(|&encoding| encoding != encoding_rs::UTF_8))
            .bom_override(true)
            .utf8_passthru(true)
            .strip_bom(true)
            .clone();
        let (name, is_pipe) = (stream.name.clone(), stream.is_pipe);
        let mut chunks = Self::undecoded(name, is_pipe, decoder.build(stream.into_reader()));
        chunks.lone_returns = chunks.look(|bytes, ended| match memchr(b'\n', bytes) {
            Some(_) => Some(false),
            None if ended || bytes.len() >= CHUNK_BYTES => Some(memchr(b'\r', bytes).is_some()),
            None => None,
        })?;
        chunks.unify_line_ends(0);
        Ok(chunks)
    }

    /// For formats that declare their own encoding.
    pub fn undecoded(name: String, is_pipe: bool, reader: impl Read + Send + 'static) -> Self {
        let reader = Box::new(reader);
        Self {
            name,
            is_pipe,
            reader,
            pending: Vec::new(),
            ended: false,
            line: 1,
            lone_returns: false,
        }
    }

    fn unify_line_ends(&mut self, from: usize) {
        if self.lone_returns {
            self.pending[from..]
                .iter_mut()
                .filter(|byte| **byte == b'\r')
                .for_each(|byte| *byte = b'\n');
        }
    }

    /// Reads more. One read is enough as a rule, so a pipe's rows are answered as they arrive; a
    /// long row doubles the buffer instead, so that it is not scanned over and over.
    fn fill(&mut self) -> Result<()> {
        let before = self.pending.len();
        if before > ROW_LIMIT {
            let problem = format!(
                "this row is longer than {} MB, which is the limit; look for an unclosed quote, or break the text into lines",
                ROW_LIMIT >> 20
            );
            return Err(Error::malformed(
                &self.name,
                Place::Line(self.line),
                problem,
            ));
        }
        let size = (before + before.max(CHUNK_BYTES)).min(ROW_LIMIT + 2);
        self.pending
            .try_reserve_exact(size - before)
            .map_err(|_| Error::Memory { bytes: size })?;
        self.pending.resize(size, 0);
        let (mut filled, is_long) = (before, before > 8 * CHUNK_BYTES);
        // A line end may end the row, but not so likely if the row is long and has had one before.
        let stops_at_line_end =
            self.is_pipe && !(is_long && self.pending[..before].contains(&b'\n'));
        while !self.ended && filled < size && (filled < before + 4 || !self.is_pipe || is_long) {
            match self.reader.read(&mut self.pending[filled..]) {
                Ok(read) => (filled, self.ended) = (filled + read, read == 0),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::read(&self.name, error)),
            }
            if stops_at_line_end && self.pending[before..filled].ends_with(b"\n") {
                break;
            }
        }
        self.pending.truncate(filled);
        self.unify_line_ends(before);
        Ok(())
    }

    /// Reads on until `decide` has an answer. It is given the unconsumed bytes and whether they are
    /// the last, in which case it must answer.
    pub fn look<T>(&mut self, mut decide: impl FnMut(&[u8], bool) -> Option<T>) -> Result<T> {
        loop {
            if let Some(answer) = decide(&self.pending, self.ended) {
                return Ok(answer);
            }
            assert!(!self.ended, "an answer is due at the end of the input");
            self.fill()?;
        }
    }

    /// The next `size` bytes, not consumed, and whether the input ends with them.
    pub fn sample(&mut self, size: usize) -> Result<(&[u8], bool)> {
        self.look(|bytes, ended| (ended || bytes.len() > size).then_some(()))?;
        Ok((
            &self.pending[..size.min(self.pending.len())],
            self.pending.len() <= size,
        ))
    }

    /// The first line that is not blank, or the start of a very long one; not consumed.
    pub fn first_line(&mut self) -> Result<&[u8]> {
        let range = self.look(|bytes, ended| {
            let start = bytes.len() - bytes.trim_ascii_start().len();
            let end = memchr(b'\n', &bytes[start..]).map(|length| start + length);
            end.or((ended || bytes.len() >= 8 * CHUNK_BYTES).then_some(bytes.len()))
                .map(|end| start..end)
        })?;
        Ok(self.pending[range].trim_ascii())
    }

    /// Consumes `length` bytes that have been looked at.
    pub fn take(&mut self, length: usize) -> Chunk {
        let rest = self.pending[length..].to_vec();
        let mut bytes = std::mem::replace(&mut self.pending, rest);
        bytes.truncate(length);
        let line = self.line;
        self.line += count_lines(&bytes);
        Chunk { bytes, line }
    }

    /// The next chunk. `cut` says how many of the bytes are whole rows, as [`whole_lines`] does.
    pub fn next(&mut self, mut cut: impl FnMut(&[u8], bool) -> usize) -> Result<Option<Chunk>> {
        let length =
            self.look(|bytes, ended| Some(cut(bytes, ended)).filter(|&n| n > 0 || ended))?;
        Ok((length > 0).then(|| self.take(length)))
    }
}

pub(crate) fn whole_lines(bytes: &[u8], ended: bool) -> usize {
    if ended {
        bytes.len()
    } else {
        memrchr(b'\n', bytes).map_or(0, |at| at + 1)
    }
}

pub(super) fn count_lines(bytes: &[u8]) -> u64 {
    memchr_iter(b'\n', bytes).count() as u64
}

impl Chunk {
    /// Each line's number and bytes, without its line end.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let unfinished = self.bytes.last().is_some_and(|&last| last != b'\n');
        let ends = memchr_iter(b'\n', &self.bytes).chain(unfinished.then_some(self.bytes.len()));
        let mut start = 0;
        (self.line..).zip(ends.map(move |end| {
            let line = &self.bytes[std::mem::replace(&mut start, end + 1)..end];
            line.strip_suffix(b"\r").unwrap_or(line)
        }))
    }
}

/// `bytes`, which start on `line` of `file`, as text.
pub(crate) fn utf8<'a>(bytes: &'a [u8], file: &str, line: u64) -> Result<&'a str> {
    simdutf8::compat::from_utf8(bytes).map_err(|error| {
        let at = error.valid_up_to();
        let problem = format!(
            "the byte 0x{:02X} is not UTF-8; name the file's encoding, such as --encoding windows-1252",
            bytes[at]
        );
        Error::malformed(file, Place::Line(line + count_lines(&bytes[..at])), problem)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    struct BlankLines;

    impl Read for BlankLines {
        fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
            let length = room.len().min(CHUNK_BYTES);
            room[..length].fill(b'\n');
            Ok(length)
        }
    }

    #[test]
    fn a_long_row_of_many_lines_in_a_pipe_is_not_scanned_over_and_over() {
        let (mut chunks, mut scanned) = (Chunks::undecoded("-".into(), true, BlankLines), 0);
        let length = chunks.look(|bytes, _| {
            scanned += bytes.len();
            Some(bytes.len()).filter(|&length| length > 100 * CHUNK_BYTES)
        });
        assert!(scanned < 3 * length.unwrap());
    }
}
