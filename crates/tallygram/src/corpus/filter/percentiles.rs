//! Turns percentile bounds into thresholds, with a pass over the rows for each condition that has any.

use super::condition::{Condition, ConditionScorer};
use super::reading::FilterReading;
use crate::input::{Dataset, Rows};
use crate::machine::budget::GrowingBuffer;
use crate::{Error, JobContext, Result};

/// Fails if `conditions` need more readings than `dataset` allows.
pub(super) fn check_repeatable(dataset: &Dataset, conditions: &[Condition]) -> Result<()> {
    if dataset.is_repeatable() || !conditions.iter().any(Condition::needs_scores) {
        return Ok(());
    }
    Err(Error::Setting(format!(
        "a percentile needs the rows twice, and {} is a pipe; save it to a file, or give the bounds as numbers",
        dataset.name()
    )))
}

/// The same `conditions`, with a threshold for every bound.
pub(super) fn with_thresholds(
    dataset: &Dataset,
    conditions: &[Condition],
    reading: &FilterReading,
    job: &JobContext,
) -> Result<Vec<Condition>> {
    let mut settled = conditions.to_vec();
    for last in 0..settled.len() {
        if settled[last].needs_scores() {
            let mut scores = last_scores(dataset, &settled[..=last], reading, job)?;
            settled[last].set_thresholds(&mut scores);
        }
    }
    Ok(settled)
}

/// The scores by the last of `conditions`, of the rows that pass all others.
fn last_scores(
    dataset: &Dataset,
    conditions: &[Condition],
    reading: &FilterReading,
    job: &JobContext,
) -> Result<GrowingBuffer<f64>> {
    let conditions: Vec<Condition> = conditions.iter().map(Condition::unreported).collect();
    let start = |_| conditions.iter().map(Condition::scorer).collect();
    let work = |scorers: &mut Vec<ConditionScorer<'_>>, rows: &Rows| {
        let last = conditions.len() - 1;
        let mut remaining: Vec<usize> = (0..rows.len()).collect();
        for (index, condition) in conditions[..last].iter().enumerate() {
            let view = reading.view_of_condition[index];
            let mut scores = scorers[index].scores(rows, view, &remaining).into_iter();
            remaining.retain(|_| scores.next().is_some_and(|score| condition.passes(score)));
        }
        Ok(scorers[last].scores(rows, reading.view_of_condition[last], &remaining))
    };
    let mut all_scores = GrowingBuffer::new(job.budget());
    let keep = |scores: Vec<f64>| all_scores.extend_from_slice(&scores);
    dataset.read(&job.progress_only(), reading.request(), start, work, keep)?;
    Ok(all_scores)
}
