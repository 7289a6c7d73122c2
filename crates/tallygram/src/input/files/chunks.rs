//! A stream decoded to UTF-8 and cut into chunks of whole rows.

use std::io::{self, Read};

use memchr::{memchr, memrchr};

use super::decode::decoded;
use super::line_ends::{LineEnds, ends_first_line_with_return, ends_lines_with_returns};
use super::lines::{Chunk, count_lines};
use crate::file::Stream;
use crate::{Error, ErrorKind, JobContext, Place, Result, Setting};

/// The most bytes in one row.
pub(crate) const ROW_LIMIT: usize = 256 << 20;

/// About the memory that each byte of a long row takes, with its copies and its tokens.
const MEMORY_PER_ROW_BYTE: usize = 10;

/// The usual size of a chunk: with its tokens it stays in one core's cache.
pub(crate) const CHUNK_BYTES: usize = 128 << 10;

/// From this size on a row is long, and is not waited for or scanned without need.
pub(crate) const LONG_ROW_BYTES: usize = 8 * CHUNK_BYTES;

/// The longest line end is a carriage return and a line feed.
const LINE_END_BYTES: usize = 2;

/// A stream whose next bytes can be looked at before they are taken.
pub(crate) struct Chunks {
    /// What messages call the stream.
    pub name: String,
    /// Whether reading may have to wait for another program.
    pub is_pipe: bool,
    reader: Box<dyn Read + Send>,
    /// The bytes that were read and not yet taken.
    pending: Vec<u8>,
    /// Whether the stream has nothing beyond `pending`.
    ended: bool,
    /// The number of the line on which `pending` starts.
    line: u64,
    /// Present if lines end in a lone carriage return, as old Mac programs write them.
    line_ends: Option<LineEnds>,
    /// The job whose budget bounds a row, if any does.
    job: Option<JobContext>,
}

impl Chunks {
    /// Text in the encoding of its byte order mark, or else in `encoding`, or else in UTF-8.
    pub fn new(stream: Stream, encoding: Option<&str>) -> Result<Self> {
        let mut chunks = Self::with_line_feeds(stream, encoding)?;
        let has_lone_returns = chunks.look(|bytes, ended| {
            let has_seen_enough = ended || bytes.len() >= CHUNK_BYTES || bytes.contains(&b'\n');
            has_seen_enough.then(|| ends_lines_with_returns(bytes))
        })?;
        chunks.line_ends = has_lone_returns.then(LineEnds::default);
        chunks.unify_line_ends(0);
        Ok(chunks)
    }

    /// The same for text in which a lone carriage return never ends a line.
    pub fn with_line_feeds(stream: Stream, encoding: Option<&str>) -> Result<Self> {
        let name = stream.name.clone();
        let is_pipe = stream.is_pipe;
        let job = Some(stream.job().clone());
        Ok(Self {
            job,
            ..Self::undecoded(name, is_pipe, decoded(stream, encoding)?)
        })
    }

    /// Mail, each part of which declares its own encoding. A part may be binary, so only the first
    /// line shows how lines end.
    #[cfg_attr(not(feature = "mail"), allow(dead_code))]
    pub fn of_mail(stream: Stream) -> Self {
        let has_lone_returns = ends_first_line_with_return(stream.start());
        let mut chunks = Self::undecoded(stream.name.clone(), stream.is_pipe, stream.into_reader());
        chunks.line_ends = has_lone_returns.then(LineEnds::default);
        chunks
    }

    /// For bytes that are to stay as they are.
    pub fn undecoded(name: String, is_pipe: bool, reader: impl Read + Send + 'static) -> Self {
        Self {
            name,
            is_pipe,
            reader: Box::new(reader),
            pending: Vec::new(),
            ended: false,
            line: 1,
            line_ends: None,
            job: None,
        }
    }

    /// The next chunk. `cut` says how many of the bytes are whole rows, as
    /// [`whole_lines`](super::whole_lines) does.
    pub fn next(&mut self, mut cut: impl FnMut(&[u8], bool) -> usize) -> Result<Option<Chunk>> {
        let length = self.look(|bytes, ended| {
            let length = cut(bytes, ended);
            (length > 0 || ended).then_some(length)
        })?;
        Ok((length > 0).then(|| self.take(length)))
    }

