//! One streaming pass that sends each row to the kept or the rejected ones.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::condition::{Condition, ConditionScorer};
use super::counts::FilterCounts;
use crate::corpus::writing::{WriteOptions, subset_destination};
use crate::input::{Columns, Dataset, Role, RowRequest, Rows};
use crate::output::{
    ColumnType, Destination, OutputColumn, PreparedBlock, RowResults, RowSink, free_name,
};
use crate::{Error, JobContext, Result};

/// Settings for [`filter`](crate::corpus::filter()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FilterOptions {
    /// Where the other rows go, with the first condition that they failed as `rejected_by`. It has the
    /// format of the kept ones, and is a folder if they go to one.
    pub rejected: Option<PathBuf>,
    /// Whether to add each condition's score to the rows.
    pub scores: bool,
    /// For rows that change their format.
    pub write: WriteOptions,
}

/// A filter of one dataset into one file, and perhaps another for the rejected rows.
pub(super) struct FilterPass<'a> {
    dataset: &'a Dataset,
    conditions: &'a [Condition],
    with_scores: bool,
    kept: Destination<'a>,
    rejected: Option<Destination<'a>>,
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
    kept: PreparedBlock,
    rejected: Option<PreparedBlock>,
}

impl<'a> FilterPass<'a> {
    /// Checks the outputs, and writes nothing yet.
    pub fn new(
        dataset: &'a Dataset,
        conditions: &'a [Condition],
        kept_path: &'a Path,
        rejected_path: Option<&'a Path>,
        options: &FilterOptions,
    ) -> Result<Self> {
        let mut columns = if options.scores {
            score_columns(conditions)
        } else {
            Vec::new()
        };
        let kept = subset_destination(dataset, kept_path, columns.clone(), &options.write)?;
        let mut rejected = None;
        if let Some(path) = rejected_path {
            columns.push(OutputColumn::new("rejected_by", ColumnType::Text));
            let destination = subset_destination(dataset, path, columns, &options.write)?;
            if destination.format != kept.format {
                let problem = "the rejected rows must have the format of the kept ones; give both names the same extension";
                return Err(Error::Setting(problem.into()));
            }
            rejected = Some(destination);
        }
        Ok(Self {
            dataset,
            conditions,
            with_scores: options.scores,
            kept,
            rejected,
        })
    }

    pub fn run(&self, job: &JobContext) -> Result<FilterCounts> {
        let Some(rejected) = &self.rejected else {
            return self.kept.write(job, |kept| self.stream(kept, None, job));
        };
        let ((counts, staged_rejected), staged_kept) = self.kept.stage(job, |kept| {
            rejected.stage(job, |rejected| self.stream(kept, Some(rejected), job))
        })?;
        staged_kept.publish()?;
        staged_rejected.publish()?;
        Ok(counts)
    }

    fn stream(
        &self,
        kept: &mut RowSink<'_>,
        mut rejected: Option<&mut RowSink<'_>>,
        job: &JobContext,
    ) -> Result<FilterCounts> {
        let remembered = remembered_columns(self.conditions);
        let roles = [Role::Text, Role::Category, Role::Number];
        let request = RowRequest {
            whole: true,
            verbatim: self.kept.format.verbatim_input(),
            ..RowRequest::new(&roles, Some(&remembered))
        };
        let start = |_| FilterWorker {
            scorers: self.conditions.iter().map(Condition::scorer).collect(),
            counts: FilterCounts::new(self.conditions.len()),
        };
        let work = |worker: &mut FilterWorker<'_>, rows: &Rows| self.filter_block(worker, rows);
        let add = |block: FilteredBlock| {
            kept.add(block.kept)?;
            if let (Some(sink), Some(block)) = (&mut rejected, block.rejected) {
                sink.add(block)?;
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
            Some(destination) => Some(destination.prepare(rows, &verdicts.rejected)?),
            None => None,
        };
        Ok(FilteredBlock { kept, rejected })
    }

    /// A row meets the conditions in turn until one fails, so later models score fewer rows.
    fn judge(&self, worker: &mut FilterWorker<'_>, rows: &Rows) -> Verdicts {
        worker.counts.rows += rows.len() as u64;
        let score_count = self.kept.new_columns.len();
        let mut kept = vec![Some(vec![Value::Null; score_count]); rows.len()];
        let mut rejected = vec![None; rows.len()];
        let mut remaining: Vec<usize> = (0..rows.len()).collect();
        for (index, condition) in self.conditions.iter().enumerate() {
            let counts = &mut worker.counts.conditions[index];
            let scores = worker.scorers[index].scores(rows, &remaining);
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

/// The text columns of the first model that remembers any, and all models' categories and numbers.
fn remembered_columns(conditions: &[Condition]) -> Columns {
    let mut merged = Columns::default();
    for columns in conditions.iter().filter_map(Condition::columns) {
        if merged.text.is_empty() {
            merged.text.clone_from(&columns.text);
        }
        append_once(&mut merged.categories, &columns.categories);
        append_once(&mut merged.numbers, &columns.numbers);
    }
    merged
}

fn append_once(names: &mut Vec<String>, added: &[String]) {
    names.retain(|name| !added.contains(name));
    names.extend_from_slice(added);
}
