//! One opened input, decompressed, whose first bytes can be looked at.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use super::compression::Compression;
use crate::{Error, JobContext, Result};

pub(crate) struct Stream {
    /// What messages call it.
    pub name: String,
    /// Whether reading may have to wait for another program.
    pub is_pipe: bool,
    start: Vec<u8>,
    rest: Box<dyn Read + Send>,
    /// The file itself, if its bytes need no decompression.
    plain: Option<File>,
}

impl Stream {
    /// Opens a file, or standard input for `-`. Bytes read advance the monitor's stage.
    pub fn open(path: &Path, job: &JobContext) -> Result<Self> {
        if path == Path::new("-") {
            return Self::new(
                "standard input".into(),
                Metered(io::stdin(), job.clone()),
                None,
            );
        }
        let failed = |cause| Error::read(path.display(), cause);
        let file = File::open(path).map_err(failed)?;
        let regular = file.metadata().map_err(failed)?.is_file();
        let plain = regular
            .then(|| file.try_clone())
            .transpose()
            .map_err(failed)?;
        Self::new(
            path.display().to_string(),
            Metered(file, job.clone()),
            plain,
        )
    }

    fn new(name: String, raw: impl Read + Send + 'static, plain: Option<File>) -> Result<Self> {
        let is_pipe = plain.is_none();
        let mut stream = Self {
            name,
            is_pipe,
            start: Vec::new(),
            rest: Box::new(raw),
            plain,
        };
        stream.peek()?;
        // Twice, since downloads sometimes compress a compressed file.
        for _ in 0..2 {
            let Some(compression) = Compression::of_content(&stream.start) else {
                break;
            };
            let packed = Cursor::new(std::mem::take(&mut stream.start)).chain(stream.rest);
            stream.rest = compression
                .decoder(packed)
                .map_err(|e| Error::read(&stream.name, e))?;
            stream.plain = None;
            stream.peek()?;
        }
        Ok(stream)
    }

    /// Reads enough for any signature, but never waits on a pipe that has sent a whole line.
    fn peek(&mut self) -> Result<()> {
        let mut buffer = [0; 512];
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

    pub fn into_reader(self) -> impl Read + Send + 'static {
        Cursor::new(self.start).chain(self.rest)
    }

    /// The content as a file that can be mapped or sought in: the file itself if possible,
    /// otherwise a nameless copy in the system's temporary folder.
    pub fn into_file(mut self) -> Result<File> {
        let name = self.name.clone();
        let mut file = match self.plain.take() {
            Some(file) => file,
            None => {
                let folder = std::env::temp_dir().join("(temporary copy)");
                let mut copy = tempfile::tempfile().map_err(|e| Error::write(&folder, e))?;
                io::copy(&mut self.into_reader(), &mut copy).map_err(|e| match e.kind() {
                    io::ErrorKind::StorageFull => Error::write(&folder, e),
                    _ => Error::read(&name, e),
                })?;
                copy
            }
        };
        file.rewind().map_err(|e| Error::read(&name, e))?;
        Ok(file)
    }
}

struct Metered<R>(R, JobContext);

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| self.1.advance(read))
    }
}
