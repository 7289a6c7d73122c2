//! Outputs are written beside their destination and renamed, so they appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use tempfile::NamedTempFile;

use super::compression::Compression;
use crate::error::folder_of;
use crate::machine::lock;
use crate::{Error, Result};

const PREFIX: &str = ".tallygram-";
const SUFFIX: &str = ".tmp";
const SYNC_PAUSE: Duration = Duration::from_millis(200);

/// The temporary files now being written, or `None` once they have been discarded.
static UNFINISHED: Mutex<Option<Vec<PathBuf>>> = Mutex::new(Some(Vec::new()));

/// Deletes the temporary files of all outputs that are being written, and fails any later ones.
///
/// Call it when the process is about to end on a signal, from an ordinary thread.
pub fn discard_unfinished_outputs() {
    let mut unfinished = lock(&UNFINISHED);
    for path in unfinished.take().unwrap_or_default() {
        let _ = fs::remove_file(path);
    }
}

/// Fails now, rather than after long work, if `output` cannot be written or is one of `inputs`.
pub fn check_output(
    output: &Path,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Result<()> {
    if is_device(output) {
        return Ok(());
    }
    if let Ok(existing) = same_file::Handle::from_path(output) {
        let is_output = |input: &Path| match input.to_str() {
            Some("-") => same_file::Handle::stdin().is_ok_and(|input| input == existing),
            _ => {
                input.is_file() && same_file::Handle::from_path(input).is_ok_and(|i| i == existing)
            }
        };
        if inputs.into_iter().any(|input| is_output(input.as_ref())) {
            let problem = "this is also an input, and would be overwritten; choose another output";
            return Err(Error::unusable(output.display(), problem));
        }
    }
    Temporary::beside(&destination(output))
        .map(drop)
        .map_err(|cause| Error::write(output, cause))
}

/// Replaces the file at `path` by `bytes`, whole or not at all, compressed as the extension says.
pub fn write_output(path: &Path, bytes: &[u8]) -> Result<()> {
    write_whole(path, |out| {
        out.write_all(bytes)
            .map_err(|cause| Error::write(path, cause))
    })
}

/// Replaces `path` by what `fill` writes, compressed as the extension says.
pub(crate) fn write_whole<T>(
    path: &Path,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<T>,
) -> Result<T> {
    let failed = |cause| Error::write(path, cause);
    let write_to = |file: &File| {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        let filled = match Compression::of_name(path) {
            Some(compression) => compression.encode(&mut out, fill).map_err(failed)?,
            None => fill(&mut out),
        }?;
        out.flush().map_err(failed)?;
        Ok(filled)
    };
    if is_device(path) {
        return write_to(&File::options().append(true).open(path).map_err(failed)?);
    }
    let destination = destination(path);
    let temporary = Temporary::beside(&destination).map_err(failed)?;
    let file = temporary.file.as_file();
    let (filled, synced) = syncing(file, || write_to(file));
    let filled = filled?;
    synced.map_err(failed)?;
    temporary.rename_to(&destination).map_err(failed)?;
    Ok(filled)
}

/// Sends `file` to the disk while `write` runs, so that little is left to wait for at the end.
fn syncing<T>(file: &File, write: impl FnOnce() -> T) -> (T, io::Result<()>) {
    std::thread::scope(|scope| {
        let (writing, ended) = mpsc::channel::<()>();
        let syncer = std::thread::Builder::new().spawn_scoped(scope, move || {
            while ended.recv_timeout(SYNC_PAUSE) == Err(RecvTimeoutError::Timeout) {
                file.sync_data()?;
            }
            Ok(())
        });
        let written = write();
        drop(writing);
        // If the system refuses the thread, the last sync does it all.
        (
            written,
            syncer
                .ok()
                .and_then(|syncer| syncer.join().ok())
                .unwrap_or(Ok(())),
        )
    })
}

/// Deletes the temporary files that a killed run left in `folder`.
pub(crate) fn remove_leftovers(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry
            .file_name()
            .to_str()
            .is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX))
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// A nameless file on the disk that `output` will be written to.
pub(crate) fn scratch_file(output: &Path) -> Result<File> {
    let file = match is_device(output) {
        true => tempfile::tempfile(),
        false => tempfile::tempfile_in(folder_of(&destination(output))),
    };
    file.map_err(|cause| Error::write(output, cause))
}

/// Whether `path` is a device, a pipe or an open descriptor, which a rename would destroy.
fn is_device(path: &Path) -> bool {
    path == Path::new("/dev/stdout")
        || path.starts_with("/dev/fd")
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The file that `path` names, so that a link is written through and not replaced.
fn destination(path: &Path) -> PathBuf {
    let dangling = |_| fs::read_link(path).map(|target| folder_of(path).join(target));
    fs::canonicalize(path)
        .or_else(dangling)
        .unwrap_or_else(|_| path.to_owned())
}

struct Temporary {
    // Declared first, so that the file is gone before it is struck off the list.
    file: NamedTempFile,
    _listed: Listed,
}

struct Listed(PathBuf);

impl Temporary {
    fn beside(destination: &Path) -> io::Result<Self> {
        let existing = fs::metadata(destination).ok();
        let names_a_folder = destination
            .to_string_lossy()
            .ends_with(std::path::is_separator);
        if names_a_folder || existing.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Err(io::Error::new(
                io::ErrorKind::IsADirectory,
                "it is a folder; name a file",
            ));
        }
        let mut unfinished = lock(&UNFINISHED);
        let unfinished = unfinished.as_mut().ok_or(io::ErrorKind::Interrupted)?;
        let file = tempfile::Builder::new()
            .prefix(PREFIX)
            .suffix(SUFFIX)
            .make_in(folder_of(destination), |path| File::create_new(path))?;
        if let Some(existing) = existing {
            // Some file systems have no permissions to set.
            let _ = file.as_file().set_permissions(existing.permissions());
        }
        unfinished.push(file.path().to_owned());
        Ok(Self {
            _listed: Listed(file.path().to_owned()),
            file,
        })
    }

    fn rename_to(self, destination: &Path) -> io::Result<()> {
        // Without this, a power cut could leave the new name on a file whose data never arrived.
        self.file.as_file().sync_data()?;
        self.file.persist(destination)?;
        Ok(())
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        if let Some(unfinished) = lock(&UNFINISHED).as_mut() {
            unfinished.retain(|path| *path != self.0);
        }
    }
}
