//! Filters each file into a folder, and remembers which are finished so that a run can be resumed.
//! A shard is one file of the input, with the outputs of its name.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::condition::Condition;
use super::counts::FilterCounts;
use super::pass::{Filter, FilterOptions};
use crate::corpus::subset::{Mirror, PreparedFolders, SplitOutput, SplitPaths};
use crate::file::write_output;
use crate::input::Dataset;
use crate::{JobContext, Result};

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
    mirror: &Mirror<'_>,
    job: &JobContext,
) -> Result<FilterOutcome> {
    let mut outcome = FilterOutcome {
        counts: FilterCounts::new(filter.conditions.len()),
        shards: mirror.shard_count(),
        shards_skipped: 0,
    };
    // Documents are too many and too small for a record of each, so they are done anew in one pass.
    if let Some(documents) = &mirror.documents {
        let output = SplitOutput::folders(documents, mirror.folders);
        outcome.counts = filter.write(documents, &output, job)?;
    }
    let settings = settings_stamp(dataset, filter.conditions, filter.options);
    let mut prepared_folders = PreparedFolders::default();
    for (name, input) in &mirror.shards {
        job.check_cancelled()?;
        let shard = Shard::new(input, name, mirror.folders);
        for path in shard.outputs().chain([&shard.record]) {
            prepared_folders.prepare_for(path)?;
        }
        let counts = match shard.earlier_counts(&settings) {
            Some(counts) => {
                outcome.shards_skipped += 1;
                counts
            }
            None => shard.filter(filter, &settings, job)?,
        };
        outcome.counts.merge(&counts);
    }
    mirror.warn_of_leftovers(job);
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
    fn new(input: &'a Dataset, name: &Path, folders: SplitPaths<'_>) -> Self {
        let files = input.files().flat_map(fs::metadata);
        let versions: Vec<_> = files
            .map(|file| (file.len(), file.modified().ok()))
            .collect();
        let record = folders.kept.join(RECORDS_FOLDER).join(name);
        Self {
            input,
            kept: folders.kept.join(name),
            rejected: folders.rejected.map(|folder| folder.join(name)),
            record: record.with_added_extension("done"),
            input_version: format!("{versions:?}"),
        }
    }

    fn outputs(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.kept).chain(&self.rejected)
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
        let paths = SplitPaths::new(&self.kept, self.rejected.as_deref())?;
        let counts = filter.write(self.input, &filter.files(self.input, paths)?, job)?;
        let stamp = self.stamp(settings);
        let record = ShardRecord { stamp, counts };
        write_output(&self.record, json!(record).to_string().as_bytes())?;
        Ok(record.counts)
    }
}
