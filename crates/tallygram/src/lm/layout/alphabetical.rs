//! A model's words in the order of their spellings, so that those with one beginning are neighbours.
//!
//! A tournament tree over them gives the likeliest unigram of any range, and then the next likeliest,
//! without a look at the rest.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::text::Vocabulary;

/// How many of a word's first bytes are sorted as one integer, which spares most looks at the spellings.
const KEY_BYTES: usize = size_of::<u64>();

/// A word with its probability. Of two, the likelier is the greater, or else the one with the lower number.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ScoredWord {
    pub word: u32,
    pub log10_probability: f32,
}

impl Ord for ScoredWord {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_probability = self.log10_probability.total_cmp(&other.log10_probability);
        by_probability.then(other.word.cmp(&self.word))
    }
}

impl PartialOrd for ScoredWord {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for ScoredWord {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for ScoredWord {}

#[derive(Debug)]
pub(crate) struct AlphabeticalWords {
    /// The second half has the leaves, which are the unigrams by spelling. Each node n before them is
    /// the likelier of the nodes 2n and 2n + 1.
    tree: Vec<ScoredWord>,
}

impl AlphabeticalWords {
    pub fn new(unigrams: impl Iterator<Item = ScoredWord>, vocabulary: Vocabulary<'_>) -> Self {
        let spelling = |unigram: &ScoredWord| vocabulary.spelling(unigram.word);
        let with_key = |unigram| (sort_key(spelling(&unigram)), unigram);
        let mut keyed: Vec<(u64, ScoredWord)> = unigrams.map(with_key).collect();
        keyed.sort_unstable_by_key(|&(key, _)| key);
        for alike in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
            alike.sort_unstable_by_key(|(_, unigram)| spelling(unigram));
        }

        let mut tree = vec![ScoredWord::default(); keyed.len()];
        tree.extend(keyed.iter().map(|&(_, unigram)| unigram));
        for node in (1..keyed.len()).rev() {
            tree[node] = tree[2 * node].max(tree[2 * node + 1]);
        }
        Self { tree }
    }

    /// The unigrams, by spelling.
    pub fn sorted(&self) -> &[ScoredWord] {
        &self.tree[self.tree.len() / 2..]
    }

    /// Which of the [`sorted`](Self::sorted) words start with `prefix`.
    pub fn starting_with(&self, prefix: &[u8], vocabulary: Vocabulary<'_>) -> Range<usize> {
        let spelling = |unigram: &ScoredWord| vocabulary.spelling(unigram.word);
        let sorted = self.sorted();
        let first = sorted.partition_point(|unigram| spelling(unigram) < prefix);
        let count =
            sorted[first..].partition_point(|unigram| spelling(unigram).starts_with(prefix));
        first..first + count
    }

    /// The unigrams in a range of the [`sorted`](Self::sorted) ones, the likeliest first.
    pub fn likeliest_first(&self, range: Range<usize>) -> impl Iterator<Item = ScoredWord> {
        let first_leaf = self.tree.len() / 2;
        let with_winner = |node: usize| (self.tree[node], node);

        // These are the fewest subtrees that cover the range.
        let mut subtrees = BinaryHeap::new();
        let mut start = first_leaf + range.start;
        let mut end = first_leaf + range.end;
        while start < end {
            if start % 2 == 1 {
                subtrees.push(with_winner(start));
            }
            if end % 2 == 1 {
                subtrees.push(with_winner(end - 1));
            }
            start = start.div_ceil(2);
            end /= 2;
        }

        std::iter::from_fn(move || {
            loop {
                let (winner, node) = subtrees.pop()?;
                if node >= first_leaf {
                    return Some(winner);
                }
                subtrees.extend([with_winner(2 * node), with_winner(2 * node + 1)]);
            }
        })
    }
}

fn sort_key(spelling: &[u8]) -> u64 {
    let mut first_bytes = [0; KEY_BYTES];
    let len = spelling.len().min(KEY_BYTES);
    first_bytes[..len].copy_from_slice(&spelling[..len]);
    u64::from_be_bytes(first_bytes)
}
