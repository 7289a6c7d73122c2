//! From sorted counts to a model's tables.
//!
//! Partitions are independent but for the discounts and the unigrams, so there are two passes
//! over them. The survey finds those, and how many slots each partition fills. The second pass
//! computes probabilities order by order and writes them straight into their slots.

use super::kneser_ney::{CountsOfCounts, Discounts};
use super::link::{self, ContextRecord};
use super::options::TrainOptions;
use super::table::{Block, Built, LIST_SLOTS, Leaf, Node, Slot, capacity_for, checked_slots};
use crate::count::{Corpus, Ladder, Rung, SortedGrams};
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::machine::parallel;
use crate::machine::vector::log10_in_place;
use crate::text::{BEGIN, END};
use crate::{Monitor, Result};

/// What one order of one partition holds.
#[derive(Clone, Copy, Default)]
struct Census {
    counts: CountsOfCounts,
    contexts: usize,
    slots: usize,
}

pub(super) fn estimate(corpus: &mut Corpus, options: &TrainOptions, monitor: &Monitor) -> Result<Built> {
    let TrainOptions { order, boundaries, .. } = *options;
    let sorted = SortedGrams::new(corpus, order, boundaries, monitor)?;
    monitor.stage("estimating", Some(2 * sorted.partitions().map(|grams| grams.len() as u64).sum::<u64>()));
    let words = corpus.counts.len();
    let (censuses, mut unigram_counts) = survey(&sorted, order, words, monitor);
    if order == 1 {
        unigram_counts.clone_from(&corpus.counts);
        unigram_counts[END as usize] *= u64::from(boundaries);
    }

    let mut counts = vec![CountsOfCounts::default(); order];
    unigram_counts.iter().for_each(|&count| counts[0][count.min(5) as usize] += 1);
    for (sum, census) in censuses.iter().flat_map(|partition| (1..).zip(partition)) {
        counts[sum].iter_mut().zip(census.counts).for_each(|(sum, count)| *sum += count);
    }
    let discounts = Discounts::for_orders(&counts, monitor);
    let mut ngrams: Vec<u64> = counts.iter().map(|counts| counts[1..].iter().sum()).collect();
    ngrams[0] = words as u64;

    // Below the unigrams lies the uniform distribution over all words but <s>, which is never predicted.
    let everything = discounts[0].context(unigram_counts.iter().copied());
    let uniform = 1.0 / (words - 1) as f32;
    let mut unigrams: Vec<f32> =
        unigram_counts.iter().map(|&count| everything.probability(count, uniform)).collect();
    unigrams[BEGIN as usize] = 1.0;

    let mut output = Output::new(&censuses, order, &unigrams)?;
    let jobs = sorted.partitions().zip(output.by_partition(&censuses));
    parallel::map(
        jobs,
        || (Ladder::new(order, words), Vec::new(), Vec::new()),
        |(ladder, shorter, own), (grams, mut part)| {
            for (rung, (first_slot, contexts)) in ladder.build(grams).zip(part.contexts) {
                let below = if rung.order == 2 { &unigrams } else { &*shorter };
                let filler = Filler { rung, discounts: &discounts[rung.order - 1], below, first_slot };
                match part.nodes.get_mut(rung.order - 2) {
                    Some(nodes) => filler.fill(nodes, contexts, own),
                    None => filler.fill(part.leaves, contexts, own),
                }
                std::mem::swap(shorter, own);
            }
            monitor.advance(grams.len());
        },
    );
    drop(sorted);

    let Output { mut nodes, leaves, contexts } = output;
    let is_context =
        |word: u32| if word == BEGIN { boundaries } else { word != END && corpus.counts[word as usize] > 0 };
    link::link_all(&mut nodes, contexts, words, is_context);
    Ok(Built { nodes, leaves: (order > 1).then_some(leaves), ngrams })
}

/// Each partition's census by order from 2, and the unigrams' adjusted counts.
fn survey(
    sorted: &SortedGrams,
    order: usize,
    words: usize,
    monitor: &Monitor,
) -> (Vec<Vec<Census>>, Vec<u64>) {
    let start = || (Ladder::new(order, words), vec![0u64; words]);
    let (censuses, states) = parallel::map(sorted.partitions(), start, |(ladder, unigrams), grams| {
        monitor.advance(grams.len());
        let rungs = ladder.build(grams).inspect(|rung| {
            if rung.order == 2 {
                rung.grams
                    .iter()
                    .for_each(|&gram| unigrams[gram.word as usize] += u64::from(rung.share(gram)));
            }
        });
        rungs.map(census).collect()
    });
    let sum = |word: usize| states.iter().map(|(_, unigrams)| unigrams[word]).sum();
    (censuses, (0..words).map(sum).collect())
}

fn census(rung: Rung<'_>) -> Census {
    let (mut census, mut words, mut spare) = (Census::default(), 0, 0);
    for gram in rung.grams {
        let (starts_context, belongs) = (gram.shared < rung.context(), gram.depth >= rung.context());
        if u32::from(starts_context) * words > LIST_SLOTS {
            spare += (capacity_for(words) - words) as usize;
        }
        let count = gram.count.min(5) * u32::from(belongs);
        census.counts[count as usize] += 1;
        census.contexts += usize::from(starts_context & belongs);
        words = words * u32::from(!starts_context) + u32::from(count > 0);
    }
    census.slots =
        census.counts[1..].iter().sum::<u64>() as usize + spare + (capacity_for(words) - words) as usize;
    census
}

