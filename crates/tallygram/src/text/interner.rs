//! A vocabulary that grows, and the merging of several threads' into a canonical one.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use rayon::prelude::*;

use super::tokens::Tokens;
use super::vocabulary::{ABSENT, BATCH, Vocabulary, WordSlot};
use crate::machine::vector::prefetch;
use crate::{Error, Result};

/// The most words in a vocabulary: a language model's tables give a word 26 bits.
pub(crate) const WORD_LIMIT: usize = (1 << 26) - 1;

#[derive(Clone, Debug)]
pub(crate) struct Interner {
    slots: Vec<WordSlot>,
    offsets: Vec<u32>,
    spellings: Vec<u8>,
    seed: u64,
    longest_probe: u32,
}

impl Interner {
    /// An interner that starts with `reserved`. Its hashing is random, so that no text can be
    /// written to collide; the numbers do not depend on it.
    pub fn new(reserved: &[&str]) -> Self {
        let seed = foldhash::fast::RandomState::default().hash_one(0);
        Self::of_distinct(reserved.iter().map(|word| word.as_bytes()), seed)
    }

    /// The table that a model stores for `words`, which are distinct and within the limits.
    pub fn stored<'a>(words: impl Iterator<Item = &'a [u8]>) -> Self {
        Self::of_distinct(words, 0)
    }

    fn of_distinct<'a>(words: impl Iterator<Item = &'a [u8]>, seed: u64) -> Self {
        let mut interner = Self {
            slots: Vec::new(),
            offsets: vec![0],
            spellings: Vec::new(),
            seed,
            longest_probe: 0,
        };
        for word in words {
            interner.spellings.extend_from_slice(word);
            interner.offsets.push(interner.spellings.len() as u32);
        }
        interner.rebuild(2 * interner.len() + 1);
        interner
    }

    #[inline(always)]
    pub fn view(&self) -> Vocabulary<'_> {
        let Self {
            slots,
            offsets,
            spellings,
            seed,
            longest_probe,
        } = self;
        Vocabulary {
            slots,
            offsets,
            spellings,
            seed: *seed,
            longest_probe: *longest_probe,
        }
    }

    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Fills a new table in the order of the numbers, so that the first words lie in their home slots.
    fn rebuild(&mut self, slots: usize) {
        self.slots = vec![WordSlot::default(); slots];
        self.longest_probe = 0;
        let mut keys = Vec::with_capacity(BATCH);
        for first in (0..self.len()).step_by(BATCH) {
            let view = self.view();
            keys.extend((first..self.len().min(first + BATCH)).map(|number| {
                let key = WordSlot::key_of(view.spelling(number as u32));
                prefetch(view.slots, view.home(key));
                (key, number as u32)
            }));
            keys.drain(..)
                .for_each(|(key, number)| self.place(key, number));
        }
    }

    fn place(&mut self, mut key: WordSlot, number: u32) {
        let (mut at, mut probes) = (self.view().home(key), 1);
        while !self.slots[at].is_empty() {
            (at, probes) = (
                if at + 1 == self.slots.len() {
                    0
                } else {
                    at + 1
                },
                probes + 1,
            );
        }
        key.number = number;
        self.slots[at] = key;
        self.longest_probe = self.longest_probe.max(probes);
    }

    fn make_room(&mut self, words: usize) {
        if 2 * (self.len() + words) >= self.slots.len() {
            self.rebuild(5 * (self.len() + words));
        }
    }

    #[cold]
    fn add(&mut self, key: WordSlot, word: &[u8]) -> Result<u32> {
        const REMEDY: &str =
            "check that the tokeniser suits the text, and remove junk such as encoded files";
        if self.len() == WORD_LIMIT {
            return Err(Error::Limit {
                what: "different words",
                limit: WORD_LIMIT as u64,
                remedy: REMEDY,
            });
        }
        let end = u32::try_from(self.spellings.len() + word.len()).map_err(|_| Error::Limit {
            what: "bytes of different words",
            limit: u32::MAX.into(),
            remedy: REMEDY,
        })?;
        let number = self.len() as u32;
        self.spellings.extend_from_slice(word);
        self.offsets.push(end);
        self.place(key, number);
        Ok(number)
    }

    /// The number of `word`, which must not be empty.
    pub fn intern(&mut self, word: &[u8]) -> Result<u32> {
        self.make_room(1);
        self.view()
            .find(word)
            .map_or_else(|| self.add(WordSlot::key_of(word), word), Ok)
    }

    /// The numbers of another vocabulary's words. One that a damaged table has lost is U+FFFD.
    pub fn absorb(&mut self, words: Vocabulary<'_>) -> Result<Vec<u32>> {
        let (mut tokens, mut numbers) = (Tokens::default(), Vec::new());
        words.iter().for_each(|word| {
            tokens.push(if word.is_empty() {
                "\u{FFFD}".as_bytes()
            } else {
                word
            })
        });
        self.intern_all(&tokens, &mut numbers)?;
        Ok(numbers)
    }

    /// Replaces `numbers` by those of `tokens`.
    pub fn intern_all(&mut self, tokens: &Tokens, numbers: &mut Vec<u32>) -> Result<()> {
        numbers.clear();
        let mut keys = [WordSlot::default(); BATCH];
        for first in (0..tokens.len()).step_by(BATCH) {
            self.make_room(BATCH);
            if self.view().find_batch(tokens, &mut keys, numbers) {
                continue;
            }
            for (index, number) in numbers.iter_mut().enumerate().skip(first) {
                if *number == ABSENT {
                    *number = self.intern(tokens.get(index))?;
                }
            }
        }
        Ok(())
    }
}

