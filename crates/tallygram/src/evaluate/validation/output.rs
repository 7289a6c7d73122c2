//! Writes each row of the input with what cross-validation made of it.

use std::path::Path;

use serde_json::Value;

use crate::classify::{Classifier, PredictOptions, Prediction, Sources};
use crate::corpus::{WriteOptions, prediction_columns, prediction_values, table_destination};
use crate::input::{Dataset, Rows};
use crate::output::{ColumnType, Destination, OutputColumn, RowResults};
use crate::{JobContext, Result};

pub(super) struct RowOutput<'a> {
    destination: Destination<'a>,
    is_multi_label: bool,
    /// Each row that was tested, with its new cells.
    results: Vec<(usize, Vec<Value>)>,
}

impl<'a> RowOutput<'a> {
    /// Fails before the work is done if `path` cannot be written.
    pub fn new(dataset: &Dataset, path: &'a Path, options: &WriteOptions) -> Result<Self> {
        Ok(Self {
            destination: table_destination(dataset, path, Vec::new(), options)?,
            is_multi_label: false,
            results: Vec::new(),
        })
    }

    /// Takes the columns from a fold's `model`, which shows whether rows have several labels.
    pub fn start_fold(&mut self, model: &Classifier) {
        let mut columns = prediction_columns(model, PredictOptions::default());
        columns.push(OutputColumn::new("fold", ColumnType::Integer));
        columns.push(OutputColumn::new("new_text", ColumnType::Boolean));
        self.destination.new_columns = columns;
        self.is_multi_label = model.is_multi_label();
    }

    pub fn add(&mut self, row: usize, prediction: &Prediction<'_>, fold: usize, is_new: bool) {
        let mut values = prediction_values(prediction, self.is_multi_label);
        values.extend([Value::from(fold + 1), Value::from(is_new)]);
        self.results.push((row, values));
    }

    /// A row that was not tested has empty cells.
    pub fn write(self, sources: &Sources, job: &JobContext) -> Result<()> {
        let blocks = &sources.blocks;
        let destination = &self.destination;
        let untested = Some(vec![Value::Null; destination.new_columns.len()]);
        let of_block = |rows: &Rows| vec![untested.clone(); rows.len()];
        let mut results: Vec<Vec<RowResults>> = blocks.iter().map(of_block).collect();
        for (row, values) in self.results {
            let source = sources.of_examples[row];
            results[source.block][source.row] = Some(values);
        }
        destination.write(job, |sink| {
            for (rows, results) in blocks.iter().zip(&results) {
                job.check_cancelled()?;
                sink.add(destination.prepare(rows, results)?)?;
            }
            Ok(())
        })
    }
}
