//! Writes an input's rows again, with new columns of results, as CSV, JSON, xlsx or Parquet. It
//! knows nothing of where the results come from.
//!
//! `values` says how columns and cells are held. A row then takes one of two ways. If its input has
//! the output's format, `verbatim` copies it as it stood, and `joining` sees that it suits the rows
//! of other inputs. Otherwise it waits on disk until all the
//! columns are known (`input_types`, `arrow_rows`, `table` and `pending`), and one of the `formats`
//! writes it. `destination` is the way in, and chooses between the two.
//!
//! `edited` writes rows from memory in another order, as a `form` for someone to fill in.

mod form;
mod values;

mod joining;
mod verbatim;

mod input_types;

#[cfg(feature = "parquet")]
mod arrow_rows;

mod table;

mod pending;

mod formats;

mod destination;

mod edited;

pub(crate) use destination::{Destination, PreparedBlock, RowSink};
pub(crate) use edited::{EditedRow, field_names};
pub(crate) use form::Form;
pub(crate) use formats::{RowFormat, is_formula, note_escaped_cells};
pub(crate) use values::{ColumnType, OutputColumn, RowResults, free_name};
