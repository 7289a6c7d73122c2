//! A model's levels together, and single lookups in them. Bulk scoring is in `batch`.

use super::blocks::{Block, Built, Leaf, Node};
use super::compact::Packed;
use super::kenlm::{Probing, Trie};
use super::level::{Entry, Level};

/// What KenLM gives a word that an ARPA file does not list.
pub(crate) const UNLISTED: f32 = -100.0;

#[derive(Clone, Copy, Debug)]
pub(crate) enum AnyLevel<'a> {
    Nodes(&'a [Node]),
    Leaves(&'a [Leaf]),
    Packed(Packed<'a>),
    Probing(Probing<'a>),
    Trie(Trie<'a>),
}

/// Evaluates `$body` with `$level` as the level of its own type, so that a loop in it is compiled for each.
macro_rules! with_level {
    ($any:expr, $level:ident => $body:expr) => {
        match $any {
            $crate::lm::layout::tables::AnyLevel::Nodes($level) => $body,
            $crate::lm::layout::tables::AnyLevel::Leaves($level) => $body,
            $crate::lm::layout::tables::AnyLevel::Packed($level) => $body,
            $crate::lm::layout::tables::AnyLevel::Probing($level) => $body,
            $crate::lm::layout::tables::AnyLevel::Trie($level) => $body,
        }
    };
}

pub(crate) use with_level;

/// Its blocks and words need no aiming.
impl Level for AnyLevel<'_> {
    fn slots(self) -> usize {
        with_level!(self, level => level.slots())
    }

    #[inline]
    fn entry(self, slot: usize) -> Option<Entry> {
        with_level!(self, level => level.entry(slot))
    }

    #[inline]
    fn find(self, block: Block, word: u32) -> Option<Entry> {
        with_level!(self, level => {
            let (block, word) = level.aim(block, word);
            level.find(block, word)
        })
    }

    #[inline]
    fn prefetch(self, block: Block, word: u32) {
        with_level!(self, level => {
            let (block, word) = level.aim(block, word);
            level.prefetch(block, word);
        });
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Tables<'a> {
    /// By order from 1.
    pub levels: Vec<AnyLevel<'a>>,
}

/// How a word got its probability.
#[derive(Clone, Copy)]
pub(crate) struct Conditional {
    pub log10_probability: f32,
    /// The part of that which is backoffs.
    pub log10_backoff: f32,
    /// The length of the n-gram that decided: the longest one listed, or the one that its context rules out.
    pub length: usize,
}

impl Conditional {
    pub fn probability(self) -> f64 {
        from_log10(self.log10_probability)
    }
}

pub(crate) fn from_log10(log10: f32) -> f64 {
    (f64::from(log10) * std::f64::consts::LN_10).exp()
}

impl Built {
    pub(crate) fn tables(&self) -> Tables<'_> {
        let nodes = self.nodes.iter().map(|nodes| AnyLevel::Nodes(nodes));
        Tables {
            levels: nodes
                .chain(self.leaves.as_deref().map(AnyLevel::Leaves))
                .collect(),
        }
    }
}

impl Tables<'_> {
    pub fn order(&self) -> usize {
        self.levels.len()
    }

    pub fn words(&self) -> usize {
        self.levels[0].slots()
    }

    #[inline]
    pub fn unigram(&self, word: u32) -> Entry {
        Entry {
            slot: word,
            word,
            ..self.levels[0].entry(word as usize).unwrap_or_default()
        }
    }

    /// Whether the model gives `word` a probability. An ARPA file may lack `<unk>` or `</s>`.
    pub fn lists(&self, word: u32) -> bool {
        !self.unigram(word).log10_probability.is_nan()
    }

    /// Whether the levels are [reversed](Level::REVERSED).
    pub fn is_reversed(&self) -> bool {
        matches!(self.levels[0], AnyLevel::Probing(_) | AnyLevel::Trie(_))
    }

    /// The entries of ever longer n-grams that start with `first`, or end with it if the levels are reversed.
    pub fn path(&self, first: u32, rest: impl Iterator<Item = u32>) -> impl Iterator<Item = Entry> {
        let mut steps = rest.zip(&self.levels[1..]);
        std::iter::successors(Some(self.unigram(first)), move |shorter| {
            steps
                .next()
                .filter(|_| !shorter.block.is_nothing())
                .and_then(|(word, level)| level.find(shorter.block, word))
        })
    }

    pub fn locate(&self, ngram: &[u32]) -> Option<Entry> {
        let word = |at: usize| {
            ngram[if self.is_reversed() {
                ngram.len() - 1 - at
            } else {
                at
            }]
        };
        ngram.first().and_then(|_| {
            self.path(word(0), (1..ngram.len()).map(word))
                .nth(ngram.len() - 1)
        })
    }

    /// The probability of the last of `words`, which must not be empty, after the others.
    pub fn conditional(&self, words: &[u32]) -> Conditional {
        let (word, mut log10_backoff) = (words[words.len() - 1], 0.0);
        for length in (2..=words.len().min(self.order())).rev() {
            let Some(context) = self.locate(&words[words.len() - length..words.len() - 1]) else {
                continue;
            };
            let found = match self.is_reversed() {
                true => self.locate(&words[words.len() - length..]),
                false => self.levels[length - 1].find(context.block, word),
            };
            if let Some(found) = found.filter(|found| !found.log10_probability.is_nan()) {
                return Conditional {
                    log10_probability: found.log10_probability + log10_backoff,
                    log10_backoff,
                    length,
                };
            }
            log10_backoff += context.log10_backoff;
            if log10_backoff == f32::NEG_INFINITY {
                return Conditional {
                    log10_probability: log10_backoff,
                    log10_backoff,
                    length,
                };
            }
        }
        Conditional {
            log10_probability: listed(self.unigram(word)) + log10_backoff,
            log10_backoff,
            length: 1,
        }
    }
}

/// A unigram's log10 probability.
#[inline(always)]
pub(crate) fn listed(unigram: Entry) -> f32 {
    if unigram.log10_probability.is_nan() {
        UNLISTED
    } else {
        unigram.log10_probability
    }
}
