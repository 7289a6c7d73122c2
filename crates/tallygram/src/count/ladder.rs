//! The n-grams of every order in one partition, derived from those of the highest.

use super::sort::{Gram, SortedGrams};
use crate::Result;
use crate::machine::budget::{Budget, Spool};
use crate::text::{ABSENT, END};

/// Which counts the lower orders get.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Counting {
    Raw,
    /// Kneser-Ney's: different words before an n-gram count once each, and a sentence's start
    /// counts every time.
    Adjusted,
    /// Those, with the raw counts beside them.
    Both,
}

/// One thread's buffers, reused from partition to partition.
pub(crate) struct Ladder {
    counting: Counting,
    silent: u32,
    /// By order; none are kept for the highest but its links.
    steps: Vec<Step>,
    /// For each word, `base` plus the index of the latest gram that ends in it.
    latest: Vec<u32>,
    /// Raised after each order, which outdates all of `latest` without a pass over it.
    base: u32,
}

struct Step {
    grams: Spool<Gram>,
    links: Spool<u32>,
    raw: Spool<u32>,
}

/// The grams of one order, grouped by context.
#[derive(Clone, Copy)]
pub(crate) struct Rung<'a> {
    pub order: usize,
    /// Those with too little `depth` for this order are only passing through to a lower one.
    pub grams: &'a [Gram],
    /// The index of each gram's shorter form on the rung below; empty at order 2, where it is the word.
    pub links: &'a [u32],
    /// Empty unless raw counts are wanted and the grams' own are not.
    raw: &'a [u32],
    adjusted: bool,
    /// The word that ends no n-gram: `</s>` in a model without boundaries.
    silent: u32,
}

impl Rung<'_> {
    /// The length of this order's contexts.
    pub fn context(self) -> u16 {
        self.order as u16 - 1
    }

    /// What a gram adds to the count of its shorter form.
    #[inline(always)]
    pub fn share(self, gram: Gram) -> u32 {
        if self.adjusted & (gram.depth >= self.context()) {
            1
        } else {
            gram.count
        }
    }

    /// A gram's count as an n-gram of this order; zero if it is none.
    #[inline(always)]
    pub fn count(self, gram: Gram) -> u32 {
        gram.count * u32::from((gram.depth >= self.context()) & (gram.word != self.silent))
    }

    /// How often the `index`th gram occurs. With [`Counting::Adjusted`] this is only some number above 0.
    #[inline(always)]
    pub fn occurrences(self, index: usize) -> u32 {
        self.raw
            .get(index)
            .copied()
            .unwrap_or(self.grams[index].count)
    }
}

impl Ladder {
    pub fn new(sorted: &SortedGrams, counting: Counting, budget: &Budget) -> Self {
        let step = |_| Step {
            grams: Spool::new(budget),
            links: Spool::new(budget),
            raw: Spool::new(budget),
        };
        Self {
            counting,
            silent: if sorted.boundaries { ABSENT } else { END },
            steps: (0..=sorted.order).map(step).collect(),
            latest: vec![0; sorted.counts.len()],
            base: 1,
        }
    }

    /// The rungs of a partition, from order 2 up.
    pub fn build<'a>(&'a mut self, top: &'a [Gram]) -> Result<impl Iterator<Item = Rung<'a>>> {
        let (highest, adjusted, silent) = (
            self.steps.len() - 1,
            self.counting != Counting::Raw,
            self.silent,
        );
        for order in (3..=highest).rev() {
            let [lower, Step { grams, links, raw }] = &mut self.steps[order - 1..=order] else {
                break;
            };
            let grams = if order == highest { top } else { grams };
            let rung = Rung {
                order,
                grams,
                links: &[],
                raw,
                adjusted,
                silent,
            };
            if self.base.checked_add(grams.len() as u32).is_none() {
                self.latest.fill(0);
                self.base = 1;
            }
            let links = links.reuse(grams.len())?;
            let len = shorten(
                rung,
                lower.grams.reuse(grams.len())?,
                links,
                &mut self.latest,
                self.base,
            );
            lower.grams.set_len(len)?;
            self.base += len as u32;
            if self.counting == Counting::Both {
                let sums = lower.raw.reuse(len)?;
                sums.fill(0);
                links
                    .iter()
                    .enumerate()
                    .for_each(|(index, &link)| sums[link as usize] += rung.occurrences(index));
            }
        }
        Ok(self
            .steps
            .iter()
            .enumerate()
            .skip(2)
            .map(move |(order, Step { grams, links, raw })| Rung {
                order,
                grams: if order == highest { top } else { grams },
                links,
                raw,
                adjusted,
                silent,
            }))
    }
}

/// Drops the oldest word of each gram and merges those that become equal. Returns how many remain.
///
/// Whether a gram is new is as good as random, so the loop has no branch on it: a fresh gram is
/// always written, and is kept only if it turns out to be new.
fn shorten(
    rung: Rung<'_>,
    shorter: &mut [Gram],
    links: &mut [u32],
    latest: &mut [u32],
    base: u32,
) -> usize {
    use std::hint::select_unpredictable;
    let (mut next, mut context_start) = (base, base);
    for (&gram, link) in rung.grams.iter().zip(links) {
        context_start = select_unpredictable(gram.shared < rung.context() - 1, next, context_start);
        let latest = &mut latest[gram.word as usize];
        let is_new = *latest < context_start;
        *latest = select_unpredictable(is_new, next, *latest);
        *link = *latest - base;
        shorter[(next - base) as usize] = Gram { count: 0, ..gram };
        shorter[*link as usize].count += rung.share(gram);
        next += u32::from(is_new);
    }
    (next - base) as usize
}
