//! Gives each n-gram its backoff and the block of its continuations, without a search.
//!
//! One order's slots are sorted by context, newest word first. The next order's contexts are the
//! same n-grams sorted by their last word and then in that very way. So the i-th slot that holds a
//! word belongs to the i-th context that ends in it, as in the last-to-first mapping of a
//! Burrows-Wheeler transform. Every n-gram is a context unless it ends in `</s>`.
//!
//! The contexts are visited in no order, which would be very slow if they had to come from a file.
//! So each pass over the slots attaches only one *window*: a run of contexts that memory can hold.

use std::hint::select_unpredictable;

use rayon::prelude::*;

use super::arrays::ContextRecord;
use super::statistics::OrderSize;
use crate::lm::layout::blocks::{Block, NARROW_BITS, Node, low_part};
use crate::lm::layout::wide::{Links, NodeLevel, is_narrow};
use crate::machine::memory::Buffer;
use crate::machine::vector::prefetch;
use crate::text::END;
use crate::{Error, ErrorKind, JobContext, Result};

/// The fewest contexts in a window, however small the budget.
const LEAST_WINDOW_LEN: usize = 1 << 22;

/// For how many slots the contexts are fetched before the first of them is needed.
const PREFETCHED_SLOTS: usize = 256;

/// `records[k]` and `sizes[k]` are those of the order above `levels[k]`; `is_context` says which words are one.
pub(super) fn link_orders(
    levels: &mut [NodeLevel],
    records: Vec<Buffer<ContextRecord>>,
    sizes: &[OrderSize],
    is_context: impl Fn(u32) -> bool,
    job: &JobContext,
) -> Result<()> {
    let vocabulary_size = levels[0].nodes.len();
    let half_of_budget = job.budget().bytes() / 2;
    let window_len = (half_of_budget / size_of::<ContextRecord>()).max(LEAST_WINDOW_LEN);
    for (index, (level, records)) in levels.iter_mut().zip(records).enumerate() {
        let contexts = Contexts::new(&records, sizes[index].slots);
        let links = level.linking_to(sizes[index].slots, job.budget())?;
        if index == 0 {
            link_unigrams(links, &contexts, &is_context)?;
        } else {
            let linker = OrderLinker {
                contexts: &contexts,
                vocabulary_size,
                window_len,
            };
            linker.link(links, job)?;
        }
    }
    Ok(())
}

/// The contexts of one order, in sorted order.
struct Contexts<'a> {
    /// The last only closes the last block.
    records: &'a [ContextRecord],
    /// The contexts at which the low part of the blocks' starts has wrapped round.
    carries: Vec<usize>,
}

impl<'a> Contexts<'a> {
    fn new(records: &'a [ContextRecord], slots: usize) -> Self {
        let mut carries = Vec::new();
        if !is_narrow(slots) {
            let has_wrapped =
                |&context: &usize| records[context].block_start < records[context - 1].block_start;
            carries.extend((1..records.len()).filter(has_wrapped));
        }
        Self { records, carries }
    }

    fn len(&self) -> usize {
        self.records.len() - 1
    }

    #[inline(always)]
    fn attach(&self, context: usize, links: &mut Links<'_>, slot: usize) {
        let record = self.records[context];
        let block_end = self.records[context + 1].block_start;
        let high_part = self.carries.partition_point(|&carry| carry <= context) as u64;
        let block = Block {
            start: high_part << NARROW_BITS | u64::from(record.block_start),
            capacity: low_part(block_end.wrapping_sub(record.block_start).into()),
        };
        links.nodes[slot].log10_backoff = record.log10_backoff;
        links.set_block(slot, block);
    }
}

/// The unigrams and the bigrams' contexts are both in the order of their words.
fn link_unigrams(
    mut unigrams: Links<'_>,
    contexts: &Contexts<'_>,
    is_context: impl Fn(u32) -> bool,
) -> Result<()> {
    let to_link = (0..unigrams.nodes.len() as u32).filter(|&word| is_context(word));
    check_context_count(to_link.clone().count(), contexts.len())?;
    for (context, word) in to_link.enumerate() {
        contexts.attach(context, &mut unigrams, word as usize);
    }
    Ok(())
}

/// The counts of a text always pass; those that a caller supplies may not.
pub(super) fn check_context_count(ngrams: usize, contexts: usize) -> Result<()> {
    if ngrams == contexts {
        return Ok(());
    }
    let problem = "the counts are not those of whole sentences: some n-gram leads nowhere or comes from nowhere";
    Err(Error::refused(ErrorKind::Malformed, problem))
}

/// Links the slots of one order above 1.
#[derive(Clone, Copy)]
struct OrderLinker<'a> {
    contexts: &'a Contexts<'a>,
    vocabulary_size: usize,
    window_len: usize,
}

/// A slot, by its index in a chunk, and the index of its context.
#[derive(Clone, Copy, Default)]
struct PendingLink {
    slot: usize,
    context: usize,
}

