//! Draws the next word from a large vocabulary, without scoring every word.
//!
//! Put all words in a line, the likeliest first. A draw needs only the summed weight of those up to
//! some place in it. After a history, the words' weights are those of the unigrams, and then for each
//! longer context, *plus* those that it gives its words, *minus* those that the same words had without
//! it. Each of these terms is a list that does not depend on the rest of the history, but for one
//! factor. So it is sorted and summed once, and after that a sum up to any place takes a binary search.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;

use super::distribution::NativeContexts;
use super::sampler::Sampler;
use crate::lm::layout::level::{Level, or_unlisted};
use crate::lm::layout::tables::{Tables, with_level};
use crate::text::BEGIN;

/// The lists of contexts with fewer slots than this are not worth keeping.
const LEAST_KEPT_SLOTS: u32 = 16;

/// When the contexts whose lists are kept have so many slots, at up to 32 bytes each, all are dropped.
const MOST_KEPT_SLOTS: usize = 1 << 24;

/// How many words are prefetched at a time.
const BURST: usize = 64;

/// If the terms cancel to less than this share of their size, what is left is too much rounding.
const LEAST_NET_SHARE: f64 = 1e-6;

#[derive(Clone, Copy)]
struct Candidate {
    log10_probability: f64,
    word: u32,
}

/// How the words are put in line.
#[derive(Clone, Copy)]
struct Line {
    /// Without a cut-off any order serves, and the words stand by their numbers.
    is_by_probability: bool,
    /// As in the [`Sampler`].
    sharpness: f64,
}

impl Line {
    /// A number that rises along the line, and is quicker to compare than floats.
    #[inline(always)]
    fn place(self, candidate: Candidate) -> i128 {
        // Taking from zero gives no negative zero. The rest is how `total_cmp` orders floats.
        let bits = (0.0 - candidate.log10_probability).to_bits() as i64;
        let rank = bits ^ (((bits >> 63) as u64) >> 1) as i64;
        let rank = if self.is_by_probability { rank } else { 0 };
        i128::from(rank) << u64::BITS | i128::from(candidate.word)
    }

    fn weight(self, log10_ratio: f64) -> f64 {
        (log10_ratio * self.sharpness).exp2()
    }

    fn list(self, mut candidates: Vec<Candidate>) -> Arc<SummedList> {
        candidates
            .retain(|candidate| candidate.log10_probability.is_finite() && candidate.word != BEGIN);
        candidates.sort_unstable_by_key(|&candidate| self.place(candidate));

        let all = candidates
            .iter()
            .map(|candidate| candidate.log10_probability);
        let log10_best = all.fold(f64::NEG_INFINITY, f64::max);
        let mut sums = Vec::with_capacity(candidates.len() + 1);
        let mut sum = 0.0;
        sums.push(sum);
        for equals in candidates.chunk_by(|a, b| a.log10_probability == b.log10_probability) {
            let weight = self.weight(equals[0].log10_probability - log10_best);
            for _ in equals {
                sum += weight;
                sums.push(sum);
            }
        }
        Arc::new(SummedList {
            candidates,
            sums,
            log10_best,
        })
    }
}

/// Some words in line.
struct SummedList {
    candidates: Vec<Candidate>,
    /// The weight of the first so many, where the likeliest weighs 1.
    sums: Vec<f64>,
    log10_best: f64,
}

/// A list as a part of one history's distribution.
struct Term {
    list: Arc<SummedList>,
    /// The backoffs of the longer contexts.
    log10_shift: f64,
    /// 1 or -1.
    sign: isize,
    /// What turns the list's sums into weights, with the sign.
    factor: f64,
    /// The candidates that a search has yet to decide on, and where it would cut them now.
    open: Range<usize>,
    cut: usize,
    /// How many of them lie in the shortest front so far.
    reach: usize,
}

impl Term {
    fn new(list: &Arc<SummedList>, log10_shift: f64, sign: isize) -> Self {
        Self {
            list: Arc::clone(list),
            log10_shift,
            sign,
            factor: 0.0,
            open: 0..0,
            cut: 0,
            reach: list.candidates.len(),
        }
    }

    fn shifted(&self, mut candidate: Candidate) -> Candidate {
        candidate.log10_probability += self.log10_shift;
        candidate
    }

    fn open_weight(&self) -> f64 {
        self.factor.abs() * (self.list.sums[self.open.end] - self.list.sums[self.open.start])
    }

