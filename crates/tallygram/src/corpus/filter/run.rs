//! The way into a filter, and the summary of what it did.

use std::borrow::Cow;
use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;

use super::condition::Condition;
use super::counts::ConditionCounts;
use super::pass::{Filter, FilterOptions};
use super::percentiles::{check_repeatable, with_thresholds};
use super::reading::FilterReading;
use super::shards::{FilterOutcome, filter_shards};
use crate::corpus::subset::{Mirror, SplitPaths, SplitResults, means_folder};
use crate::file::check_output;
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
    /// The least and the greatest perplexity that pass, if either was given as a percentile. As
    /// fixed bounds they pass the same rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thresholds: Option<(f64, f64)>,
}

/// Writes the rows of `dataset` that pass all `conditions` to `output`, in order, in one streaming pass.
/// In their own format they are unchanged. A condition with a percentile takes one more pass first.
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
    let paths = SplitPaths::new(output.as_ref(), options.rejected.as_deref())?;
    let job = &*watching_models(conditions, job);
    job.run(|| {
        check_repeatable(dataset, conditions)?;
        let reading = &FilterReading::new(dataset, conditions, Some(paths.kept), job)?;
        let filter = Filter {
            conditions,
            reading,
            options,
        };
        if means_folder(paths.kept, dataset) {
            filter_into_folders(dataset, filter, paths, job)
        } else {
            filter_into_files(dataset, filter, paths, job)
        }
    })
}

/// The rows that [`filter()`] would keep, counted from 0 over all inputs, and its summary. Nothing
/// is written.
///
/// ```
/// use tallygram::corpus::{Condition, find_passing};
/// use tallygram::input::Dataset;
/// use tallygram::{JobContext, Tokenizer};
///
/// let job = JobContext::new();
/// let quiz = Dataset::from_texts(["Who wrote the Iliad?"]);
/// let unseen = Condition::drop_overlap(&quiz, 3, &Tokenizer::plain(), &job)?;
/// let texts = Dataset::from_texts(["Homer wrote the Iliad.", "Virgil did not."]);
/// assert_eq!(find_passing(&texts, &[unseen], &job)?.0, [1]);
/// # Ok::<(), tallygram::Error>(())
/// ```
pub fn find_passing(
    dataset: &Dataset,
    conditions: &[Condition],
    job: &JobContext,
) -> Result<(Vec<u64>, FilterSummary)> {
    check_repeatable(dataset, conditions)?;
    let job = &*watching_models(conditions, job);
    let filter = Filter {
        conditions,
        reading: &FilterReading::new(dataset, conditions, None, job)?,
        options: &FilterOptions::default(),
    };
    let mut passing = Vec::new();
    let mut next_row = 0;
    let keep = |results: SplitResults| {
        for result in results.kept {
            passing.extend(result.map(|_| next_row));
            next_row += 1;
        }
        Ok(())
    };
    let summary = run_filter(dataset, filter, job, |filter| {
        let request = filter.reading.request();
        Ok(FilterOutcome {
            counts: filter.stream(dataset, request, |_, results| Ok(results), keep, job)?,
            shards: 0,
            shards_skipped: 0,
        })
    })?;
    Ok((passing, summary))
}

fn watching_models<'a>(conditions: &[Condition], job: &'a JobContext) -> Cow<'a, JobContext> {
    let mapped_files = conditions.iter().flat_map(Condition::mapped_files);
    job.watching(mapped_files.collect())
}

fn filter_into_files(
    dataset: &Dataset,
    filter: Filter<'_>,
    paths: SplitPaths<'_>,
    job: &JobContext,
) -> Result<FilterSummary> {
    for path in paths.iter() {
        check_spares_benchmarks(path, filter.conditions)?;
    }
    let output = filter.files(dataset, paths)?;
    run_filter(dataset, filter, job, |filter| {
        Ok(FilterOutcome {
            counts: filter.write(dataset, &output, job)?,
            shards: 1,
            shards_skipped: 0,
        })
    })
}

fn filter_into_folders(
    dataset: &Dataset,
    filter: Filter<'_>,
    folders: SplitPaths<'_>,
    job: &JobContext,
) -> Result<FilterSummary> {
    let mirror = Mirror::new(dataset, &filter.reading.request(), folders, job)?;
    for folder in folders.iter() {
        for name in mirror.names() {
            check_spares_benchmarks(&folder.join(name), filter.conditions)?;
        }
    }
    run_filter(dataset, filter, job, |filter| {
        filter_shards(dataset, filter, &mirror, job)
    })
}

fn check_spares_benchmarks(output: &Path, conditions: &[Condition]) -> Result<()> {
    for files in conditions.iter().filter_map(Condition::benchmark_files) {
        if output.is_file() {
            check_output(output, files)?;
        }
    }
    Ok(())
}

/// Finds the thresholds that `filter` lacks, lets `pass` apply it, and sums up.
fn run_filter(
    dataset: &Dataset,
    filter: Filter<'_>,
    job: &JobContext,
    pass: impl FnOnce(Filter<'_>) -> Result<FilterOutcome>,
) -> Result<FilterSummary> {
    let conditions = &with_thresholds(dataset, filter.conditions, filter.reading, job)?;
    let outcome = pass(Filter {
        conditions,
        ..filter
    })?;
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
        thresholds: condition.found_thresholds(),
    }
}
