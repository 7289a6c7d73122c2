//! A folder whose files have the names of the input's.

use std::path::{Path, PathBuf};

use hashbrown::HashSet;

use crate::error::{counted, some_of};
use crate::file::extension;
use crate::input::{Dataset, ReadOptions};
use crate::{Error, ErrorKind, JobContext, Result};

/// How many of the files that are left from earlier runs a warning names.
const FILES_NAMED: usize = 3;

pub(crate) fn means_folder(output: &Path, dataset: &Dataset) -> bool {
    if output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator) {
        return true;
    }
    let input_has_folder = dataset.folders().next().is_some();
    input_has_folder && !output.exists() && extension(output).is_empty()
}

/// Fails unless the files of `dataset` can be written into `folder` under these `names`.
pub(crate) fn check_folder(dataset: &Dataset, names: &[&Path], folder: &Path) -> Result<()> {
    if !dataset.is_repeatable() || names.is_empty() {
        return Err(Error::Setting(
            "only files can be filtered into a folder; name an output file".into(),
        ));
    }
    let mut seen = HashSet::new();
    if let Some(repeated) = names.iter().find(|name| !seen.insert(**name)) {
        return Err(Error::in_file(
            ErrorKind::WouldOverwrite,
            repeated.display(),
            "two inputs have this name, and would overwrite each other; name the folder that holds both",
        ));
    }
    check_apart(dataset, folder)
}

/// Warns of the files in `folders` that have none of these `names`. Whoever reads such a folder
/// would take them for part of the result.
pub(crate) fn warn_of_leftovers(folders: &[&Path], names: &[&Path], job: &JobContext) {
    let names: HashSet<&Path> = names.iter().copied().collect();
    // One output folder may lie within another.
    let is_output = |file: &Path| {
        let mut within = folders
            .iter()
            .filter_map(|folder| file.strip_prefix(folder).ok());
        within.any(|name| names.contains(name))
    };
    for folder in folders {
        // A folder that cannot be listed has nothing to warn of: it is empty as a rule.
        let Ok(found) = Dataset::open([folder], ReadOptions::default()) else {
            continue;
        };
        let leftovers: Vec<&Path> = found.files().filter(|file| !is_output(file)).collect();
        if !leftovers.is_empty() {
            let paths = leftovers.iter().map(|path| path.display().to_string());
            job.warn(format!(
                "{} also holds {} that no input of this run gives: {}; delete what is left from an earlier run",
                folder.display(),
                counted(leftovers.len() as u64, "file"),
                some_of(paths, FILES_NAMED)
            ));
        }
    }
}

/// Fails if the output `folder` lies within the input, or the reverse.
pub(crate) fn check_apart(dataset: &Dataset, folder: &Path) -> Result<()> {
    let output = resolved(folder);
    let holds_output = |input: &Path| output.starts_with(resolved(input));
    let is_in_output = |input: &Path| resolved(input).starts_with(&output);
    if dataset.folders().any(holds_output) || dataset.files().any(is_in_output) {
        return Err(Error::in_file(
            ErrorKind::WouldOverwrite,
            folder.display(),
            "this folder and the input lie within each other; choose another output",
        ));
    }
    Ok(())
}

/// A path that may not exist yet, without links or dots as far as it does.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    for ancestor in absolute.ancestors() {
        if let Ok(existing) = ancestor.canonicalize()
            && let Ok(rest) = absolute.strip_prefix(ancestor)
        {
            return existing.join(rest);
        }
    }
    absolute
}
