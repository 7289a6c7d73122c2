//! Which column holds what.
//!
//! A job states the [`Role`]s that it needs filled in a [`RowRequest`], and a format shows its
//! [`InputColumns`], each with a `sample` of its cells. Where a format does not mark its column
//! names, `header` finds them, with the help of `names`. `finder` looks a column up by its name or
//! number, `content` guesses from the cells, and `choose` tries these in turn and makes the plan.
//! `views` is the way in, and does that for each model.
//! `indicators` recognises columns that each stand for one label, and `counts` those of a table of counts.
//! `form` knows the tables that we write for someone to label.

mod roles;

mod request;
mod sample;

mod names;

mod header;
mod indicators;

mod finder;

mod content;
mod counts;
mod form;

mod choose;

mod views;

pub(super) use choose::ColumnChoice;
pub(super) use form::is_form;
pub(crate) use form::{LAYOUT_COLUMN, TableLayout};
pub(super) use header::{commonest, filled_cells, find_header, named_row};
pub(crate) use names::GUESS_COLUMN;
pub(super) use names::{COUNT_NAMES, KnownNames, NameEvidence, folded_name};
pub(super) use request::{AskedBy, AskedColumn};
pub(crate) use request::{BreakTest, CountUse, NamedColumn, RowRequest};
pub(crate) use roles::Role;
pub(super) use sample::{COLUMN_LIMIT, InputColumns, SAMPLE_ROWS, SampledColumn, shortened_sample};
pub(super) use views::ColumnOffer;
