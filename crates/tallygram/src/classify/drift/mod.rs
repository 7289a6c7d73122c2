//! Whether a batch of texts is like those that a model was trained on.
//!
//! `figures` counts a few figures of rows: of the held-out ones in training, which makes the model's
//! *profile*, and of each batch. `departures` compares the two, and words the differences that are clear.

mod figures;

mod departures;

pub(crate) use departures::{Departures, LabelShare};
pub(crate) use figures::RowFigures;
