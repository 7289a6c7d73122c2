//! Where the parts of a KenLM file lie.
//!
//! They follow the header and each other without padding: the vocabulary, the levels, and then
//! perhaps the spellings. Throughout this file, `None` means that they do not fit.

use super::header::{KenlmHeader, Structure, TrieVariant};
use super::shape::{
    CODE_BITS, CODEBOOK_HEADER_BYTES, MOST_HIGH_BITS_AT, SPARE_UNIGRAMS, TrieSettings, ValueWidths,
    first_high_part_at,
};
use crate::lm::layout::any_tables::AnyTables;
use crate::lm::layout::kenlm::{
    Buckets, HashedWords, KEY_BYTES, Numbering, ProbingLevel, ReversedTables, TrieLevel,
    UNIGRAM_BYTES, WORD_BUCKET_BYTES, WordIndex, buckets_for,
};
use crate::store::{ByteReader, value_at};

/// A probability, a backoff or a rest cost.
const VALUE_BYTES: usize = size_of::<f32>();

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

        let mut codes = None;
        let mut codebooks = vec![&[][..]; self.highest_order() - 1];
        if variant.is_quantised {
            let widths = self.code_widths()?;
            codes = Some(widths);
            for (order, codebook) in (2..).zip(&mut codebooks) {
                *codebook = self.codebook(order, widths)?;
            }
        }

        let mut levels = vec![self.trie_unigrams(hash_count + 1)?];
        for (order, codebook) in (2..).zip(codebooks) {
            levels.push(self.trie_level(order, codes, codebook, variant)?);
        }
        let tables = AnyTables::Trie(ReversedTables { levels });
        Some(self.finish(WordIndex::Sorted(hashes), tables))
    }

    fn code_widths(&mut self) -> Option<ValueWidths> {
        let [_version, probability_bits, backoff_bits, ..] =
            self.rest.value::<[u8; CODEBOOK_HEADER_BYTES]>()?;
        let widths = ValueWidths {
            probability_bits: probability_bits.into(),
            backoff_bits: backoff_bits.into(),
        };
        let are_valid = CODE_BITS.contains(&widths.probability_bits)
            && CODE_BITS.contains(&widths.backoff_bits);
        are_valid.then_some(widths)
    }

    fn codebook(&mut self, order: usize, widths: ValueWidths) -> Option<&'a [u8]> {
        let values = widths.codebook_len(order == self.highest_order());
        self.rest.take(values, VALUE_BYTES)
    }

    fn trie_unigrams(&mut self, words: usize) -> Option<TrieLevel<'a>> {
        let records = self
            .rest
            .take(self.count(1) + SPARE_UNIGRAMS, UNIGRAM_BYTES)?;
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
        codes: Option<ValueWidths>,
        codebook: &'a [u8],
        variant: TrieVariant,
    ) -> Option<TrieLevel<'a>> {
        let table_at = self.rest.at;
        let most_high_bits = value_at(self.rest.file, table_at + MOST_HIGH_BITS_AT);
        let settings = TrieSettings {
            codes,
            most_high_bits: variant.has_compressed_pointers.then_some(most_high_bits),
            has_spellings: self.header.has_spellings,
        };
        let children = (order < self.highest_order()).then(|| self.count(order + 1));
        let shape = settings.level_shape(self.count(1), self.count(order), children);
        let table = self.rest.take(shape.high_part_bytes(), 1)?;
        let entries = table.get(first_high_part_at(table_at)..);
        let (high_parts, _) = entries.unwrap_or_default().as_chunks();
        Some(TrieLevel {
            records: self.rest.take(shape.record_bytes(), 1)?,
            slots: self.count(order),
            word_bits: shape.word_bits,
            probability_bits: shape.probability_bits,
            backoff_bits: shape.backoff_bits,
            pointer_bits: shape.pointer_bits,
            codebook,
            high_parts: &high_parts[..shape.high_parts],
            numbering: self.numbering,
        })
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
