//! Where the parts of a KenLM file lie.
//!
//! They follow the header and each other without padding: the vocabulary, the levels, and then
//! perhaps the spellings. Throughout this file, `None` means that they do not fit.

use std::ops::RangeInclusive;

use super::header::{KenlmHeader, Structure, TrieVariant};
use crate::lm::layout::any_tables::AnyTables;
use crate::lm::layout::kenlm::{
    Buckets, HashedWords, KEY_BYTES, Numbering, ProbingLevel, ReversedTables, TrieLevel,
    UNIGRAM_BYTES, WORD_BUCKET_BYTES, WordIndex, buckets_for,
};
use crate::store::{ByteReader, value_at};

/// A probability, a backoff or a rest cost.
const VALUE_BYTES: usize = size_of::<f32>();

/// The widths of a trie's values where it is not quantised. A probability lacks its sign.
const PLAIN_WIDTHS: ValueWidths = ValueWidths {
    probability_bits: 31,
    backoff_bits: 32,
};

/// The widths that a quantised trie's codes may have.
const CODE_BITS: RangeInclusive<usize> = 1..=25;

/// The bytes after a level's packed records, which let any field be read with one load.
const RECORD_PADDING: usize = 8;

/// The size of an entry in a table of pointers' high parts, and of that table's header.
const HIGH_PART_BYTES: usize = 8;
/// The byte of that header which has the most bits that may move there: the value of `build_binary -a`.
const MOST_HIGH_BITS_AT: usize = 1;

pub(super) struct KenlmParts<'a> {
    pub words: HashedWords<'a>,
    pub tables: AnyTables<'a>,
    pub spellings_at: usize,
}

impl<'a> KenlmParts<'a> {
    /// The header must have at least two orders.
    pub fn find(file: &'a [u8], header: &KenlmHeader, numbering: Numbering) -> Option<Self> {
        let reader = PartReader {
            rest: ByteReader {
                file,
                at: header.end(),
            },
            header,
            numbering,
        };
        match header.structure {
            Structure::Probing { has_rest_costs } => reader.probing_parts(has_rest_costs),
            Structure::Trie(variant) => reader.trie_parts(variant),
        }
    }
}

#[derive(Clone, Copy)]
struct ValueWidths {
    probability_bits: usize,
    backoff_bits: usize,
}

/// Takes the parts from a file, one after another.
struct PartReader<'a, 'h> {
    rest: ByteReader<'a>,
    header: &'h KenlmHeader,
    numbering: Numbering,
}