impl OrderLinker<'_> {
    fn link(self, mut links: Links<'_>, job: &JobContext) -> Result<()> {
        let nodes = &*links.nodes;
        // Each chunk has a cursor for every word, which a chunk with fewer slots would not repay.
        let chunk_len = nodes
            .len()
            .div_ceil(job.threads())
            .max(self.vocabulary_size);
        let mut cursors_by_chunk: Vec<Vec<usize>> = nodes
            .par_chunks(chunk_len)
            .map(|chunk| self.count_last_words(chunk))
            .collect();

        // A running sum turns each count into a cursor: the first of the contexts that end in that
        // word and belong to that chunk.
        let mut context_count = 0;
        for word in 0..=self.vocabulary_size {
            for cursors in &mut cursors_by_chunk {
                let count = cursors[word];
                cursors[word] = context_count;
                context_count += count;
            }
        }
        check_context_count(context_count, self.contexts.len())?;

        for window_start in (0..context_count).step_by(self.window_len) {
            job.check_cancelled()?;
            links
                .chunks(chunk_len)
                .into_par_iter()
                .zip(cursors_by_chunk.clone())
                .for_each(|(chunk, mut cursors)| {
                    self.link_window(chunk, &mut cursors, window_start)
                });
        }
        Ok(())
    }

    /// The word under which a slot is counted. Empty slots go under `</s>`, which is no context
    /// either, and that spares a branch. Words past the vocabulary, which only faulty counts can
    /// leave, share one last entry.
    #[inline(always)]
    fn last_word(self, node: Node) -> usize {
        let word = select_unpredictable(node.is_empty(), END, node.word());
        (word as usize).min(self.vocabulary_size)
    }

    /// How many of the contexts in `chunk` end in each word.
    fn count_last_words(self, chunk: &[Node]) -> Vec<usize> {
        let mut counts = vec![0; self.vocabulary_size + 1];
        for &node in chunk {
            counts[self.last_word(node)] += 1;
        }
        counts[END as usize] = 0;
        counts
    }

    /// Attaches those slots of `chunk` whose contexts lie in the window.
    ///
    /// Whether a slot is one of them is as good as random, so the loop has no branch on it: a link is
    /// always written, and is kept only if it turns out to be wanted.
    fn link_window(self, mut chunk: Links<'_>, cursors: &mut [usize], window_start: usize) {
        let mut links = [PendingLink::default(); PREFETCHED_SLOTS];
        for first in (0..chunk.nodes.len()).step_by(PREFETCHED_SLOTS) {
            let batch = chunk.nodes[first..].iter().take(PREFETCHED_SLOTS);
            let mut link_count = 0;
            for (slot, &node) in (first..).zip(batch) {
                let word = self.last_word(node);
                let is_context = word != END as usize;
                let cursor = &mut cursors[word];
                let context = *cursor;
                *cursor += usize::from(is_context);

                prefetch(self.contexts.records, context);
                let is_in_window = context.wrapping_sub(window_start) < self.window_len;
                links[link_count] = PendingLink { slot, context };
                link_count += usize::from(is_context & is_in_window);
            }
            for link in &links[..link_count] {
                self.contexts.attach(link.context, &mut chunk, link.slot);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VOCABULARY_SIZE: usize = 41;
    const SLOTS: usize = 2000;

    /// Words in no order, among them `</s>`, with every seventh slot empty.
    fn unlinked_slots() -> Vec<Node> {
        let slot = |index: usize| {
            if index.is_multiple_of(7) {
                return Node::default();
            }
            let word = (index * index + index / 3) % VOCABULARY_SIZE;
            Node::new(word as u32, -1.0, 0.0)
        };
        (0..SLOTS).map(slot).collect()
    }

    /// Each has its own backoff, and a block of 1 to 3 slots.
    fn context_records(count: usize) -> Vec<ContextRecord> {
        let mut records = Vec::new();
        let mut block_start = 0;
        for context in 0..=count {
            records.push(ContextRecord {
                block_start,
                log10_backoff: -1.0 - context as f32,
            });
            block_start += 1 + context as u32 % 3;
        }
        records
    }

    #[test]
    fn windows_of_any_size_give_the_links_of_a_stable_sort() {
        let unlinked = unlinked_slots();
        assert!(unlinked.iter().any(|node| node.word() == END));
        let mut slots_by_word: Vec<usize> = (0..SLOTS).collect();
        slots_by_word.retain(|&slot| !unlinked[slot].is_empty() && unlinked[slot].word() != END);
        slots_by_word.sort_by_key(|&slot| unlinked[slot].word());
        let contexts = context_records(slots_by_word.len());

        let mut expected = unlinked.clone();
        for (context, &slot) in slots_by_word.iter().enumerate() {
            expected[slot].log10_backoff = -1.0 - context as f32;
            expected[slot].set_block(Block {
                start: contexts[context].block_start.into(),
                capacity: 1 + context as u32 % 3,
            });
        }

        for threads in [1, 3] {
            let job = JobContext::new().with_threads(threads).unwrap();
            for window_len in [1, 7, 300, slots_by_word.len() - 1, LEAST_WINDOW_LEN] {
                let linker = OrderLinker {
                    contexts: &Contexts::new(&contexts, 0),
                    vocabulary_size: VOCABULARY_SIZE,
                    window_len,
                };
                let mut linked = NodeLevel::new(Buffer::zeroed(SLOTS).unwrap());
                linked.nodes.copy_from_slice(&unlinked);
                let links = linked.linking_to(0, job.budget()).unwrap();
                job.run(|| linker.link(links, &job)).unwrap();
                let bytes = bytemuck::cast_slice::<Node, u8>;
                assert!(
                    bytes(&linked.nodes) == bytes(&expected),
                    "{threads} threads, windows of {window_len}"
                );
            }
        }
    }
}
