//! Lists a model's n-grams, sorted by their words' numbers, in pieces that suit threads.

use std::ops::Range;

use super::blocks::Node;
use super::kenlm::{ReversedTables, TrieLevel};
use super::level::{Entry, Level};
use super::tables::{AnyLevel, Tables, with_level};
use crate::machine::budget::{Budget, GrowingBuffer};
use crate::{JobContext, Result};

/// The size of a piece of the unigrams.
const UNIGRAMS_PER_PIECE: usize = 4096;
/// A piece of the bigrams has those that begin with so many words.
const WORDS_PER_PIECE: usize = 16;
/// A piece of a higher order has the n-grams that begin with a run of bigrams, which together have
/// about so many slots for trigrams. Pieces of so many words or bigrams would be too uneven, since a
/// frequent word alone begins a twentieth of all n-grams.
const SLOTS_PER_PIECE: usize = 1 << 13;

/// How many contexts' blocks are prefetched at a time, one such burst ahead of their turn. With no
/// branch between them, the waits for their pages overlap.
const BURST: usize = 64;

/// N-grams of one order, as flat arrays: with [`Entry`] out of a model, or with [`Node`] on the way into one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ngrams<T = Node> {
    pub order: usize,
    /// `order` numbers for each n-gram.
    pub words: Vec<u32>,
    pub nodes: Vec<T>,
}

impl<T: Copy> Ngrams<T> {
    pub fn new(order: usize) -> Self {
        Self {
            order,
            words: Vec::new(),
            nodes: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u32], T)> {
        let ngrams = self.words.chunks_exact(self.order);
        ngrams.zip(self.nodes.iter().copied())
    }

    pub fn push(&mut self, words: &[u32], node: T) {
        self.words.extend_from_slice(words);
        self.nodes.push(node);
    }

    /// The same n-grams in pieces, each of which ends once their `cost` reaches `limit`.
    fn pieces(self, cost: fn(&T) -> usize, limit: usize) -> impl Iterator<Item = Self> {
        let mut end = 0;
        std::iter::from_fn(move || {
            let first = end;
            let mut total = 0;
            while end < self.len() && total < limit {
                total += cost(&self.nodes[end]);
                end += 1;
            }
            (first < end).then(|| Self {
                order: self.order,
                words: self.words[first * self.order..end * self.order].to_vec(),
                nodes: self.nodes[first..end].to_vec(),
            })
        })
    }
}

/// N-grams of one order that may be too many for memory.
pub(crate) struct NgramList {
    order: usize,
    words: GrowingBuffer<u32>,
    nodes: GrowingBuffer<Node>,
}

impl NgramList {
    const PIECE_LEN: usize = 1 << 14;

