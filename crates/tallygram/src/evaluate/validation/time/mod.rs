//! Dates and times as spreadsheets, programs and people write them.
//!
//! `written` reads one cell in every way that it could be meant, and `column` finds the one way that
//! suits all cells.

mod written;

mod column;

pub(super) use column::read_times;
