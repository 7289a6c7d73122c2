//! The n-grams of every order in one partition, derived from those of the highest.
//!
//! An n-gram's *suffix* is the n-gram without its oldest word. Grams with the same suffix lie in one
//! run, that of the suffix's context, so a single pass over one order gives the order below. A gram
//! near a sentence's start is too short for the higher orders. It is carried down through them, as
//! no n-gram of theirs, until it reaches the order that it fits.

use std::hint::select_unpredictable;

use super::gram::{Gram, SortedGrams};
use crate::Result;
use crate::machine::budget::{Budget, GrowingBuffer};
use crate::text::{ABSENT, END, UNKNOWN};

/// Which counts the lower orders get.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum CountKind {
    /// How often each n-gram occurs.
    Raw,
    /// Kneser-Ney's: different words before an n-gram count once each, and a sentence's start
    /// counts every time.
    Adjusted,
    /// Those, with the raw counts beside them, which pruning goes by.
    AdjustedAndRaw,
}

/// The grams of one order in one partition, grouped by context.
#[derive(Clone, Copy)]
pub(crate) struct OrderGrams<'a> {
    pub order: usize,
    pub grams: &'a [Gram],
    /// The index of each gram's suffix in the order below; empty at order 2, where it is the word.
    pub suffixes: &'a [usize],
    /// Empty unless raw counts are wanted and the grams' counts are not raw.
    raw_counts: &'a [u64],
    adjusts_counts: bool,
    /// The words that end no n-gram: `</s>` in a model without boundaries, and `<unk>` if it is
    /// skipped. Otherwise they are [`ABSENT`].
    unpredicted_words: [u32; 2],
}

// These serve loops that must not branch on the data, and so they use `&` where `&&` would do.
impl OrderGrams<'_> {
    /// The length of this order's contexts.
    #[inline(always)]
    pub fn context_len(self) -> u8 {
        self.order as u8 - 1
    }

    /// Whether a gram's context, at this order, differs from that of the gram before.
    #[inline(always)]
    pub fn starts_context(self, gram: Gram) -> bool {
        gram.shared_len() < self.context_len()
    }

    /// Whether a gram is long enough for this order.
    #[inline(always)]
    pub fn has_full_context(self, gram: Gram) -> bool {
        gram.context_len() >= self.context_len()
    }

    /// What a gram adds to the count of its suffix.
    #[inline(always)]
    pub fn count_for_suffix(self, gram: Gram) -> u64 {
        if self.adjusts_counts & self.has_full_context(gram) {
            1
        } else {
            gram.count()
        }
    }

    /// A gram's count as an n-gram of this order; zero if it is none.
    #[inline(always)]
    pub fn count(self, gram: Gram) -> u64 {
        let [end, unknown] = self.unpredicted_words;
        let is_ngram = self.has_full_context(gram) & (gram.word != end) & (gram.word != unknown);
        gram.count() * u64::from(is_ngram)
    }

    /// How often the `index`th gram occurs. With [`CountKind::Adjusted`] this is only some number above 0.
    #[inline(always)]
    pub fn occurrences(self, index: usize) -> u64 {
        let count = self.grams[index].count();
        self.raw_counts.get(index).copied().unwrap_or(count)
    }
}

/// Derives the lower orders, in buffers that one thread reuses from partition to partition.
pub(crate) struct LowerOrders {
    count_kind: CountKind,
    unpredicted_words: [u32; 2],
    /// Indexed by order. Those below 2 are unused, and of the highest only `suffixes` is.
    buffers: Vec<OrderBuffers>,
    suffix_finder: SuffixFinder,
}

/// What an [`OrderGrams`] borrows.
struct OrderBuffers {
    grams: GrowingBuffer<Gram>,
    suffixes: GrowingBuffer<usize>,
    raw_counts: GrowingBuffer<u64>,
}

impl LowerOrders {
    pub fn new(sorted: &SortedGrams, count_kind: CountKind, budget: &Budget) -> Self {
        let empty_buffers = |_| OrderBuffers {
            grams: GrowingBuffer::new(budget),
            suffixes: GrowingBuffer::new(budget),
            raw_counts: GrowingBuffer::new(budget),
        };
        Self {
            count_kind,
            unpredicted_words: [
                if sorted.boundaries { ABSENT } else { END },
                if sorted.skips_unknown {
                    UNKNOWN
                } else {
                    ABSENT
                },
            ],
            buffers: (0..=sorted.order).map(empty_buffers).collect(),
            suffix_finder: SuffixFinder::new(sorted.word_counts.len()),
        }
    }

