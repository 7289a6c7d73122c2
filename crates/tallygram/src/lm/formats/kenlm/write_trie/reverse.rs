//! Puts a model's n-grams in the sequence of KenLM's trie, an order at a time.
//!
//! The trie sorts n-grams by their last word, then by the one before, and so on. That is: by their
//! last word, and then as their contexts are sorted in the order below. So no comparison is needed.
//! We go through the sorted contexts, and deal each continuation onto the pile of its word.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::lm::formats::kenlm::export::{endings_without_end, flagged_backoff, storable};
use crate::lm::layout::blocks::Block;
use crate::lm::layout::level::{Entry, Level, or_unlisted};
use crate::lm::layout::tables::{Tables, with_level};
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::text::{END, UNKNOWN};
use crate::{Error, JobContext, Result};

/// How many contexts one thread takes at a time.
const CONTEXTS_PER_TASK: usize = 4096;

/// How many contexts ahead a block is prefetched.
const CONTEXTS_AHEAD: usize = 16;

/// An n-gram's *rank* is its place among those of its order in the trie.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TrieNgram {
    /// By the file's numbers.
    pub first_word: u32,
    /// The rank of all its words but the last.
    context: u32,
    /// The rank of all its words but the first: its parent in the trie. Until its order is linked,
    /// this is the rank of its context's suffix.
    pub suffix: u32,
    /// NaN in a placeholder, until its order is linked.
    pub log10_probability: f32,
    pub log10_backoff: f32,
    /// In the model's next level.
    continuations: Block,
}

/// The n-grams of one order, by rank.
pub(super) struct SortedOrder {
    pub ngrams: Buffer<TrieNgram>,
    /// How many of them end in each word, by the file's numbers.
    pile_sizes: Vec<usize>,
}

pub(super) struct Reverser<'a> {
    pub tables: &'a Tables<'a>,
    /// Our number for each of the file's words.
    pub words: &'a [u32],
    /// For messages.
    pub model_name: &'a str,
    pub job: &'a JobContext,
}

impl Reverser<'_> {
    pub fn unigrams(&self) -> Result<SortedOrder> {
        let mut ngrams = self.job.budget().buffer::<TrieNgram>(self.words.len())?;
        for (number, &word) in self.words.iter().enumerate() {
            let entry = if word == END && !self.tables.lists(END) {
                as_end(self.tables.unigram(UNKNOWN))
            } else {
                self.tables.unigram(word)
            };
            ngrams[number] = TrieNgram {
                first_word: number as u32,
                // Both are the empty n-gram.
                context: 0,
                suffix: 0,
                log10_probability: storable(or_unlisted(entry.log10_probability)),
                log10_backoff: flagged_backoff(entry),
                continuations: entry.block,
            };
        }
        Ok(SortedOrder {
            ngrams,
            pile_sizes: vec![1; self.words.len()],
        })
    }

    /// The n-grams of `order`, given those of the order `below` it.
    pub fn next_order(&self, order: usize, below: &SortedOrder) -> Result<SortedOrder> {
        let sizes_by_word = self.count_last_words(order, below)?;
        let mut next_ranks = vec![0; self.words.len()];
        let mut pile_sizes = Vec::with_capacity(self.words.len());
        let mut total: usize = 0;
        for &word in self.words {
            next_ranks[word as usize] = total;
            pile_sizes.push(sizes_by_word[word as usize]);
            total += sizes_by_word[word as usize];
        }

        let mut ngrams = self.job.budget().buffer::<TrieNgram>(total)?;
        let with_last_word =
            |rank, context: &_, entry: Entry| (entry.word, extended(rank, context, entry));
        self.list(order, below, with_last_word, |piece| {
            let piles = &mut *ngrams;
            for (word, ngram) in piece {
                let rank = &mut next_ranks[word as usize];
                // There is room, unless the model's file has changed since they were counted.
                *piles.get_mut(*rank).ok_or_else(|| self.damaged())? = ngram;
                *rank += 1;
            }
            Ok(())
        })?;

        let mut sorted = SortedOrder { ngrams, pile_sizes };
        sorted.link(below).ok_or_else(|| self.damaged())?;
        Ok(sorted)
    }

    /// How many n-grams of `order` end in each word, by our numbers.
    fn count_last_words(&self, order: usize, below: &SortedOrder) -> Result<Vec<usize>> {
        let mut counts = vec![0; self.words.len()];
        let last_word = |_, _: &_, entry: Entry| entry.word;
        self.list(order, below, last_word, |words| {
            for word in words {
                counts[word as usize] += 1;
            }
            Ok(())
        })?;
        Ok(counts)
    }

    /// Runs `describe` on each n-gram of `order`, with its context's rank and its context, on all
    /// threads. `consume` gets the results in the sequence of the contexts.
    fn list<T: Send>(
        &self,
        order: usize,
        below: &SortedOrder,
        describe: impl Fn(u32, &TrieNgram, Entry) -> T + Sync,
        mut consume: impl FnMut(Vec<T>) -> Result<()> + Send,
    ) -> Result<()> {
        let level = self.tables.levels[order - 1];
        // An entry is written twice at most. There are more only if a damaged model's blocks overlap.
        let most = 2 * level.slots();
        let work = |(): &mut (), (task, contexts): (usize, &[TrieNgram])| {
            let first_rank = (task * CONTEXTS_PER_TASK) as u32;
            let mut piece = Vec::with_capacity(2 * contexts.len());
            with_level!(level, level => {
                for (index, context) in contexts.iter().enumerate() {
                    if let Some(ahead) = contexts.get(index + CONTEXTS_AHEAD) {
                        level.prefetch(ahead.continuations, 0);
                    }
                    let rank = first_rank + index as u32;
                    let keep = |entry| piece.push(describe(rank, context, entry));
                    self.for_each_continuation(level, context.continuations, keep);
                    if piece.len() > most {
                        break;
                    }
                }
            });
            Ok(piece)
        };
        let mut listed = 0;
        let consume = |piece: Vec<T>| {
            listed += piece.len();
            if listed > most {
                return Err(self.damaged());
            }
            consume(piece)
        };
        let tasks = below.ngrams.chunks(CONTEXTS_PER_TASK).enumerate();
        self.job.in_order(tasks.map(Ok), |_| (), work, consume)?;
        Ok(())
    }

    /// Hands over the entries of `block` as they are to be written.
    #[inline(always)]
    fn for_each_continuation(&self, level: impl Level, block: Block, mut take: impl FnMut(Entry)) {
        for entry in level.entries(block) {
            let is_marker = entry.word == UNKNOWN || entry.word == END;
            if is_marker && !self.tables.lists(END) {
                for last in endings_without_end(entry.word) {
                    take(if last == END { as_end(entry) } else { entry });
                }
            } else if (entry.word as usize) < self.words.len() {
                take(entry);
            }
        }
    }

    fn damaged(&self) -> Error {
        Error::damaged(self.model_name, "its orders do not fit together")
    }
}

