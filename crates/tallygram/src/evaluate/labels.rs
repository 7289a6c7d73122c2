//! Evaluating predictions that were made elsewhere.

use super::figures::Evaluation;
use super::outcomes::{CellLabels, OutcomeCounts};
use crate::input::{Dataset, Role, RowRequest, Rows, canonical_label};
use crate::{Error, JobContext, Result};

/// The columns that a table is asked for, and the place of each among them.
const ROLES: &[Role] = &[Role::Truth, Role::Predicted];
const TRUTH_COLUMN: usize = 0;
const PREDICTED_COLUMN: usize = 1;

/// What messages call labels that are given in memory.
const NAME_OF_PAIRS: &str = "the data";

impl Evaluation {
    /// Compares two columns of a table: [`label`](crate::input::Columns::label) and
    /// [`predicted`](crate::input::Columns::predicted). An empty prediction counts as wrong.
    pub fn of_table(dataset: &Dataset) -> Result<Self> {
        Self::of_table_in(dataset, &dataset.default_job()).map_err(Error::plain)
    }

    /// [`of_table`](Self::of_table) in a job's context.
    pub fn of_table_in(dataset: &Dataset, job: &JobContext) -> Result<Self> {
        job.run(|| {
            let mut outcomes = OutcomeCounts::default();
            dataset.read(
                job,
                RowRequest::new(ROLES, None),
                |_| (),
                |(), rows| Ok(compared_cells(rows)),
                |rows| count_cells(rows, &mut outcomes),
            )?;
            outcomes.finish(&dataset.name(), job)
        })
    }

    /// Compares pairs of a true and a predicted set of labels.
    pub fn of_label_sets<S: AsRef<str>>(
        pairs: impl IntoIterator<Item = (impl AsRef<[S]>, impl AsRef<[S]>)>,
    ) -> Result<Self> {
        let mut outcomes = OutcomeCounts::default();
        outcomes.is_multi_label = true;
        for (truth, predicted) in pairs {
            let truth = canonical_labels(truth.as_ref());
            let predicted = canonical_labels(predicted.as_ref());
            outcomes.add(truth, predicted).map_err(Error::plain)?;
        }
        let evaluation = outcomes.finish(NAME_OF_PAIRS, &JobContext::new());
        evaluation.map_err(Error::plain)
    }

    /// Compares pairs of a true and a predicted label.
    pub fn of_labels(
        pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Self> {
        Self::of_answers(pairs.into_iter().map(|(truth, label)| (truth, Some(label))))
    }

    /// [`of_labels`](Self::of_labels) for a system that may abstain. That counts as wrong.
    pub fn of_answers(
        pairs: impl IntoIterator<Item = (impl AsRef<str>, Option<impl AsRef<str>>)>,
    ) -> Result<Self> {
        let mut outcomes = OutcomeCounts::default();
        for (truth, answer) in pairs {
            let truth = canonical_label(truth.as_ref());
            let predicted = canonical_labels(answer.as_slice());
            outcomes.add([truth], predicted).map_err(Error::plain)?;
        }
        let evaluation = outcomes.finish(NAME_OF_PAIRS, &JobContext::new());
        evaluation.map_err(Error::plain)
    }
}

fn canonical_labels(labels: &[impl AsRef<str>]) -> impl Iterator<Item = impl AsRef<str>> {
    labels.iter().map(|label| canonical_label(label.as_ref()))
}

/// One row of a table of predictions.
struct ComparedCells {
    truth: Option<CellLabels>,
    predicted: CellLabels,
}

fn compared_cells(rows: &Rows) -> Vec<ComparedCells> {
    let cells = |row| ComparedCells {
        truth: CellLabels::of(rows, row, TRUTH_COLUMN),
        predicted: CellLabels::of(rows, row, PREDICTED_COLUMN).unwrap_or_default(),
    };
    (0..rows.len()).map(cells).collect()
}

fn count_cells(rows: Vec<ComparedCells>, outcomes: &mut OutcomeCounts) -> Result<()> {
    for row in rows {
        if let Some(truth) = outcomes.admit(row.truth) {
            outcomes.is_multi_label |= row.predicted.is_list;
            outcomes.add(truth, row.predicted.labels)?;
        }
    }
    Ok(())
}
