//! The header of a KenLM file.

use crate::file::Signature;
use crate::store::value_at;
use crate::{Error, ErrorKind, Result};

/// What follows the signature in a finished file, and in one that is still being built.
const VERSION: &[u8] = b"format version 5\n";
const UNFINISHED: &[u8] = b"incomplete";

/// 0, 1 and -0.5 as floats, and then whole numbers, by which KenLM tells a machine like its own.
const PORTABILITY: [u32; 8] = [0, 0x3F80_0000, 0xBF00_0000, 1, u32::MAX, 0, 1, 0];

// The offsets of the fields. All bytes between them are zero.
const VERSION_AT: usize = Signature::KENLM.len();
const PORTABILITY_AT: usize = 56;
/// A `u8`.
const ORDER_AT: usize = 88;
/// An `f32`.
const MULTIPLIER_AT: usize = 92;
/// A `u32`: one of the types in [`Structure::of_type`].
const TYPE_AT: usize = 96;
/// A `u8`.
const HAS_SPELLINGS_AT: usize = 100;
/// A `u32`: 0 for probing, 1 for a trie.
const STRUCTURE_VERSION_AT: usize = 104;
/// A `u64` for each order.
const COUNTS_AT: usize = 108;

/// The header is padded to a multiple of this.
const ALIGNMENT: usize = 8;

/// The most n-grams of one order that we open, so that a slot's number fits in 32 bits.
const MOST_NGRAMS: u64 = (1 << 31) - 1;

/// How a file holds its n-grams.
#[derive(Clone, Copy, Debug)]
pub(super) enum Structure {
    Probing { has_rest_costs: bool },
    Trie(TrieVariant),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct TrieVariant {
    /// By `build_binary -q`.
    pub is_quantised: bool,
    /// By `build_binary -a`.
    pub has_compressed_pointers: bool,
}

impl Structure {
    fn of_type(number: u32) -> Option<Self> {
        match number {
            0 | 1 => Some(Self::Probing {
                has_rest_costs: number == 1,
            }),
            2..=5 => Some(Self::Trie(TrieVariant {
                is_quantised: matches!(number, 3 | 5),
                has_compressed_pointers: matches!(number, 4 | 5),
            })),
            _ => None,
        }
    }

    fn type_number(self) -> u32 {
        match self {
            Self::Probing { has_rest_costs } => has_rest_costs.into(),
            Self::Trie(variant) => {
                2 + u32::from(variant.is_quantised) + 2 * u32::from(variant.has_compressed_pointers)
            }
        }
    }

    fn version(self) -> u32 {
        match self {
            Self::Probing { .. } => 0,
            Self::Trie(_) => 1,
        }
    }
}

#[derive(Debug)]
pub(super) struct KenlmHeader {
    pub structure: Structure,
    /// How many buckets a hash table has for each entry.
    pub multiplier: f32,
    /// Whether the file ends with its words.
    pub has_spellings: bool,
    /// How many n-grams each order has.
    pub counts: Vec<u64>,
}

impl KenlmHeader {
    /// `file` starts with KenLM's signature, and messages call it `name`.
    pub fn parse(file: &[u8], name: &str) -> Result<Self> {
        let version = file.get(VERSION_AT..).unwrap_or_default();
        let order = usize::from(value_at::<u8>(file, ORDER_AT));
        if version.starts_with(UNFINISHED) || file.len() < count_at(order) {
            let problem = "it is cut off, or build_binary never finished it";
            return Err(Error::damaged(name, problem));
        }
        let Some(structure) = readable_structure(file) else {
            let problem = "this KenLM file has another version than 5, is from a big-endian or 32-bit machine, or is damaged; use its ARPA file";
            return Err(Error::in_file(ErrorKind::Unsupported, name, problem));
        };
        let counts: Vec<u64> = (0..order)
            .map(|index| value_at(file, count_at(index)))
            .collect();
        if counts.iter().any(|&count| count > MOST_NGRAMS) {
            let problem =
                "it claims 2,147,483,648 or more n-grams of one order, which is past the limit";
            return Err(Error::damaged(name, problem));
        }
        Ok(Self {
            structure,
            multiplier: value_at(file, MULTIPLIER_AT),
            has_spellings: value_at::<u8>(file, HAS_SPELLINGS_AT) != 0,
            counts,
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut header = vec![0; self.end()];
        let mut put = |at: usize, bytes: &[u8]| header[at..at + bytes.len()].copy_from_slice(bytes);
        put(0, Signature::KENLM);
        put(VERSION_AT, VERSION);
        put(PORTABILITY_AT, bytemuck::cast_slice(&PORTABILITY));
        put(ORDER_AT, &[self.counts.len() as u8]);
        put(MULTIPLIER_AT, &self.multiplier.to_le_bytes());
        put(TYPE_AT, &self.structure.type_number().to_le_bytes());
        put(HAS_SPELLINGS_AT, &[self.has_spellings.into()]);
        put(
            STRUCTURE_VERSION_AT,
            &self.structure.version().to_le_bytes(),
        );
        put(COUNTS_AT, bytemuck::cast_slice(&self.counts));
        header
    }

    /// Where the first part of the file starts.
    pub fn end(&self) -> usize {
        header_bytes(self.counts.len())
    }
}

/// The file's structure, if it is of the version and from the kind of machine that we can read.
fn readable_structure(file: &[u8]) -> Option<Structure> {
    let structure = Structure::of_type(value_at(file, TYPE_AT))?;
    let is_readable = file[VERSION_AT..].starts_with(VERSION)
        && value_at::<[u32; 8]>(file, PORTABILITY_AT) == PORTABILITY
        && value_at::<u32>(file, STRUCTURE_VERSION_AT) == structure.version();
    is_readable.then_some(structure)
}

fn count_at(index: usize) -> usize {
    COUNTS_AT + size_of::<u64>() * index
}

pub(super) fn header_bytes(order: usize) -> usize {
    count_at(order).next_multiple_of(ALIGNMENT)
}
