//! Keeps the first of texts that are equal, or nearly so.
//!
//! `options` has the settings and the summary. Any thread makes a `digest` of a block's texts, and
//! the blocks then meet the `judge` in their order, which looks them up among the `fingerprints` or
//! the originals of [`crate::similar`]. `places` names an earlier row, and `lines` cuts repeated lines
//! out of a row. `run` is the way in.

mod fingerprints;
mod options;
mod places;

mod lines;

mod digest;

mod judge;

mod run;

pub use options::{DedupOptions, DedupSummary, Duplicates};
pub use run::{dedup, find_duplicates};
