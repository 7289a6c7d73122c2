//! Maps and saves model files.

use std::path::Path;

use super::container::Container;
use super::section::Section;
use crate::file::{Stream, write_whole};
use crate::machine::memory;
use crate::{Error, JobContext, Result};

impl Section {
    /// A stream's whole content, mapped.
    pub fn map(stream: Stream) -> Result<Self> {
        let name = stream.name.clone();
        let file = stream.into_file()?;
        let mapping = memory::map(&file).map_err(|cause| Error::read(&name, cause))?;
        Ok(Self::new(mapping))
    }
}

impl Container {
    /// Writes its file, whole or not at all.
    pub fn save(&self, path: &Path, job: &JobContext) -> Result<()> {
        let failed = |cause| Error::write(path, cause);
        write_whole(path, |out| {
            self.write(job, |bytes| out.write_all(bytes).map_err(failed))
        })
    }
}
