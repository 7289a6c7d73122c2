//! ARPA files, the text format that all n-gram toolkits share.

mod entries;
mod read;
mod write;

pub(crate) use read::read;
pub(crate) use write::write;
