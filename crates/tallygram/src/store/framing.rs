//! What surrounds the metadata and the sections in a file: the header, the padding and the checksums.

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

/// The format version of a model that needs nothing from a later one.
pub(super) const FIRST_VERSION: u32 = 1;
/// The highest format version that this release reads.
pub(super) const NEWEST_VERSION: u32 = 2;

/// Each section starts at a multiple of this, which is a cache line and suits values of any type.
pub(super) const ALIGNMENT: usize = 64;

/// The first bytes of a file. The metadata follows at once.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Header {
    pub signature: [u8; 8],
    pub version: u32,
    pub metadata_length: u32,
    pub metadata_checksum: u64,
}

/// A section's checksum as the metadata gives it: in hexadecimal, since many JSON readers would
/// round a number of 64 bits.
pub(super) fn section_checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}
