//! What a dataset's rows are, and which files they come from, for outputs that mirror its files.

use std::path::{Path, PathBuf};

use super::columns::{RowRequest, is_form};
use super::dataset::Dataset;
use super::files::Source;
use super::open::{Input, InputOpener};
use super::options::Format;
use crate::{JobContext, Result};

/// A dataset, divided by how its rows can be written into a folder.
pub(crate) struct DatasetParts {
    /// Each file of lines or of a table as a dataset of its own, with its path within its folder.
    pub shards: Vec<(PathBuf, Dataset)>,
    /// All sources that hold documents or mail, if any do.
    pub documents: Option<Dataset>,
}

impl Dataset {
    /// For each source, the format of its documents, or `None` if its rows are lines or a table's.
    pub(crate) fn document_formats(&self, request: &RowRequest<'_>) -> Result<Vec<Option<Format>>> {
        // The notes and warnings come when the files are read.
        let silent_job = JobContext::new();
        let opener = InputOpener::new(self.options(), request, &silent_job);
        let mut formats = Vec::new();
        for source in &self.sources {
            formats.push(match opener.inputs_of(source)?.first() {
                Some(&Input::Documents { format, .. }) => Some(format),
                Some(Input::File(_)) | None => None,
            });
        }
        Ok(formats)
    }

    pub(crate) fn parts(&self, request: &RowRequest<'_>, job: &JobContext) -> Result<DatasetParts> {
        let opener = InputOpener::new(self.options(), request, job);
        let mut shards = Vec::new();
        let mut documents = Vec::new();
        for (source, format) in self.sources.iter().zip(self.document_formats(request)?) {
            if format.is_some() {
                documents.push(source.clone());
                continue;
            }
            for input in opener.inputs_of(source)? {
                if let Input::File(mut file) = input {
                    file.partition.stays_in_path = true;
                    let path = source.path_within(&file).to_owned();
                    shards.push((path, self.with_sources(vec![Source::of_file(file)])));
                }
            }
        }
        let documents = (!documents.is_empty()).then(|| self.with_sources(documents));
        Ok(DatasetParts { shards, documents })
    }

    /// Whether it starts with a file that `suggest` or `audit` wrote. A pipe cannot be looked at again.
    pub(crate) fn is_form(&self) -> bool {
        let Some(source) = self.sources.first().filter(|_| self.is_repeatable()) else {
            return false;
        };
        let silent_job = JobContext::new();
        let opener = InputOpener::new(self.options(), &RowRequest::new(&[], None), &silent_job);
        let first = opener.inputs_of(source).into_iter().flatten().next();
        let opened = first.and_then(|input| opener.open(input).ok());
        opened.is_some_and(|input| is_form(&input.reader.columns()))
    }

    /// Every file's path, and its path within the folder that the user named or else its name.
    pub(crate) fn file_names(&self) -> impl Iterator<Item = (&Path, &Path)> {
        self.sources.iter().flat_map(|source| {
            let files = source.files.iter();
            files.map(|file| (file.path.as_path(), source.path_within(file)))
        })
    }

    /// The mean size of its files, unless one is a pipe.
    pub(crate) fn mean_file_bytes(&self) -> Option<u64> {
        self.file_bytes()?.checked_div(self.files().count() as u64)
    }
}