/// The tables, and for each order from 2 its contexts in sorted order.
struct Output {
    nodes: Vec<Buffer<Node>>,
    leaves: Buffer<Leaf>,
    contexts: Vec<Buffer<ContextRecord>>,
}

/// One partition's pieces of an [`Output`], by order from 2.
#[derive(Default)]
struct Part<'a> {
    nodes: Vec<&'a mut [Node]>,
    leaves: &'a mut [Leaf],
    /// With the index of the partition's first slot.
    contexts: Vec<(u32, &'a mut [ContextRecord])>,
}

impl Output {
    fn new(censuses: &[Vec<Census>], order: usize, unigrams: &[f32]) -> Result<Self> {
        let mut first = Buffer::zeroed(unigrams.len())?;
        (0..)
            .zip(unigrams)
            .zip(&mut *first)
            .for_each(|((word, &probability), node)| *node = Node::new(word, probability, 0.0));
        take_logarithms(&mut first, Node::probability_mut);
        let mut output = Self { nodes: vec![first], leaves: Buffer::zeroed(0)?, contexts: Vec::new() };
        for rung in 0..order - 1 {
            let slots = checked_slots(censuses.iter().map(|partition| partition[rung].slots as u64).sum())?;
            let count: usize = censuses.iter().map(|partition| partition[rung].contexts).sum();
            // One more record closes the last block.
            let mut contexts = Buffer::<ContextRecord>::zeroed(count + 1)?;
            contexts[count].block_start = slots as u32;
            output.contexts.push(contexts);
            if rung + 2 < order {
                output.nodes.push(Buffer::zeroed(slots)?)
            } else {
                output.leaves = Buffer::zeroed(slots)?
            }
        }
        Ok(output)
    }

    fn by_partition(&mut self, censuses: &[Vec<Census>]) -> Vec<Part<'_>> {
        let mut parts: Vec<Part<'_>> = censuses.iter().map(|_| Part::default()).collect();
        let of = |rung: usize| censuses.iter().map(move |partition| partition[rung]);
        for (rung, nodes) in self.nodes[1..].iter_mut().enumerate() {
            let pieces = split_by_lengths(nodes, of(rung).map(|census| census.slots));
            parts.iter_mut().zip(pieces).for_each(|(part, piece)| part.nodes.push(piece));
        }
        let pieces = split_by_lengths(
            &mut self.leaves,
            censuses.iter().map(|partition| partition[partition.len() - 1].slots),
        );
        parts.iter_mut().zip(pieces).for_each(|(part, piece)| part.leaves = piece);
        for (rung, contexts) in self.contexts.iter_mut().enumerate() {
            let firsts =
                of(rung).scan(0, |next, census| Some(std::mem::replace(next, *next + census.slots as u32)));
            let pieces = split_by_lengths(contexts, of(rung).map(|census| census.contexts));
            parts.iter_mut().zip(firsts.zip(pieces)).for_each(|(part, piece)| part.contexts.push(piece));
        }
        parts
    }
}

struct Filler<'a> {
    rung: Rung<'a>,
    discounts: &'a Discounts,
    /// The probabilities of the order below.
    below: &'a [f32],
    first_slot: u32,
}

impl Filler<'_> {
    /// Writes one order of one partition, and leaves its grams' probabilities in `own`.
    fn fill<S: Slot>(&self, slots: &mut [S], contexts: &mut [ContextRecord], own: &mut Vec<f32>) {
        let Rung { grams, links, .. } = self.rung;
        // Gathering these first lets their cache misses overlap.
        own.clear();
        match links {
            [] => own.extend(grams.iter().map(|gram| self.below[gram.word as usize])),
            _ => own.extend(links.iter().map(|&link| self.below[link as usize])),
        }
        let (mut records, mut rest, mut start) = (contexts.iter_mut(), &mut own[..], 0);
        for group in grams.chunk_by(|_, gram| gram.shared >= self.rung.context()) {
            let probabilities;
            (probabilities, rest) = rest.split_at_mut(group.len());
            if group[0].depth < self.rung.context() {
                continue;
            }
            let mut words = 0;
            let context = self.discounts.context(
                group
                    .iter()
                    .map(|gram| u64::from(gram.count))
                    .inspect(|&count| words += u32::from(count > 0)),
            );
            let block = Block { start, capacity: capacity_for(words) };
            for (gram, probability) in group.iter().zip(probabilities).filter(|(gram, _)| gram.count > 0) {
                *probability = context.probability(gram.count.into(), *probability);
                block.insert(slots, Node::new(gram.word, *probability, 0.0));
            }
            if let Some(record) = records.next() {
                *record =
                    ContextRecord { block_start: self.first_slot + start, log10_backoff: context.backoff };
            }
            start += block.capacity;
        }
        take_logarithms(slots, S::probability_mut);
        take_logarithms(contexts, |record| &mut record.log10_backoff);
    }
}

/// Replaces one field of each item by its logarithm, a vector at a time.
fn take_logarithms<T>(items: &mut [T], field: impl Fn(&mut T) -> &mut f32) {
    let mut values = [0.0; 512];
    for items in items.chunks_mut(values.len()) {
        values.iter_mut().zip(&mut *items).for_each(|(value, item)| *value = *field(item));
        log10_in_place(&mut values[..items.len()]);
        values.iter().zip(items).for_each(|(value, item)| *field(item) = *value);
    }
}
