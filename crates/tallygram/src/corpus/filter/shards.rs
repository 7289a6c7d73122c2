//! Filters each file into a folder, and remembers which are finished so that a run can be resumed.
//! A shard is one file of the input, with the outputs of its name.

use std::fs;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::condition::Condition;
use super::counts::FilterCounts;
use super::pass::{Filter, FilterOptions, FilterPass};
use crate::corpus::subset::{check_folder, warn_of_leftovers};
use crate::error::folder_of;
use crate::file::{remove_leftovers, write_output};
use crate::input::Dataset;
use crate::{Error, JobContext, Result};

/// The folder, within the output, that has a record for each finished shard. Readers pass over hidden names.
const RECORDS_FOLDER: &str = ".tallygram";

/// What a filter did over all of its shards.
pub(super) struct FilterOutcome {
    pub counts: FilterCounts,
    pub shards: usize,
    /// How many shards an earlier run had finished.
    pub shards_skipped: usize,
}

/// The proof that a shard is finished.
#[derive(Serialize, Deserialize)]
struct ShardRecord {
    /// All that decided the shard's outputs, and their sizes.
    stamp: Value,
    #[serde(rename = "tally")]
    counts: FilterCounts,
}

struct Shard<'a> {
    input: &'a Dataset,
    kept: PathBuf,
    rejected: Option<PathBuf>,
    record: PathBuf,
    /// The size and time of the input, taken before it is read.
    input_version: String,
}

pub(super) fn filter_shards(
    dataset: &Dataset,
    filter: Filter<'_>,
    folder: &Path,
    job: &JobContext,
) -> Result<FilterOutcome> {
    let parts = dataset.parts(&filter.reading.request(), job)?;
    let mut names: Vec<&Path> = parts.shards.iter().map(|(name, _)| &**name).collect();
    let document_files = parts.documents.iter().flat_map(Dataset::file_names);
    names.extend(document_files.map(|(_, name)| name));
    let mut folders = vec![folder];
    folders.extend(filter.options.rejected.as_deref());
    for folder in &folders {
        check_folder(dataset, &names, folder)?;
    }
    let mut outcome = FilterOutcome {
        counts: FilterCounts::new(filter.conditions.len()),
        shards: parts.shards.len(),
        shards_skipped: 0,
    };
    // Documents are too many and too small for a record of each, so they are done anew in one pass.
    if let Some(documents) = &parts.documents {
        outcome.counts = FilterPass::to_folder(documents, filter, folder)?.run(job)?;
        outcome.shards += 1;
    }
    let settings = settings_stamp(dataset, filter.conditions, filter.options);
    let mut prepared_folders = HashSet::new();
    for (name, input) in &parts.shards {
        job.check_cancelled()?;
        let shard = Shard::new(input, name, folder, filter.options.rejected.as_deref());
        shard.prepare_folders(&mut prepared_folders)?;
        let counts = match shard.earlier_counts(&settings) {
            Some(counts) => {
                outcome.shards_skipped += 1;
                counts
            }
            None => shard.filter(filter, &settings, job)?,
        };
        outcome.counts.merge(&counts);
    }
    warn_of_leftovers(&folders, &names, job);
    Ok(outcome)
}

/// All the settings that decide what the outputs hold.
fn settings_stamp(dataset: &Dataset, conditions: &[Condition], options: &FilterOptions) -> Value {
    let conditions: Vec<Value> = conditions
        .iter()
        .map(|condition| json!([condition.description, condition.fingerprint()]))
        .collect();
    let reading = format!("{:?}", dataset.options());
    json!([
        conditions,
        reading,
        options.scores,
        options.write.escape_formulas
    ])
}

impl<'a> Shard<'a> {
    fn new(input: &'a Dataset, name: &Path, folder: &Path, rejected_folder: Option<&Path>) -> Self {
        let files = input.files().flat_map(fs::metadata);
        let versions: Vec<_> = files
            .map(|file| (file.len(), file.modified().ok()))
            .collect();
        let record = folder.join(RECORDS_FOLDER).join(name);
        Self {
            input,
            kept: folder.join(name),
            rejected: rejected_folder.map(|folder| folder.join(name)),
            record: record.with_added_extension("done"),
            input_version: format!("{versions:?}"),
        }
    }

    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.kept).chain(&self.rejected)
    }

    /// Makes the folders of its files and clears them of what a killed run left, each only once.
    fn prepare_folders(&self, prepared: &mut HashSet<PathBuf>) -> Result<()> {
        for path in self.outputs().chain([&self.record]) {
            let folder = folder_of(path);
            if prepared.insert(folder.to_owned()) {
                fs::create_dir_all(folder).map_err(|cause| Error::write(folder, cause))?;
                remove_leftovers(folder);
            }
        }
        Ok(())
    }

    fn stamp(&self, settings: &Value) -> Value {
        let size_of = |path| fs::metadata(path).ok().map(|file| file.len());
        let output_sizes: Vec<Option<u64>> = self.outputs().map(size_of).collect();
        json!([settings, self.input_version, output_sizes])
    }

    /// The figures of an earlier run, if that finished this shard and nothing has changed since.
    fn earlier_counts(&self, settings: &Value) -> Option<FilterCounts> {
        let bytes = fs::read(&self.record).ok()?;
        let record: ShardRecord = serde_json::from_slice(&bytes).ok()?;
        (record.stamp == self.stamp(settings)).then_some(record.counts)
    }

    fn filter(
        &self,
        filter: Filter<'_>,
        settings: &Value,
        job: &JobContext,
    ) -> Result<FilterCounts> {
        // The record goes first and comes back last, so it never vouches for other settings' rows.
        let _ = fs::remove_file(&self.record);
        let rejected = self.rejected.as_deref();
        let pass = FilterPass::to_file(self.input, filter, &self.kept, rejected)?;
        let counts = pass.run(job)?;
        let stamp = self.stamp(settings);
        let record = ShardRecord { stamp, counts };
        write_output(&self.record, json!(record).to_string().as_bytes())?;
        Ok(record.counts)
    }
}
