//! Writes KenLM's probing format, for decoders that link its C++ library.
//!
//! After the header, the file has a hash table of the words' numbers, an array of the unigrams, a hash
//! table for each higher order, and the words' spellings. All but the spellings are 32-bit values.

use std::path::Path;

use super::export::{
    BUCKETS_PER_ENTRY, check_model, endings_without_end, flagged_backoff, storable,
    terminated_spellings, write_sections,
};
use super::header::{KenlmHeader, Structure, header_bytes};
use crate::lm::layout::kenlm::{buckets_for, extend_key, murmur};
use crate::lm::layout::level::{Entry, Level};
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::Tables;
use crate::machine::memory::Buffer;
use crate::machine::vector::prefetch;
use crate::text::{END, UNKNOWN, Vocabulary};
use crate::{JobContext, Result};

/// The version that the vocabulary's table states before its size.
const VOCABULARY_VERSION: u32 = 0;

/// Set in a probability if no longer n-gram ends in this one.
const SIGN_BIT: u32 = 1 << 31;

/// A bucket starts with its 64-bit key, which takes two values, and is zero if it is empty.
const KEY_LEN: usize = 2;
const EMPTY_KEY: [u32; KEY_LEN] = [0, 0];

/// How many keys ahead of its turn a bucket is prefetched.
const PREFETCH_DISTANCE: usize = 16;

/// The bits of an n-gram's log10 probability, and then those of its log10 backoff.
type StoredValues = [u32; 2];
const PROBABILITY: usize = 0;

pub(in crate::lm) fn write_probing(
    path: &Path,
    tables: &Tables<'_>,
    vocabulary: Vocabulary<'_>,
    has_spellings: bool,
    job: &JobContext,
) -> Result<()> {
    check_model(tables, job)?;
    let counts = entry_counts(tables);
    job.stage("hashing", Some(counts[1..].iter().sum()));
    let words = word_table(vocabulary, counts[0], job)?;
    let mut ngrams = ProbingNgrams::of_unigrams(tables);
    for &count in &counts[1..] {
        ngrams.add_order(tables, count, job)?;
    }

    let vocabulary_header = [VOCABULARY_VERSION, counts[0] as u32];
    let header = KenlmHeader {
        structure: Structure::Probing {
            has_rest_costs: false,
        },
        multiplier: BUCKETS_PER_ENTRY,
        has_spellings,
        counts,
    };
    let header = header.to_bytes();
    let spellings = terminated_spellings(vocabulary.iter());
    let mut sections: Vec<&[u8]> = vec![
        &header,
        bytemuck::cast_slice(&vocabulary_header),
        bytemuck::cast_slice(&words.buckets),
        bytemuck::cast_slice(&ngrams.unigrams),
    ];
    for table in &ngrams.higher_orders {
        sections.push(bytemuck::cast_slice(&table.buckets));
    }
    if has_spellings {
        sections.push(&spellings);
    }
    write_sections(path, &sections, job)
}

/// How many entries each order has. Unlike a model's counts of n-grams, these include placeholders.
pub(in crate::lm) fn entry_counts(tables: &Tables<'_>) -> Vec<u64> {
    let mut counts = vec![tables.words() as u64];
    let has_end = tables.lists(END);
    for level in &tables.levels[1..] {
        let entries = (0..level.slots()).filter_map(|slot| level.entry(slot));
        let count = if has_end {
            entries.count()
        } else {
            entries
                .flat_map(|entry| endings_without_end(entry.word))
                .count()
        };
        counts.push(count as u64);
    }
    counts
}

/// The bytes that [`write_probing`] writes, with the spellings.
pub(in crate::lm) fn probing_size(tables: &Tables<'_>, vocabulary: Vocabulary<'_>) -> u64 {
    let counts = entry_counts(tables);
    let table_len = |count: u64, value_count: usize| {
        buckets_for(count as usize, BUCKETS_PER_ENTRY) * (KEY_LEN + value_count)
    };
    // The vocabulary's header and table, and the unigrams with one to spare.
    let mut values = 2 + table_len(counts[0], 1) + 2 * (counts[0] as usize + 1);
    for (order, &count) in (2..).zip(&counts[1..]) {
        let has_backoff = order < counts.len();
        values += table_len(count, 1 + usize::from(has_backoff));
    }
    let spellings: usize = vocabulary.iter().map(|word| word.len() + 1).sum();
    (header_bytes(counts.len()) + values * size_of::<u32>() + spellings) as u64
}

