//! Reads, maps and saves model files.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use super::container::Container;
use super::section::Section;
use crate::file::write_whole;
use crate::job::WatchedFile;
use crate::machine::memory::{self, Buffer};
use crate::{Error, ErrorKind, JobContext, Result};

/// How many bytes are read between two looks at whether the job is cancelled.
const READ_STEP_BYTES: usize = 16 << 20;

impl Section {
    /// A copy of a file's whole content, which no other program can alter.
    pub fn read(source: &WatchedFile, job: &JobContext) -> Result<Self> {
        let length = usize::try_from(source.stamp.bytes).unwrap_or(usize::MAX);
        let mut content: Buffer<u8> = match job.chosen_budget() {
            Some(budget) => budget.buffer(length)?,
            None => Buffer::zeroed(length)?,
        };
        for piece in content.chunks_mut(READ_STEP_BYTES) {
            job.check_cancelled()?;
            let outcome = (&source.file).read_exact(piece);
            if source.has_changed() {
                let problem =
                    "this file has changed while it was being read; try again once it is whole";
                return Err(Error::in_file(
                    ErrorKind::DamagedModel,
                    &source.name,
                    problem,
                ));
            }
            outcome.map_err(|cause| Error::read(&source.name, cause))?;
        }
        Ok(Self::new(content))
    }

    /// A file's whole content, mapped.
    pub fn map(source: WatchedFile, job: &JobContext) -> Result<Self> {
        let mapping = memory::map(&source.file).map_err(|cause| match cause.kind() {
            io::ErrorKind::OutOfMemory => Error::Memory {
                bytes: source.stamp.bytes as usize,
            },
            _ => Error::read(&source.name, cause),
        })?;
        let source = Arc::new(source);
        job.remember_mapped(&source);
        let mut section = Self::new(mapping);
        section.mapped_file = Some(source);
        Ok(section)
    }

    /// The file that it lies in, if it is mapped.
    pub fn mapped_files(&self) -> Vec<Arc<WatchedFile>> {
        self.mapped_file.iter().cloned().collect()
    }
}

impl Container {
    /// The file that its sections lie in, if any is mapped.
    pub fn mapped_files(&self) -> Vec<Arc<WatchedFile>> {
        let mut sections = self.sections.iter();
        let mapped = sections.find_map(|section| section.bytes.mapped_file.clone());
        mapped.into_iter().collect()
    }

    /// Writes its file, whole or not at all.
    pub fn save(&self, path: &Path, job: &JobContext) -> Result<()> {
        let failed = |cause| Error::write(path, cause);
        write_whole(path, |out| {
            self.write(job, |bytes| out.write_all(bytes).map_err(failed))?;
            job.watching(self.mapped_files()).check_models()
        })
    }
}
