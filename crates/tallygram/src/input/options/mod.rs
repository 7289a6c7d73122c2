//! What the user can say about how inputs are to be read.
//!
//! `format` lists the formats with their names and extensions, `columns` says which column holds
//! what, and `read` gathers these and the other settings in [`ReadOptions`].

mod format;

mod columns;

mod read;

pub use columns::Columns;
pub(super) use format::FileContent;
pub use format::Format;
pub(crate) use format::missing_feature;
pub(super) use read::encoding_named;
pub use read::{Quote, ReadOptions};