impl<'a> PartReader<'a, '_> {
    fn highest_order(&self) -> usize {
        self.header.counts.len()
    }

    fn count(&self, order: usize) -> usize {
        self.header.counts[order - 1] as usize
    }

    fn probing_parts(mut self, has_rest_costs: bool) -> Option<KenlmParts<'a>> {
        // The header leaves out an <unk> that KenLM added, so there is room for one more unigram.
        let unigram_room = self.count(1) + 1;
        let [_version, words] = self.rest.value::<[u32; 2]>()?;
        let words = words as usize;
        if words > unigram_room {
            return None;
        }
        let word_buckets = self.hash_table(self.count(1), WORD_BUCKET_BYTES)?;

        // A rest cost follows the probability and the backoff. Scoring does not use it.
        let value_bytes = VALUE_BYTES * if has_rest_costs { 3 } else { 2 };
        let unigrams = Buckets {
            bytes: self.rest.take(unigram_room, value_bytes)?,
            count: words,
            bucket_bytes: value_bytes,
        };
        let mut levels = vec![ProbingLevel {
            buckets: unigrams,
            is_highest: false,
            numbering: self.numbering,
        }];
        for order in 2..=self.highest_order() {
            let is_highest = order == self.highest_order();
            let bucket_bytes = KEY_BYTES + if is_highest { VALUE_BYTES } else { value_bytes };
            levels.push(ProbingLevel {
                buckets: self.hash_table(self.count(order), bucket_bytes)?,
                is_highest,
                numbering: self.numbering,
            });
        }
        let tables = AnyTables::Probing(ReversedTables { levels });
        Some(self.finish(WordIndex::Buckets(word_buckets), tables))
    }

    fn hash_table(&mut self, entries: usize, bucket_bytes: usize) -> Option<Buckets<'a>> {
        let count = buckets_for(entries, self.header.multiplier);
        if count > u32::MAX as usize {
            return None;
        }
        Some(Buckets {
            bytes: self.rest.take(count, bucket_bytes)?,
            count,
            bucket_bytes,
        })
    }

    fn trie_parts(mut self, variant: TrieVariant) -> Option<KenlmParts<'a>> {
        // There is room for a hash for every unigram, though <unk> has none.
        let hash_count = self.rest.value::<u64>()? as usize;
        if hash_count >= self.count(1) {
            return None;
        }
        let hashes = &self.rest.take(self.count(1), KEY_BYTES)?[..hash_count * KEY_BYTES];

        let mut widths = PLAIN_WIDTHS;
        let mut codebooks = vec![&[][..]; self.highest_order() - 1];
        if variant.is_quantised {
            widths = self.code_widths()?;
            for (order, codebook) in (2..).zip(&mut codebooks) {
                *codebook = self.codebook(order, widths)?;
            }
        }

        let mut levels = vec![self.trie_unigrams(hash_count + 1)?];
        for (order, codebook) in (2..).zip(codebooks) {
            levels.push(self.trie_level(order, widths, codebook, variant)?);
        }
        let tables = AnyTables::Trie(ReversedTables { levels });
        Some(self.finish(WordIndex::Sorted(hashes), tables))
    }

    fn code_widths(&mut self) -> Option<ValueWidths> {
        let [_version, probability_bits, backoff_bits, ..] = self.rest.value::<[u8; 8]>()?;
        let widths = ValueWidths {
            probability_bits: probability_bits.into(),
            backoff_bits: backoff_bits.into(),
        };
        let are_valid = CODE_BITS.contains(&widths.probability_bits)
            && CODE_BITS.contains(&widths.backoff_bits);
        are_valid.then_some(widths)
    }

    fn codebook(&mut self, order: usize, widths: ValueWidths) -> Option<&'a [u8]> {
        let mut values = 1 << widths.probability_bits;
        if order < self.highest_order() {
            values += 1 << widths.backoff_bits;
        }
        self.rest.take(values, VALUE_BYTES)
    }

    fn trie_unigrams(&mut self, words: usize) -> Option<TrieLevel<'a>> {
        // There are two more records than unigrams, of which one closes the last word's children.
        let records = self.rest.take(self.count(1) + 2, UNIGRAM_BYTES)?;
        Some(TrieLevel {
            records,
            slots: words,
            word_bits: 0,
            probability_bits: 0,
            backoff_bits: 0,
            pointer_bits: 0,
            codebook: &[],
            high_parts: &[],
            numbering: self.numbering,
        })
    }

    fn trie_level(
        &mut self,
        order: usize,
        widths: ValueWidths,
        codebook: &'a [u8],
        variant: TrieVariant,
    ) -> Option<TrieLevel<'a>> {
        let mut level = TrieLevel {
            records: &[],
            slots: self.count(order),
            word_bits: bit_length(self.count(1)),
            probability_bits: widths.probability_bits,
            backoff_bits: 0,
            pointer_bits: 0,
            codebook,
            high_parts: &[],
            numbering: self.numbering,
        };
        // One more record closes the last one's children.
        let records = level.slots + 1;
        if order < self.highest_order() {
            let children = self.count(order + 1);
            level.backoff_bits = widths.backoff_bits;
            level.pointer_bits = bit_length(children);
            if variant.has_compressed_pointers {
                let most: u8 = value_at(self.rest.file, self.rest.at + MOST_HIGH_BITS_AT);
                level.pointer_bits -= best_high_bits(records, children, most.into());
                level.high_parts = self.high_parts((children >> level.pointer_bits) + 1)?;
            }
        }
        let record_bytes = (records * level.record_bits()).div_ceil(8);
        level.records = self.rest.take(record_bytes + RECORD_PADDING, 1)?;
        Some(level)
    }

    /// The entries are aligned within the file, and the table has room for the worst misalignment.
    fn high_parts(&mut self, entries: usize) -> Option<&'a [[u8; HIGH_PART_BYTES]]> {
        let misalignment = self.rest.at.next_multiple_of(HIGH_PART_BYTES) - self.rest.at;
        let table_bytes = HIGH_PART_BYTES * (1 + entries) + (HIGH_PART_BYTES - 1);
        let table = self.rest.take(table_bytes, 1)?;
        let (high_parts, _) = table[misalignment + HIGH_PART_BYTES..].as_chunks();
        Some(&high_parts[..entries])
    }

    fn finish(self, index: WordIndex<'a>, tables: AnyTables<'a>) -> KenlmParts<'a> {
        let words = HashedWords {
            index,
            count: tables.words(),
            numbering: self.numbering,
        };
        KenlmParts {
            words,
            tables,
            spellings_at: self.rest.at,
        }
    }
}

fn bit_length(value: usize) -> usize {
    (usize::BITS - value.leading_zeros()) as usize
}

/// How many of a pointer's bits KenLM moves from the records to the table of high parts. The file
/// does not say: it is the fewest that make the two smallest together.
fn best_high_bits(records: usize, children: usize, most: usize) -> usize {
    let pointer_bits = bit_length(children);
    let added_bits = |&high_bits: &usize| {
        let table_entries = children >> (pointer_bits - high_bits);
        (8 * HIGH_PART_BYTES) as i64 * table_entries as i64 - (records * high_bits) as i64
    };
    let choices = 0..=most.min(pointer_bits);
    choices.min_by_key(added_bits).unwrap_or_default()
}