    /// Reads on until `decide` has an answer. It is given the unconsumed bytes and whether they are
    /// the last, in which case it must answer.
    pub fn look<T>(&mut self, mut decide: impl FnMut(&[u8], bool) -> Option<T>) -> Result<T> {
        loop {
            if let Some(answer) = decide(&self.pending, self.ended) {
                return Ok(answer);
            }
            assert!(!self.ended, "an answer is due at the end of the input");
            self.read_more()?;
        }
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

    /// The next `size` bytes, not consumed, and whether the input ends with them.
    pub fn sample(&mut self, size: usize) -> Result<(&[u8], bool)> {
        self.look(|bytes, ended| (ended || bytes.len() > size).then_some(()))?;
        let length = size.min(self.pending.len());
        let is_all = length == self.pending.len();
        Ok((&self.pending[..length], is_all))
    }

    /// The bytes that have been read and not consumed. Looking at them never waits for a pipe.
    pub fn arrived(&self) -> &[u8] {
        &self.pending
    }

    /// Consumes the lines that a pipe has sent, if all are blank and it has sent no more.
    pub fn take_lone_blank_lines(&mut self) -> Result<Option<Self>> {
        let length = self.look(|bytes, ended| {
            if ended || !bytes.trim_ascii().is_empty() {
                return Some(0);
            }
            memrchr(b'\n', bytes).map(|line_end| line_end + 1)
        })?;
        if length == 0 {
            return Ok(None);
        }
        Ok(Some(self.split_off(length)))
    }

    /// Consumes `length` bytes that have been looked at, and makes a stream of them.
    pub fn split_off(&mut self, length: usize) -> Self {
        let chunk = self.take(length);
        let mut part = Self::undecoded(self.name.clone(), false, io::Cursor::new(chunk.bytes));
        part.line = chunk.line;
        part
    }

    /// The next line with its end, even if it is blank; not consumed.
    pub fn next_line(&mut self) -> Result<&[u8]> {
        let length = self.look(|bytes, ended| match memchr(b'\n', bytes) {
            Some(line_end) => Some(line_end + 1),
            None => ended.then_some(bytes.len()),
        })?;
        Ok(&self.pending[..length])
    }

    /// The first line that is not blank, or the start of a very long one; not consumed.
    pub fn first_line(&mut self) -> Result<&[u8]> {
        let line = self.look(|bytes, ended| {
            let start = bytes.len() - bytes.trim_ascii_start().len();
            match memchr(b'\n', &bytes[start..]) {
                Some(length) => Some(start..start + length),
                None if ended || bytes.len() >= LONG_ROW_BYTES => Some(start..bytes.len()),
                None => None,
            }
        })?;
        Ok(self.pending[line].trim_ascii())
    }

    /// One read is enough as a rule, so a pipe's rows are answered as they arrive; a long row
    /// doubles the buffer instead, so that it is not scanned over and over.
    fn read_more(&mut self) -> Result<()> {
        let held = self.pending.len();
        self.make_room()?;
        let is_long = held > LONG_ROW_BYTES;
        let enough = if self.is_pipe && !is_long {
            held + 1
        } else {
            self.pending.len()
        };
        // A line end may end the row, but not so likely if the row is long and has had one before.
        let stops_at_line_end = self.is_pipe && !(is_long && self.pending[..held].contains(&b'\n'));

        let mut filled = held;
        while !self.ended && filled < enough {
            match self.reader.read(&mut self.pending[filled..]) {
                Ok(0) => self.ended = true,
                Ok(length) => filled += length,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::read(&self.name, error)),
            }
            if stops_at_line_end && self.pending[held..filled].ends_with(b"\n") {
                break;
            }
        }
        self.pending.truncate(filled);
        self.unify_line_ends(held);
        Ok(())
    }

    /// Lengthens `pending` with zeros to read into.
    fn make_room(&mut self) -> Result<()> {
        let held = self.pending.len();
        if held > ROW_LIMIT {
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
        let most_bytes = self.affordable_row_bytes();
        if held > most_bytes {
            return Err(self.too_long_for_budget(most_bytes));
        }
        let size = (held + held.max(CHUNK_BYTES)).min(most_bytes + LINE_END_BYTES);
        self.pending
            .try_reserve_exact(size - held)
            .map_err(|_| Error::Memory { bytes: size })?;
        self.pending.resize(size, 0);
        Ok(())
    }

    /// Only a long row makes it ask for the budget, since finding the default one takes time.
    fn affordable_row_bytes(&self) -> usize {
        match &self.job {
            Some(job) if self.pending.len() > LONG_ROW_BYTES => {
                (job.budget().bytes() / MEMORY_PER_ROW_BYTE).clamp(4 * LONG_ROW_BYTES, ROW_LIMIT)
            }
            _ => ROW_LIMIT,
        }
    }

    #[cold]
    fn too_long_for_budget(&self, most_bytes: usize) -> Error {
        let problem = format!(
            "the row that starts on line {} is longer than {} MB, and takes {MEMORY_PER_ROW_BYTE} times its length in memory; give a greater {}, look for an unclosed quote, or break the text into lines",
            self.line,
            most_bytes >> 20,
            Setting::Memory
        );
        Error::in_file(ErrorKind::Limit, &self.name, problem)
    }

    fn unify_line_ends(&mut self, start: usize) {
        if let Some(line_ends) = &mut self.line_ends {
            line_ends.unify(&mut self.pending, start);
        }
    }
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
        let mut chunks = Chunks::undecoded("-".into(), true, BlankLines);
        let mut scanned = 0;
        let length = chunks.look(|bytes, _| {
            scanned += bytes.len();
            (bytes.len() > 100 * CHUNK_BYTES).then_some(bytes.len())
        });
        assert!(scanned < 3 * length.unwrap());
    }
}
