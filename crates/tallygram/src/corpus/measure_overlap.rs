//! Writes each row with what it shares with an indexed corpus.

use std::path::Path;

use serde_json::{Value, json};

use super::annotate::annotate;
use super::writing::{WriteOptions, table_destination};
use crate::index::{Index, Overlap, OverlapMeter, OverlapOptions};
use crate::input::{Dataset, Role, RowRequest, Rows};
use crate::output::{ColumnType, OutputColumn};
use crate::{JobContext, Result};

/// Writes the rows of `dataset` with the fields of their [`Overlap`] as new columns. Returns the
/// number of rows.
pub fn write_overlap(
    index: &Index,
    dataset: &Dataset,
    overlap: OverlapOptions,
    path: impl AsRef<Path>,
    options: &WriteOptions,
    job: &JobContext,
) -> Result<u64> {
    overlap.check()?;
    let columns = vec![
        OutputColumn::new("tokens", ColumnType::Integer),
        OutputColumn::new("longest_match", ColumnType::Integer),
        OutputColumn::new("covered", ColumnType::Float),
        OutputColumn::new("match_file", ColumnType::Text),
        OutputColumn::new("match_row", ColumnType::Integer),
    ];
    let destination = table_destination(dataset, path.as_ref(), columns, options)?;
    let job = &*job.watching(index.mapped_files());
    let request = RowRequest::new(&[Role::Text], None);
    let start = || OverlapMeter::new(index, overlap);
    let results_of = |meter: &mut OverlapMeter<'_>, rows: &Rows| {
        meter.measure(rows.texts()).iter().map(values).collect()
    };
    job.run(|| annotate(dataset, request, &destination, start, results_of, job))
}

fn values(overlap: &Overlap) -> Vec<Value> {
    vec![
        json!(overlap.tokens),
        json!(overlap.longest_match),
        json!(overlap.covered),
        json!(overlap.match_file),
        json!(overlap.match_row),
    ]
}
