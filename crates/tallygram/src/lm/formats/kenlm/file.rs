//! Where the parts of a KenLM file lie. It has no table of them: all follow from its header.

use std::sync::OnceLock;

use crate::lm::layout::kenlm::probing::{Probing, buckets_for};
use crate::lm::layout::kenlm::trie::Trie;
use crate::lm::layout::kenlm::words::{HashedWords, Numbering};
use crate::lm::layout::tables::{AnyLevel, Tables};
use crate::lm::options::MAX_ORDER;
use crate::store::{Cursor, Section, value_at};
use crate::text::{BEGIN, END, Interner, MARKERS, Vocabulary};
use crate::{Error, Result};

pub(crate) const SIGNATURE: &[u8] = b"mmap lm http://kheafield.com/code ";
const VERSION: &[u8] = b"format version 5\n";
/// 0, 1 and -0.5 as floats, and then whole numbers, by which KenLM tells a machine like its own.
const PORTABILITY: [u32; 8] = [0, 0x3F80_0000, 0xBF00_0000, 1, u32::MAX, 0, 1, 0];
const COUNTS_AT: usize = 108;

/// The header of a probing file that has its words.
pub(crate) fn header(counts: &[u64], multiplier: f32) -> Vec<u8> {
    let mut header = [SIGNATURE, VERSION].concat();
    header.resize(56, 0);
    header.extend_from_slice(bytemuck::cast_slice(&PORTABILITY));
    header.extend_from_slice(bytemuck::cast_slice(&[
        counts.len() as u32,
        multiplier.to_bits(),
        0,
        1,
        0,
    ]));
    header.extend_from_slice(bytemuck::cast_slice(counts));
    header.resize(header.len().next_multiple_of(8), 0);
    header
}

#[derive(Debug)]
pub(crate) struct KenlmFile {
    pub bytes: Section,
    pub counts: Vec<u64>,
    kind: u32,
    numbering: Numbering,
    /// Read when they are first needed, which scoring never does.
    spellings: OnceLock<Option<Interner>>,
}

/// The parts of a file. One of the two lists of levels is empty.
pub(crate) struct Parts<'a> {
    pub words: HashedWords<'a>,
    pub probing: Vec<Probing<'a>>,
    pub trie: Vec<Trie<'a>>,
    /// Where the spellings start.
    end: usize,
}

fn bits(value: usize) -> usize {
    (usize::BITS - value.leading_zeros()) as usize
}

impl KenlmFile {
    pub fn open(bytes: Section, name: &str) -> Result<Self> {
        let (version, order) = (
            bytes.get(SIGNATURE.len()..).unwrap_or_default(),
            usize::from(value_at::<u8>(&bytes, 88)),
        );
        let counts: Vec<u64> = (0..order)
            .map(|at| value_at(&bytes, COUNTS_AT + 8 * at))
            .collect();
        let (kind, structure): (u32, u32) = (value_at(&bytes, 96), value_at(&bytes, 104));
        if version.starts_with(b"incomplete") || bytes.len() < COUNTS_AT + 8 * order {
            return Err(Error::damaged(
                name,
                "it is cut off, or build_binary never finished it",
            ));
        } else if !version.starts_with(VERSION)
            || value_at::<[u32; 8]>(&bytes, 56) != PORTABILITY
            || kind > 5
            || structure != u32::from(kind >= 2)
        {
            let problem = "this KenLM file has another version than 5, is from a big-endian or 32-bit machine, or is damaged; use its ARPA file";
            return Err(Error::unusable(name, problem));
        } else if counts.iter().any(|&count| count >= 1 << 31) {
            return Err(Error::damaged(
                name,
                "it claims 2,147,483,648 or more n-grams of one order, which is past the limit",
            ));
        }
        let mut file = Self {
            bytes,
            counts,
            kind,
            numbering: Numbering::new(BEGIN, END),
            spellings: OnceLock::new(),
        };
        let parts = (2..=MAX_ORDER)
            .contains(&order)
            .then(|| file.find_parts())
            .flatten();
        let parts = parts.filter(|parts| {
            !file.has_spellings()
                || file.bytes[parts.end..].starts_with(b"<unk>\0")
                    && file.bytes.len() - parts.end > 2 * parts.words.words
        });
        let words = parts
            .ok_or_else(|| {
                Error::damaged(name, "it is cut off, or its parts do not fit its header")
            })?
            .words;
        match [BEGIN, END].map(|marker| words.find(MARKERS[marker as usize].as_bytes())) {
            [Some(begin @ 1..), Some(end @ 1..)] if begin != end => {
                file.numbering = Numbering::new(begin, end)
            }
            _ => {
                return Err(Error::unusable(
                    name,
                    "this KenLM file lacks <s> or </s>, or is damaged; use its ARPA file",
                ));
            }
        }
        Ok(file)
    }

    pub fn is_trie(&self) -> bool {
        self.kind >= 2
    }

