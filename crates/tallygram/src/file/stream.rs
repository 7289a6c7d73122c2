//! One opened input, decompressed, whose first bytes can be looked at.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, Write};
use std::path::Path;

use super::compression::Compression;
use crate::job::FileStamp;
use crate::{Error, JobContext, Result};

/// Downloads sometimes compress a compressed file.
const MOST_COMPRESSION_LAYERS: usize = 2;
/// How many bytes are asked for at the start. A pipe's format is told from what this first read
/// brings, so it is much more than the longest signature, a tar header.
const PEEK_BYTES: usize = 16 << 10;
/// How many bytes are copied between two looks at whether the job is cancelled.
const COPY_STEP_BYTES: u64 = 1 << 20;
/// A smaller file is read in an instant, so it is not worth asking whether it changed meanwhile.
const LEAST_BYTES_WATCHED: u64 = 64 << 10;

pub(crate) struct Stream {
    /// What messages call it.
    pub name: String,
    /// Whether reading may have to wait for another program.
    pub is_pipe: bool,
    is_compressed: bool,
    /// The content is `start` and then `rest`.
    start: Vec<u8>,
    rest: Box<dyn Read + Send>,
    /// Absent for a pipe, and for bytes in memory.
    file: Option<File>,
    job: JobContext,
}

impl Stream {
    /// Opens a file, or standard input for `-`. Bytes read advance the monitor's stage.
    pub fn open(path: &Path, job: &JobContext) -> Result<Self> {
        if path == Path::new("-") {
            let mut stream = Self::new("standard input".into(), io::stdin(), job)?;
            stream.is_pipe = true;
            return Ok(stream);
        }
        let failed = |cause| Error::read(path.display(), cause);
        let file = File::open(path).map_err(failed)?;
        let metadata = file.metadata().map_err(failed)?;
        let is_regular = metadata.is_file();
        let second_handle = if is_regular {
            Some(file.try_clone().map_err(failed)?)
        } else {
            None
        };
        let name = path.display().to_string();
        let is_watched = is_regular && metadata.len() >= LEAST_BYTES_WATCHED;
        let reader = FileReader {
            file,
            name: name.clone(),
            stamp: is_watched.then(|| FileStamp::of(&metadata)),
            job: job.clone(),
        };
        let mut stream = Self::new(name, reader, job)?;
        stream.is_pipe = !is_regular;
        stream.file = second_handle;
        Ok(stream)
    }

    /// The content of a file that is held in memory.
    pub fn of_bytes(
        name: &str,
        bytes: impl AsRef<[u8]> + Send + 'static,
        job: &JobContext,
    ) -> Result<Self> {
        Self::new(name.to_owned(), Cursor::new(bytes), job)
    }

    fn new(name: String, source: impl Read + Send + 'static, job: &JobContext) -> Result<Self> {
        let source = ProgressReader {
            source,
            job: job.clone(),
        };
        let mut stream = Self {
            name,
            is_pipe: false,
            is_compressed: false,
            start: Vec::new(),
            rest: Box::new(source),
            file: None,
            job: job.clone(),
        };
        stream.peek()?;
        for _ in 0..MOST_COMPRESSION_LAYERS {
            let Some(compression) = Compression::of_content(&stream.start) else {
                break;
            };
            let compressed = Cursor::new(std::mem::take(&mut stream.start)).chain(stream.rest);
            stream.rest = compression
                .decoder(compressed, &stream.name, job)
                .map_err(|cause| Error::read(&stream.name, cause))?;
            stream.is_compressed = true;
            stream.peek()?;
        }
        Ok(stream)
    }

    pub fn job(&self) -> &JobContext {
        &self.job
    }

