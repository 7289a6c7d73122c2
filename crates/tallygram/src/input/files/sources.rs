//! Turns the paths that a user names into the files to read.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::error::{counted, some_of};
use crate::file::{extension, without_compression};
use crate::input::options::{FileContent, Format};
use crate::{Error, ErrorKind, JobContext, Result};

/// So many small files, such as a README and a licence, may outnumber the shards beside them.
const MOST_NOTES: usize = 5;

/// How many of the files that are passed over a warning names.
const FILES_NAMED: usize = 3;

/// A file, with the label that its place gives it if it is read as a document or as mail.
#[derive(Clone, Debug)]
pub(crate) struct SourceFile {
    pub path: PathBuf,
    pub label: Option<String>,
    /// A pipe has no size.
    pub bytes: Option<u64>,
}

/// One path, as the user named it.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub name: String,
    pub is_folder: bool,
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
        }))
    }

    pub fn of_file(file: SourceFile) -> Self {
        Self {
            name: file.path.display().to_string(),
            is_folder: false,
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
            files,
        })
    }

    /// The table files in a folder of shards, without the notes that lie beside them; `None` if it
    /// is a folder of documents.
    pub fn shards(&self, job: &JobContext) -> Option<Vec<SourceFile>> {
        let (tables, others): (Vec<_>, Vec<_>) =
            self.files.iter().cloned().partition(SourceFile::is_table);
        let others_are_notes = others.len() <= tables.len()
            || others.len() <= MOST_NOTES && total_bytes(&others) <= total_bytes(&tables);
        if tables.is_empty() || !others_are_notes {
            return None;
        }
        if !others.is_empty() {
            let paths = others.iter().map(|file| file.path.display().to_string());
            job.warn(format!(
                "passing over {} of no table format: {}",
                counted(others.len() as u64, "file"),
                some_of(paths, FILES_NAMED)
            ));
        }
        Some(tables)
    }
}

impl SourceFile {
    fn is_table(&self) -> bool {
        Format::of_input(&self.path).is_some_and(|format| format.content() == FileContent::Table)
    }
}

fn total_bytes(files: &[SourceFile]) -> u64 {
    files.iter().filter_map(|file| file.bytes).sum()
}

fn files_beneath(folder: &Path) -> Result<Vec<SourceFile>> {
    let walk = WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name();
    let visible = walk
        .into_iter()
        .filter_entry(|entry| !is_hidden(&lossy(entry.file_name())));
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

/// Whether operating systems, Office or Spark left this among the user's files.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.')
        || name.starts_with("~$")
        || ["Thumbs.db", "desktop.ini", "__MACOSX", "_SUCCESS"].contains(&name)
}