/// The n-grams of a model without `</s>`, with their [endings](endings_without_end).
fn keyed_without_end(tables: &Tables<'_>, ngrams: &Ngrams<Entry>) -> Vec<KeyedNgram> {
    let mut keyed = Vec::new();
    for (words, entry) in ngrams.iter() {
        let values = stored_values(tables, words, entry);
        for last in endings_without_end(entry.word) {
            let written = [&words[..words.len() - 1], &[last]].concat();
            keyed.push(KeyedNgram::new(&written, values));
        }
    }
    keyed
}

/// The table of each word's number by its hash. It lacks `<unk>`, word 0, which a failed search gives.
fn word_table(vocabulary: Vocabulary<'_>, count: u64, job: &JobContext) -> Result<BucketTable> {
    let mut table = BucketTable::new(count, 1, job)?;
    let hashed: Vec<(u64, u32)> = vocabulary.iter().map(murmur).zip(0..).skip(1).collect();
    table.insert_all(
        &hashed,
        |&(hash, _)| hash,
        |&(_, number), values| values[0] = number,
    );
    Ok(table)
}

/// The n-grams of the orders that have been added so far.
struct ProbingNgrams {
    /// By the words' numbers.
    unigrams: Vec<StoredValues>,
    /// From the bigrams up.
    higher_orders: Vec<BucketTable>,
}

impl ProbingNgrams {
    fn of_unigrams(tables: &Tables<'_>) -> Self {
        let values_of = |word| stored_values(tables, &[word], tables.unigram(word));
        let mut unigrams: Vec<StoredValues> = (0..tables.words() as u32).map(values_of).collect();
        if !tables.lists(END) {
            unigrams[END as usize] = unigrams[UNKNOWN as usize];
        }
        // The format has room for one unigram more than there are.
        unigrams.push([0, 0]);
        Self {
            unigrams,
            higher_orders: Vec::new(),
        }
    }

    /// Adds the next order, which has `count` entries.
    fn add_order(&mut self, tables: &Tables<'_>, count: u64, job: &JobContext) -> Result<()> {
        let order = self.higher_orders.len() + 2;
        // The highest order has no backoffs.
        let value_count = if order < tables.order() { 2 } else { 1 };
        let mut table = BucketTable::new(count, value_count, job)?;
        let with_keys = |ngrams: Ngrams<Entry>| -> Vec<KeyedNgram> {
            if !tables.lists(END) {
                return keyed_without_end(tables, &ngrams);
            }
            let keyed =
                |(words, entry)| KeyedNgram::new(words, stored_values(tables, words, entry));
            ngrams.iter().map(keyed).collect()
        };
        tables.list(job, order, with_keys, |ngrams| {
            table.insert_all(
                &ngrams,
                |ngram| ngram.key,
                |ngram, values| values.copy_from_slice(&ngram.values[..values.len()]),
            );
            self.mark_suffixes(&ngrams);
            job.advance(ngrams.len());
            Ok(())
        })?;
        self.higher_orders.push(table);
        Ok(())
    }

    /// Notes, in the order below `ngrams`, that a longer n-gram ends in each of their suffixes.
    fn mark_suffixes(&mut self, ngrams: &[KeyedNgram]) {
        if let Some(below) = self.higher_orders.last_mut() {
            below.update_all(
                ngrams,
                |ngram| ngram.suffix_key,
                |_, values| values[PROBABILITY] &= !SIGN_BIT,
            );
        } else {
            for bigram in ngrams {
                self.unigrams[bigram.suffix_key as usize][PROBABILITY] &= !SIGN_BIT;
            }
        }
    }
}

