//! Writes KenLM's probing format, for decoders that link its C++ library.

use std::path::Path;

use super::file::header;
use crate::file::write_whole;
use crate::lm::layout::kenlm::{buckets_for, extend_key, murmur};
use crate::lm::layout::level::{Entry, Level};
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::Tables;
use crate::machine::budget::Budget;
use crate::machine::memory::Buffer;
use crate::machine::vector::prefetch;
use crate::text::Vocabulary;
use crate::{Error, JobContext, Result};

const MULTIPLIER: f32 = 1.5;
/// Set in a probability if no longer n-gram ends in this one, and in a backoff of zero if none starts with it.
const SIGN: u32 = 1 << 31;

/// Buckets of a key, as two halves, and then some values.
struct Table {
    buckets: Buffer<u32>,
    stride: usize,
    free: usize,
}

impl Table {
    fn new(entries: u64, values: usize, budget: &Budget) -> Result<Self> {
        let (buckets, stride) = (buckets_for(entries as usize, MULTIPLIER), 2 + values);
        Ok(Self {
            buckets: budget.buffer(buckets * stride)?,
            stride,
            free: buckets - 1,
        })
    }

    /// Hands each key's values to `change`. With `inserts`, a key that is not there is added.
    fn visit<T>(
        &mut self,
        items: &[T],
        key: impl Fn(&T) -> u64,
        inserts: bool,
        change: impl Fn(&T, &mut [u32]),
    ) {
        let (buckets, stride) = (&mut *self.buckets, self.stride);
        let homes: Vec<usize> = items
            .iter()
            .map(|item| stride * (key(item) % (buckets.len() / stride) as u64) as usize)
            .collect();
        for (index, item) in items.iter().enumerate() {
            homes
                .get(index + 16)
                .inspect(|&&ahead| prefetch(buckets, ahead));
            let (key, mut at): ([u32; 2], _) = (bytemuck::cast(key(item)), homes[index]);
            while buckets[at..at + 2] != key && buckets[at..at + 2] != [0, 0] {
                at = if at + stride == buckets.len() {
                    0
                } else {
                    at + stride
                };
            }
            // One bucket always stays empty, whatever a damaged model lists.
            if inserts && self.free > 0 {
                buckets[at..at + 2].copy_from_slice(&key);
                self.free -= 1;
            }
            if buckets[at..at + 2] == key {
                change(item, &mut buckets[at + 2..at + stride]);
            }
        }
    }
}

/// An n-gram's probability and backoff as KenLM stores them. A placeholder gets the probability that it stands for.
fn values(tables: &Tables<'_>, words: &[u32], entry: Entry) -> [u32; 2] {
    let own = if entry.log10_probability.is_nan() {
        tables.conditional(words).log10_probability
    } else {
        entry.log10_probability
    };
    let [probability, backoff] = [own, entry.log10_backoff].map(|log10| {
        if log10.is_finite() {
            log10 + 0.0
        } else {
            -99.0
        }
    });
    [
        probability.to_bits() | SIGN,
        if backoff == 0.0 && entry.block.capacity == 0 {
            SIGN
        } else {
            backoff.to_bits()
        },
    ]
}

pub(crate) fn write_probing(
    path: &Path,
    tables: &Tables<'_>,
    vocabulary: Vocabulary<'_>,
    job: &JobContext,
) -> Result<()> {
    match tables.order() {
        1 => return Err(Error::Data("KenLM cannot load a model of order 1".into())),
        order @ 7.. => job.warn(format!(
            "KenLM loads this model only if it was compiled with KENLM_MAX_ORDER of {order} or more"
        )),
        _ => {}
    }
    let count = |level: &crate::lm::layout::tables::AnyLevel<'_>| {
        (0..level.slots())
            .filter(|&slot| level.entry(slot).is_some())
            .count() as u64
    };
    let counts: Vec<u64> = [tables.words() as u64]
        .into_iter()
        .chain(tables.levels[1..].iter().map(count))
        .collect();
    job.stage("hashing", Some(counts[1..].iter().sum()));
    let budget = job.budget();
    let mut words = Table::new(counts[0], 1, budget)?;
    let hashes: Vec<(u64, u32)> = vocabulary.iter().map(murmur).zip(0..).skip(1).collect();
    words.visit(
        &hashes,
        |word| word.0,
        true,
        |word, values| values[0] = word.1,
    );
    let mut unigrams: Vec<[u32; 2]> = (0..counts[0] as u32)
        .map(|word| values(tables, &[word], tables.unigram(word)))
        .collect();
    unigrams.push([0, 0]);

    let mut levels = Vec::<Table>::new();
    for (order, &count) in (2..).zip(&counts[1..]) {
        let mut level = Table::new(count, if order < counts.len() { 2 } else { 1 }, budget)?;
        let keyed = |(words, entry): (&[u32], Entry)| {
            let shorter = words[1..order - 1]
                .iter()
                .rev()
                .fold(words[order - 1].into(), |key, &word| extend_key(key, word));
            (
                extend_key(shorter, words[0]),
                shorter,
                values(tables, words, entry),
            )
        };
        tables.list(
            job,
            order,
            |ngrams: Ngrams<Entry>| ngrams.iter().map(keyed).collect::<Vec<_>>(),
            |ngrams| {
                level.visit(
                    &ngrams,
                    |ngram| ngram.0,
                    true,
                    |ngram, values| values.copy_from_slice(&ngram.2[..values.len()]),
                );
                match levels.last_mut() {
                    Some(below) => below.visit(
                        &ngrams,
                        |ngram| ngram.1,
                        false,
                        |_, values| values[0] &= !SIGN,
                    ),
                    None => ngrams
                        .iter()
                        .for_each(|ngram| unigrams[ngram.1 as usize][0] &= !SIGN),
                }
                job.advance(ngrams.len());
                Ok(())
            },
        )?;
        levels.push(level);
    }
    let (header, sizes) = (header(&counts, MULTIPLIER), [0, counts[0] as u32]);
    let spellings: Vec<u8> = vocabulary
        .iter()
        .flat_map(|word| word.iter().chain(&[0]))
        .copied()
        .collect();
    let numbers = [&sizes[..], &words.buckets, unigrams.as_flattened()]
        .into_iter()
        .chain(levels.iter().map(|level| &*level.buckets));
    let mut parts = [&header[..]]
        .into_iter()
        .chain(numbers.map(bytemuck::cast_slice))
        .chain([&spellings[..]]);
    write_whole(path, |out| {
        parts
            .try_for_each(|part| out.write_all(part))
            .map_err(|cause| Error::write(path, cause))
    })
}
