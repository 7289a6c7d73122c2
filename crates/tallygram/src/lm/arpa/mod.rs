//! ARPA files, the text format that all n-gram toolkits share.

mod entries;
mod read;
mod write;

pub(super) use read::read;
pub(super) use write::write;
