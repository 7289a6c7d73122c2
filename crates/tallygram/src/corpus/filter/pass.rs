//! One streaming pass that sends each row to the kept or the rejected ones.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::condition::{Condition, ConditionScorer};
use super::counts::FilterCounts;
use super::reading::FilterReading;
use crate::corpus::subset::{SplitColumns, SplitOutput, SplitPaths, SplitResults};
use crate::corpus::writing::WriteOptions;
use crate::input::{Dataset, RowRequest, Rows};
use crate::output::{ColumnType, OutputColumn, free_name};
use crate::{JobContext, Result};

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

/// What each thread keeps from block to block.
struct FilterWorker<'a> {
    /// One for each condition.
    scorers: Vec<ConditionScorer<'a>>,
    counts: FilterCounts,
}

impl Filter<'_> {
    /// A file for each side. Checks them, and writes nothing yet.
    pub fn files<'p>(self, dataset: &Dataset, paths: SplitPaths<'p>) -> Result<SplitOutput<'p>> {
        let mut kept = Vec::new();
        if self.options.scores {
            kept = score_columns(self.conditions);
        }
        let mut rejected = kept.clone();
        rejected.push(OutputColumn::new("rejected_by", ColumnType::Text));
        let columns = SplitColumns { kept, rejected };
        let request = self.reading.request();
        SplitOutput::files(dataset, &request, paths, columns, &self.options.write)
    }

    pub fn write(
        self,
        dataset: &Dataset,
        output: &SplitOutput<'_>,
        job: &JobContext,
    ) -> Result<FilterCounts> {
        if self.options.scores {
            output.kept.check_takes_scores()?;
        }
        let request = output.kept.request(self.reading.request());
        let prepare = |rows: &Rows, results: SplitResults| output.prepare(rows, &results);
        output.write(job, |sink| {
            self.stream(dataset, request, prepare, sink, job)
        })
    }

    /// Judges the rows on all threads, and hands what `prepare` makes of each block to `consume` in order.
    pub fn stream<B: Send>(
        self,
        dataset: &Dataset,
        request: RowRequest<'_>,
        prepare: impl Fn(&Rows, SplitResults) -> Result<B> + Sync,
        consume: impl FnMut(B) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<FilterCounts> {
        let start = |_| FilterWorker {
            scorers: self.conditions.iter().map(Condition::scorer).collect(),
            counts: FilterCounts::new(self.conditions.len()),
        };
        let work =
            |worker: &mut FilterWorker<'_>, rows: &Rows| prepare(rows, self.judge(worker, rows));
        let (workers, _) = dataset.read(job, request, start, work, consume)?;

        let mut counts = FilterCounts::new(self.conditions.len());
        for worker in &workers {
            counts.merge(&worker.counts);
        }
        Ok(counts)
    }

    /// A row meets the conditions in turn until one fails, so later models score fewer rows.
    fn judge(self, worker: &mut FilterWorker<'_>, rows: &Rows) -> SplitResults {
        worker.counts.rows += rows.len() as u64;
        let score_count = if self.options.scores {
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
                if self.options.scores {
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
        SplitResults { kept, rejected }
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