    /// The grams of each order of `partition`, from order 2 up to its own.
    pub fn derive<'a>(
        &'a mut self,
        partition: &'a [Gram],
    ) -> Result<impl Iterator<Item = OrderGrams<'a>>> {
        let highest = self.highest_order();
        for order in (3..=highest).rev() {
            self.derive_order_below(order, partition)?;
        }
        let derived = &*self;
        Ok((2..=highest).map(move |order| {
            let buffers = &derived.buffers[order];
            OrderGrams {
                order,
                grams: if order == highest {
                    partition
                } else {
                    &buffers.grams
                },
                suffixes: &buffers.suffixes,
                raw_counts: &buffers.raw_counts,
                adjusts_counts: derived.count_kind != CountKind::Raw,
                unpredicted_words: derived.unpredicted_words,
            }
        }))
    }

    fn highest_order(&self) -> usize {
        self.buffers.len() - 1
    }

    /// Fills the suffixes of `order`, and the grams and raw counts of the order below.
    fn derive_order_below(&mut self, order: usize, partition: &[Gram]) -> Result<()> {
        let is_highest = order == self.highest_order();
        let (below, from_order) = self.buffers.split_at_mut(order);
        let lower = &mut below[order - 1];
        let upper = &mut from_order[0];
        let longer = OrderGrams {
            order,
            grams: if is_highest { partition } else { &upper.grams },
            suffixes: &[],
            raw_counts: &upper.raw_counts,
            adjusts_counts: self.count_kind != CountKind::Raw,
            unpredicted_words: self.unpredicted_words,
        };
        let suffixes = upper.suffixes.reuse(longer.grams.len())?;
        let shorter = lower.grams.reuse(longer.grams.len())?;
        let shorter_len = self.suffix_finder.merge(longer, shorter, suffixes);
        lower.grams.set_len(shorter_len)?;

        if self.count_kind == CountKind::AdjustedAndRaw {
            let raw_counts = lower.raw_counts.reuse(shorter_len)?;
            raw_counts.fill(0);
            for (index, &suffix) in suffixes.iter().enumerate() {
                raw_counts[suffix] += longer.occurrences(index);
            }
        }
        Ok(())
    }
}

/// Tells whether a suffix has been met before, with one array lookup.
///
/// Each new suffix gets a serial number, and the numbers go on rising from one order and partition
/// to the next. A word has been met after the present context just if its latest number is at least
/// that of the context's first suffix. So nothing need be cleared between contexts.
struct SuffixFinder {
    /// For each word, the number of the latest suffix that ends in it; 0 if none does.
    latest_serials: Vec<usize>,
    next_serial: usize,
}

impl SuffixFinder {
    const FIRST_SERIAL: usize = 1;

    fn new(vocabulary_size: usize) -> Self {
        Self {
            latest_serials: vec![0; vocabulary_size],
            next_serial: Self::FIRST_SERIAL,
        }
    }

    /// Writes the distinct suffixes of `longer` to `shorter`, and where each gram's went to
    /// `suffixes`. Returns how many there are.
    ///
    /// Whether a suffix is new is as good as random, so the loop has no branch on it: a fresh gram is
    /// always written, and is kept only if it turns out to be new.
    fn merge(
        &mut self,
        longer: OrderGrams<'_>,
        shorter: &mut [Gram],
        suffixes: &mut [usize],
    ) -> usize {
        let latest_serials = self.latest_serials.as_mut_slice();
        let shorter_context_len = longer.context_len() - 1;
        let first_serial = self.next_serial;
        let mut next_serial = first_serial;
        let mut context_serial = first_serial;
        for (&gram, suffix) in longer.grams.iter().zip(suffixes) {
            let starts_context = gram.shared_len() < shorter_context_len;
            context_serial = select_unpredictable(starts_context, next_serial, context_serial);
            let serial = &mut latest_serials[gram.word as usize];
            let is_new = *serial < context_serial;
            *serial = select_unpredictable(is_new, next_serial, *serial);
            *suffix = *serial - first_serial;
            shorter[next_serial - first_serial] = gram.uncounted();
            shorter[*suffix].add(longer.count_for_suffix(gram));
            next_serial += usize::from(is_new);
        }
        self.next_serial = next_serial;
        next_serial - first_serial
    }
}
