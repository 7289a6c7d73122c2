//! Joins several threads' vocabularies into one whose numbers do not depend on how the text was divided.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::interner::Interner;
use super::markers::MARKERS;
use super::sentences::UNKNOWN;
use super::vocabulary::Vocabulary;
use crate::Result;

pub(crate) struct MergedVocabulary {
    pub vocabulary: Interner,
    /// Each word's count, by its new number.
    pub counts: Vec<u64>,
    /// For each part, the new number of each of its words.
    pub renumbering: Vec<Vec<u32>>,
}

impl MergedVocabulary {
    /// Keeps the markers and at most so many more words. The others become the unknown one.
    pub fn keep_commonest(&mut self, most: Option<usize>) {
        let kept = most.map_or(usize::MAX, |most| most.saturating_add(MARKERS.len()));
        if kept >= self.counts.len() {
            return;
        }
        let dropped_count: u64 = self.counts.drain(kept..).sum();
        self.counts[UNKNOWN as usize] += dropped_count;
        for number in self.renumbering.iter_mut().flatten() {
            if *number as usize >= kept {
                *number = UNKNOWN;
            }
        }
        let words = self.vocabulary.view();
        self.vocabulary = Interner::stored((0..kept as u32).map(|word| words.spelling(word)));
    }
}

/// Joins vocabularies, each with its words' counts. The first `reserved` words, which all parts
/// share, keep their numbers; the others are numbered by falling count and then by their bytes.
pub(crate) fn merge(parts: Vec<(Interner, Vec<u64>)>, reserved: usize) -> Result<MergedVocabulary> {
    let mut union = unite(parts)?;
    let words = union.vocabulary.view();
    let ranking = rank(words, &union.counts, reserved);

    let mut new_numbers = vec![0; ranking.len()];
    for (new_number, word) in (0..).zip(&ranking) {
        new_numbers[word.number as usize] = new_number;
    }
    for numbers in &mut union.renumbering {
        for number in numbers {
            *number = new_numbers[*number as usize];
        }
    }
    Ok(MergedVocabulary {
        vocabulary: Interner::stored(ranking.iter().map(|word| words.spelling(word.number))),
        counts: ranking.iter().map(|word| word.count).collect(),
        renumbering: union.renumbering,
    })
}

/// All parts' words, numbered in the order in which they are met.
fn unite(parts: Vec<(Interner, Vec<u64>)>) -> Result<MergedVocabulary> {
    let mut parts = parts.into_iter();
    let (mut vocabulary, mut counts) = parts
        .next()
        .unwrap_or_else(|| (Interner::new(&[]), Vec::new()));
    counts.resize(vocabulary.len(), 0);
    let mut renumbering = vec![(0..vocabulary.len() as u32).collect()];
    for (part_words, part_counts) in parts {
        let numbers = vocabulary.absorb(part_words.view())?;
        counts.resize(vocabulary.len(), 0);
        for (&number, count) in numbers.iter().zip(part_counts) {
            counts[number as usize] += count;
        }
        renumbering.push(numbers);
    }
    Ok(MergedVocabulary {
        vocabulary,
        counts,
        renumbering,
    })
}

struct RankedWord {
    count: u64,
    /// Its first bytes, which settle most comparisons without a look at its spelling.
    prefix: u64,
    number: u32,
}

/// The words in the order of their new numbers.
fn rank(words: Vocabulary<'_>, counts: &[u64], reserved: usize) -> Vec<RankedWord> {
    let mut ranking = Vec::with_capacity(counts.len());
    for (number, &count) in (0..).zip(counts) {
        ranking.push(RankedWord {
            count,
            prefix: prefix_of(words.spelling(number)),
            number,
        });
    }
    let key = |word: &RankedWord| (Reverse(word.count), word.prefix);
    ranking[reserved..].par_sort_unstable_by(|a, b| {
        let by_spelling = || words.spelling(a.number).cmp(words.spelling(b.number));
        key(a).cmp(&key(b)).then_with(by_spelling)
    });
    ranking
}

/// A word's first eight bytes, padded with zeros, as a number that sorts as they do.
fn prefix_of(word: &[u8]) -> u64 {
    let mut prefix = 0;
    for index in 0..size_of::<u64>() {
        let byte = word.get(index).copied().unwrap_or(0);
        prefix = (prefix << u8::BITS) | u64::from(byte);
    }
    prefix
}
