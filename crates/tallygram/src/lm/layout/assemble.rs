//! Builds a model's tables from n-grams in any order, as an ARPA file has them, within a budget.
//!
//! For each order, the threads that make the n-grams `locate` their contexts in the levels that are
//! finished. So of each n-gram only its node and that slot need be kept, until `fill` puts them into
//! their contexts' blocks.

use rayon::prelude::*;

use super::blocks::{Leaf, Node, Slot};
use super::fill::{Placed, fill_level};
use super::level::{Entry, Level};
use super::listing::{NgramList, Ngrams};
use super::locate::Located;
use super::tables::{Built, Tables};
use super::wide::NodeLevel;
use crate::machine::budget::GrowingBuffer;
use crate::machine::memory::Buffer;
use crate::machine::segments::Segments;
use crate::{JobContext, Result};

/// Tables that grow an order at a time.
pub(crate) struct Assembly<'a> {
    /// The order that the finished model will have.
    order: usize,
    levels: Vec<NodeLevel>,
    leaves: Option<Buffer<Leaf>>,
    /// The last order's lists, for the next to fill again.
    spare: Option<Placed>,
    job: &'a JobContext,
}

/// The n-grams of the next order, while they are gathered.
pub(crate) struct NextOrder {
    placed: Placed,
    /// As in [`Located`].
    homeless: NgramList,
    missing: GrowingBuffer<u32>,
}

impl NextOrder {
    /// Where an n-gram is added twice, the later one counts.
    pub fn add(&mut self, located: Located) -> Result<()> {
        self.placed.nodes.extend_from_slice(&located.nodes)?;
        self.placed
            .context_slots
            .extend_from_slice(&located.context_slots)?;
        self.homeless.append(&located.homeless)?;
        self.missing.extend_from_slice(&located.missing)
    }

    pub fn len(&self) -> usize {
        self.placed.nodes.len() + self.homeless.len()
    }

    /// Adds all of `list`, which is of the order above `lower`.
    pub fn add_list(
        &mut self,
        list: &NgramList,
        lower: &Tables<'_>,
        job: &JobContext,
    ) -> Result<()> {
        let locate = |(): &mut (), piece| Ok(lower.locate_shorter_forms(piece));
        job.in_order(
            list.pieces().map(Ok),
            |_| (),
            locate,
            |located| self.add(located),
        )?;
        Ok(())
    }

    /// Adds what `change` makes of the n-grams that `source` has of the order above `lower`.
    pub fn add_from(
        &mut self,
        source: &Tables<'_>,
        change: &(dyn Fn(Ngrams<Entry>) -> Ngrams + Sync),
        lower: &Tables<'_>,
        job: &JobContext,
    ) -> Result<()> {
        let locate = |piece| lower.locate_shorter_forms(change(piece));
        source.list(job, lower.order() + 1, locate, |located| self.add(located))
    }
}

impl<'a> Assembly<'a> {
    /// There is one of the `unigrams` for each word, in the order of their numbers.
    pub fn new(order: usize, unigrams: &[Node], job: &'a JobContext) -> Result<Self> {
        let mut nodes = job.budget().buffer(unigrams.len())?;
        nodes.copy_from_slice(unigrams);
        Ok(Self {
            order,
            levels: vec![NodeLevel::new(nodes)],
            leaves: None,
            spare: None,
            job,
        })
    }

