//! Cuts a corpus into shards, sorts each, and packs them into a container.

use std::ops::Range;

use super::reading::{ReadCorpus, TokenStream, read};
use super::suffixes::sort_suffixes;
use crate::index::layout::{BLOCK_LEN, MOST_SHARD_TOKENS, ROW_END, ShardShape, pack};
use crate::index::model::{Arrays, Index};
use crate::index::options::IndexOptions;
use crate::input::Dataset;
use crate::machine::budget::Budget;
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::store::schema::index::{SHARDS_KEY, StoredShard};
use crate::store::{Container, ModelKind, Section, StoredWords};
use crate::text::{Vocabulary, note_if_unspaced};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// The first format version that has indexes.
const VERSION_WITH_INDEXES: u32 = 2;

/// A search looks in every shard, so more would serve nobody.
const MOST_SHARDS: usize = 1 << 16;

/// What sorting takes for each token: the text, the suffix array, and at worst as much again for
/// the buckets of the shorter text.
const SORTING_BYTES_PER_TOKEN: usize = 12;

/// One part in so many of the budget is left for the stream of tokens and the finished arrays. They
/// are passed through in order, so it costs little if they go to files. Sorting jumps about.
const PARTS_OF_BUDGET: usize = 8;

impl Index {
    /// Indexes the text of every row of `dataset`. The index has its own copy of the tokens, and
    /// the names of the files as they were given.
    pub fn build(dataset: &Dataset, options: &IndexOptions, job: &JobContext) -> Result<Self> {
        options.check()?;
        job.run(|| Self::of_container(build_container(dataset, options, job)?))
    }
}

fn build_container(
    dataset: &Dataset,
    options: &IndexOptions,
    job: &JobContext,
) -> Result<Container> {
    let reserved_bytes = job.budget().bytes() / PARTS_OF_BUDGET * (PARTS_OF_BUDGET - 1);
    let _reserved = job.budget().claim(reserved_bytes);
    let ReadCorpus {
        vocabulary,
        stream,
        sources,
    } = read(dataset, &options.tokenizer, job)?;
    let words = vocabulary.len();
    if words == 1 {
        let problem = "there is no text to index";
        return Err(Error::in_file(ErrorKind::NoData, dataset.name(), problem));
    }
    note_if_unspaced(vocabulary.view(), &options.tokenizer, job);

    let mut container = Container::new(ModelKind::Index);
    container.require_version(VERSION_WITH_INDEXES);
    container.add_tokenizer(&options.tokenizer);
    let sorting_bytes = reserved_bytes.saturating_sub(bytes_of(vocabulary.view()));
    StoredWords::new(vocabulary.view()).store(true, &mut container);
    drop(vocabulary);
    sources.store(&mut container);

    let spans = cut(&stream, options.shard_tokens)?;
    let sorter = Sorter::new(&stream, words, &spans, sorting_bytes, job)?;
    let (shards, arrays) = sorter.sort_all(&spans)?;
    container.set_metadata(SHARDS_KEY, &shards);
    arrays.store(&mut container);
    Ok(container)
}

fn bytes_of(words: Vocabulary<'_>) -> usize {
    size_of_val(words.slots) + size_of_val(words.offsets) + words.spellings.len()
}

/// The fewest shards of about equal length. Each starts with the [`ROW_END`] that ends the one before.
fn cut(stream: &TokenStream, shard_tokens: usize) -> Result<Vec<Range<usize>>> {
    let last = stream.len() - 1;
    let count = last.div_ceil(shard_tokens);
    if count > MOST_SHARDS {
        let problem = format!(
            "the corpus would have {count} shards, and the limit is {MOST_SHARDS}; pass {} {} or more",
            Setting::ShardTokens,
            last.div_ceil(MOST_SHARDS)
        );
        return Err(Error::refused(ErrorKind::Limit, problem));
    }
    let share = last.div_ceil(count);
    let mut spans = Vec::new();
    let mut start = 0;
    while start < last {
        let end = stream.row_end_from(start + share);
        if end - start >= MOST_SHARD_TOKENS {
            return Err(Error::Limit {
                what: "tokens in a shard",
                limit: MOST_SHARD_TOKENS as u64,
                remedy: "use smaller shards, and split any row that is nearly so long",
            });
        }
        spans.push(start..end + 1);
        start = end;
    }
    Ok(spans)
}

struct Sorter<'a> {
    stream: &'a TokenStream,
    words: usize,
    /// Where the buffers for sorting come from.
    scratch: Budget,
    /// It has a thread for each shard that is sorted at once.
    job: JobContext,
}

/// One shard's share of the finished arrays.
struct ShardOutput<'a> {
    start: usize,
    shape: ShardShape,
    tokens: &'a mut [u8],
    suffixes: &'a mut [u8],
    word_starts: &'a mut [u32],
    first_positions: &'a mut [u32],
    row_counts: &'a mut [u32],
}

