//! The commands for an index: `build` makes one, and `search` and `overlap` ask it. `chain` is what
//! `explain`, `lm next` and `lm generate` do when they are given one.

mod build;
mod chain;
mod overlap;
mod search;

pub use build::Build;
pub use chain::Histories;
pub use overlap::Overlap;
pub use search::Search;
