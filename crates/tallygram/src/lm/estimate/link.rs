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
use crate::lm::layout::blocks::{Block, Node};
use crate::machine::memory::Buffer;
use crate::machine::vector::prefetch;
use crate::text::END;
use crate::{Error, ErrorKind, JobContext, Result};

/// The fewest contexts in a window, however small the budget.
const LEAST_WINDOW_LEN: usize = 1 << 22;

/// For how many slots the contexts are fetched before the first of them is needed.
const PREFETCHED_SLOTS: usize = 256;

/// `contexts[k]` are those of the order above `nodes[k]`; `is_context` says which words are one.
pub(super) fn link_orders(
    nodes: &mut [Buffer<Node>],
    contexts: Vec<Buffer<ContextRecord>>,
    is_context: impl Fn(u32) -> bool,
    job: &JobContext,
) -> Result<()> {
    let vocabulary_size = nodes[0].len();
    let half_of_budget = job.budget().bytes() / 2;
    let window_len = (half_of_budget / size_of::<ContextRecord>()).max(LEAST_WINDOW_LEN);
    for (order, (nodes, contexts)) in (1..).zip(nodes.iter_mut().zip(contexts)) {
        if order == 1 {
            link_unigrams(nodes, &contexts, &is_context)?;
        } else {
            let linker = OrderLinker {
                contexts: &contexts,
                vocabulary_size,
                window_len,
            };
            linker.link(nodes, job)?;
        }
    }
    Ok(())
}

/// The unigrams and the bigrams' contexts are both in the order of their words.
fn link_unigrams(
    unigrams: &mut [Node],
    contexts: &[ContextRecord],
    is_context: impl Fn(u32) -> bool,
) -> Result<()> {
    let to_link = unigrams.iter().filter(|node| is_context(node.word()));
    // The last record only closes the last block.
    check_context_count(to_link.count(), contexts.len() - 1)?;
    let to_link = unigrams.iter_mut().filter(|node| is_context(node.word()));
    for (context, node) in to_link.enumerate() {
        attach(node, contexts, context);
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

#[inline(always)]
fn attach(node: &mut Node, contexts: &[ContextRecord], context: usize) {
    let record = contexts[context];
    let block_end = contexts[context + 1].block_start;
    node.log10_backoff = record.log10_backoff;
    node.set_block(Block {
        start: record.block_start,
        capacity: block_end - record.block_start,
    });
}

/// Links the slots of one order above 1.
#[derive(Clone, Copy)]
struct OrderLinker<'a> {
    contexts: &'a [ContextRecord],
    vocabulary_size: usize,
    window_len: usize,
}

/// A slot, by its index in a batch, and the index of its context.
#[derive(Clone, Copy, Default)]
struct PendingLink {
    slot: usize,
    context: usize,
}

impl OrderLinker<'_> {
    fn link(self, nodes: &mut [Node], job: &JobContext) -> Result<()> {
        // Each chunk has a cursor for every word, which a chunk with fewer slots would not repay.
        let chunk_len = nodes
            .len()
            .div_ceil(job.threads())
            .max(self.vocabulary_size);
        let mut cursors_by_chunk: Vec<Vec<u32>> = nodes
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
        check_context_count(context_count as usize, self.contexts.len() - 1)?;

        for window_start in (0..context_count as usize).step_by(self.window_len) {
            job.check_cancelled()?;
            nodes
                .par_chunks_mut(chunk_len)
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
    fn count_last_words(self, chunk: &[Node]) -> Vec<u32> {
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
    fn link_window(self, chunk: &mut [Node], cursors: &mut [u32], window_start: usize) {
        let mut links = [PendingLink::default(); PREFETCHED_SLOTS];
        for batch in chunk.chunks_mut(PREFETCHED_SLOTS) {
            let mut link_count = 0;
            for (slot, &node) in batch.iter().enumerate() {
                let word = self.last_word(node);
                let is_context = word != END as usize;
                let cursor = &mut cursors[word];
                let context = *cursor as usize;
                *cursor += u32::from(is_context);

                prefetch(self.contexts, context);
                let is_in_window = context.wrapping_sub(window_start) < self.window_len;
                links[link_count] = PendingLink { slot, context };
                link_count += usize::from(is_context & is_in_window);
            }
            for link in &links[..link_count] {
                attach(&mut batch[link.slot], self.contexts, link.context);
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
                start: contexts[context].block_start,
                capacity: 1 + context as u32 % 3,
            });
        }

        for threads in [1, 3] {
            let job = JobContext::new().with_threads(threads).unwrap();
            for window_len in [1, 7, 300, slots_by_word.len() - 1, LEAST_WINDOW_LEN] {
                let linker = OrderLinker {
                    contexts: &contexts,
                    vocabulary_size: VOCABULARY_SIZE,
                    window_len,
                };
                let mut linked = unlinked.clone();
                job.run(|| linker.link(&mut linked, &job)).unwrap();
                let bytes = bytemuck::cast_slice::<Node, u8>;
                assert!(
                    bytes(&linked) == bytes(&expected),
                    "{threads} threads, windows of {window_len}"
                );
            }
        }
    }
}
