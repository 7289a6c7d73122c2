//! Filters each file into a folder, and remembers which are finished so that a run can be resumed.
//! A shard is one file of the input, with the outputs of its name.

use std::fs;
use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::condition::Condition;
use super::counts::FilterCounts;
use super::pass::{FilterOptions, FilterPass};
use crate::error::folder_of;
use crate::file::{remove_leftovers, write_output};
use crate::input::Dataset;
use crate::{Error, ErrorKind, JobContext, Result};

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
    conditions: &[Condition],
    folder: &Path,
    options: &FilterOptions,
    job: &JobContext,
) -> Result<FilterOutcome> {
    let inputs = dataset.shards(job);
    let rejected_folder = options.rejected.as_deref();
    check_inputs(dataset, &inputs)?;
    check_apart(dataset, folder)?;
    if let Some(rejected_folder) = rejected_folder {
        check_apart(dataset, rejected_folder)?;
    }
    let settings = settings_stamp(dataset, conditions, options);
    let mut outcome = FilterOutcome {
        counts: FilterCounts::new(conditions.len()),
        shards: inputs.len(),
        shards_skipped: 0,
    };
    let mut prepared_folders = HashSet::new();
    for (name, input) in &inputs {
        job.check_cancelled()?;
        let shard = Shard::new(input, name, folder, rejected_folder);
        shard.prepare_folders(&mut prepared_folders)?;
        let counts = match shard.earlier_counts(&settings) {
            Some(counts) => {
                outcome.shards_skipped += 1;
                counts
            }
            None => shard.filter(conditions, options, &settings, job)?,
        };
        outcome.counts.merge(&counts);
    }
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
        conditions: &[Condition],
        options: &FilterOptions,
        settings: &Value,
        job: &JobContext,
    ) -> Result<FilterCounts> {
        // The record goes first and comes back last, so it never vouches for other settings' rows.
        let _ = fs::remove_file(&self.record);
        let rejected = self.rejected.as_deref();
        let pass = FilterPass::new(self.input, conditions, &self.kept, rejected, options)?;
        let counts = pass.run(job)?;
        let stamp = self.stamp(settings);
        let record = ShardRecord { stamp, counts };
        write_output(&self.record, json!(record).to_string().as_bytes())?;
        Ok(record.counts)
    }
}

/// Fails unless the inputs are files with names that differ.
fn check_inputs(dataset: &Dataset, inputs: &[(PathBuf, Dataset)]) -> Result<()> {
    if !dataset.is_repeatable() || inputs.is_empty() {
        return Err(Error::Setting(
            "only files can be filtered into a folder; name an output file".into(),
        ));
    }
    let mut names: Vec<&PathBuf> = inputs.iter().map(|(name, _)| name).collect();
    names.sort();
    if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(Error::in_file(
            ErrorKind::WouldOverwrite,
            pair[0].display(),
            "two inputs have this name, and would overwrite each other; name the folder that holds both",
        ));
    }
    Ok(())
}

/// Fails if the output `folder` lies within the input, or the reverse.
fn check_apart(dataset: &Dataset, folder: &Path) -> Result<()> {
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
pub(super) fn resolved(path: &Path) -> PathBuf {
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