    /// Its levels, unless it is a probing file, whose n-grams cannot be listed.
    pub fn trie(&self) -> Option<Tables<'_>> {
        let levels = self.parts().trie.into_iter().map(AnyLevel::Trie).collect();
        self.is_trie().then_some(Tables { levels })
    }

    fn has_spellings(&self) -> bool {
        self.bytes[100] != 0
    }

    pub fn parts(&self) -> Parts<'_> {
        self.find_parts().expect("they were found on opening")
    }

    fn find_parts(&self) -> Option<Parts<'_>> {
        let counts: Vec<usize> = self.counts.iter().map(|&count| count as usize).collect();
        let cursor = Cursor {
            file: &self.bytes,
            at: (COUNTS_AT + 8 * counts.len()).next_multiple_of(8),
        };
        if self.is_trie() {
            self.trie_parts(&counts, cursor)
        } else {
            self.probing(&counts, cursor)
        }
    }

    fn probing<'a>(&self, counts: &[usize], mut cursor: Cursor<'a>) -> Option<Parts<'a>> {
        let (multiplier, numbering) = (value_at(cursor.file, 92), self.numbering);
        let buckets = |count: usize| {
            Some(buckets_for(count, multiplier)).filter(|&buckets| buckets <= u32::MAX as usize)
        };
        let words = Some(cursor.value::<[u32; 2]>()?[1] as usize)
            .filter(|&words| words <= counts[0] + 1)?;
        let table = cursor.take(buckets(counts[0])?, 12)?;
        // A file with rest costs has one more value, which scoring does not use.
        let values = 8 + 4 * self.kind as usize;
        let mut probing = vec![Probing {
            table: cursor.take(counts[0] + 1, values)?,
            stride: values,
            slots: words,
            is_highest: false,
            numbering,
        }];
        for (order, &count) in (2..).zip(&counts[1..]) {
            let (is_highest, slots) = (order == counts.len(), buckets(count)?);
            let stride = 8 + if is_highest { 4 } else { values };
            probing.push(Probing {
                table: cursor.take(slots, stride)?,
                stride,
                slots,
                is_highest,
                numbering,
            });
        }
        Some(Parts {
            words: HashedWords {
                table,
                is_sorted: false,
                words,
                numbering,
            },
            probing,
            trie: Vec::new(),
            end: cursor.at,
        })
    }

    fn trie_parts<'a>(&self, counts: &[usize], mut cursor: Cursor<'a>) -> Option<Parts<'a>> {
        let (hashes, numbering) = (cursor.value::<u64>()? as usize, self.numbering);
        let table = cursor.take(counts[0], 8)?.get(..hashes.checked_mul(8)?)?;
        let (is_quantised, has_high_parts) = (self.kind % 2 == 1, self.kind >= 4);
        let [_, probability_bits, backoff_bits, ..] = if is_quantised {
            cursor.value::<[u8; 8]>()?
        } else {
            [0, 31, 32, 0, 0, 0, 0, 0]
        }
        .map(usize::from);
        if is_quantised
            && !((1..=25).contains(&probability_bits) && (1..=25).contains(&backoff_bits))
            || hashes >= counts[0]
        {
            return None;
        }
        let codes = |order: usize| {
            (1 << probability_bits)
                + if order < counts.len() {
                    1 << backoff_bits
                } else {
                    0
                }
        };
        let codebooks = (2..=counts.len())
            .map(|order| cursor.take(if is_quantised { codes(order) } else { 0 }, 4))
            .collect::<Option<Vec<_>>>()?;
        let records = cursor.take(counts[0] + 2, 16)?;
        let unigrams = Trie {
            records,
            slots: hashes + 1,
            word_bits: 0,
            probability_bits,
            backoff_bits: 0,
            pointer_bits: 0,
            codebook: &[],
            high_parts: &[],
            numbering,
        };
        let mut trie = vec![unigrams];
        for (index, codebook) in (1..).zip(codebooks) {
            let mut level = Trie {
                slots: counts[index],
                word_bits: bits(counts[0]),
                codebook,
                ..unigrams
            };
            if let Some(&children) = counts.get(index + 1) {
                (level.backoff_bits, level.pointer_bits) = (backoff_bits, bits(children));
                if has_high_parts {
                    let most =
                        usize::from(value_at::<u8>(cursor.file, cursor.at + 1)).min(bits(children));
                    let cost = |high: &usize| {
                        64 * (children >> (bits(children) - high)) as i64
                            - ((level.slots + 1) * high) as i64
                    };
                    level.pointer_bits -= (0..=most).min_by_key(cost)?;
                    let (entries, skipped) = (
                        (children >> level.pointer_bits) + 1,
                        cursor.at.next_multiple_of(8) + 8 - cursor.at,
                    );
                    level.high_parts = cursor.take(8 * (entries + 1) + 7, 1)?[skipped..]
                        [..8 * entries]
                        .as_chunks()
                        .0;
                }
            }
            level.records =
                cursor.take(((level.slots + 1) * level.record_bits()).div_ceil(8) + 8, 1)?;
            trie.push(level);
        }
        Some(Parts {
            words: HashedWords {
                table,
                is_sorted: true,
                words: hashes + 1,
                numbering,
            },
            probing: Vec::new(),
            trie,
            end: cursor.at,
        })
    }

    /// The words by our numbers.
    pub fn spellings(&self, name: &str) -> Result<Vocabulary<'_>> {
        if !self.has_spellings() {
            let problem = "this KenLM file was built without its words (build_binary -v), so it can score text but not name words";
            return Err(Error::unusable(name, problem));
        }
        let read = || {
            let Parts { words, end, .. } = self.parts();
            let mut cursor = Cursor {
                file: &self.bytes,
                at: end,
            };
            let theirs = (0..words.words)
                .map(|_| cursor.string().filter(|word| !word.is_empty()))
                .collect::<Option<Vec<_>>>()?;
            let mut ours = Interner::new(&MARKERS);
            let is_next = |word: u32| {
                ours.intern(theirs[self.numbering.theirs(word) as usize])
                    .ok()
                    == Some(word)
            };
            (0..words.words as u32)
                .all(is_next)
                .then(|| Interner::stored(ours.view().iter()))
        };
        let spellings = self
            .spellings
            .get_or_init(read)
            .as_ref()
            .map(Interner::view);
        spellings
            .ok_or_else(|| Error::damaged(name, "its list of words is cut off or inconsistent"))
    }
}
