//! Turns the paths that a user names into the files to read.

use std::fs;
use std::path::{Path, PathBuf};

use super::options::Format;
use crate::error::{counted, some_of};
use crate::file::{extension, without_compression};
use crate::{Error, JobContext, Result};

/// A file, with the label that its place gives it if it is read as a document or as mail.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub path: PathBuf,
    pub label: Option<String>,
    pub bytes: Option<u64>,
}

/// One path, as the user named it.
#[derive(Clone, Debug)]
pub(super) struct Source {
    pub name: String,
    pub is_folder: bool,
    /// In a fixed order, without hidden files.
    pub entries: Vec<Entry>,
}

impl Source {
    pub fn list(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let failed = |cause| Error::read(&name, cause);
        let found = if name == "-" {
            None
        } else {
            Some(fs::metadata(path).map_err(failed)?)
        };
        if !found.as_ref().is_some_and(fs::Metadata::is_dir) {
            let is_mailbox = extension(path) == "mbox";
            let label = without_compression(path)
                .file_stem()
                .filter(|_| is_mailbox)
                .map(lossy);
            let bytes = found.filter(fs::Metadata::is_file).map(|found| found.len());
            return Ok(Self {
                name,
                is_folder: false,
                entries: vec![Entry {
                    path: path.to_owned(),
                    label,
                    bytes,
                }],
            });
        }
        let mut entries = Vec::new();
        let walk = walkdir::WalkDir::new(path)
            .min_depth(1)
            .follow_links(true)
            .sort_by_file_name();
        for found in walk
            .into_iter()
            .filter_entry(|found| !is_hidden(&lossy(found.file_name())))
        {
            let found = found.map_err(|error| {
                Error::read(
                    error.path().unwrap_or(path).display().to_string(),
                    error.into(),
                )
            })?;
            if found.file_type().is_file() {
                let class = found
                    .path()
                    .ancestors()
                    .nth(found.depth() - 1)
                    .filter(|_| found.depth() > 1);
                let mailbox = Some(without_compression(found.path()))
                    .filter(|_| extension(found.path()) == "mbox");
                let label = class
                    .and_then(Path::file_name)
                    .or(mailbox.and_then(Path::file_stem))
                    .map(lossy);
                let bytes = found.metadata().ok().map(|found| found.len());
                entries.push(Entry {
                    path: found.into_path(),
                    label,
                    bytes,
                });
            }
        }
        if entries.is_empty() {
            return Err(Error::unusable(name, "this folder holds no files"));
        }
        // A folder without folders in it is itself a class, as in `train ham/ spam/`.
        if entries.iter().all(|entry| entry.label.is_none()) {
            let own = std::path::absolute(path)
                .map_err(failed)?
                .file_name()
                .map(lossy);
            entries
                .iter_mut()
                .for_each(|entry| entry.label.clone_from(&own));
        }
        Ok(Self {
            name,
            is_folder: true,
            entries,
        })
    }

    /// The table files in a folder of shards, without the notes that lie beside them; `None` if it
    /// is a folder of documents.
    pub fn shards(&self, job: &JobContext) -> Option<Vec<Entry>> {
        let is_table = |entry: &Entry| {
            Format::of_extension(&extension(&entry.path))
                .is_some_and(|format| format != Format::Mail)
        };
        let (tables, others): (Vec<_>, Vec<_>) = self.entries.iter().cloned().partition(is_table);
        let size = |entries: &[Entry]| entries.iter().filter_map(|entry| entry.bytes).sum::<u64>();
        if tables.is_empty()
            || tables.len() < others.len() && (others.len() > 5 || size(&tables) < size(&others))
        {
            return None;
        }
        if !others.is_empty() {
            let names = some_of(
                others.iter().map(|entry| entry.path.display().to_string()),
                3,
            );
            job.warn(format!(
                "passing over {} of no table format: {names}",
                counted(others.len() as u64, "file")
            ));
        }
        Some(tables)
    }
}

fn lossy(name: &std::ffi::OsStr) -> String {
    name.to_string_lossy().into_owned()
}

/// Whether operating systems, Office or Spark left this among the user's files.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.')
        || name.starts_with("~$")
        || ["Thumbs.db", "desktop.ini", "__MACOSX", "_SUCCESS"].contains(&name)
}