    /// The orders that have been added, but for the model's highest.
    pub fn lower_orders(&self) -> Tables<'_> {
        Tables {
            levels: self.levels.iter().map(NodeLevel::view).collect(),
        }
    }

    pub fn next_order(&mut self) -> NextOrder {
        let budget = self.job.budget();
        NextOrder {
            placed: self.spare.take().unwrap_or_else(|| Placed {
                nodes: Segments::new(budget),
                context_slots: Segments::new(budget),
            }),
            homeless: NgramList::new(self.levels.len() + 1, budget),
            missing: GrowingBuffer::new(budget),
        }
    }

    /// The tables need both shorter forms of every n-gram as n-grams too. Pruned files may lack them;
    /// they are then added as placeholders, and the order below is built again.
    pub fn add(&mut self, mut next: NextOrder) -> Result<()> {
        self.job.check_cancelled()?;
        if !next.missing.is_empty() {
            let new_slots = self.add_placeholders(&next.missing)?;
            for slot in next.placed.context_slots.values_mut() {
                *slot = new_slots[*slot];
            }
            let empty = NgramList::new(self.levels.len() + 1, self.job.budget());
            let homeless = std::mem::replace(&mut next.homeless, empty);
            next.add_list(&homeless, &self.lower_orders(), self.job)?;
        }
        let is_highest = self.levels.len() + 1 == self.order;
        let contexts = self.levels.last_mut().expect("the unigrams stay");
        if is_highest {
            self.leaves = Some(fill_level(contexts, &next.placed, self.job)?);
        } else {
            let nodes = fill_level(contexts, &next.placed, self.job)?;
            self.levels.push(NodeLevel::new(nodes));
            next.placed.nodes.clear();
            next.placed.context_slots.clear();
            self.spare = Some(next.placed);
        }
        Ok(())
    }

    /// Builds the latest level again, with a placeholder for each of the `missing` n-grams. Returns
    /// the new slot for each old one.
    fn add_placeholders(&mut self, missing: &[u32]) -> Result<Buffer<usize>> {
        let job = self.job;
        let order = self.levels.len();
        let mut list = NgramList::new(order, job.budget());
        let mut old_slots = GrowingBuffer::new(job.budget());
        let old = self.lower_orders();
        let mut new_slots = job.budget().buffer(old.levels[order - 1].slots())?;
        old.list(
            job,
            order,
            |piece| piece,
            |piece: Ngrams<Entry>| {
                old_slots.extend_from_slice(&Vec::from_iter(
                    piece.nodes.iter().map(|entry| entry.slot),
                ))?;
                list.append(&piece.into_nodes())
            },
        )?;
        push_placeholders(missing, order, &mut list, job)?;

        self.levels.pop();
        let mut again = self.next_order();
        again.add_list(&list, &self.lower_orders(), job)?;
        self.add(again)?;

        let new = self.lower_orders();
        let found = list.pieces().flat_map(|piece| new.slots_of(&piece));
        for (&old_slot, new_slot) in old_slots.iter().zip(found) {
            new_slots[old_slot] = new_slot;
        }
        Ok(new_slots)
    }

    pub fn finish(self) -> Built {
        let mut ngrams = Vec::from_iter(self.levels.iter().map(|level| count_listed(&level.nodes)));
        if let Some(leaves) = &self.leaves {
            ngrams.push(count_listed(leaves));
        }
        Built {
            levels: self.levels,
            leaves: self.leaves,
            ngrams,
        }
    }
}

/// Adds one placeholder to `list` for each of the distinct n-grams whose words are in `missing`.
fn push_placeholders(
    missing: &[u32],
    order: usize,
    list: &mut NgramList,
    job: &JobContext,
) -> Result<()> {
    let words_at = |&index: &usize| &missing[index * order..][..order];
    let mut sorted = job.budget().buffer::<usize>(missing.len() / order)?;
    for (index, place) in sorted.iter_mut().enumerate() {
        *place = index;
    }
    sorted.par_sort_unstable_by_key(words_at);
    for repeats in sorted.chunk_by(|a, b| words_at(a) == words_at(b)) {
        let words = words_at(&repeats[0]);
        list.push(words, Node::new(words[order - 1], f32::NAN, 0.0))?;
    }
    Ok(())
}

/// How many of `slots` are neither empty nor placeholders.
fn count_listed<S: Slot>(slots: &[S]) -> u64 {
    let is_listed = |slot: &&S| !slot.node().is_empty() && !slot.node().log10_probability.is_nan();
    slots.par_iter().filter(is_listed).count() as u64
}
