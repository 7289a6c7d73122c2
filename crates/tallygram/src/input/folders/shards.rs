//! The files of a table that is kept as a folder, as Spark and Hive write them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::error::{counted, some_of};
use crate::file::Signature;
use crate::input::files::{Source, SourceFile};
use crate::input::options::{FileContent, Format};
use crate::input::partition::{Partition, PartitionColumn};
use crate::{Error, ErrorKind, JobContext, Result};

/// So many small files, such as a README and a licence, may outnumber the shards beside them.
const MOST_NOTES: usize = 5;

/// How many of the files that are passed over a message names.
const FILES_NAMED: usize = 3;

/// Enough of a file's start to tell Parquet by.
const SIGNATURE_BYTES: u64 = 16;

/// The folders in which Spark and Hadoop keep a job's own files, whatever the format of its rows.
const WORK_FOLDERS: [&str; 2] = ["_temporary", "_spark_metadata"];

/// How the names start of the files in which Databricks records a job.
const COMMIT_MARKS: [&str; 2] = ["_committed_", "_started_"];

/// The digits of a shard's number, as in `part-00000`.
const PART_DIGITS: usize = 5;

/// The same folder without what unfinished or failed tasks wrote, which repeats rows.
pub(crate) fn without_unfinished_work(folder: &Source, job: &JobContext) -> Result<Source> {
    let is_work = |name: &str| {
        WORK_FOLDERS.contains(&name) || COMMIT_MARKS.iter().any(|mark| name.starts_with(mark))
    };
    let listing = Listing::without(folder, is_work);
    if listing.files.is_empty() {
        let problem = "this folder holds only the working files of a job that has not finished";
        return Err(Error::in_file(ErrorKind::NoData, &folder.name, problem));
    }
    listing.note(folder, job);
    Ok(Source {
        name: folder.name.clone(),
        files: listing.files,
        ..*folder
    })
}

/// The table files in a folder of shards, without the notes that lie beside them; `None` if it is a
/// folder of other files. `is_table` if the user has named a table's format.
pub(crate) fn table_shards(
    folder: &Source,
    is_table: bool,
    job: &JobContext,
) -> Result<Option<Vec<SourceFile>>> {
    let mut listing = Listing::without(folder, is_private);
    if listing.files.is_empty() {
        listing = Listing::without(folder, |_| false);
    }
    let (tables, others): (Vec<_>, Vec<_>) =
        listing.files.iter().cloned().partition(has_table_name);
    let others_are_notes = others.len() <= tables.len()
        || others.len() <= MOST_NOTES && total_bytes(&others) <= total_bytes(&tables);
    let shards = if !tables.is_empty() && others_are_notes {
        warn_of_notes(&others, job);
        tables
    } else if is_table || is_parquet(&listing.files[0])? {
        // Hive gives its files no extension.
        listing.files.clone()
    } else {
        return Ok(None);
    };
    listing.note(folder, job);
    Ok(Some(with_partitions(shards, folder)))
}

/// The files of a folder that Spark or Hadoop wrote, which hold lines however small they are; `None`
/// if nothing marks it as one.
pub(crate) fn line_shards(folder: &Source, job: &JobContext) -> Option<Vec<SourceFile>> {
    let listing = Listing::without(folder, is_private);
    let parts = listing.files.iter().filter(|file| has_part_name(file));
    let is_marked = 2 * parts.count() > listing.files.len()
        || Path::new(&folder.name).join("_SUCCESS").is_file();
    if !is_marked || listing.files.is_empty() {
        return None;
    }
    listing.note(folder, job);
    Some(with_partitions(listing.files, folder))
}

fn with_partitions(mut shards: Vec<SourceFile>, folder: &Source) -> Vec<SourceFile> {
    for shard in &mut shards {
        shard.partition = Partition::of_shard(folder.path_within(shard));
    }
    shards
}

/// As in Spark, a partition's name may start with an underscore.
fn is_private(name: &str) -> bool {
    name.starts_with('_') && PartitionColumn::of_folder(name).is_none()
}

/// Spark's `part-00000`, or Hadoop's `part-m-00000` or `part-r-00000`, with any ending.
fn has_part_name(file: &SourceFile) -> bool {
    let name = file.path.file_name().unwrap_or_default().to_string_lossy();
    let starts = ["part-", "part-m-", "part-r-"];
    let mut rests = starts.iter().filter_map(|start| name.strip_prefix(start));
    rests.any(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() >= PART_DIGITS)
}

/// Some of a folder's files.
struct Listing {
    files: Vec<SourceFile>,
    /// The files and folders that were left out, by their paths within the folder.
    passed_over: BTreeSet<PathBuf>,
}

impl Listing {
    /// Leaves out the files and folders that have such a name.
    fn without(folder: &Source, is_left_out: impl Fn(&str) -> bool) -> Self {
        let has_such_name =
            |path: &&Path| is_left_out(&path.file_name().unwrap_or_default().to_string_lossy());
        let mut files = Vec::new();
        let mut passed_over = BTreeSet::new();
        for file in &folder.files {
            match folder
                .path_within(file)
                .ancestors()
                .filter(has_such_name)
                .last()
            {
                Some(outermost) => {
                    passed_over.insert(outermost.to_owned());
                }
                None => files.push(file.clone()),
            }
        }
        Self { files, passed_over }
    }

    fn note(&self, folder: &Source, job: &JobContext) {
        if self.passed_over.is_empty() {
            return;
        }
        let paths = self
            .passed_over
            .iter()
            .map(|path| path.display().to_string());
        job.note(format!(
            "{}: passing over {}, as Spark and Hive do with names that start with _",
            folder.name,
            some_of(paths, FILES_NAMED)
        ));
    }
}

fn warn_of_notes(notes: &[SourceFile], job: &JobContext) {
    if notes.is_empty() {
        return;
    }
    let paths = notes.iter().map(|file| file.path.display().to_string());
    job.warn(format!(
        "passing over {} of no table format: {}; if that is the data, move the tables out of the folder",
        counted(notes.len() as u64, "file"),
        some_of(paths, FILES_NAMED)
    ));
}

fn has_table_name(file: &SourceFile) -> bool {
    Format::of_input(&file.path).is_some_and(|format| format.content() == FileContent::Table)
}

fn is_parquet(file: &SourceFile) -> Result<bool> {
    let start = file.start(SIGNATURE_BYTES)?;
    Ok(matches!(Signature::of(&start), Some(Signature::Parquet)))
}

fn total_bytes(files: &[SourceFile]) -> u64 {
    files.iter().filter_map(|file| file.bytes).sum()
}
