//! One streaming pass that sends each row to the kept or the rejected ones.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::condition::{Condition, ConditionScorer};
use super::counts::FilterCounts;
use super::reading::FilterReading;
use crate::corpus::subset::{SubsetBlock, SubsetOutput, SubsetSink};
use crate::corpus::writing::WriteOptions;
use crate::file::cut_short;
use crate::input::{Dataset, Rows};
use crate::output::{ColumnType, OutputColumn, RowResults, free_name};
use crate::{Error, JobContext, Result};

/// Settings for [`filter`](crate::corpus::filter()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FilterOptions {
    /// Where the other rows go, with the first condition that they failed as `rejected_by`. It has the
    /// format of the kept ones, and is a folder if they go to one. Documents and messages stay unchanged.
    pub rejected: Option<PathBuf>,
    /// Whether to add each condition's score to the rows.
    pub scores: bool,
    /// For rows that change their format.
    pub write: WriteOptions,
}

/// All that decides what becomes of a row.
#[derive(Clone, Copy)]
pub(super) struct Filter<'a> {
    pub conditions: &'a [Condition],
    pub reading: &'a FilterReading,
    pub options: &'a FilterOptions,
}

/// A filter of one dataset into one output, and perhaps another for the rejected rows.
pub(super) struct FilterPass<'a> {
    dataset: &'a Dataset,
    conditions: &'a [Condition],
    reading: &'a FilterReading,
    with_scores: bool,
    kept: SubsetOutput<'a>,
    rejected: Option<SubsetOutput<'a>>,
}

/// What each thread keeps from block to block.
struct FilterWorker<'a> {
    /// One for each condition.
    scorers: Vec<ConditionScorer<'a>>,
    counts: FilterCounts,
}

/// The results of a block's rows. Each row has them on one side, and `None` on the other.
struct Verdicts {
    kept: Vec<RowResults>,
    rejected: Vec<RowResults>,
}

struct FilteredBlock {
    kept: SubsetBlock,
    rejected: Option<SubsetBlock>,
}

impl<'a> FilterPass<'a> {
    /// Into one file. Checks the outputs, and writes nothing yet.
    pub fn to_file(
        dataset: &'a Dataset,
        filter: Filter<'a>,
        kept_path: &'a Path,
        rejected_path: Option<&'a Path>,
    ) -> Result<Self> {
        let request = filter.reading.request();
        let write = &filter.options.write;
        let mut columns = if filter.options.scores {
            score_columns(filter.conditions)
        } else {
            Vec::new()
        };
        let kept = SubsetOutput::file(dataset, &request, kept_path, columns.clone(), write)?;
        let mut rejected = None;
        if let Some(path) = rejected_path {
            columns.push(OutputColumn::new("rejected_by", ColumnType::Text));
            let output = SubsetOutput::file(dataset, &request, path, columns, write)?;
            if output.row_format() != kept.row_format() {
                let problem = "the rejected rows must have the format of the kept ones; give both names the same extension";
                return Err(Error::Setting(problem.into()));
            }
            rejected = Some(output);
        }
        Self::new(dataset, filter, kept, rejected)
    }

    /// Of documents or mail, into folders that have been checked.
    pub fn to_folder(dataset: &'a Dataset, filter: Filter<'a>, folder: &'a Path) -> Result<Self> {
        let files = |folder| SubsetOutput::Files { dataset, folder };
        let rejected = filter.options.rejected.as_deref().map(files);
        Self::new(dataset, filter, files(folder), rejected)
    }

    fn new(
        dataset: &'a Dataset,
        filter: Filter<'a>,
        kept: SubsetOutput<'a>,
        rejected: Option<SubsetOutput<'a>>,
    ) -> Result<Self> {
        if filter.options.scores {
            kept.check_takes_scores()?;
        }
        Ok(Self {
            dataset,
            conditions: filter.conditions,
            reading: filter.reading,
            with_scores: filter.options.scores,
            kept,
            rejected,
        })
    }