    pub fn new(order: usize, budget: &Budget) -> Self {
        Self {
            order,
            words: GrowingBuffer::new(budget),
            nodes: GrowingBuffer::new(budget),
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn push(&mut self, words: &[u32], node: Node) -> Result<()> {
        self.words.extend_from_slice(words)?;
        self.nodes.extend_from_slice(&[node])
    }

    pub fn append(&mut self, piece: &Ngrams) -> Result<()> {
        self.words.extend_from_slice(&piece.words)?;
        self.nodes.extend_from_slice(&piece.nodes)
    }

    pub(super) fn pieces(&self) -> impl Iterator<Item = Ngrams> + Send {
        let words = self.words.chunks(Self::PIECE_LEN * self.order);
        let piece = |(words, nodes): (&[u32], &[Node])| Ngrams {
            order: self.order,
            words: words.to_vec(),
            nodes: nodes.to_vec(),
        };
        words.zip(self.nodes.chunks(Self::PIECE_LEN)).map(piece)
    }
}

impl Ngrams<Entry> {
    /// The same n-grams, on their way into another model.
    pub(super) fn into_nodes(self) -> Ngrams {
        let node =
            |entry: &Entry| Node::new(entry.word, entry.log10_probability, entry.log10_backoff);
        Ngrams {
            order: self.order,
            nodes: self.nodes.iter().map(node).collect(),
            words: self.words,
        }
    }
    /// Runs of n-grams that have one context.
    pub fn by_context(&self) -> impl Iterator<Item = (&[u32], &[Entry])> {
        let context_of = |index: usize| &self.words[index * self.order..][..self.order - 1];
        let mut end = 0;
        std::iter::from_fn(move || {
            let first = end;
            if first == self.len() {
                return None;
            }
            let context = context_of(first);
            while end < self.len() && context_of(end) == context {
                end += 1;
            }
            Some((context, &self.nodes[first..end]))
        })
    }

    /// Every continuation of these n-grams. No more than `level` holds are returned, and only words
    /// of the vocabulary, whatever a damaged table claims.
    fn continuations(&self, level: impl Level, vocabulary_size: usize) -> Self {
        let mut entries = Vec::<Entry>::with_capacity(2 * self.len());
        // For each of the entries, the index of its context.
        let mut contexts = Vec::with_capacity(2 * self.len());
        for (index, context) in self.nodes.iter().enumerate() {
            if index % BURST == 0 {
                let skipped = if index == 0 { 0 } else { BURST };
                for ahead in self.nodes[index..].iter().take(2 * BURST).skip(skipped) {
                    level.prefetch(ahead.block, 0);
                }
            }
            let first = entries.len();
            let in_block = level.entries(context.block);
            let known = in_block.filter(|entry| (entry.word as usize) < vocabulary_size);
            entries.extend(known.take(level.slots() - first));
            entries[first..].sort_unstable_by_key(|entry| entry.word);
            contexts.extend(std::iter::repeat_n(index, entries.len() - first));
        }

        // The words are copied column by column, which spares a call to copy each n-gram's few words.
        let order = self.order + 1;
        let mut words = vec![0; entries.len() * order];
        for column in 0..self.order {
            for (ngram, context) in words.chunks_exact_mut(order).zip(&contexts) {
                ngram[column] = self.words[context * self.order + column];
            }
        }
        for (ngram, entry) in words.chunks_exact_mut(order).zip(&entries) {
            ngram[self.order] = entry.word;
        }
        Self {
            order,
            words,
            nodes: entries,
        }
    }
}

impl Tables<'_> {
    /// Runs `work` on the n-grams of `order`, placeholders among them, on all threads, and hands its
    /// results to `consume` in order. A context's n-grams are never in two pieces, but for the unigrams.
    pub fn list<R: Send>(
        &self,
        job: &JobContext,
        order: usize,
        work: impl Fn(Ngrams<Entry>) -> R + Sync,
        consume: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<()> {
        Lister::new(&self.levels, order).run(work, consume, job)
    }
}

impl ReversedTables<TrieLevel<'_>> {
    /// As [`Tables::list`], but each n-gram's words run from its last to its first.
    pub fn list<R: Send>(
        &self,
        job: &JobContext,
        order: usize,
        work: impl Fn(Ngrams<Entry>) -> R + Sync,
        consume: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<()> {
        Lister::new(&self.levels, order).run(work, consume, job)
    }
}

/// A level that can run [`Ngrams::continuations`] compiled for its very layout.
trait ListedLevel: Level + Sync {
    fn continuations(self, contexts: &Ngrams<Entry>, vocabulary_size: usize) -> Ngrams<Entry>;
}

impl ListedLevel for AnyLevel<'_> {
    fn continuations(self, contexts: &Ngrams<Entry>, vocabulary_size: usize) -> Ngrams<Entry> {
        with_level!(self, level => contexts.continuations(level, vocabulary_size))
    }
}

impl ListedLevel for TrieLevel<'_> {
    fn continuations(self, contexts: &Ngrams<Entry>, vocabulary_size: usize) -> Ngrams<Entry> {
        contexts.continuations(self, vocabulary_size)
    }
}

/// Lists the n-grams of the last of `levels`.
#[derive(Clone, Copy)]
struct Lister<'a, L> {
    levels: &'a [L],
}

impl<'a, L: ListedLevel> Lister<'a, L> {
    fn new(levels: &'a [L], order: usize) -> Self {
        Self {
            levels: &levels[..order],
        }
    }

    fn vocabulary_size(self) -> usize {
        self.levels[0].slots()
    }

    fn run<R: Send>(
        self,
        work: impl Fn(Ngrams<Entry>) -> R + Sync,
        consume: impl FnMut(R) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        let work = |(): &mut (), piece| Ok(work(self.complete(piece)));
        job.in_order(self.beginnings().map(Ok), |_| (), work, consume)?;
        Ok(())
    }

    /// For each piece, the unigrams or bigrams that its n-grams begin with.
    fn beginnings(self) -> impl Iterator<Item = Ngrams<Entry>> {
        let order = self.levels.len();
        let size = self.vocabulary_size();
        let step = if order == 1 {
            UNIGRAMS_PER_PIECE
        } else {
            WORDS_PER_PIECE
        };
        (0..size).step_by(step).flat_map(move |first| {
            let unigrams = self.unigrams(first as u32..size.min(first + step) as u32);
            if order <= 2 {
                return unigrams.pieces(|_| 1, step);
            }
            let bigrams = self.levels[1].continuations(&unigrams, size);
            bigrams.pieces(|bigram| 1 + bigram.block.capacity as usize, SLOTS_PER_PIECE)
        })
    }

    fn unigrams(self, words: Range<u32>) -> Ngrams<Entry> {
        let level = self.levels[0];
        Ngrams {
            order: 1,
            nodes: words.clone().map(|word| level.unigram(word)).collect(),
            words: words.collect(),
        }
    }

    /// The n-grams that begin with one of `beginnings`.
    fn complete(self, beginnings: Ngrams<Entry>) -> Ngrams<Entry> {
        let mut ngrams = beginnings;
        for level in &self.levels[ngrams.order..] {
            ngrams = level.continuations(&ngrams, self.vocabulary_size());
        }
        ngrams
    }
}
