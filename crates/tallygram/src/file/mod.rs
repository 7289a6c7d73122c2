//! Bytes in and out: compression, and outputs that are written whole or not at all.

mod compression;
mod output;
mod stream;

pub(crate) use compression::{extension, without_compression};
pub use output::{check_output, discard_unfinished_outputs, write_output};
pub(crate) use output::{remove_leftovers, scratch_file, write_whole};
pub(crate) use stream::Stream;
