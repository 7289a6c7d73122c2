//! From sorted counts to a model's tables.
//!
//! Partitions are independent but for the discounts and the unigrams, so there are two passes
//! over them. The survey finds those, and how many slots each partition fills. The second pass
//! computes probabilities order by order and writes them straight into their slots.

use super::link::{self, ContextRecord};
use super::smoothing::Rule;
use super::survey::{Census, Survey, survey};
use crate::count::{Counting, Ladder, Rung, SortedGrams};
use crate::lm::layout::blocks::{Block, Built, Leaf, Node, Slot, capacity_for, checked_slots};
use crate::lm::options::Smoothing;
use crate::machine::budget::{Budget, Spool};
use crate::machine::memory::{Buffer, split_by_lengths};
use crate::machine::vector::log10_in_place;
use crate::text::{BEGIN, END, MARKERS, UNKNOWN};
use crate::{JobContext, Result};

#[derive(Clone, Copy)]
pub(crate) struct Recipe<'a> {
    pub smoothing: Smoothing,
    pub alpha: f64,
    /// The counts up to which each order's n-grams are dropped; the last serves for the higher orders.
    pub prune: &'a [u64],
    /// Whether `<unk>`, and `</s>` without boundaries, get no share of the probability.
    pub only_real_words: bool,
}

/// Pruning unigrams drops the last, rarest words, so the tables may have fewer than the counts.
pub(crate) fn estimate(
    sorted: SortedGrams,
    recipe: Recipe<'_>,
    budget: &Budget,
    job: &JobContext,
) -> Result<Built> {
    let order = sorted.order;
    let cutoff = |index: usize| {
        recipe
            .prune
            .get(index)
            .or(recipe.prune.last())
            .copied()
            .unwrap_or(0)
    };
    let cutoffs: Vec<u64> = (0..order).map(cutoff).collect();
    let counting = match recipe.smoothing {
        Smoothing::KneserNey if cutoffs[order - 1] > 0 => Counting::Both,
        Smoothing::KneserNey => Counting::Adjusted,
        _ => Counting::Raw,
    };
    job.stage(
        "estimating",
        Some(
            2 * sorted
                .partitions()
                .map(|grams| grams.len() as u64)
                .sum::<u64>(),
        ),
    );
    let survey = survey(&sorted, counting, &cutoffs, budget, job)?;
    let words = match cutoffs[0] {
        0 => sorted.counts.len(),
        cutoff => {
            MARKERS.len() + sorted.counts[MARKERS.len()..].partition_point(|&count| count > cutoff)
        }
    };
    let (rules, unigrams) = unigrams(&sorted, &survey, words, recipe, job);

    let mut output = Output::new(&survey.censuses, order, &unigrams[..words], budget)?;
    let jobs = sorted
        .partitions()
        .zip(output.by_partition(&survey.censuses));
    let start = || {
        (
            Ladder::new(&sorted, counting, budget),
            Spool::new(budget),
            Spool::new(budget),
        )
    };
    let (outcomes, _) = job.map(jobs, start, |(ladder, shorter, own), (grams, mut part)| {
        for (rung, (first_slot, contexts)) in ladder.build(grams)?.zip(part.contexts) {
            let filler = Filler {
                rung,
                rule: &rules[rung.order - 1],
                // Add-k has counts only for the longest context that a token has.
                only_from_start: recipe.smoothing == Smoothing::AddK && rung.order < order,
                cutoffs: [cutoffs[rung.order - 2], cutoffs[rung.order - 1]],
                below: if rung.order == 2 { &unigrams } else { shorter },
                first_slot,
            };
            let probabilities = own.reuse(rung.grams.len())?;
            match part.nodes.get_mut(rung.order - 2) {
                Some(nodes) => filler.fill(nodes, contexts, probabilities),
                None => filler.fill(part.leaves, contexts, probabilities),
            }
            std::mem::swap(shorter, own);
        }
        job.advance(grams.len());
        Ok(())
    })?;
    outcomes.into_iter().collect::<Result<()>>()?;
    let SortedGrams {
        mut counts,
        boundaries,
        ..
    } = { sorted };

    // From here on these say how often each word is a context.
    counts[BEGIN as usize] = std::mem::take(&mut counts[END as usize]) * u64::from(boundaries);
    let Output {
        mut nodes,
        leaves,
        contexts,
    } = output;
    link::link_all(
        &mut nodes,
        contexts,
        |word| counts[word as usize] > cutoffs[0],
        budget,
    )?;
    let kept = |rung: usize| {
        survey
            .censuses
            .iter()
            .map(|partition| partition[rung].ngrams)
            .sum()
    };
    let ngrams = [words as u64]
        .into_iter()
        .chain((0..order - 1).map(kept))
        .collect();
    Ok(Built {
        nodes,
        leaves: (order > 1).then_some(leaves),
        ngrams,
    })
}

