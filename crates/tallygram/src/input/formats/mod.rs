//! One file for each format.

pub(super) mod delimited;
pub(super) mod dialect;
pub(super) mod documents;
pub(super) mod fasttext;
pub(super) mod json;
pub(super) mod json_row;
pub(super) mod lines;
#[cfg(feature = "mail")]
pub(super) mod mail;
pub(super) mod memory;
#[cfg(feature = "parquet")]
pub(super) mod parquet;
#[cfg(feature = "xlsx")]
pub(super) mod xlsx;
