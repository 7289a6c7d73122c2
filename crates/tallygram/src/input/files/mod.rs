//! From paths to bytes, before any format is known.
//!
//! `sources` lists the files beneath a path, each with the label that its folder gives it. `lines`
//! has the [`Chunk`], a run of whole rows, with the functions that cut, count and check lines.
//! `decode` makes UTF-8 of a stream, `line_ends` gives it line feeds, and `chunks` hands it out in
//! such chunks.

mod sources;

mod decode;
mod line_ends;

mod lines;

mod chunks;

pub(crate) use chunks::Chunks;
#[cfg(feature = "parquet")]
pub(super) use chunks::ROW_LIMIT;
pub(super) use chunks::{CHUNK_BYTES, LONG_ROW_BYTES};
pub(super) use lines::count_lines;
pub(crate) use lines::{Chunk, utf8, whole_lines};
pub(super) use sources::{Source, SourceFile};