    pub fn run(&self, job: &JobContext) -> Result<FilterCounts> {
        let written = self.kept.stage(job, |kept| match &self.rejected {
            Some(output) => output.stage(job, |rejected| self.stream(kept, Some(rejected), job)),
            None => Ok((self.stream(kept, None, job)?, None)),
        });
        // The last of the kept rows are written after all the rejected ones.
        let ((counts, rejected), kept) = written.map_err(|error| match &self.rejected {
            Some(SubsetOutput::Rows(rejected)) => cut_short(rejected.path, error),
            _ => error,
        })?;
        for staged in kept.into_iter().chain(rejected) {
            staged.publish()?;
        }
        Ok(counts)
    }

    fn stream(
        &self,
        kept: &mut SubsetSink<'_>,
        mut rejected: Option<&mut SubsetSink<'_>>,
        job: &JobContext,
    ) -> Result<FilterCounts> {
        let request = self.kept.request(self.reading.request());
        let start = |_| FilterWorker {
            scorers: self.conditions.iter().map(Condition::scorer).collect(),
            counts: FilterCounts::new(self.conditions.len()),
        };
        let work = |worker: &mut FilterWorker<'_>, rows: &Rows| self.filter_block(worker, rows);
        let add = |block: FilteredBlock| {
            kept(block.kept)?;
            if let (Some(sink), Some(block)) = (&mut rejected, block.rejected) {
                sink(block)?;
            }
            Ok(())
        };
        let (workers, _) = self.dataset.read(job, request, start, work, add)?;

        let mut counts = FilterCounts::new(self.conditions.len());
        for worker in &workers {
            counts.merge(&worker.counts);
        }
        Ok(counts)
    }

    fn filter_block(&self, worker: &mut FilterWorker<'_>, rows: &Rows) -> Result<FilteredBlock> {
        let verdicts = self.judge(worker, rows);
        let kept = self.kept.prepare(rows, &verdicts.kept)?;
        let rejected = match &self.rejected {
            Some(output) => Some(output.prepare(rows, &verdicts.rejected)?),
            None => None,
        };
        Ok(FilteredBlock { kept, rejected })
    }

    /// A row meets the conditions in turn until one fails, so later models score fewer rows.
    fn judge(&self, worker: &mut FilterWorker<'_>, rows: &Rows) -> Verdicts {
        worker.counts.rows += rows.len() as u64;
        let score_count = if self.with_scores {
            self.conditions.len()
        } else {
            0
        };
        let mut kept = vec![Some(vec![Value::Null; score_count]); rows.len()];
        let mut rejected = vec![None; rows.len()];
        let mut remaining: Vec<usize> = (0..rows.len()).collect();
        for (index, condition) in self.conditions.iter().enumerate() {
            let counts = &mut worker.counts.conditions[index];
            let view = self.reading.view_of_condition[index];
            let scores = worker.scorers[index].scores(rows, view, &remaining);
            for (&row, score) in remaining.iter().zip(scores) {
                counts.scores.add(score);
                let mut results = kept[row].take().expect("a remaining row is not rejected");
                if self.with_scores {
                    results[index] = json!(score);
                }
                if condition.passes(score) {
                    kept[row] = Some(results);
                } else {
                    counts.removed += 1;
                    results.push(condition.description.as_str().into());
                    rejected[row] = Some(results);
                }
            }
            remaining.retain(|&row| kept[row].is_some());
        }
        Verdicts { kept, rejected }
    }
}

/// A column for each condition's score, with names that differ.
fn score_columns(conditions: &[Condition]) -> Vec<OutputColumn> {
    let mut columns: Vec<OutputColumn> = Vec::new();
    for condition in conditions {
        let is_taken = |name: &str| columns.iter().any(|column| column.name == name);
        let name = free_name(&condition.column, is_taken);
        columns.push(OutputColumn::new(name, ColumnType::Float));
    }
    columns
}
