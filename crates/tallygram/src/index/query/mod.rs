//! Asking an index.
//!
//! `batch` does many binary searches at once. `search` counts phrases with it and shows their
//! places. `followers` lists the words after a phrase, of which `chain` makes probabilities and
//! `generate` random sentences. `overlap` measures how much of a text is in the corpus, with the
//! help of `longest`.

mod batch;
mod followers;
mod longest;

pub(super) mod chain;
pub(super) mod overlap;
pub(super) mod search;

mod generate;
