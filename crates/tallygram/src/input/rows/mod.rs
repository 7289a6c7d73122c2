//! What every format is parsed into: rows of text, labels, fields and a weight.
//!
//! A format gives each row as [`Cell`]s. `labels` and `numbers` say what a cell means as labels and
//! as a number, and `fields` makes features of categories and numbers. A [`RowPlan`] says which
//! columns to take, and [`Rows`], in `buffer`, takes them and holds the result. `label_set` numbers
//! the labels for the jobs that count them.

mod cell;

mod labels;
mod numbers;

mod fields;

mod plan;

mod buffer;

mod label_set;

pub(crate) use buffer::Rows;
pub(super) use cell::Cell;
pub(crate) use fields::FieldKind;
pub(crate) use label_set::{LabelSet, warn_of_lookalikes};
pub(crate) use labels::canonical_label;
pub(crate) use plan::RowSyntax;
pub(super) use plan::{ColumnName, FieldColumn, RowPlan};
