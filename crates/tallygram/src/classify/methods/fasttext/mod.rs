//! fastText's supervised models (Joulin and others, 2016), dense or quantised, used in place.
//!
//! Such a model has an *input* matrix with a row for each word, and for each *bucket* that n-grams are
//! hashed into. The mean of a text's rows is its *hidden* vector, which the *output* matrix turns
//! into probabilities. `matrix` reads either matrix, `input` finds a text's rows, and `output` gives
//! the probabilities. `file` opens a model's bytes, and `predict` scores and explains texts with it.

mod matrix;

mod input;
mod output;

mod file;

mod predict;

pub(crate) use file::FastTextModel;
