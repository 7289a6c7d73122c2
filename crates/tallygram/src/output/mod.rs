//! Rows to CSV, JSON, xlsx and Parquet.

pub(crate) mod delimited;
pub(crate) mod json;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
pub(crate) mod sink;
pub(crate) mod spool;
#[cfg(feature = "parquet")]
pub(crate) mod typed;
pub(crate) mod values;
pub(crate) mod verbatim;
#[cfg(feature = "xlsx")]
pub(crate) mod xlsx;
