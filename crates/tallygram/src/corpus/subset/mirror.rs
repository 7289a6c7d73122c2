//! The folders of the kept and the rejected rows, in which each input gives a file of its name.

use std::fs;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use super::folder::{check_folder, warn_of_leftovers};
use super::split::SplitPaths;
use crate::error::folder_of;
use crate::file::remove_leftovers;
use crate::input::{Dataset, RowRequest};
use crate::{Error, JobContext, Result};

pub(crate) struct Mirror<'a> {
    pub folders: SplitPaths<'a>,
    /// Each file of lines or of a table, with its path within the folders.
    pub shards: Vec<(PathBuf, Dataset)>,
    /// All inputs that hold documents or mail, if any do.
    pub documents: Option<Dataset>,
}

impl<'a> Mirror<'a> {
    /// Checks the `folders`, and writes nothing yet.
    pub fn new(
        dataset: &Dataset,
        request: &RowRequest<'_>,
        folders: SplitPaths<'a>,
        job: &JobContext,
    ) -> Result<Self> {
        let parts = dataset.parts(request, job)?;
        let mirror = Self {
            folders,
            shards: parts.shards,
            documents: parts.documents,
        };
        for folder in folders.iter() {
            check_folder(dataset, &mirror.names(), folder)?;
        }
        Ok(mirror)
    }

    /// The path of each output within its folder.
    pub fn names(&self) -> Vec<&Path> {
        let mut names: Vec<&Path> = self.shards.iter().map(|(name, _)| &**name).collect();
        let document_files = self.documents.iter().flat_map(Dataset::file_names);
        names.extend(document_files.map(|(_, name)| name));
        names
    }

    /// All documents and mail count as one.
    pub fn shard_count(&self) -> usize {
        self.shards.len() + usize::from(self.documents.is_some())
    }

    pub fn warn_of_leftovers(&self, job: &JobContext) {
        let folders: Vec<&Path> = self.folders.iter().collect();
        warn_of_leftovers(&folders, &self.names(), job);
    }
}

/// The folders that are ready to be written into.
#[derive(Default)]
pub(crate) struct PreparedFolders {
    folders: HashSet<PathBuf>,
}

impl PreparedFolders {
    /// Makes the folder of `file` and clears it of what a killed run left, only once.
    pub fn prepare_for(&mut self, file: &Path) -> Result<()> {
        let folder = folder_of(file);
        if self.folders.insert(folder.to_owned()) {
            fs::create_dir_all(folder).map_err(|cause| Error::write(folder, cause))?;
            remove_leftovers(folder);
        }
        Ok(())
    }
}
