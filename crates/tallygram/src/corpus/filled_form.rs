//! Keeps results from replacing a table of `suggest` or `audit` that somebody has filled in.

use std::path::Path;

use crate::error::counted;
use crate::input::{Dataset, GUESS_COLUMN, ReadOptions, Role, RowRequest, Rows};
use crate::output::{OutputColumn, field_names};
use crate::{Error, ErrorKind, JobContext, Result};

/// How the name of a classifier's first column of results starts.
const PREDICTION_COLUMN: &str = "predicted_label";

/// Fails if `path` is such a table. One that also has predictions, or one of the `new_columns`, is
/// an earlier run's copy of it, and may go.
pub(super) fn check_is_no_filled_form(path: &Path, new_columns: &[OutputColumn]) -> Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    let job = JobContext::new().with_threads(1)?;
    let Ok(rows @ 1..) = job.run(|| count_labelled_rows(path, new_columns, &job)) else {
        return Ok(());
    };
    let problem = format!(
        "this file holds the labels of {}, so it is not replaced; choose another output, or delete it",
        counted(rows, "row")
    );
    Err(Error::in_file(
        ErrorKind::WouldOverwrite,
        path.display(),
        problem,
    ))
}

/// Any other kind of file is given up at its first rows, with an error.
fn count_labelled_rows(path: &Path, new_columns: &[OutputColumn], job: &JobContext) -> Result<u64> {
    let is_result = |name: &String| {
        name.starts_with(PREDICTION_COLUMN) || new_columns.iter().any(|new| new.name == *name)
    };
    let count = |(): &mut (), rows: &Rows| {
        if rows.len() == 0 {
            return Ok(0);
        }
        let names: Vec<String> = field_names(rows, 0).collect();
        if !names.iter().any(|name| name == GUESS_COLUMN) || names.iter().any(is_result) {
            return Err(Error::Cancelled);
        }
        let labelled = (0..rows.len()).filter(|&row| rows.labels(row, 0).is_some());
        Ok(labelled.count() as u64)
    };
    let mut total = 0;
    let add = |rows: u64| {
        total += rows;
        Ok(())
    };
    let request = RowRequest {
        whole: true,
        ..RowRequest::new(&[Role::Text, Role::Label], None)
    };
    Dataset::open([path], ReadOptions::default())?.read(job, request, |_| (), count, add)?;
    Ok(total)
}
