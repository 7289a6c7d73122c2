//! All shards as one corpus. No row is in two of them, so their counts add.

use std::ops::Range;

use super::shard::Shard;

pub(in crate::index) struct Shards<'a> {
    /// In the order of the corpus.
    pub all: Vec<Shard<'a>>,
}

/// Everywhere that one phrase occurs.
#[derive(Clone)]
pub(in crate::index) struct Occurrences {
    /// How many tokens the phrase has.
    pub len: usize,
    /// Its ranks in each shard.
    pub ranks: Vec<Range<usize>>,
}

/// Where a token is in the corpus.
#[derive(Clone, Copy)]
pub(in crate::index) struct Position<'a> {
    pub shard: &'a Shard<'a>,
    pub offset: usize,
}

impl Occurrences {
    pub fn count(&self) -> u64 {
        self.ranks.iter().map(|ranks| ranks.len() as u64).sum()
    }
}

impl Shards<'_> {
    pub fn occurrences(&self, phrase: &[u32]) -> Occurrences {
        let ranks = self.all.iter().map(|shard| shard.ranks_of(phrase));
        Occurrences {
            len: phrase.len(),
            ranks: ranks.collect(),
        }
    }

    /// Each shard, with its part of `occurrences`.
    pub fn parts<'s>(
        &'s self,
        occurrences: &'s Occurrences,
    ) -> impl Iterator<Item = (&'s Shard<'s>, Range<usize>)> {
        self.all.iter().zip(occurrences.ranks.iter().cloned())
    }

    /// Those of `occurrences` that `word` follows.
    pub fn followed_by(&self, occurrences: &Occurrences, word: u32) -> Occurrences {
        let parts = self.parts(occurrences);
        let ranks = parts.map(|(shard, ranks)| shard.narrow(ranks, occurrences.len, word));
        Occurrences {
            len: occurrences.len + 1,
            ranks: ranks.collect(),
        }
    }

    /// The `most` earliest of `occurrences`, in the order of the corpus.
    pub fn earliest(&self, occurrences: &Occurrences, most: usize) -> Vec<Position<'_>> {
        let mut positions = Vec::new();
        for (shard, ranks) in self.all.iter().zip(&occurrences.ranks) {
            if positions.len() == most {
                break;
            }
            for offset in shard.least_positions(ranks.clone(), most - positions.len()) {
                positions.push(Position { shard, offset });
            }
        }
        positions
    }

    /// The length of the longest start of `words` that occurs. They are not empty.
    pub fn longest_prefix(&self, words: &[u32]) -> usize {
        let lengths = self.all.iter().map(|shard| shard.longest_prefix(words));
        lengths.max().unwrap_or(0)
    }

    /// The length of the longest end of `words` that occurs. Past one search for them all, the time
    /// depends on that length, and not on theirs.
    pub fn longest_suffix(&self, words: &[u32]) -> usize {
        let occurs = |len: usize| {
            let suffix = &words[words.len() - len..];
            let is_in = |shard: &Shard<'_>| shard.longest_prefix(suffix) == len;
            self.all.iter().any(is_in)
        };
        if words.is_empty() || occurs(words.len()) {
            return words.len();
        }
        let mut found = 0;
        let mut missing = words.len();
        while found + 1 < missing {
            // The length doubles until that would pass the middle of what is left.
            let len = (2 * found + 1).min(found.midpoint(missing));
            if occurs(len) {
                found = len;
            } else {
                missing = len;
            }
        }
        found
    }
}
