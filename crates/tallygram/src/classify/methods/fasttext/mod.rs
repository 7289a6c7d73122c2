//! fastText's supervised models (Joulin and others, 2016), dense or quantised, used in place.

mod matrix;

mod file;

mod predict;

pub(crate) use file::FastText;
pub(crate) use file::SIGNATURE;