    /// Reads enough for any signature, but never waits on a pipe that has sent a whole line.
    fn peek(&mut self) -> Result<()> {
        let mut buffer = [0; PEEK_BYTES];
        while self.start.len() < Compression::SIGNATURE_BYTES && !self.start.contains(&b'\n') {
            match self.rest.read(&mut buffer) {
                Ok(0) => break,
                Ok(read) => self.start.extend_from_slice(&buffer[..read]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::read(&self.name, error)),
            }
        }
        Ok(())
    }

    /// The first bytes of the content.
    pub fn start(&self) -> &[u8] {
        &self.start
    }

    /// Whether the content differs from the bytes of the source.
    pub fn is_compressed(&self) -> bool {
        self.is_compressed
    }

    pub fn into_reader(self) -> impl Read + Send + 'static {
        Cursor::new(self.start).chain(self.rest)
    }

    /// The whole content, in memory.
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let name = self.name.clone();
        let mut content = Vec::new();
        self.copy_to(&mut content, |cause| Error::read(&name, cause))?;
        Ok(content)
    }

    /// The content as a file that can be mapped or sought in: the file itself if possible,
    /// otherwise a nameless copy in the job's temporary folder.
    pub fn into_file(mut self) -> Result<File> {
        let name = self.name.clone();
        let mut file = match self.file.take() {
            Some(file) if !self.is_compressed => file,
            _ => self.into_temporary_copy()?,
        };
        file.rewind().map_err(|cause| Error::read(&name, cause))?;
        Ok(file)
    }

    fn into_temporary_copy(self) -> Result<File> {
        let folder = match self.job.chosen_temp_dir() {
            Some(folder) => folder.to_owned(),
            None => std::env::temp_dir(),
        };
        let shown_path = folder.join("(temporary copy)");
        let mut copy =
            tempfile::tempfile_in(&folder).map_err(|cause| Error::write(&shown_path, cause))?;
        self.copy_to(&mut copy, |cause| Error::write(&shown_path, cause))?;
        Ok(copy)
    }

    /// Copies the whole content, unless the job is cancelled first. `failed` is for errors of `out`.
    fn copy_to(self, out: &mut impl Write, failed: impl Fn(io::Error) -> Error) -> Result<()> {
        let name = self.name.clone();
        let job = self.job.clone();
        let mut content = self.into_reader();
        let mut step = Vec::new();
        loop {
            job.check_cancelled()?;
            step.clear();
            let outcome = content
                .by_ref()
                .take(COPY_STEP_BYTES)
                .read_to_end(&mut step);
            let copied = outcome.map_err(|cause| Error::read(&name, cause))?;
            out.write_all(&step).map_err(&failed)?;
            if (copied as u64) < COPY_STEP_BYTES {
                return Ok(());
            }
        }
    }
}

/// Reads a file, and at its end looks whether another program has written to it meanwhile.
struct FileReader {
    file: File,
    name: String,
    /// Its state on opening, until the end is reached.
    stamp: Option<FileStamp>,
    job: JobContext,
}

impl FileReader {
    fn check_unchanged(&self, opened: FileStamp) -> io::Result<()> {
        let current = FileStamp::of(&self.file.metadata()?);
        if current.bytes < opened.bytes {
            let problem = "it was shortened while it was being read; try again once it is whole";
            return Err(io::Error::other(problem));
        }
        // A log that grows is sound, but looks no different from a file that was overwritten.
        if current != opened {
            self.job.warn(format!(
                "{} changed while it was being read; unless rows were only added, run this again",
                self.name
            ));
        }
        Ok(())
    }
}

impl Read for FileReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.file.read(buffer)?;
        let is_at_end = read == 0 && !buffer.is_empty();
        if is_at_end && let Some(opened) = self.stamp.take() {
            self.check_unchanged(opened)?;
        }
        Ok(read)
    }
}

/// Advances the job's stage by each byte that is read.
struct ProgressReader<R> {
    source: R,
    job: JobContext,
}

impl<R: Read> Read for ProgressReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.source.read(buffer)?;
        self.job.advance(read);
        Ok(read)
    }
}
