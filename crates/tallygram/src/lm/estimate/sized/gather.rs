//! Makes a candidate of every n-gram that was counted.

use std::sync::Arc;

use super::candidates::{Basis, Candidate, Candidates, Context, Level, NONE, Piece, Share};
use crate::count::{CountKind, CountTrie, LowerOrders, OrderGrams, SortedGrams};
use crate::lm::estimate::discounts::CountsOfCounts;
use crate::lm::estimate::link::check_context_count;
use crate::lm::estimate::probabilities::Estimator;
use crate::lm::estimate::statistics::GramStatistics;
use crate::machine::budget::GrowingBuffer;
use crate::text::{BEGIN, END};
use crate::{Error, JobContext, Result};

const TOO_MANY_CANDIDATES: Error = Error::Limit {
    what: "n-grams of one order to choose from",
    limit: NONE as u64 - 1,
    remedy: "train without a size, and then use `lm prune`",
};

impl<'a> Candidates<'a> {
    /// `statistics` are those of `sorted`, whose order is at least 2.
    pub fn of_grams(
        sorted: SortedGrams,
        statistics: GramStatistics,
        estimator: Estimator<'a>,
        job: &JobContext,
    ) -> Result<Self> {
        let mut levels = Vec::new();
        for order in 2..=sorted.order {
            if statistics.ngrams(order) >= u64::from(NONE) {
                return Err(TOO_MANY_CANDIDATES);
            }
            let shares = statistics.of_order(order).map(|sizes| Share {
                ngrams: sizes.ngrams as usize,
                contexts: sizes.contexts,
                context_numbers: sizes.contexts,
            });
            levels.push(Level::new(shares.collect(), job)?);
        }
        let mut words_as_contexts = Vec::new();
        let mut context_count = 0;
        for count in sorted.context_counts() {
            words_as_contexts.push(if count > 0 { context_count } else { NONE });
            context_count += u32::from(count > 0);
        }
        check_context_count(context_count as usize, levels[0].context_numbers())?;
        let orders = 1..=sorted.order;
        let basis = Basis {
            estimator,
            boundaries: sorted.boundaries,
            word_counts: sorted.word_counts.clone(),
            counts_of_counts: orders
                .map(|order| statistics.counts_of_counts(order))
                .collect(),
            words_as_contexts,
        };
        let mut candidates = Self {
            basis: Arc::new(basis),
            unigram_counts: statistics.unigram_counts,
            levels,
        };
        candidates.copy_grams(&sorted, job)?;
        candidates.number_as_contexts(job)?;
        Ok(candidates)
    }

    fn copy_grams(&mut self, sorted: &SortedGrams, job: &JobContext) -> Result<()> {
        let budget = job.budget();
        let start = || GramCopier {
            lower_orders: LowerOrders::new(sorted, CountKind::Adjusted, budget),
            places: GrowingBuffer::new(budget),
            lower_places: GrowingBuffer::new(budget),
        };
        let tasks = sorted.partitions().zip(self.partitions());
        let (outcomes, _) = job.map(tasks, start, |copier, (partition, pieces)| {
            for (order, piece) in copier.lower_orders.derive(partition)?.zip(pieces) {
                let places = copier.places.reuse(order.grams.len())?;
                copy_order(order, piece, &copier.lower_places, places);
                std::mem::swap(&mut copier.places, &mut copier.lower_places);
            }
            job.advance(partition.len());
            Ok(())
        })?;
        outcomes.into_iter().collect()
    }

    /// As in `link`, the i-th n-gram that ends in a word is the i-th context that does.
    fn number_as_contexts(&mut self, job: &JobContext) -> Result<()> {
        for index in 0..self.levels.len() - 1 {
            job.check_cancelled()?;
            let expected_count = self.levels[index + 1].context_numbers();
            let ngrams = &mut self.levels[index].ngrams[..];
            let mut cursors = vec![0; self.unigram_counts.len()];
            for ngram in ngrams.iter() {
                cursors[ngram.word as usize] += u32::from(ngram.word != END);
            }
            let mut context_count = 0;
            for cursor in &mut cursors {
                context_count += std::mem::replace(cursor, context_count);
            }
            check_context_count(context_count as usize, expected_count)?;
            for ngram in ngrams.iter_mut().filter(|ngram| ngram.word != END) {
                ngram.as_context = cursors[ngram.word as usize];
                cursors[ngram.word as usize] += 1;
            }
        }
        Ok(())
    }