/// Each order's rule, and the probability of each word, of which the first `words` are kept.
fn unigrams(
    sorted: &SortedGrams,
    survey: &Survey,
    words: usize,
    recipe: Recipe<'_>,
    job: &JobContext,
) -> (Vec<Rule>, Vec<f64>) {
    let is_predicted = |word: usize| match word as u32 {
        BEGIN => false,
        UNKNOWN => !recipe.only_real_words,
        END => !recipe.only_real_words || sorted.boundaries,
        _ => word < words,
    };
    let predicted = (0..words).filter(|&word| is_predicted(word)).count();
    let mut rules = Rule::for_orders(
        recipe.smoothing,
        recipe.alpha,
        &survey.counts,
        predicted,
        job,
    );
    if recipe.smoothing == Smoothing::AddK && sorted.order > 1 {
        rules[0] = Rule::Pass;
    }
    // Below the unigrams lies the uniform distribution; for stupid backoff, a word seen once.
    let floor = match recipe.smoothing {
        Smoothing::Stupid => 1.0 / survey.unigrams.iter().sum::<u64>().max(1) as f64,
        _ => 1.0 / predicted as f64,
    };
    let all = 0..survey.unigrams.len();
    let mut probabilities: Vec<f64> = all
        .map(|word| if is_predicted(word) { floor } else { 0.0 })
        .collect();
    let counts = survey
        .unigrams
        .iter()
        .enumerate()
        .map(|(word, &count)| (count, count > 0 && word < words));
    rules[0].weigh(counts, &mut probabilities);
    probabilities[BEGIN as usize] = 1.0;
    (rules, probabilities)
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
    fn new(
        censuses: &[Vec<Census>],
        order: usize,
        unigrams: &[f64],
        budget: &Budget,
    ) -> Result<Self> {
        let mut first = budget.buffer(unigrams.len())?;
        (0..)
            .zip(unigrams)
            .zip(&mut *first)
            .for_each(|((word, &probability), node)| {
                *node = Node::new(word, probability as f32, 0.0)
            });
        take_logarithms(&mut first, Node::probability_mut);
        let mut output = Self {
            nodes: vec![first],
            leaves: Buffer::zeroed(0)?,
            contexts: Vec::new(),
        };
        for rung in 0..order - 1 {
            let slots = checked_slots(
                censuses
                    .iter()
                    .map(|partition| partition[rung].slots as u64)
                    .sum(),
            )?;
            let count: usize = censuses
                .iter()
                .map(|partition| partition[rung].contexts)
                .sum();
            // One more record closes the last block.
            let mut contexts = budget.buffer::<ContextRecord>(count + 1)?;
            contexts[count].block_start = slots as u32;
            output.contexts.push(contexts);
            if rung + 2 < order {
                output.nodes.push(budget.buffer(slots)?)
            } else {
                output.leaves = budget.buffer(slots)?
            }
        }
        Ok(output)
    }

    fn by_partition(&mut self, censuses: &[Vec<Census>]) -> Vec<Part<'_>> {
        let mut parts: Vec<Part<'_>> = censuses.iter().map(|_| Part::default()).collect();
        let of = |rung: usize| censuses.iter().map(move |partition| partition[rung]);
        for (rung, nodes) in self.nodes[1..].iter_mut().enumerate() {
            let pieces = split_by_lengths(nodes, of(rung).map(|census| census.slots));
            parts
                .iter_mut()
                .zip(pieces)
                .for_each(|(part, piece)| part.nodes.push(piece));
        }
        let pieces = split_by_lengths(
            &mut self.leaves,
            censuses
                .iter()
                .map(|partition| partition[partition.len() - 1].slots),
        );
        parts
            .iter_mut()
            .zip(pieces)
            .for_each(|(part, piece)| part.leaves = piece);
        for (rung, contexts) in self.contexts.iter_mut().enumerate() {
            let firsts = of(rung).scan(0, |next, census| {
                Some(std::mem::replace(next, *next + census.slots as u32))
            });
            let pieces = split_by_lengths(contexts, of(rung).map(|census| census.contexts));
            parts
                .iter_mut()
                .zip(firsts.zip(pieces))
                .for_each(|(part, piece)| part.contexts.push(piece));
        }
        parts
    }
}

