//! What makes a table easy to fill in.

use std::ops::Range;

/// The columns of a table in which someone reads texts and gives labels.
#[cfg_attr(not(feature = "xlsx"), allow(dead_code))]
pub(crate) struct Form {
    /// All of them, in their order.
    pub columns: Vec<String>,
    /// The places of those with the text.
    pub text: Vec<usize>,
    /// The places of those to fill in.
    pub label: Vec<usize>,
    /// The places of our remarks beside them.
    pub remarks: Range<usize>,
    /// What a label's cell offers.
    pub choices: Vec<String>,
    /// What a workbook's sheet is called, if that matters.
    pub sheet: Option<String>,
    /// Whether CSV and TSV start with a byte order mark.
    pub marks_encoding: bool,
}