    /// The trie, whose order is at least 2, becomes one partition. A context's number is its place there.
    pub fn of_trie(
        trie: &CountTrie,
        boundaries: bool,
        estimator: Estimator<'a>,
        job: &JobContext,
    ) -> Result<Self> {
        let mut unigram_counts = trie.adjusted_counts(1, job)?.to_vec();
        unigram_counts[BEGIN as usize] = 0;
        let words: Vec<u32> = (0..unigram_counts.len() as u32).collect();
        let mut counts_of_counts = vec![CountsOfCounts::of(&unigram_counts)];
        let mut levels = Vec::new();
        let mut places = GrowingBuffer::new(job.budget());
        let mut lower_places = GrowingBuffer::new(job.budget());
        lower_places.extend_from_slice(&words)?;
        for order in 2..=trie.order() {
            job.check_cancelled()?;
            let has_longer = order < trie.order();
            let adjusted = has_longer.then(|| trie.adjusted_counts(order, job));
            let adjusted = adjusted.transpose()?;
            let counts = adjusted.as_ref().unwrap_or(&trie.level(order).counts);
            counts_of_counts.push(CountsOfCounts::of(counts));

            let context_count = trie.level(order - 1).counts.len();
            let share = Share {
                ngrams: counts.iter().filter(|&&count| count > 0).count(),
                contexts: context_count,
                context_numbers: context_count,
            };
            let mut level = Level::new(vec![share], job)?;
            let new_places = places.reuse(counts.len())?;
            copy_trie_level(trie, order, counts, &mut level, &lower_places, new_places);
            std::mem::swap(&mut places, &mut lower_places);
            levels.push(level);
        }
        let basis = Basis {
            estimator,
            boundaries,
            word_counts: trie.level(1).counts.to_vec(),
            counts_of_counts,
            words_as_contexts: words,
        };
        Ok(Self {
            basis: Arc::new(basis),
            unigram_counts,
            levels,
        })
    }
}

/// One thread's buffers.
struct GramCopier {
    lower_orders: LowerOrders,
    /// For each gram of the order that is being copied, its place among the candidates.
    places: GrowingBuffer<u32>,
    /// The same for the order below it.
    lower_places: GrowingBuffer<u32>,
}

/// Copies those grams that are n-grams of this order, and notes their `places`.
fn copy_order(order: OrderGrams<'_>, piece: Piece<'_>, lower_places: &[u32], places: &mut [u32]) {
    let mut context_count = 0;
    let mut ngram_count = 0;
    for (index, &gram) in order.grams.iter().enumerate() {
        if order.starts_context(gram) && order.has_full_context(gram) {
            piece.contexts[context_count].number = piece.first_number + context_count as u32;
            context_count += 1;
        }
        let count = order.count(gram);
        if count == 0 {
            continue;
        }
        let suffix = match order.suffixes.get(index) {
            Some(&suffix) => lower_places[suffix],
            None => gram.word,
        };
        piece.ngrams[ngram_count] = Candidate {
            word: gram.word,
            suffix,
            as_context: NONE,
            count: count as f32,
            ..Candidate::default()
        };
        piece.contexts[context_count - 1].len += 1;
        places[index] = ngram_count as u32;
        ngram_count += 1;
    }
}

/// Copies those n-grams of `order` that have one of `counts`, and notes their `places`.
fn copy_trie_level(
    trie: &CountTrie,
    order: usize,
    counts: &[u64],
    level: &mut Level,
    lower_places: &[u32],
    places: &mut [u32],
) {
    let given = trie.level(order);
    let mut ngram_count = 0;
    for (number, context) in level.contexts.iter_mut().enumerate() {
        let first = ngram_count;
        for index in given.after(number).filter(|&index| counts[index] > 0) {
            level.ngrams[ngram_count] = Candidate {
                word: given.words[index],
                suffix: lower_places[given.suffixes[index] as usize],
                as_context: index as u32,
                count: counts[index] as f32,
                ..Candidate::default()
            };
            places[index] = ngram_count as u32;
            ngram_count += 1;
        }
        *context = Context {
            number: number as u32,
            len: (ngram_count - first) as u32,
            // Nothing is known of the words that were cut from the file, so all share their counts.
            pruned_discounts: trie.cut_count(order, number) as f32,
            ..Context::default()
        };
    }
}
