//! Bytes in and out of files.
//!
//! `signature` and `compression` tell from its first bytes what a file holds. `stream` opens an
//! input and decompresses it. `output` writes a file whole or not at all.

mod compression;
mod signature;

mod stream;

mod output;

pub(crate) use compression::{extension, without_compression};
pub use output::{check_output, discard_unfinished_outputs, write_output};
pub(crate) use output::{remove_leftovers, scratch_file, write_whole};
pub(crate) use signature::Signature;
pub(crate) use stream::Stream;
