//! Pruning by relative entropy (Stolcke, 1998).

use super::normalize::assemble_normalized;
use crate::lm::layout::blocks::Node;
use crate::lm::layout::level::{Entry, Level};
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::Tables;
use crate::lm::model::LanguageModel;
use crate::lm::options::Pruning;
use crate::text::{BEGIN, END};
use crate::{Error, JobContext, Monitor, Result};

impl LanguageModel {
    /// A smaller model, without the n-grams whose loss changes it least. Unigrams stay, and so does
    /// any n-gram that a surviving one starts or ends with.
    pub fn prune(&self, pruning: Pruning, monitor: &Monitor) -> Result<Self> {
        self.prune_in(pruning, &JobContext::of_monitor(monitor))
            .map_err(Error::plain)
    }

    /// [`prune`](Self::prune) in a job's context.
    pub fn prune_in(&self, pruning: Pruning, job: &JobContext) -> Result<Self> {
        job.run(|| {
            if let Pruning::Entropy(threshold) = pruning
                && !(0.0..f64::INFINITY).contains(&threshold)
            {
                return Err(Error::Setting(format!(
                    "the threshold must be 0 or more, such as 1e-8, not {threshold}"
                )));
            }
            self.require_probabilities("pruned by entropy")?;
            let model = self.listable("pruned", job)?;
            let tables = model.tables();
            let worth = worth(&tables, job)?;
            let mut all: Vec<f32> = worth[1..]
                .iter()
                .flatten()
                .copied()
                .filter(|&worth| worth >= 0.0)
                .collect();
            let least = match pruning {
                Pruning::Entropy(threshold) => threshold as f32,
                Pruning::MaxNgrams(most) => {
                    let unigrams = self.ngram_counts()[0];
                    let room = most.checked_sub(unigrams).ok_or_else(|| {
                    Error::Data(format!(
                        "pruning keeps all {unigrams} unigrams, so it cannot reach {most} n-grams"
                    ))
                })? as usize;
                    // N-grams of equal worth stay or go together.
                    if room < all.len() {
                        all.select_nth_unstable_by(room, |a, b| b.total_cmp(a))
                            .1
                            .next_up()
                    } else {
                        0.0
                    }
                }
            };
            if all.into_iter().all(|worth| worth >= least) {
                return Ok(self.clone());
            }
            let mut lists = Vec::new();
            for (order, worth) in (1..).zip(&worth) {
                let survivors = |ngrams: Ngrams<Entry>| {
                    let mut kept = Ngrams::new(order);
                    for (words, entry) in ngrams
                        .iter()
                        .filter(|(_, entry)| order == 1 || worth[entry.slot as usize] >= least)
                    {
                        // A placeholder may now get a backoff, which only a real entry can take to an ARPA file.
                        let is_real = order == 1 || !entry.log10_probability.is_nan();
                        let own = if is_real {
                            entry.log10_probability
                        } else {
                            tables.conditional(words).log10_probability
                        };
                        kept.push(words, Node::new(entry.word, own, 0.0));
                    }
                    kept
                };
                let mut list = Ngrams::new(order);
                tables.list(job, order, survivors, |part| {
                    list.append(part);
                    Ok(())
                })?;
                lists.push(list);
            }
            let pruned =
                model.with_tables(assemble_normalized(lists, job)?, model.vocabulary()?)?;
            if self.is_compact() {
                pruned.to_compact_in(job)
            } else {
                Ok(pruned)
            }
        })
    }
}

/// For each slot of each level: the greatest relative rise in perplexity that dropping its n-gram,
/// or one that needs it, would cause. Negative for an empty slot.
fn worth(tables: &Tables<'_>, job: &JobContext) -> Result<Vec<Vec<f32>>> {
    let mut worth: Vec<Vec<f32>> = tables
        .levels
        .iter()
        .map(|level| vec![-1.0; level.slots()])
        .collect();
    job.stage(
        "weighing",
        Some(worth[1..].iter().map(|level| level.len() as u64).sum()),
    );
    for order in (2..=tables.order()).rev() {
        let work = |ngrams: Ngrams<Entry>| {
            job.advance(ngrams.len());
            let rises = ngrams
                .by_context()
                .flat_map(|(context, entries)| rises(tables, context, entries));
            let with_slots = ngrams.iter().zip(rises).map(|((words, entry), rise)| {
                (
                    entry.slot,
                    rise,
                    [&words[1..], &words[..order - 1]].map(|part| tables.locate(part)),
                )
            });
            with_slots.collect::<Vec<_>>()
        };
        tables.list(job, order, work, |part| {
            for (slot, rise, needed) in part {
                let own = worth[order - 1][slot as usize].max(rise);
                worth[order - 1][slot as usize] = own;
                for entry in needed.into_iter().flatten() {
                    let other = &mut worth[order - 2][entry.slot as usize];
                    *other = other.max(own);
                }
            }
            Ok(())
        })?;
    }
    Ok(worth)
}

/// The relative rise in perplexity from dropping each of a context's n-grams alone.
fn rises(tables: &Tables<'_>, context: &[u32], entries: &[Entry]) -> Vec<f32> {
    // Sentences start as often as they end.
    let factor = |len: usize| {
        tables.conditional(if context[..len] == [BEGIN] {
            &[END]
        } else {
            &context[..len]
        })
    };
    let history: f64 = (1..=context.len())
        .map(|len| factor(len).probability())
        .product();
    let continuations = tables.continuations(context, entries);
    let (left, shorter_left) = continuations.left;
    let rise = |&(own, shorter): &(f64, f64)| {
        let (backoff, new_backoff) = (left / shorter_left, (left + own) / (shorter_left + shorter));
        let itself = if own > 0.0 {
            own * (own / (shorter * new_backoff)).ln()
        } else {
            0.0
        };
        let entropy = history * (itself + left * (backoff / new_backoff).ln());
        (entropy.exp_m1() as f32).clamp(0.0, f32::MAX).max(0.0)
    };
    continuations.probabilities.iter().map(rise).collect()
}
