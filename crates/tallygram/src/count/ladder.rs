//! The n-grams of every order in one partition, derived from those of the highest.

use super::sort::Gram;

/// One thread's buffers, reused from partition to partition.
pub(crate) struct Ladder {
    /// For each order from 2 up: its grams (none are kept for the highest), and their links.
    grams: Vec<Vec<Gram>>,
    links: Vec<Vec<u32>>,
    /// For each word, `base` plus the index of the latest gram that ends in it.
    latest: Vec<u32>,
    /// Raised after each order, which outdates all of `latest` without a pass over it.
    base: u32,
}

/// The grams of one order, grouped by context.
#[derive(Clone, Copy)]
pub(crate) struct Rung<'a> {
    pub order: usize,
    /// Those with too little `depth` for this order are only passing through to a lower one.
    pub grams: &'a [Gram],
    /// The index of each gram's shorter form on the rung below; empty at order 2, where it is the word.
    pub links: &'a [u32],
}

impl Rung<'_> {
    /// The length of this order's contexts.
    pub fn context(self) -> u16 {
        self.order as u16 - 1
    }

    /// What a gram adds to the count of its shorter form. This is Kneser-Ney's adjusted count:
    /// different words before an n-gram count once each, and a sentence's start counts every time.
    #[inline(always)]
    pub fn share(self, gram: Gram) -> u32 {
        if gram.depth >= self.context() { gram.count.min(1) } else { gram.count }
    }
}

impl Ladder {
    pub fn new(order: usize, words: usize) -> Self {
        Self {
            grams: vec![Vec::new(); order + 1],
            links: vec![Vec::new(); order + 1],
            latest: vec![0; words],
            base: 1,
        }
    }

    /// The rungs of a partition, from order 2 up.
    pub fn build<'a>(&'a mut self, top: &'a [Gram]) -> impl Iterator<Item = Rung<'a>> {
        let highest = self.grams.len() - 1;
        let mut lengths = vec![0; highest + 1];
        lengths[highest] = top.len();
        for order in (3..=highest).rev() {
            if self.base.checked_add(lengths[order] as u32).is_none() {
                self.latest.fill(0);
                self.base = 1;
            }
            let (lower, upper) = self.grams.split_at_mut(order);
            let grams = if order == highest { top } else { &upper[0][..lengths[order]] };
            let shorter = at_least(&mut lower[order - 1], grams.len());
            let links = at_least(&mut self.links[order], grams.len());
            lengths[order - 1] =
                shorten(Rung { order, grams, links: &[] }, shorter, links, &mut self.latest, self.base);
            self.base += lengths[order - 1] as u32;
        }
        let this = &*self;
        (2..=highest).map(move |order| Rung {
            order,
            grams: if order == highest { top } else { &this.grams[order][..lengths[order]] },
            links: if order == 2 { &[] } else { &this.links[order][..lengths[order]] },
        })
    }
}

fn at_least<T: Clone + Default>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        buffer.resize(len, T::default());
    }
    &mut buffer[..len]
}

/// Drops the oldest word of each gram and merges those that become equal. Returns how many remain.
///
/// Whether a gram is new is as good as random, so the loop has no branch on it: a fresh gram is
/// always written, and is kept only if it turns out to be new.
fn shorten(rung: Rung<'_>, shorter: &mut [Gram], links: &mut [u32], latest: &mut [u32], base: u32) -> usize {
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
