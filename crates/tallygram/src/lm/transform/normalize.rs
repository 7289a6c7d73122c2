//! Sets the backoffs that make every context's probabilities sum to 1.
//!
//! With sums over the words listed after the context h, and h' for h without its first word,
//! backoff(h) = (1 − Σ p(w|h)) / (1 − Σ p(w|h')).

use bytemuck::{Pod, Zeroable};

use crate::lm::layout::assemble::Assembly;
use crate::lm::layout::level::Entry;
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::{Built, Tables, from_log10};
use crate::machine::segments::Segments;
use crate::text::BEGIN;
use crate::{JobContext, Result};

/// The least probability that is left to unlisted words. Less than this is within the rounding of a
/// sum of stored probabilities.
const LEAST_LEFT: f64 = 1e-9;

/// The probability of a word, or of several, after a context and after its shorter form.
#[derive(Clone, Copy, Default)]
pub(super) struct ProbabilityPair {
    pub full: f64,
    pub shorter: f64,
}

/// How one context divides its probability.
pub(super) struct ContextMass {
    /// That of each listed word.
    pub listed: Vec<ProbabilityPair>,
    /// What is left to all other words.
    pub left: ProbabilityPair,
}

impl ContextMass {
    /// `entries` are all the n-grams that continue `context`.
    pub fn of(tables: &Tables<'_>, context: &[u32], entries: &[Entry]) -> Self {
        let mut ngram = [context, &[0]].concat();
        let mut listed = Vec::with_capacity(entries.len());
        let mut left = ProbabilityPair {
            full: 1.0,
            shorter: 1.0,
        };
        for entry in entries {
            // <s> is never predicted, and a placeholder's word backs off as if it were not listed.
            if entry.word == BEGIN || entry.log10_probability.is_nan() {
                listed.push(ProbabilityPair::default());
                continue;
            }
            ngram[context.len()] = entry.word;
            let full = from_log10(entry.log10_probability);
            let shorter = tables.conditional(&ngram[1..]).probability();
            listed.push(ProbabilityPair { full, shorter });
            left.full -= full;
            left.shorter -= shorter;
        }
        left.full = left.full.max(LEAST_LEFT);
        left.shorter = left.shorter.max(LEAST_LEFT);
        Self { listed, left }
    }

    pub fn backoff(&self) -> f64 {
        self.left.full / self.left.shorter
    }
}

/// The backoff of the context in one slot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
struct SlotBackoff {
    slot: usize,
    log10_backoff: f32,
}

/// The tables of `assembly`, whose n-grams have their probabilities but no backoffs.
pub(super) fn normalized(assembly: Assembly<'_>, job: &JobContext) -> Result<Built> {
    let mut built = assembly.finish();

    job.stage("normalising", Some(built.ngrams[1..].iter().sum()));
    // Each order's backoffs rest on those of the orders below.
    for order in 2..=built.ngrams.len() {
        let backoffs = context_backoffs(&built.tables(), order, job)?;
        let contexts = &mut built.levels[order - 2].nodes;
        for backoff in backoffs.slices().flatten() {
            contexts[backoff.slot].log10_backoff = backoff.log10_backoff;
        }
    }
    Ok(built)
}

/// The backoffs of the contexts of the n-grams of `order`.
fn context_backoffs(
    tables: &Tables<'_>,
    order: usize,
    job: &JobContext,
) -> Result<Segments<SlotBackoff>> {
    let backoffs_of = |ngrams: Ngrams<Entry>| {
        job.advance(ngrams.len());
        let mut backoffs = Vec::new();
        for (words, entries) in ngrams.by_context() {
            if let Some(context) = tables.locate(words) {
                let backoff = ContextMass::of(tables, words, entries).backoff();
                backoffs.push(SlotBackoff {
                    slot: context.slot,
                    log10_backoff: backoff.log10() as f32,
                });
            }
        }
        backoffs
    };
    let mut backoffs = Segments::new(job.budget());
    tables.list(job, order, backoffs_of, |piece| {
        backoffs.extend_from_slice(&piece)
    })?;
    Ok(backoffs)
}
