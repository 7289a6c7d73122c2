//! Streams a dataset through a model, and writes every row with its results.

use serde_json::Value;

use crate::input::{Dataset, RowRequest, Rows};
use crate::output::{Destination, RowResults};
use crate::{JobContext, Result};

/// Returns the number of rows. Each thread has a state made by `start`, with which `results_of`
/// gives, for each row of a block, a value for each of the destination's new columns.
pub(super) fn annotate<S: Send>(
    dataset: &Dataset,
    request: RowRequest<'_>,
    destination: &Destination<'_>,
    start: impl Fn() -> S + Sync,
    results_of: impl Fn(&mut S, &Rows) -> Vec<Vec<Value>> + Sync,
    job: &JobContext,
) -> Result<u64> {
    let request = RowRequest {
        whole: true,
        answers_each_row: false,
        ..request
    };
    let prepare = |state: &mut S, rows: &Rows| {
        let results: Vec<RowResults> = results_of(state, rows).into_iter().map(Some).collect();
        let block = destination.prepare(rows, &results)?;
        Ok((block, rows.len()))
    };
    let mut written_rows = 0;
    destination.write(job, |sink| {
        let add = |(block, row_count)| {
            written_rows += row_count as u64;
            sink.add(block)
        };
        dataset.read(job, request, |_| start(), prepare, add)
    })?;
    Ok(written_rows)
}