    /// The index of the open candidate that halves their weight, or their number if they weigh nothing.
    fn median(&self) -> usize {
        let sums = &self.list.sums[self.open.start..self.open.end];
        let half = sums[0].midpoint(self.list.sums[self.open.end]);
        let offset = match count_leading(sums, |&sum| sum < half) {
            0 => sums.len() / 2,
            below => below - 1,
        };
        self.open.start + offset
    }

    fn total(&self) -> f64 {
        self.factor * self.list.sums[self.list.candidates.len()]
    }
}

/// The words up to and including one in the line.
#[derive(Clone, Copy)]
struct Front {
    last_word: u32,
    words: isize,
    weight: f64,
}

/// The lists of one model for one way of sampling.
pub(super) struct Nucleus<'a> {
    tables: Tables<'a>,
    line: Line,
    unigrams: Arc<SummedList>,
    /// The plus and minus lists of contexts, by their length and slot.
    kept: HashMap<(usize, usize), [Arc<SummedList>; 2]>,
    kept_slots: usize,
    terms: Vec<Term>,
}

impl<'a> Nucleus<'a> {
    pub fn new(tables: Tables<'a>, sampler: &Sampler) -> Self {
        let line = Line {
            is_by_probability: sampler.cuts_off(tables.words()),
            sharpness: sampler.sharpness.into(),
        };
        let unigram = |word| Candidate {
            log10_probability: or_unlisted(tables.unigram(word).log10_probability).into(),
            word,
        };
        Self {
            unigrams: line.list((0..tables.words() as u32).map(unigram).collect()),
            tables,
            line,
            kept: HashMap::new(),
            kept_slots: 0,
            terms: Vec::new(),
        }
    }

    /// What `sampler` would draw from the distribution after `history`, but for rounding. `None` if the
    /// terms cancel too nearly, so that every word must be scored after all.
    pub fn draw(&mut self, history: &[u32], sampler: &mut Sampler) -> Option<u32> {
        self.set_terms(history);
        let mut total: f64 = self.terms.iter().map(Term::total).sum();
        let size: f64 = self.terms.iter().map(|term| term.total().abs()).sum();
        let is_precise = total > LEAST_NET_SHARE * size;
        if !is_precise {
            return None;
        }
        if sampler.top_k < self.tables.words() {
            let front = self.shortest_front(|front| front.words >= sampler.top_k as isize);
            total = front.map_or(total, |front| front.weight);
        }
        if sampler.top_p < 1.0 {
            let front = self.shortest_front(|front| front.weight >= sampler.top_p * total);
            total = front.map_or(total, |front| front.weight);
        }
        let point = sampler.random.fraction() * total;
        let drawn = self.shortest_front(|front| front.weight > point);
        drawn.map(|front| front.last_word)
    }

    fn set_terms(&mut self, history: &[u32]) {
        if self.kept_slots > MOST_KEPT_SLOTS {
            self.kept.clear();
            self.kept_slots = 0;
        }
        let contexts = NativeContexts::new(&self.tables, history);
        self.terms.clear();
        let mut log10_shift = 0.0;
        for (index, context) in contexts.entries.iter().enumerate().rev() {
            let make = || lists_of(&contexts, index + 1, self.line);
            let [plus, minus] = if context.block.capacity < LEAST_KEPT_SLOTS {
                make()
            } else {
                let kept = self
                    .kept
                    .entry((index + 1, context.slot))
                    .or_insert_with(|| {
                        self.kept_slots += context.block.capacity as usize;
                        make()
                    });
                kept.clone()
            };
            self.terms.push(Term::new(&plus, log10_shift, 1));
            log10_shift += f64::from(context.log10_backoff);
            self.terms.push(Term::new(&minus, log10_shift, -1));
        }
        self.terms.push(Term::new(&self.unigrams, log10_shift, 1));

        let log10_best_of = |term: &Term| term.list.log10_best + term.log10_shift;
        self.terms.retain(|term| log10_best_of(term).is_finite());
        let log10_best = self
            .terms
            .iter()
            .map(log10_best_of)
            .fold(f64::MIN, f64::max);
        for term in &mut self.terms {
            term.factor = term.sign as f64 * self.line.weight(log10_best_of(term) - log10_best);
        }
    }

