//! Filters each file into a folder, and remembers which are finished so that a run can be resumed.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::condition::Condition;
use super::sieve::{FilterOptions, Tally, sieve};
use crate::error::folder_of;
use crate::file::{remove_leftovers, write_output};
use crate::input::Dataset;
use crate::{Error, JobContext, Result};

/// The folder, within the output, that has a record for each finished shard. Readers pass over hidden names.
const RECORDS: &str = ".tallygram";

#[derive(Serialize, Deserialize)]
struct Record {
    /// All that decided the shard's outputs, and their sizes.
    stamp: Value,
    tally: Tally,
}

/// Returns what all shards gave, their number, and how many were finished before.
pub(super) fn filter_shards(
    dataset: &Dataset,
    conditions: &[Condition],
    folder: &Path,
    options: &FilterOptions,
    job: &JobContext,
) -> Result<(Tally, usize, usize)> {
    let (shards, folders) = (
        dataset.shards(job),
        Vec::from_iter([folder].into_iter().chain(options.rejected.as_deref())),
    );
    check(dataset, &shards, &folders)?;
    let tests: Vec<_> = conditions
        .iter()
        .map(|condition| (&condition.description, condition.fingerprint()))
        .collect();
    let settings = json!([
        tests,
        format!("{:?}", dataset.options()),
        options.scores,
        options.write.escape_formulas
    ]);
    let (mut all, mut skipped) = (Tally::new(conditions), 0);
    let mut prepared = hashbrown::HashSet::new();
    for (name, shard) in &shards {
        let outputs: Vec<PathBuf> = folders.iter().map(|folder| folder.join(name)).collect();
        let record = folder.join(RECORDS).join(name).with_added_extension("done");
        for own in outputs
            .iter()
            .chain([&record])
            .map(|path| folder_of(path))
            .filter(|&own| prepared.insert(own.to_owned()))
        {
            fs::create_dir_all(own).map_err(|cause| Error::write(own, cause))?;
            remove_leftovers(own);
        }
        let input: Vec<_> = shard
            .files()
            .flat_map(fs::metadata)
            .map(|found| (found.len(), found.modified().ok()))
            .collect();
        let stamp = || {
            json!([
                settings,
                format!("{input:?}"),
                Vec::from_iter(
                    outputs
                        .iter()
                        .map(|path| fs::metadata(path).ok().map(|found| found.len()))
                )
            ])
        };
        let earlier = fs::read(&record)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Record>(&bytes).ok());
        if let Some(earlier) = earlier.filter(|earlier| earlier.stamp == stamp()) {
            all.merge(&earlier.tally);
            skipped += 1;
            continue;
        }
        // The record goes first and comes back last, so it never vouches for other settings' rows.
        let _ = fs::remove_file(&record);
        let tally = sieve(
            shard,
            conditions,
            &outputs[0],
            outputs.get(1).map(PathBuf::as_path),
            options,
            job,
        )?;
        all.merge(&tally);
        write_output(
            &record,
            json!(Record {
                stamp: stamp(),
                tally
            })
            .to_string()
            .as_bytes(),
        )?;
    }
    Ok((all, shards.len(), skipped))
}

fn check(dataset: &Dataset, shards: &[(PathBuf, Dataset)], folders: &[&Path]) -> Result<()> {
    let mut names: Vec<&PathBuf> = shards.iter().map(|(name, _)| name).collect();
    names.sort();
    if !dataset.is_repeatable() || shards.is_empty() {
        return Err(Error::Setting(
            "only files can be filtered into a folder; name an output file".into(),
        ));
    } else if let Some(pair) = names.windows(2).find(|pair| pair[0] == pair[1]) {
        return Err(Error::unusable(
            pair[0].display(),
            "two inputs have this name, and would overwrite each other; name the folder that holds both",
        ));
    }
    for &folder in folders {
        let own = resolved(folder);
        if dataset
            .folders()
            .any(|input| own.starts_with(resolved(input)))
            || dataset
                .files()
                .any(|input| resolved(input).starts_with(&own))
        {
            return Err(Error::unusable(
                folder.display(),
                "this folder and the input lie within each other; choose another output",
            ));
        }
    }
    Ok(())
}

/// A path that may not exist yet, without links or dots as far as it does.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let found = absolute.ancestors().find_map(|part| {
        Some(
            part.canonicalize()
                .ok()?
                .join(absolute.strip_prefix(part).ok()?),
        )
    });
    found.unwrap_or(absolute)
}
