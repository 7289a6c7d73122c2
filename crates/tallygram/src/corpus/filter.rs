//! Keeps the rows that pass every condition.

use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;

use super::condition::Condition;
use super::shards::{filter_shards, resolved};
use super::sieve::{FilterOptions, sieve};
use crate::file::extension;
use crate::input::Dataset;
use crate::{Error, JobContext, Result};

/// What [`filter`] did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FilterSummary {
    /// How many rows were read.
    pub rows_in: u64,
    /// How many were kept.
    pub rows_out: u64,
    /// How many files the kept rows are in.
    pub shards: usize,
    /// How many of those an earlier run had finished. The other figures include them.
    pub shards_skipped: usize,
    /// In the order in which they were given.
    pub conditions: Vec<ConditionSummary>,
}

/// What one condition did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ConditionSummary {
    /// What passes it, in words.
    pub condition: String,
    /// How many rows passed all conditions before it.
    pub rows: u64,
    /// How many of those it removed.
    pub removed: u64,
    /// For some percentages, the score that so many of those rows are at or below, to about three digits.
    pub quantiles: IndexMap<u32, f64>,
}

/// Writes the rows of `dataset` that pass all `conditions` to `output`, in order, in one streaming pass.
/// In their own format they are unchanged.
///
/// The output is a folder if it is one already, ends in a slash, or has no extension while the input has
/// a folder. Each file then gets one of its name, and a later call with the same settings passes over
/// those that are finished.
pub fn filter(
    dataset: &Dataset,
    conditions: &[Condition],
    output: impl AsRef<Path>,
    options: &FilterOptions,
) -> Result<FilterSummary> {
    filter_in(dataset, conditions, output, options, &dataset.default_job()).map_err(Error::plain)
}

/// [`filter()`] in a job's context.
pub fn filter_in(
    dataset: &Dataset,
    conditions: &[Condition],
    output: impl AsRef<Path>,
    options: &FilterOptions,
    job: &JobContext,
) -> Result<FilterSummary> {
    let output = output.as_ref();
    job.run(|| {
        let (output, rejected) = (output, options.rejected.as_deref());
        if rejected.is_some_and(|rejected| resolved(rejected) == resolved(output)) {
            return Err(Error::Setting(
                "the rejected rows need an output of their own".into(),
            ));
        }
        let is_folder = output.is_dir()
            || output.to_string_lossy().ends_with(std::path::is_separator)
            || !output.exists()
                && extension(output).is_empty()
                && dataset.folders().next().is_some();
        let (tally, shards, shards_skipped) = match is_folder {
            true => filter_shards(dataset, conditions, output, options, job)?,
            false => (
                sieve(dataset, conditions, output, rejected, options, job)?,
                1,
                0,
            ),
        };
        let summaries =
            conditions
                .iter()
                .zip(&tally.conditions)
                .map(|(condition, (removed, scores))| ConditionSummary {
                    condition: condition.description.clone(),
                    rows: scores.len(),
                    removed: *removed,
                    quantiles: [1, 5, 10, 25, 50, 75, 90, 95, 99]
                        .into_iter()
                        .filter_map(|percent| {
                            Some((percent, scores.quantile(f64::from(percent) / 100.0)?))
                        })
                        .collect(),
                });
        let removed: u64 = tally.conditions.iter().map(|condition| condition.0).sum();
        Ok(FilterSummary {
            rows_in: tally.rows,
            rows_out: tally.rows.saturating_sub(removed),
            shards,
            shards_skipped,
            conditions: summaries.collect(),
        })
    })
}
