//! The one error type.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. The message names the file, the place in it, the cause and the remedy.
///
/// Messages may quote users' text as it is: escape control characters before showing one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each variant's message shows what its fields mean"
)]
pub enum Error {
    /// A file could not be opened, read or decompressed.
    #[error("cannot read {file}: {cause}")]
    Read { file: String, cause: io::Error },
    /// An output could not be written. What was at its path before is still there.
    #[error("cannot write {}: {cause}{}", path.display(), write_remedy(path, cause))]
    Write { path: PathBuf, cause: io::Error },
    /// What did not fit within the memory budget could not be put on disk either.
    #[error("cannot write a temporary file in {}: {cause}; make room there, or choose another folder with --temp-dir", folder.display())]
    Spill { folder: PathBuf, cause: io::Error },
    /// One line or row is malformed.
    #[error("{file}, {place}: {problem}")]
    Malformed {
        file: String,
        place: Place,
        problem: String,
    },
    /// A file as a whole cannot be used: its format, its columns, or the kind of model in it.
    #[error("{file}: {problem}")]
    Unusable { file: String, problem: String },
    /// A model file is cut off or altered.
    #[error("{file} is damaged: {problem}; copy or train the model again")]
    Damaged { file: String, problem: String },
    /// A model was written by a later release.
    #[error("{file} needs a newer tallygram: it has {found}, and this release reads {supported}")]
    Newer {
        file: String,
        found: String,
        supported: String,
    },
    /// The data, though well formed, does not allow what was asked.
    #[error("{0}")]
    Data(String),
    /// The data is past one of the stated limits.
    #[error("more than {limit} {what}, which is the limit; {remedy}")]
    Limit {
        what: &'static str,
        limit: u64,
        remedy: &'static str,
    },
    /// A setting is out of range or contradicts another.
    #[error("{0}")]
    Setting(String),
    /// The system refused a large allocation.
    #[error("out of memory: the system refused {bytes} bytes more")]
    Memory { bytes: usize },
}

impl Error {
    pub(crate) fn read(file: impl fmt::Display, cause: io::Error) -> Self {
        Self::Read {
            file: file.to_string(),
            cause,
        }
    }

    pub(crate) fn write(path: &Path, cause: impl Into<io::Error>) -> Self {
        Self::Write {
            path: path.to_owned(),
            cause: cause.into(),
        }
    }

    pub(crate) fn unusable(file: impl fmt::Display, problem: impl fmt::Display) -> Self {
        Self::Unusable {
            file: file.to_string(),
            problem: problem.to_string(),
        }
    }

    pub(crate) fn damaged(file: &str, problem: impl fmt::Display) -> Self {
        Self::Damaged {
            file: file.to_owned(),
            problem: problem.to_string(),
        }
    }

    pub(crate) fn malformed(file: &str, place: Place, problem: impl fmt::Display) -> Self {
        Self::Malformed {
            file: file.to_owned(),
            place,
            problem: problem.to_string(),
        }
    }
}

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

fn write_remedy(path: &Path, cause: &io::Error) -> String {
    let folder = folder_of(path);
    let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            format!(
                "; make room in the folder {} or write elsewhere",
                folder.display()
            )
        }
        io::ErrorKind::NotFound => format!("; create the folder {} first", folder.display()),
        _ => String::new(),
    }
}

/// A position in an input, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A line of a text file.
    Line(u64),
    /// A row of a worksheet, a Parquet file or data in memory.
    Row(u64),
}

impl Place {
    /// The number of the line or row.
    pub fn number(self) -> u64 {
        match self {
            Self::Line(number) | Self::Row(number) => number,
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Row(number) => write!(f, "row {number}"),
        }
    }
}

/// The start of a user's text, in quotes, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let end = text.char_indices().nth(50).map_or(text.len(), |(at, _)| at);
    let more = if end < text.len() { "…" } else { "" };
    format!("\"{}{more}\"", text[..end].replace(['\n', '\r', '\t'], " "))
}

/// The first few of `items`, separated by commas, and how many more there are.
pub(crate) fn some_of(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `count` with its noun, in the plural unless it is 1.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
