//! The way into a filter, and the summary of what it did.

use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;

use super::condition::Condition;
use super::counts::ConditionCounts;
use super::pass::{Filter, FilterOptions, FilterPass};
use super::reading::FilterReading;
use super::shards::{FilterOutcome, filter_shards};
use crate::corpus::subset::{means_folder, resolved};
use crate::input::Dataset;
use crate::{Error, JobContext, Result};

/// The quantiles of each condition's scores that a summary gives.
const REPORTED_PERCENTAGES: [u32; 9] = [1, 5, 10, 25, 50, 75, 90, 95, 99];

/// What [`filter`] did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FilterSummary {
    /// How many rows were read.
    pub rows_in: u64,
    /// How many were kept.
    pub rows_out: u64,
    /// How many files the kept rows are in. A folder of documents or mail counts as one.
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
/// those that are finished. A file that is one document or message is copied or left out, and a
/// mailbox gives a mailbox.
///
/// ```no_run
/// use tallygram::corpus::{Condition, FilterOptions, filter};
/// use tallygram::input::{Dataset, ReadOptions};
/// use tallygram::lm::LanguageModel;
///
/// let crawl = Dataset::open(["crawl.jsonl.gz"], ReadOptions::default())?;
/// let fluent = Condition::perplexity(LanguageModel::open("wiki.tg")?, 0.0..=500.0)?;
/// let summary = filter(&crawl, &[fluent], "fluent.jsonl.gz", &FilterOptions::default())?;
/// println!("kept {} of {} rows", summary.rows_out, summary.rows_in);
/// # Ok::<(), tallygram::Error>(())
/// ```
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
    let mapped_files = conditions.iter().flat_map(Condition::mapped_files);
    let job = &*job.watching(mapped_files.collect());
    let outcome = job.run(|| write_kept_rows(dataset, conditions, output, options, job))?;
    for condition in conditions {
        condition.report(job);
    }
    let counts = &outcome.counts;
    let each_condition = conditions.iter().zip(&counts.conditions);
    Ok(FilterSummary {
        rows_in: counts.rows,
        rows_out: counts.rows.saturating_sub(counts.removed()),
        shards: outcome.shards,
        shards_skipped: outcome.shards_skipped,
        conditions: each_condition
            .map(|(condition, counts)| summarize(condition, counts))
            .collect(),
    })
}

fn write_kept_rows(
    dataset: &Dataset,
    conditions: &[Condition],
    output: &Path,
    options: &FilterOptions,
    job: &JobContext,
) -> Result<FilterOutcome> {
    let rejected = options.rejected.as_deref();
    if rejected.is_some_and(|rejected| resolved(rejected) == resolved(output)) {
        return Err(Error::Setting(
            "the rejected rows need an output of their own".into(),
        ));
    }
    let reading = &FilterReading::new(dataset, conditions, output, job)?;
    let filter = Filter {
        conditions,
        reading,
        options,
    };
    if means_folder(output, dataset) {
        return filter_shards(dataset, filter, output, job);
    }
    let pass = FilterPass::to_file(dataset, filter, output, rejected)?;
    Ok(FilterOutcome {
        counts: pass.run(job)?,
        shards: 1,
        shards_skipped: 0,
    })
}

fn summarize(condition: &Condition, counts: &ConditionCounts) -> ConditionSummary {
    let mut quantiles = IndexMap::new();
    for percent in REPORTED_PERCENTAGES {
        if let Some(score) = counts.scores.quantile(f64::from(percent) / 100.0) {
            quantiles.insert(percent, score);
        }
    }
    ConditionSummary {
        condition: condition.description.clone(),
        rows: counts.scores.len(),
        removed: counts.removed,
        quantiles,
    }
}