pub(crate) struct Merged {
    pub vocabulary: Interner,
    /// Each word's count, by its new number.
    pub counts: Vec<u64>,
    /// For each part, the new number of each of its words.
    pub renumbering: Vec<Vec<u32>>,
}

/// Joins vocabularies, each with its words' counts. The first `reserved` words, which all parts
/// share, keep their numbers; the others are numbered by falling count and then by their bytes, so
/// the result does not depend on how the text was divided.
pub(crate) fn merge(parts: Vec<(Interner, Vec<u64>)>, reserved: usize) -> Result<Merged> {
    let mut parts = parts.into_iter();
    let (mut all, mut counts) = parts
        .next()
        .unwrap_or_else(|| (Interner::new(&[]), Vec::new()));
    let mut renumbering = vec![(0..all.len() as u32).collect::<Vec<_>>()];
    counts.resize(all.len(), 0);
    for (words, part_counts) in parts {
        let numbers = all.absorb(words.view())?;
        counts.resize(all.len(), 0);
        numbers
            .iter()
            .zip(part_counts)
            .for_each(|(&number, count)| counts[number as usize] += count);
        renumbering.push(numbers);
    }

    let all = all.view();
    // A word's first bytes settle most comparisons without a look at its spelling.
    let start = |number: u32| {
        all.spelling(number)
            .iter()
            .chain(&[0; 8])
            .take(8)
            .fold(0, |start, &byte| start << 8 | u64::from(byte))
    };
    let mut ranked: Vec<_> = (0..)
        .zip(&counts)
        .map(|(number, &count)| ((Reverse(count), start(number)), number))
        .collect();
    ranked[reserved..].par_sort_unstable_by(|a, b| {
        a.0.cmp(&b.0)
            .then_with(|| all.spelling(a.1).cmp(all.spelling(b.1)))
    });
    let mut rank = vec![0; ranked.len()];
    (0..)
        .zip(&ranked)
        .for_each(|(new, &(_, old))| rank[old as usize] = new);
    renumbering
        .iter_mut()
        .flatten()
        .for_each(|number| *number = rank[*number as usize]);
    Ok(Merged {
        vocabulary: Interner::stored(ranked.iter().map(|&(_, number)| all.spelling(number))),
        counts: ranked
            .iter()
            .map(|&((Reverse(count), _), _)| count)
            .collect(),
        renumbering,
    })
}
