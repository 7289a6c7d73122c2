//! Counts of all orders, in which each n-gram leads to its continuations and to its suffix.

use std::ops::Range;

use super::list::NgramList;
use crate::machine::memory::Buffer;
use crate::text::{END, UNKNOWN};
use crate::{Error, JobContext, Result};

const TOO_MANY_NGRAMS: Error = Error::Limit {
    what: "n-grams of one order",
    limit: u32::MAX as u64,
    remedy: "leave out the rare ones",
};

/// The n-grams of one order, sorted by their words' numbers. Order 1 has every word.
pub(crate) struct CountLevel {
    /// The last word of each.
    pub words: Buffer<u32>,
    pub counts: Buffer<u64>,
    /// Where in the order below each one is without its first word. Order 1 has zeros.
    pub suffixes: Buffer<u32>,
    /// Where the continuations of each n-gram of the order below start, and then where the last end.
    /// Below order 1 is just the empty n-gram.
    starts: Buffer<u32>,
    /// How often an unknown word followed each n-gram of the order below, if those are skipped.
    skipped: Option<Buffer<u64>>,
}

impl CountLevel {
    /// Those that continue any of `contexts`, which are n-grams of the order below.
    #[inline]
    pub fn continuing(&self, contexts: Range<usize>) -> Range<usize> {
        self.starts[contexts.start] as usize..self.starts[contexts.end] as usize
    }

    /// Those that continue one context.
    #[inline]
    pub fn after(&self, context: usize) -> Range<usize> {
        self.continuing(context..context + 1)
    }

    /// `list` and `shorter` are complete, and `lower` is the level of the latter.
    fn new(list: &NgramList, below: Option<(&NgramList, &Self)>, job: &JobContext) -> Result<Self> {
        let len = u32::try_from(list.len()).map_err(|_| TOO_MANY_NGRAMS)?;
        let budget = job.budget();
        let context_count = below.map_or(1, |(shorter, _)| shorter.len());
        let mut level = Self {
            words: budget.buffer(list.len())?,
            counts: budget.buffer(list.len())?,
            suffixes: budget.buffer(list.len())?,
            starts: budget.buffer(context_count + 1)?,
            skipped: None,
        };
        let places = level.words.iter_mut().zip(level.counts.iter_mut());
        for ((word, count), (words, listed_count)) in places.zip(list.iter()) {
            *word = words[list.order - 1];
            *count = listed_count;
        }
        level.starts[context_count] = len;
        if let Some((shorter, lower)) = below {
            job.check_cancelled()?;
            level.find_starts(list, shorter);
            level.find_suffixes(lower);
        }
        Ok(level)
    }

    /// Both lists have one order of sorting, and every n-gram's context is among the shorter.
    fn find_starts(&mut self, list: &NgramList, shorter: &NgramList) {
        let mut ngrams = list.iter().peekable();
        let mut next = 0;
        for (start, (context, _)) in self.starts.iter_mut().zip(shorter.iter()) {
            *start = next;
            while ngrams
                .next_if(|(words, _)| words.starts_with(context))
                .is_some()
            {
                next += 1;
            }
        }
    }

    /// An n-gram's suffix continues the suffix of its context.
    fn find_suffixes(&mut self, lower: &Self) {
        let lower_words = &lower.words[..];
        for (context, &context_suffix) in lower.suffixes.iter().enumerate() {
            let ngrams = self.after(context);
            if ngrams.is_empty() {
                continue;
            }
            let candidates = lower.after(context_suffix as usize);
            let first_candidate = candidates.start;
            let candidate_words = &lower_words[candidates];
            let words = &self.words[ngrams.clone()];
            for (suffix, &word) in self.suffixes[ngrams].iter_mut().zip(words) {
                let offset = candidate_words.partition_point(|&other| other < word);
                *suffix = (first_candidate + offset) as u32;
            }
        }
    }
}

pub(crate) struct CountTrie {
    /// By order from 1.
    pub levels: Vec<CountLevel>,
    /// Whether `</s>` is counted, so that some token follows every other.
    pub has_sentence_ends: bool,
}

impl CountTrie {
    /// `lists` are complete, and by order from 1.
    pub(super) fn new(lists: Vec<NgramList>, job: &JobContext) -> Result<Self> {
        let mut levels = Vec::new();
        let mut shorter = None;
        for list in lists {
            let below = shorter.as_ref().zip(levels.last());
            levels.push(CountLevel::new(&list, below, job)?);
            shorter = Some(list);
        }
        Ok(Self {
            has_sentence_ends: levels[0].counts[END as usize] > 0,
            levels,
        })
    }

    pub fn order(&self) -> usize {
        self.levels.len()
    }

    pub fn level(&self, order: usize) -> &CountLevel {
        &self.levels[order - 1]
    }

    /// How often a context of the n-grams of `order` was followed by words that were cut away.
    /// Without the sentences' ends, those cannot be told from the end of a line, and it is 0.
    pub fn cut_count(&self, order: usize, context: usize) -> u64 {
        let lower = self.level(order - 1);
        if !self.has_sentence_ends || lower.words[context] == END {
            return 0;
        }
        let level = self.level(order);
        let listed: u64 = level.counts[level.after(context)].iter().sum();
        let skipped = level.skipped.as_ref().map_or(0, |counts| counts[context]);
        lower.counts[context] - listed - skipped
    }

    /// Gives every n-gram with an unknown word the count zero, which leaves it out of a model.
    pub fn skip_unknown(&mut self, job: &JobContext) -> Result<()> {
        self.levels[0].counts[UNKNOWN as usize] = 0;
        for index in 1..self.order() {
            job.check_cancelled()?;
            let (below, from_here) = self.levels.split_at_mut(index);
            let context_counts = &below[index - 1].counts;
            let level = &mut from_here[0];
            let mut skipped = job.budget().buffer(context_counts.len())?;
            for (context, &count) in context_counts.iter().enumerate() {
                let ngrams = level.after(context);
                if count == 0 {
                    level.counts[ngrams].fill(0);
                } else if level.words[ngrams.clone()].first() == Some(&UNKNOWN) {
                    skipped[context] = std::mem::take(&mut level.counts[ngrams.start]);
                }
            }
            level.skipped = Some(skipped);
        }
        Ok(())
    }

    /// Whether rare n-grams seem to have been cut away.
    pub fn seems_cut(&self) -> bool {
        if !self.has_sentence_ends {
            return self.order() > 1 && !self.level(self.order()).counts.contains(&1);
        }
        (2..=self.order()).any(|order| {
            let mut contexts = 0..self.level(order - 1).counts.len();
            contexts.any(|context| self.cut_count(order, context) > 0)
        })
    }

    /// Kneser-Ney's counts for an order below the highest: different words before an n-gram count
    /// once each. An occurrence with no listed word before it, as at a sentence's start, counts every time.
    pub fn adjusted_counts(&self, order: usize, job: &JobContext) -> Result<Buffer<u64>> {
        let raw_counts = &self.level(order).counts;
        let mut buffer = job.budget().buffer(raw_counts.len())?;
        let adjusted = &mut buffer[..];
        adjusted.copy_from_slice(raw_counts);
        let longer = self.level(order + 1);
        for (&suffix, &count) in longer.suffixes.iter().zip(longer.counts.iter()) {
            adjusted[suffix as usize] -= count.saturating_sub(1);
        }
        Ok(buffer)
    }
}
