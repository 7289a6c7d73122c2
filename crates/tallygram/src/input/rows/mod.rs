//! What every format is parsed into: rows of text, labels, fields and a weight.
//!
//! A format gives each row as [`Cell`]s. `labels` and `numbers` say what a cell means as labels and
//! as a number, `literal` reads the lists that programs print, `label_columns` joins the labels of
//! several columns, and `fields` makes features of categories and numbers. A [`RowPlan`] says which
//! columns to take, and [`Rows`], in `buffer`, takes them and holds the result. `label_set` numbers
//! the labels for the jobs that count them. `original` leads from a row back to its document,
//! and `sheet_value` has what a workbook knows of a cell beyond its characters.

mod cell;
mod literal;

mod labels;
mod numbers;

mod fields;
mod label_columns;

mod original;
mod plan;
mod quoting;
mod sheet_value;

mod buffer;

mod label_set;

pub(crate) use buffer::{BadRow, BlockTally, Labels, RowNumbering, Rows};
pub(super) use cell::Cell;
pub(crate) use fields::FieldKind;
pub(super) use label_columns::{Indicator, LabelColumns, parse_flag};
pub(crate) use label_set::{LabelSet, folded_label, warn_of_lookalikes};
pub(super) use labels::LabelSyntax;
pub(crate) use labels::{LABEL_PREFIX, canonical_label};
pub(crate) use numbers::parse_number;
pub(crate) use original::{Original, OriginalMessage};
pub(crate) use plan::RowSyntax;
pub(super) use plan::{ColumnName, FieldColumn, RowExtras, RowPlan, ViewColumns};
pub(crate) use quoting::{Quoting, without_formula_escape};
#[cfg(feature = "xlsx")]
pub(super) use sheet_value::SheetValue;
pub(crate) use sheet_value::{NumberFormat, SheetCell, SheetKind};
