//! Notices when a file that a job relies on is altered in place, as `cp` does.

use std::fs::{File, Metadata};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::machine::lock;
use crate::{Error, ErrorKind, Result, Setting};

/// What writing to a file changes, and renaming or deleting it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FileStamp {
    pub bytes: u64,
    modified: Option<SystemTime>,
}

impl FileStamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
        }
    }
}

/// A model's open file, and its state when it was opened.
#[derive(Debug)]
pub(crate) struct WatchedFile {
    /// What messages call it.
    pub name: String,
    pub file: File,
    pub stamp: FileStamp,
}

impl WatchedFile {
    pub fn new(name: &str, file: File) -> io::Result<Self> {
        Ok(Self {
            name: name.to_owned(),
            stamp: FileStamp::of(&file.metadata()?),
            file,
        })
    }

    pub fn has_changed(&self) -> bool {
        let current = self.file.metadata();
        current.is_ok_and(|current| FileStamp::of(&current) != self.stamp)
    }

    pub fn check(&self) -> Result<()> {
        if !self.has_changed() {
            return Ok(());
        }
        let problem = format!(
            "this file has changed while it was in use; replace it by renaming the new file over it, or open it with {} memory",
            Setting::Load
        );
        Err(Error::in_file(ErrorKind::DamagedModel, &self.name, problem))
    }
}

/// The mapped files of a job's models. Clones share the list.
#[derive(Clone, Debug, Default)]
pub(super) struct WatchList {
    files: Arc<Mutex<Vec<Arc<WatchedFile>>>>,
}

impl WatchList {
    pub fn add(&self, file: Arc<WatchedFile>) {
        lock(&self.files).push(file);
    }

    pub fn check(&self) -> Result<()> {
        for file in lock(&self.files).iter() {
            file.check()?;
        }
        Ok(())
    }
}
