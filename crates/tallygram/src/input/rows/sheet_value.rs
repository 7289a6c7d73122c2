//! What a workbook knows of a cell beyond its characters.

#![cfg_attr(not(feature = "xlsx"), allow(dead_code))]

use std::sync::Arc;

/// Kept so that an output can show the cell as its workbook did.
#[derive(Clone)]
pub(crate) struct SheetValue {
    /// The number that the cell holds. For a date, that is the days since 1900.
    pub number: Option<f64>,
    pub kind: SheetKind,
    pub format: Arc<NumberFormat>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SheetKind {
    Date,
    DateAndTime,
    Other,
}

#[derive(Clone, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(crate) enum NumberFormat {
    #[default]
    General,
    /// One of Excel's own, some of which follow the reader's locale.
    BuiltIn(u8),
    /// Such as `00000` or `dd.mm.yyyy`.
    Code(String),
}

/// A [`SheetValue`] with its place among the rows of a block.
pub(crate) struct SheetCell {
    pub row: usize,
    pub column: usize,
    pub value: SheetValue,
}
