//! Lists a model's n-grams, sorted by their words' numbers, in pieces that suit threads.

use super::blocks::Node;
use super::level::{Entry, Level};
use super::tables::{Tables, with_level};
use crate::{JobContext, Result};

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

    /// Empties the list for another order, and keeps its memory.
    pub fn restart(&mut self, order: usize) {
        self.order = order;
        self.words.clear();
        self.nodes.clear();
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u32], T)> {
        self.words
            .chunks_exact(self.order)
            .zip(self.nodes.iter().copied())
    }

    pub fn push(&mut self, words: &[u32], node: T) {
        self.words.extend_from_slice(words);
        self.nodes.push(node);
    }

    pub fn append(&mut self, other: Self) {
        self.words.extend(other.words);
        self.nodes.extend(other.nodes);
    }

    /// The same n-grams in pieces of at most `len`.
    fn pieces(self, len: usize) -> impl Iterator<Item = Self> {
        (0..self.len()).step_by(len).map(move |first| {
            let end = self.len().min(first + len);
            Self {
                order: self.order,
                words: self.words[first * self.order..end * self.order].to_vec(),
                nodes: self.nodes[first..end].to_vec(),
            }
        })
    }
}

impl Ngrams<Entry> {
    /// Every continuation of these n-grams. No more than `level` holds are returned, and only known
    /// words, whatever a damaged table claims.
    fn continuations(&self, level: impl Level, known: usize) -> Self {
        let mut longer = Self::new(self.order + 1);
        longer.nodes.reserve(2 * self.len());
        let mut contexts = Vec::with_capacity(2 * self.len());
        for (index, context) in self.nodes.iter().enumerate() {
            self.nodes
                .get(index + 16)
                .inspect(|ahead| level.prefetch(ahead.block, 0));
            let first = longer.len();
            let entries = level
                .entries(context.block)
                .filter(|entry| (entry.word as usize) < known);
            longer.nodes.extend(entries.take(level.slots() - first));
            longer.nodes[first..].sort_unstable_by_key(|entry| entry.word);
            contexts.extend(std::iter::repeat_n(index, longer.len() - first));
        }
        // Column by column, which spares a call to copy each n-gram's few words.
        longer.words = vec![0; longer.len() * longer.order];
        for column in 0..self.order {
            for (words, context) in longer.words.chunks_exact_mut(longer.order).zip(&contexts) {
                words[column] = self.words[context * self.order + column];
            }
        }
        for (words, entry) in longer
            .words
            .chunks_exact_mut(longer.order)
            .zip(&longer.nodes)
        {
            words[self.order] = entry.word;
        }
        longer
    }

    /// Runs of n-grams that have one context.
    pub fn by_context(&self) -> impl Iterator<Item = (&[u32], &[Entry])> {
        let (order, mut first) = (self.order, 0);
        let context = move |index: usize| &self.words[index * order..][..order - 1];
        std::iter::from_fn(move || {
            let len = (first..self.len())
                .take_while(|&index| context(index) == context(first))
                .count();
            first += len;
            (len > 0).then(|| (context(first - len), &self.nodes[first - len..first]))
        })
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
        let words = self.words() as u32;
        let step = if order == 1 { 4096 } else { 16 };
        let unigrams = (0..words).step_by(step).map(|first| {
            let words = first..words.min(first + step as u32);
            Ngrams {
                order: 1,
                nodes: words.clone().map(|word| self.unigram(word)).collect(),
                words: words.collect(),
            }
        });
        // A frequent word alone begins a twentieth of all n-grams, so the pieces are of bigrams.
        let beginnings = unigrams.flat_map(|unigrams| match order {
            ..=2 => unigrams.pieces(step),
            _ => self.complete(unigrams, 2).pieces(256),
        });
        let work = |(): &mut (), beginnings| Ok(work(self.complete(beginnings, order)));
        job.in_order(beginnings.map(Ok), |_| (), work, consume)
            .map(drop)
    }

    /// The n-grams of `order` that start with one of `ngrams`.
    fn complete(&self, mut ngrams: Ngrams<Entry>, order: usize) -> Ngrams<Entry> {
        while ngrams.order < order {
            ngrams = with_level!(self.levels[ngrams.order], level => ngrams.continuations(level, self.words()));
        }
        ngrams
    }
}
