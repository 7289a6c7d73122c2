//! The temporary file in which an output is written, and which must not outlive the process.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::NamedTempFile;

use crate::error::folder_of;
use crate::machine::lock;

/// How the name of such a file starts and ends.
const PREFIX: &str = ".tallygram-";
const SUFFIX: &str = ".tmp";

/// The temporary files that are being written, or `None` once they have been discarded.
static REGISTRY: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

/// Deletes the temporary files of all outputs that are being written, and fails any later ones.
///
/// Call it when the process is about to end on a signal, from an ordinary thread.
pub fn discard_unfinished_outputs() {
    let mut registry = lock(&REGISTRY);
    for path in registry.take().unwrap_or_default() {
        let _ = fs::remove_file(path);
    }
}

/// Deletes the temporary files that a killed run left in `folder`.
pub(crate) fn remove_leftovers(folder: &Path) {
    let Ok(entries) = fs::read_dir(folder) else {
        return;
    };
    for entry in entries.flatten() {
        if let Some(name) = entry.file_name().to_str()
            && name.starts_with(PREFIX)
            && name.ends_with(SUFFIX)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A file that is deleted when this is dropped, unless it was renamed.
pub(super) struct UnfinishedFile {
    // Declared first, so that the file is gone before it leaves the registry.
    file: NamedTempFile,
    _registration: Registration,
}

/// Takes its path out of the registry when it is dropped.
struct Registration {
    path: PathBuf,
}

impl UnfinishedFile {
    /// An empty file in the folder of `destination`, with the permissions of any file that is there.
    pub fn beside(destination: &Path) -> io::Result<Self> {
        let existing = fs::metadata(destination).ok();
        let name = destination.to_string_lossy();
        let is_folder = existing.as_ref().is_some_and(fs::Metadata::is_dir);
        if is_folder || name.ends_with(std::path::is_separator) {
            let problem = "it is a folder; name a file";
            return Err(io::Error::new(io::ErrorKind::IsADirectory, problem));
        }
        // The lock is held from here on, so that a signal finds no file that is not yet registered.
        let mut registry = lock(&REGISTRY);
        let paths = registry.as_mut().ok_or(io::ErrorKind::Interrupted)?;
        let file = tempfile::Builder::new()
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .make_in(folder_of(destination), |path| File::create_new(path))?;
        if let Some(existing) = existing {
            // Some file systems have no permissions to set.
            let _ = file.as_file().set_permissions(existing.permissions());
        }
        let path = file.path().to_owned();
        paths.push(path.clone());
        Ok(Self {
            file,
            _registration: Registration { path },
        })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Without this, a power cut could leave the new name on a file whose data never arrived.
    pub fn sync(&self) -> io::Result<()> {
        self.file().sync_data()
    }

    pub fn rename_to(self, destination: &Path) -> io::Result<()> {
        self.file.persist(destination)?;
        Ok(())
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        if let Some(paths) = lock(&REGISTRY).as_mut() {
            paths.retain(|path| *path != self.path);
        }
    }
}
