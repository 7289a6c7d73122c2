//! Bytes in and out of files.
//!
//! `compression` and `signature` tell from its first bytes what a file holds, `members` reads the
//! parts of a gzip or bzip2 file in turn, and `stream` opens an input and decompresses it. `output`
//! writes a file whole or not at all, by way of a temporary file that `unfinished` keeps track of.
//! `system` has the calls for that which differ among systems.

mod members;
mod system;

mod compression;
mod signature;

mod stream;

mod unfinished;

mod output;

pub(crate) use compression::{extension, without_compression};
pub(crate) use output::{
    StagedOutput, copy_whole, cut_short, scratch_file, write_staged, write_whole,
};
pub use output::{check_output, write_output};
pub(crate) use signature::Signature;
pub(crate) use stream::Stream;
pub use unfinished::discard_unfinished_outputs;
pub(crate) use unfinished::remove_leftovers;