    /// The shortest front that `is_enough`. It is no longer than the one that was found before it for
    /// this history. Each step halves the weight of the heaviest range that is still open.
    fn shortest_front(&mut self, is_enough: impl Fn(Front) -> bool) -> Option<Front> {
        let line = self.line;
        for term in &mut self.terms {
            term.open = 0..term.reach;
        }
        let mut shortest = None;
        loop {
            let open_weight = |&index: &usize| self.terms[index].open_weight();
            let open_terms =
                (0..self.terms.len()).filter(|&index| !self.terms[index].open.is_empty());
            let Some(heaviest) =
                open_terms.max_by(|a, b| open_weight(a).total_cmp(&open_weight(b)))
            else {
                return shortest;
            };
            let median = self.terms[heaviest].median();
            let last = self.terms[heaviest].shifted(self.terms[heaviest].list.candidates[median]);

            let last_place = line.place(last);
            let mut front = Front {
                last_word: last.word,
                words: 0,
                weight: 0.0,
            };
            for (index, term) in self.terms.iter_mut().enumerate() {
                let is_in_front =
                    |&other: &Candidate| line.place(term.shifted(other)) <= last_place;
                let open = &term.list.candidates[term.open.clone()];
                term.cut = if index == heaviest {
                    median + 1
                } else {
                    term.open.start + count_leading(open, is_in_front)
                };
                front.words += term.sign * term.cut as isize;
                front.weight += term.factor * term.list.sums[term.cut];
            }

            if !is_enough(front) {
                for term in &mut self.terms {
                    term.open.start = term.cut;
                }
                continue;
            }
            shortest = Some(front);
            for term in &mut self.terms {
                // Any shorter front ends before `last`.
                let is_last = |&other: &Candidate| line.place(term.shifted(other)) == last_place;
                let in_front = &term.list.candidates[term.open.start..term.cut];
                term.open.end = term.cut - usize::from(in_front.last().is_some_and(is_last));
                term.reach = term.cut;
            }
        }
    }
}

/// [`slice::partition_point`], for one that is likely to lie near the start, where the cache has it.
#[inline(always)]
fn count_leading<T>(items: &[T], is_leading: impl Fn(&T) -> bool) -> usize {
    const GROWTH: usize = 8;
    let mut start = 0;
    let mut end = 1;
    while items.get(end - 1).is_some_and(&is_leading) {
        start = end;
        end *= GROWTH;
    }
    start + items[start..items.len().min(end - 1)].partition_point(is_leading)
}

/// The words that the context of `length` lists: with their probabilities after it, and after the
/// next shorter one. Sums of a few `f32` are exact as `f64`, so that equal terms cancel.
fn lists_of(contexts: &NativeContexts<'_, '_>, length: usize, line: Line) -> [Arc<SummedList>; 2] {
    let tables = contexts.tables;
    let after_shorter = |word: u32| {
        let mut log10_backoff = 0.0;
        for (index, context) in contexts.entries[..length - 1].iter().enumerate().rev() {
            match tables.levels[index + 1].find(context.block, word) {
                Some(entry) if !entry.log10_probability.is_nan() => {
                    return f64::from(entry.log10_probability) + log10_backoff;
                }
                _ => log10_backoff += f64::from(context.log10_backoff),
            }
        }
        f64::from(or_unlisted(tables.unigram(word).log10_probability)) + log10_backoff
    };
    let listed = tables.levels[length].entries(contexts.entries[length - 1].block);
    let listed = listed.filter(|entry| (entry.word as usize) < tables.words());
    let plus: Vec<Candidate> = listed
        .filter(|entry| !entry.log10_probability.is_nan())
        .map(|entry| Candidate {
            log10_probability: entry.log10_probability.into(),
            word: entry.word,
        })
        .collect();
    let mut minus = Vec::with_capacity(plus.len());
    for burst in plus.chunks(BURST) {
        with_level!(tables.levels[length - 1], level => for candidate in burst {
            match length.checked_sub(2) {
                Some(shorter) => level.prefetch(contexts.entries[shorter].block, candidate.word),
                None => level.prefetch_unigram(candidate.word),
            }
        });
        for &Candidate { word, .. } in burst {
            minus.push(Candidate {
                log10_probability: after_shorter(word),
                word,
            });
        }
    }
    [line.list(plus), line.list(minus)]
}

#[cfg(test)]
mod tests;