impl<'a> Sorter<'a> {
    /// One that stays within `bytes`.
    fn new(
        stream: &'a TokenStream,
        words: usize,
        spans: &[Range<usize>],
        bytes: usize,
        job: &JobContext,
    ) -> Result<Self> {
        let longest = spans.iter().map(Range::len).max().unwrap_or(0);
        let shard_bytes = SORTING_BYTES_PER_TOKEN * longest + 2 * size_of::<u32>() * words;
        let scratch = if shard_bytes <= bytes {
            Budget::unlimited()
        } else {
            job.note(format!(
                "sorting a shard takes {} MB, which the memory does not allow, so it uses temporary files; \
                 if that is slow, lower {} or raise {}",
                shard_bytes.div_ceil(1 << 20),
                Setting::ShardTokens,
                Setting::Memory
            ));
            Budget::new(Some(bytes as u64), job.chosen_temp_dir())
        };
        Ok(Self {
            stream,
            words,
            scratch,
            job: job.with_at_most_threads(bytes / shard_bytes)?,
        })
    }

    fn sort_all(&self, spans: &[Range<usize>]) -> Result<(Vec<StoredShard>, Arrays)> {
        let shape_of = |span: &Range<usize>| ShardShape::new(span.len(), self.words);
        let shapes: Vec<ShardShape> = spans.iter().map(shape_of).collect();
        let total = |part: fn(&ShardShape) -> usize| shapes.iter().map(part).sum();
        let budget = self.job.budget();
        let mut tokens = budget.buffer(total(|shape| shape.token_bytes))?;
        let mut suffixes = budget.buffer(total(|shape| shape.suffix_bytes))?;
        let mut word_starts = budget.buffer(total(|shape| shape.starts))?;
        let mut first_positions = budget.buffer(total(|shape| shape.blocks))?;
        let mut row_counts = budget.buffer(total(|shape| shape.blocks))?;

        let mut token_parts = parts(&mut tokens, &shapes, |shape| shape.token_bytes);
        let mut suffix_parts = parts(&mut suffixes, &shapes, |shape| shape.suffix_bytes);
        let mut start_parts = parts(&mut word_starts, &shapes, |shape| shape.starts);
        let mut position_parts = parts(&mut first_positions, &shapes, |shape| shape.blocks);
        let mut row_parts = parts(&mut row_counts, &shapes, |shape| shape.blocks);
        let outputs = spans.iter().zip(&shapes).map_while(move |(span, &shape)| {
            Some(Ok(ShardOutput {
                start: span.start,
                shape,
                tokens: token_parts.next()?,
                suffixes: suffix_parts.next()?,
                word_starts: start_parts.next()?,
                first_positions: position_parts.next()?,
                row_counts: row_parts.next()?,
            }))
        });
        let mut shards = Vec::new();
        let keep = |shard| {
            shards.push(shard);
            Ok(())
        };
        let positions: usize = total(|shape| shape.len);
        self.job.stage("sorting", Some(positions as u64));
        let sort = |(): &mut (), output| self.sort(output);
        self.job.in_order(outputs, |_| (), sort, keep)?;

        let arrays = Arrays {
            tokens: Section::new(tokens),
            suffixes: Section::new(suffixes),
            word_starts: Section::new(word_starts),
            first_positions: Section::new(first_positions),
            row_counts: Section::new(row_counts),
        };
        Ok((shards, arrays))
    }

    fn sort(&self, output: ShardOutput<'_>) -> Result<StoredShard> {
        let shape = output.shape;
        let mut text = self.scratch.buffer(shape.len)?;
        let mut suffixes = self.scratch.buffer(shape.len)?;
        self.stream.copy_to(output.start, &mut text);
        sort_suffixes(&text, self.words, &mut suffixes, &self.scratch, &self.job)?;

        pack(&text, shape.word_bits, output.tokens);
        pack(&suffixes, shape.position_bits, output.suffixes);
        fill_word_starts(&text, output.word_starts);
        let blocks = suffixes.chunks(BLOCK_LEN);
        for (first, block) in output.first_positions.iter_mut().zip(blocks) {
            *first = block.iter().copied().fold(u32::MAX, u32::min);
        }
        let mut row_ends = 0;
        for (count, block) in output.row_counts.iter_mut().zip(text.chunks(BLOCK_LEN)) {
            *count = row_ends;
            row_ends += block.iter().filter(|&&word| word == ROW_END).count() as u32;
        }
        self.job.advance(shape.len);
        Ok(StoredShard {
            tokens: shape.len as u32 - row_ends,
            rows: row_ends - 1,
        })
    }
}

/// Cuts `array` into a part for each shard.
fn parts<'a, T: bytemuck::Pod>(
    array: &'a mut Buffer<T>,
    shapes: &'a [ShardShape],
    len: fn(&ShardShape) -> usize,
) -> impl Iterator<Item = &'a mut [T]> {
    split_by_lengths(array, shapes.iter().map(len))
}

/// Sets each word's entry to the number of tokens of lesser words.
fn fill_word_starts(text: &[u32], starts: &mut [u32]) {
    // The counting jumps about, so it is not done in `starts`, which may be in a file.
    let mut counts = vec![0; starts.len()];
    let last = starts.len() - 1;
    for &word in text {
        counts[last.min(word as usize)] += 1;
    }
    let mut total = 0;
    for (start, count) in starts.iter_mut().zip(counts) {
        *start = total;
        total += count;
    }
}
