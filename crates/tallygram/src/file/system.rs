//! What writing an output asks of the system beyond the standard library, and how each system gives it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::folder_of;

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// `path`, and then each path that a link leads to from there.
pub(super) fn link_chain(path: &Path) -> impl Iterator<Item = PathBuf> {
    let follow = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS)
}

/// Whether `path` stands for an open descriptor, as `/dev/stderr` does.
pub(super) fn is_descriptor(path: &Path) -> bool {
    for step in link_chain(path) {
        let Ok(folder) = fs::canonicalize(folder_of(&step)) else {
            continue;
        };
        let is_in_proc = folder.starts_with("/proc") && folder.ends_with("fd");
        if is_in_proc || folder == Path::new("/dev/fd") {
            return true;
        }
    }
    false
}

/// Opens a device, a pipe or a descriptor, to write after whatever it has.
pub(super) fn open_device(path: &Path) -> io::Result<File> {
    // Linux opens a descriptor's file anew. That fails for a socket, and in a file it gives a second
    // position, so that our own messages would overwrite the rows.
    #[cfg(unix)]
    if let Ok(named) = fs::metadata(path) {
        use std::os::fd::AsFd;
        use std::os::unix::fs::MetadataExt;

        for stream in [io::stdout().as_fd(), io::stderr().as_fd()] {
            let Ok(copy) = stream.try_clone_to_owned().map(File::from) else {
                continue;
            };
            let found = copy.metadata()?;
            if (found.dev(), found.ino()) == (named.dev(), named.ino()) {
                return Ok(copy);
            }
        }
    }
    File::options().append(true).open(path)
}

/// Waits until the file's data is on the disk, as far as its file system can promise that.
pub(super) fn sync(file: &File) -> io::Result<()> {
    let outcome = file.sync_data();
    // The standard library asks Apple's systems for a full sync, which shares refuse.
    #[cfg(unix)]
    let outcome = match outcome {
        Err(error) if is_unsupported(&error) => rustix::fs::fsync(file).map_err(io::Error::from),
        other => other,
    };
    match outcome {
        Err(error) if is_unsupported(&error) => Ok(()),
        other => other,
    }
}

#[cfg(unix)]
fn is_unsupported(error: &io::Error) -> bool {
    use rustix::io::Errno;

    let refusals = [
        Errno::INVAL,
        Errno::NOSYS,
        Errno::NOTSUP,
        Errno::NOTTY,
        Errno::OPNOTSUPP,
    ];
    Errno::from_io_error(error).is_some_and(|number| refusals.contains(&number))
}

#[cfg(not(unix))]
fn is_unsupported(error: &io::Error) -> bool {
    const ERROR_INVALID_FUNCTION: i32 = 1;
    const ERROR_NOT_SUPPORTED: i32 = 50;
    matches!(
        error.raw_os_error(),
        Some(ERROR_INVALID_FUNCTION | ERROR_NOT_SUPPORTED)
    )
}

/// Whether there is a file at `path` that is not ours to write, or that is marked so that nobody
/// writes it. Renaming would replace either, and root may write anything.
pub(super) fn is_read_only(path: &Path) -> bool {
    #[cfg(unix)]
    {
        use rustix::fs::{Access, AtFlags, CWD, accessat};

        if accessat(CWD, path, Access::WRITE_OK, AtFlags::EACCESS) == Err(rustix::io::Errno::ACCESS)
        {
            return path.exists();
        }
    }
    fs::metadata(path).is_ok_and(|found| found.permissions().readonly())
}

/// Gives `file` the owner, group and permissions of any file at `replaced`, as far as we may and the
/// file system has them.
pub(super) fn inherit_access(file: &File, replaced: &Path) {
    let Ok(old) = fs::metadata(replaced) else {
        return;
    };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};

        // Only root may give a file away, while anybody may pass it to one of their own groups.
        let _ = fchown(file, None, Some(old.gid()));
        let _ = fchown(file, Some(old.uid()), None);
    }
    let _ = file.set_permissions(old.permissions());
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{XattrFlags, fsetxattr, getxattr};

        const ACCESS_LIST: &str = "system.posix_acl_access";
        const MOST_ATTRIBUTE_BYTES: usize = 64 << 10;
        let mut list = vec![0; MOST_ATTRIBUTE_BYTES];
        if let Ok(length) = getxattr(replaced, ACCESS_LIST, &mut list[..]) {
            let _ = fsetxattr(file, ACCESS_LIST, &list[..length], XattrFlags::empty());
        }
    }
}

/// Files that have no name until they are given one, and so vanish however the process ends.
#[cfg(target_os = "linux")]
pub(super) mod nameless {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};

    use super::{File, Path, PathBuf, io};

    /// That of any new file, from which the umask is taken.
    const MODE: Mode = Mode::from_raw_mode(0o666);

    /// `None` if the file system has no such files, or one could not be named later.
    pub fn create_in(folder: &Path) -> Option<File> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(open(folder, flags, MODE).ok()?);
        descriptor_path(&file).exists().then_some(file)
    }

    /// There must be nothing at `path`.
    pub fn name(file: &File, path: &Path) -> io::Result<()> {
        Ok(linkat(
            CWD,
            descriptor_path(file),
            CWD,
            path,
            AtFlags::SYMLINK_FOLLOW,
        )?)
    }

    fn descriptor_path(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

/// Only Linux can name such a file later.
#[cfg(not(target_os = "linux"))]
pub(super) mod nameless {
    use super::{File, Path, io};

    pub fn create_in(_: &Path) -> Option<File> {
        None
    }

    pub fn name(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_cannot_be_synced_is_no_failure() {
        let device = File::options().write(true).open("/dev/null").unwrap();
        assert!(device.sync_data().is_err());
        sync(&device).unwrap();
    }
}
