//! Sets the backoffs that make every context's probabilities sum to 1.

use crate::lm::layout::assemble::assemble;
use crate::lm::layout::blocks::Built;
use crate::lm::layout::level::Entry;
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::{Tables, from_log10};
use crate::text::BEGIN;
use crate::{JobContext, Result};

/// Less than this is within the rounding of a sum of stored probabilities.
const NOTHING: f64 = 1e-9;

/// One context's listed words.
pub(crate) struct Continuations {
    /// Each word's probability, and that after the shorter context.
    pub probabilities: Vec<(f64, f64)>,
    /// What each of the two leaves to all other words.
    pub left: (f64, f64),
}

impl Tables<'_> {
    pub(crate) fn continuations(&self, context: &[u32], entries: &[Entry]) -> Continuations {
        let mut ngram = [context, &[0]].concat();
        let both = |entry: &Entry| {
            ngram[context.len()] = entry.word;
            match entry.word == BEGIN || entry.log10_probability.is_nan() {
                true => (0.0, 0.0),
                false => (
                    from_log10(entry.log10_probability),
                    self.conditional(&ngram[1..]).probability(),
                ),
            }
        };
        let probabilities: Vec<_> = entries.iter().map(both).collect();
        let left = probabilities
            .iter()
            .fold((1.0, 1.0), |left, word| (left.0 - word.0, left.1 - word.1));
        Continuations {
            probabilities,
            left: (left.0.max(NOTHING), left.1.max(NOTHING)),
        }
    }
}

/// The tables of `lists`, which have their probabilities but no backoffs.
pub(crate) fn assemble_normalized(lists: Vec<Ngrams>, job: &JobContext) -> Result<Built> {
    let mut built = assemble(lists, job)?;
    job.stage("normalising", Some(built.ngrams[1..].iter().sum()));
    // Each order's backoffs rest on those of the orders below.
    for order in 2..=built.ngrams.len() {
        let (tables, mut backoffs) = (built.tables(), Vec::new());
        let backoff = |(context, entries): (&[u32], &[Entry])| {
            let (own, shorter) = tables.continuations(context, entries).left;
            Some((tables.locate(context)?.slot, (own / shorter).log10() as f32))
        };
        let work = |ngrams: Ngrams<Entry>| {
            job.advance(ngrams.len());
            ngrams.by_context().filter_map(backoff).collect::<Vec<_>>()
        };
        tables.list(job, order, work, |part| {
            backoffs.extend(part);
            Ok(())
        })?;
        let contexts = &mut built.nodes[order - 2];
        backoffs
            .into_iter()
            .for_each(|(slot, backoff)| contexts[slot as usize].log10_backoff = backoff);
    }
    Ok(built)
}
