//! Turns the paths that a user names into the files to read.

use std::ffi::OsStr;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::file::{Stream, extension, without_compression};
use crate::input::partition::Partition;
use crate::{Error, ErrorKind, JobContext, Result};

/// A file, with the label that its place gives it if it is read as a document or as mail.
#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    pub path: PathBuf,
    pub label: Option<String>,
    /// A pipe has no size.
    pub bytes: Option<u64>,
    /// Empty unless it is a shard of a table.
    pub partition: Partition,
}

/// One path, as the user named it.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub name: String,
    pub is_folder: bool,
    /// Whether the user named other paths too, so that this may be one class among them.
    pub has_siblings: bool,
    /// At least one, in a fixed order, without hidden files.
    pub files: Vec<SourceFile>,
}

impl Source {
    /// A file, a folder, or `-` for standard input.
    pub fn list(path: &Path) -> Result<Self> {
        let mut bytes = None;
        if path.as_os_str() != "-" {
            let metadata =
                fs::metadata(path).map_err(|cause| Error::read(path.display(), cause))?;
            if metadata.is_dir() {
                return Self::of_folder(path);
            }
            bytes = metadata.is_file().then_some(metadata.len());
        }
        Ok(Self::of_file(SourceFile {
            path: path.to_owned(),
            label: mailbox_name(path),
            bytes,
            partition: Partition::default(),
        }))
    }

    pub fn of_file(file: SourceFile) -> Self {
        Self {
            name: file.path.display().to_string(),
            is_folder: false,
            has_siblings: false,
            files: vec![file],
        }
    }

    fn of_folder(folder: &Path) -> Result<Self> {
        let name = folder.display().to_string();
        let mut files = files_beneath(folder)?;
        if files.is_empty() {
            return Err(Error::in_file(
                ErrorKind::NoData,
                name,
                "this folder holds no files",
            ));
        }
        // A folder without folders in it is itself a class, as in `train ham/ spam/`.
        if files.iter().all(|file| file.label.is_none()) {
            let absolute =
                std::path::absolute(folder).map_err(|cause| Error::read(&name, cause))?;
            let class = absolute.file_name().map(lossy);
            for file in &mut files {
                file.label.clone_from(&class);
            }
        }
        Ok(Self {
            name,
            is_folder: true,
            has_siblings: false,
            files,
        })
    }

    /// A file's path within the folder that the user named, or else its name.
    pub fn path_within<'a>(&self, file: &'a SourceFile) -> &'a Path {
        if self.is_folder
            && let Ok(path) = file.path.strip_prefix(&self.name)
        {
            return path;
        }
        Path::new(file.path.file_name().unwrap_or_default())
    }

    /// Whether a folder is laid out as a Maildir, which has its messages in `cur` and `new`. Copies
    /// often lack the one that was empty, but a `new` beside other folders is a class.
    pub fn is_maildir(folder: &Path) -> bool {
        if folder.join("cur").is_dir() {
            return true;
        }
        let is_class = |entry: fs::DirEntry| {
            let name = lossy(&entry.file_name());
            entry.path().is_dir() && !is_hidden(&name) && name != "new" && name != "tmp"
        };
        folder.join("new").is_dir()
            && fs::read_dir(folder).is_ok_and(|entries| !entries.flatten().any(is_class))
    }
}

impl SourceFile {
    /// Up to `length` of its first bytes, decompressed. It must be no pipe.
    pub fn start(&self, length: u64) -> Result<Vec<u8>> {
        // The file is read again later, so this look at it is no progress.
        let stream = Stream::open(&self.path, &JobContext::new())?;
        let mut start = Vec::new();
        // Whatever stops this look is reported when the file is read.
        let _ = stream.into_reader().take(length).read_to_end(&mut start);
        Ok(start)
    }
}

fn files_beneath(folder: &Path) -> Result<Vec<SourceFile>> {
    let walk = WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name();
    // A Maildir keeps its other mailboxes in folders such as `.Junk`.
    let is_visible = |entry: &DirEntry| {
        !is_hidden(&lossy(entry.file_name())) || Source::is_maildir(entry.path())
    };
    let visible = walk.into_iter().filter_entry(is_visible);
    let mut files = Vec::new();
    for entry in visible {
        let entry = entry.map_err(|error| {
            let path = error.path().unwrap_or(folder).to_owned();
            Error::read(path.display(), error.into())
        })?;
        if entry.file_type().is_file() {
            files.push(SourceFile {
                label: class_folder_name(&entry).or_else(|| mailbox_name(entry.path())),
                bytes: entry.metadata().ok().map(|metadata| metadata.len()),
                path: entry.into_path(),
                partition: Partition::default(),
            });
        }
    }
    Ok(files)
}

/// The outermost folder that holds a file, beneath the one that the user named.
fn class_folder_name(entry: &DirEntry) -> Option<String> {
    if entry.depth() <= 1 {
        return None;
    }
    let class_folder = entry.path().ancestors().nth(entry.depth() - 1)?;
    class_folder.file_name().map(lossy)
}

/// An mbox file's name without its extensions.
fn mailbox_name(path: &Path) -> Option<String> {
    if extension(path) != "mbox" {
        return None;
    }
    without_compression(path).file_stem().map(lossy)
}

fn lossy(name: &OsStr) -> String {
    name.to_string_lossy().into_owned()
}

/// Whether operating systems, Office or Spark left this among the user's files. Spark's
/// `_temporary` is listed, so that a note can say that it is passed over.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.')
        || name.starts_with("~$")
        || ["Thumbs.db", "desktop.ini", "__MACOSX", "_SUCCESS"].contains(&name)
}
