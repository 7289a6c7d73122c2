//! How an index lies in memory, and the plainest searches in it.
//!
//! The corpus is a run of word numbers with [`ROW_END`] before, between and after its rows, cut into
//! shards at rows' ends. A shard's *suffix array* lists its positions in the order of the text that
//! starts at each, so all occurrences of a phrase are one range of *ranks* in it.
//!
//! `packed` holds numbers in as few bits as they need. `shard` is one shard with its tables, and
//! `shards` is all of them, whose counts add. `sources` says from which file each row came.

mod packed;
mod sources;

mod shard;

mod shards;

pub(super) use packed::{Packed, pack};
pub(super) use shard::{BLOCK_LEN, Shard, ShardShape};
pub(super) use shards::{Occurrences, Position, Shards};
pub(super) use sources::{Sources, SourcesBuilder};

/// The word that bounds rows. It is the least, and also what a read past a shard's end gives.
pub(super) const ROW_END: u32 = 0;
/// Its spelling, which no token has.
pub(super) const ROW_END_SPELLING: &str = "\n";

/// Sorting needs one bit of a position's 32 for itself.
pub(super) const MOST_SHARD_TOKENS: usize = i32::MAX as usize;
