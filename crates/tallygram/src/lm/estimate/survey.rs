//! The first pass of estimation: the counts of counts, the unigrams' counts, and how many slots
//! each partition will fill.

use super::discounts::CountsOfCounts;
use crate::count::{Counting, Ladder, Rung, SortedGrams};
use crate::lm::layout::blocks::{LIST_SLOTS, capacity_for};
use crate::machine::budget::Budget;
use crate::text::END;
use crate::{JobContext, Result};

/// What one order of one partition holds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Census {
    /// Before pruning.
    counts: CountsOfCounts,
    pub ngrams: u64,
    pub contexts: usize,
    pub slots: usize,
}

pub(crate) struct Survey {
    /// For each partition, by order from 2.
    pub censuses: Vec<Vec<Census>>,
    pub unigrams: Vec<u64>,
    /// By order from 1.
    pub counts: Vec<CountsOfCounts>,
}

/// An n-gram of order n is kept if it occurs more than `cutoffs[n - 1]` times.
pub(crate) fn survey(
    sorted: &SortedGrams,
    counting: Counting,
    cutoffs: &[u64],
    budget: &Budget,
    job: &JobContext,
) -> Result<Survey> {
    let words = sorted.counts.len();
    let start = || (Ladder::new(sorted, counting, budget), vec![0u64; words]);
    let (censuses, states) = job.map(sorted.partitions(), start, |(ladder, unigrams), grams| {
        job.advance(grams.len());
        let rungs = ladder.build(grams)?.inspect(|rung| {
            for &gram in rung.grams.iter().take_while(|_| rung.order == 2) {
                unigrams[gram.word as usize] += u64::from(rung.share(gram));
            }
        });
        Ok(rungs
            .map(|rung| census(rung, cutoffs[rung.order - 2], cutoffs[rung.order - 1]))
            .collect())
    })?;
    let censuses: Vec<Vec<Census>> = censuses.into_iter().collect::<Result<_>>()?;
    let mut unigrams: Vec<u64> = match sorted.order {
        1 => sorted.counts.clone(),
        _ => (0..words)
            .map(|word| states.iter().map(|(_, unigrams)| unigrams[word]).sum())
            .collect(),
    };
    unigrams[END as usize] *= u64::from(sorted.boundaries);

    let mut counts = vec![CountsOfCounts::default(); sorted.order];
    unigrams
        .iter()
        .for_each(|&count| counts[0][count.min(7) as usize] += 1);
    for (sum, census) in censuses.iter().flat_map(|partition| (1..).zip(partition)) {
        counts[sum]
            .iter_mut()
            .zip(census.counts)
            .for_each(|(sum, count)| *sum += count);
    }
    Ok(Survey {
        censuses,
        unigrams,
        counts,
    })
}

/// Where contexts end is as good as random, so the loop has no branch on it.
fn census(rung: Rung<'_>, context_cutoff: u64, cutoff: u64) -> Census {
    let (mut census, mut words, mut spare, mut occurrences) = (Census::default(), 0, 0, 0);
    for (index, &gram) in rung.grams.iter().enumerate() {
        let (starts_context, count) = (gram.shared < rung.context(), rung.count(gram));
        if u32::from(starts_context) * words > LIST_SLOTS {
            spare += (capacity_for(words) - words) as usize;
        }
        census.counts[count.min(7) as usize] += 1;
        // A context occurs as often as its continuations do, and is kept once they pass its cutoff.
        let (before, own) = (
            occurrences * u64::from(!starts_context),
            u64::from(rung.occurrences(index)),
        );
        occurrences = before + own;
        let passes = (before <= context_cutoff) & (occurrences > context_cutoff);
        census.contexts += usize::from(passes & (gram.depth >= rung.context()));
        let kept = (count > 0) & (own > cutoff);
        census.ngrams += u64::from(kept);
        words = words * u32::from(!starts_context) + u32::from(kept);
    }
    census.slots = census.ngrams as usize + spare + (capacity_for(words) - words) as usize;
    census
}