/// An entry that ends in `<unk>`, as one that ends in `</s>`, which nothing follows.
fn as_end(entry: Entry) -> Entry {
    Entry {
        word: END,
        block: Block::default(),
        ..entry
    }
}

/// The n-gram that `entry` makes of `context`, which has this `rank`.
#[inline(always)]
fn extended(rank: u32, context: &TrieNgram, entry: Entry) -> TrieNgram {
    let is_placeholder = entry.log10_probability.is_nan();
    TrieNgram {
        first_word: context.first_word,
        context: rank,
        suffix: context.suffix,
        log10_probability: if is_placeholder {
            f32::NAN
        } else {
            storable(entry.log10_probability)
        },
        log10_backoff: flagged_backoff(entry),
        continuations: entry.block,
    }
}

impl SortedOrder {
    /// The ranks of the n-grams that end in each word.
    fn piles(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        self.pile_sizes.iter().map(move |size| {
            end += size;
            end - size..end
        })
    }

    /// Finds each n-gram's suffix in the order `below`. `None` if one is missing.
    fn link(&mut self, below: &Self) -> Option<()> {
        let piles = split_by_lengths(&mut self.ngrams, self.pile_sizes.iter().copied());
        let pairs: Vec<_> = piles.zip(below.piles()).collect();
        pairs
            .into_par_iter()
            .try_for_each(|(pile, candidates)| link_pile(pile, candidates, &below.ngrams))
    }
}

/// The n-grams of `pile` end in the same word as the `candidates` in `below`. The suffix of `x y z` is
/// the candidate whose context is `y`, the suffix of `x y`. Both lists are sorted by that, so they merge.
fn link_pile(pile: &mut [TrieNgram], candidates: Range<usize>, below: &[TrieNgram]) -> Option<()> {
    let mut rank = candidates.start;
    let up_to_last_candidate = &below[..candidates.end];
    for ngram in pile {
        while up_to_last_candidate.get(rank)?.context != ngram.suffix {
            rank += 1;
        }
        ngram.suffix = rank as u32;
        if ngram.log10_probability.is_nan() {
            // A placeholder gets the probability that it stands for.
            let log10_backoff = below[ngram.context as usize].log10_backoff;
            ngram.log10_probability = storable(log10_backoff + below[rank].log10_probability);
        }
        // The file has no sign for it.
        ngram.log10_probability = ngram.log10_probability.min(0.0);
    }
    Some(())
}