struct Filler<'a> {
    rung: Rung<'a>,
    rule: &'a Rule,
    /// Whether the rule holds only for contexts that start with `<s>`.
    only_from_start: bool,
    /// Those of the contexts and of the n-grams.
    cutoffs: [u64; 2],
    /// The probabilities of the order below.
    below: &'a [f64],
    first_slot: u32,
}

impl Filler<'_> {
    /// Writes one order of one partition, and leaves its grams' probabilities in `own`.
    fn fill<S: Slot>(&self, slots: &mut [S], contexts: &mut [ContextRecord], own: &mut [f64]) {
        let (rung, [context_cutoff, cutoff]) = (self.rung, self.cutoffs);
        // Gathering these first lets their cache misses overlap.
        match rung.links {
            [] => own
                .iter_mut()
                .zip(rung.grams)
                .for_each(|(own, gram)| *own = self.below[gram.word as usize]),
            links => own
                .iter_mut()
                .zip(links)
                .for_each(|(own, &link)| *own = self.below[link as usize]),
        }
        let (mut records, mut next, mut start) = (contexts.iter_mut(), 0, 0);
        for group in rung.grams.chunk_by(|_, gram| gram.shared >= rung.context()) {
            let span = next..next + group.len();
            next = span.end;
            let occurrences = span.clone().map(|index| u64::from(rung.occurrences(index)));
            if group[0].depth < rung.context() || occurrences.clone().sum::<u64>() <= context_cutoff
            {
                continue;
            }
            let counts = group.iter().zip(occurrences).map(|(&gram, occurrences)| {
                let count = u64::from(rung.count(gram));
                (count, (count > 0) & (occurrences > cutoff))
            });
            let passes = self.only_from_start && group[0].depth > rung.context();
            let backoff = (if passes { &Rule::Pass } else { self.rule })
                .weigh(counts.clone(), &mut own[span.clone()]);
            let block = Block {
                start,
                capacity: capacity_for(counts.clone().map(|(_, kept)| u32::from(kept)).sum()),
            };
            for ((gram, &probability), _) in group
                .iter()
                .zip(&own[span])
                .zip(counts)
                .filter(|(_, word)| word.1)
            {
                block.insert(slots, Node::new(gram.word, probability as f32, 0.0));
            }
            if let Some(record) = records.next() {
                *record = ContextRecord {
                    block_start: self.first_slot + start,
                    log10_backoff: backoff as f32,
                };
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
        values
            .iter_mut()
            .zip(&mut *items)
            .for_each(|(value, item)| *value = *field(item));
        log10_in_place(&mut values[..items.len()]);
        values
            .iter()
            .zip(items)
            .for_each(|(value, item)| *field(item) = *value);
    }
}