/// An n-gram of two or more words, ready for its table.
struct KeyedNgram {
    key: u64,
    /// The key of all its words but the first. That of a single word is its number.
    suffix_key: u64,
    values: StoredValues,
}

impl KeyedNgram {
    /// A key is built from the last word back to the first.
    #[inline]
    fn new(words: &[u32], values: StoredValues) -> Self {
        let last = words.len() - 1;
        let mut suffix_key = u64::from(words[last]);
        for &word in words[1..last].iter().rev() {
            suffix_key = extend_key(suffix_key, word);
        }
        Self {
            key: extend_key(suffix_key, words[0]),
            suffix_key,
            values,
        }
    }
}

/// An n-gram's values, as if no longer n-gram ended in it. A placeholder gets the probability that it
/// stands for.
fn stored_values(tables: &Tables<'_>, words: &[u32], entry: Entry) -> StoredValues {
    let log10_probability = if entry.log10_probability.is_nan() {
        tables.conditional(words).log10_probability
    } else {
        entry.log10_probability
    };
    let probability_bits = storable(log10_probability).to_bits() | SIGN_BIT;
    [probability_bits, flagged_backoff(entry).to_bits()]
}

/// A hash table with linear probing, whose buckets have a key and then some values.
struct BucketTable {
    buckets: Buffer<u32>,
    /// The length of a bucket.
    stride: usize,
    /// How many more keys fit. One bucket always stays empty, so that every search ends, whatever a
    /// damaged model lists.
    room: usize,
}

impl BucketTable {
    fn new(entries: u64, value_count: usize, job: &JobContext) -> Result<Self> {
        let bucket_count = buckets_for(entries as usize, BUCKETS_PER_ENTRY);
        let stride = KEY_LEN + value_count;
        Ok(Self {
            buckets: job.budget().buffer(bucket_count * stride)?,
            stride,
            room: bucket_count - 1,
        })
    }

    /// Adds each item's key, and hands its values to `fill`.
    fn insert_all<T>(
        &mut self,
        items: &[T],
        key_of: impl Fn(&T) -> u64,
        fill: impl Fn(&T, &mut [u32]),
    ) {
        self.visit_all(items, key_of, true, fill);
    }

    /// Hands the values of each item's key to `change`, if the key is there.
    fn update_all<T>(
        &mut self,
        items: &[T],
        key_of: impl Fn(&T) -> u64,
        change: impl Fn(&T, &mut [u32]),
    ) {
        self.visit_all(items, key_of, false, change);
    }

    fn visit_all<T>(
        &mut self,
        items: &[T],
        key_of: impl Fn(&T) -> u64,
        inserts: bool,
        change: impl Fn(&T, &mut [u32]),
    ) {
        let buckets = &mut *self.buckets;
        let stride = self.stride;
        let bucket_count = (buckets.len() / stride) as u64;
        let home_of = |item| stride * (key_of(item) % bucket_count) as usize;
        let homes: Vec<usize> = items.iter().map(home_of).collect();
        for (index, item) in items.iter().enumerate() {
            if let Some(&ahead) = homes.get(index + PREFETCH_DISTANCE) {
                prefetch(buckets, ahead);
            }
            let key: [u32; KEY_LEN] = bytemuck::cast(key_of(item));
            let start = probe(buckets, stride, homes[index], key);
            let (stored_key, values) = buckets[start..start + stride].split_at_mut(KEY_LEN);
            if inserts && self.room > 0 {
                stored_key.copy_from_slice(&key);
                self.room -= 1;
            }
            if *stored_key == key {
                change(item, values);
            }
        }
    }
}

/// Where the first bucket from `home` on starts that has `key` or is empty.
#[inline(always)]
fn probe(buckets: &[u32], stride: usize, home: usize, key: [u32; KEY_LEN]) -> usize {
    let mut start = home;
    loop {
        let stored_key = &buckets[start..start + KEY_LEN];
        if *stored_key == key || *stored_key == EMPTY_KEY {
            return start;
        }
        start += stride;
        if start == buckets.len() {
            start = 0;
        }
    }
}
