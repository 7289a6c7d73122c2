//! The learning curve: the test on new texts again, with an eighth, a quarter and half of the
//! training rows.

use super::new_texts::NewTextTest;
use super::tester::{Tester, Verdict, accuracy_of};
use crate::evaluate::figures::{LearningCurve, LearningPoint};
use crate::{JobContext, Result};

/// The rows are dealt into so many parts, and the smaller models learn from the first few.
const PARTS: usize = 8;
const USED_PARTS: [usize; 3] = [1, 2, 4];

/// `None` if the rows are too few for two points.
pub(super) fn learning_curve(
    tester: &Tester<'_>,
    test: &NewTextTest<'_>,
    job: &JobContext,
) -> Result<Option<LearningCurve>> {
    // Twins come and go together, since a further copy of a text teaches little. The seed is another
    // so that the parts have nothing to do with the folds.
    let seed = tester.seed.wrapping_add(1);
    let part_of = tester.rows.grouped_folds(tester.twin_of, PARTS, seed);
    let training_rows = |parts: usize| {
        let mut rows = 0;
        for index in 0..test.splits() {
            let uses = test.split(index).is_trained_on.into_iter().zip(&part_of);
            rows += uses
                .filter(|&(is_trained_on, &part)| is_trained_on && part < parts)
                .count();
        }
        (rows as f64 / test.splits() as f64).round() as u64
    };
    let point = |parts: usize, verdicts: &[Verdict]| LearningPoint {
        training_rows: training_rows(parts),
        accuracy: accuracy_of(verdicts).unwrap_or(0.0),
    };

    job.stage(
        "measuring the learning curve",
        Some((USED_PARTS.len() * test.splits()) as u64),
    );
    let mut points = Vec::new();
    let mut last_verdicts = Vec::new();
    for parts in USED_PARTS {
        if let Some(verdicts) = test_with(tester, test, |row| part_of[row] < parts, job)? {
            points.push(point(parts, &verdicts));
            last_verdicts = verdicts;
        }
    }
    let whole = point(PARTS, &test.verdicts);
    let Some(before) = points
        .last()
        .filter(|before| before.training_rows < whole.training_rows)
    else {
        return Ok(None);
    };
    let last_gain = whole.accuracy - before.accuracy;
    points.push(whole);
    Ok(Some(LearningCurve {
        points,
        last_gain,
        standard_error: standard_error(&last_verdicts, &test.verdicts, tester.twin_of),
    }))
}

/// The verdicts of `test`, if only the training rows for which `is_used` holds are learned from.
fn test_with(
    tester: &Tester<'_>,
    test: &NewTextTest<'_>,
    is_used: impl Fn(usize) -> bool,
    job: &JobContext,
) -> Result<Option<Vec<Verdict>>> {
    let mut all_verdicts = Vec::new();
    for index in 0..test.splits() {
        let mut split = test.split(index);
        for (row, is_trained_on) in split.is_trained_on.iter_mut().enumerate() {
            *is_trained_on &= is_used(row);
        }
        let Some(verdicts) = tester.test(&split, job)? else {
            return Ok(None);
        };
        all_verdicts.extend(verdicts);
        job.advance(1);
    }
    Ok(Some(all_verdicts))
}

/// That of the difference between the accuracies of two tests on the same rows. Twins are right or
/// wrong together, so each group of them is one observation. One more changed row is assumed, lest a
/// few rows that all stay as they were seem to be proof.
fn standard_error(before: &[Verdict], after: &[Verdict], twin_of: &[u32]) -> f64 {
    let mut changes = vec![0.0; twin_of.len()];
    for (before, after) in before.iter().zip(after) {
        changes[twin_of[after.row] as usize] +=
            f64::from(after.is_right) - f64::from(before.is_right);
    }
    let squares: f64 = changes.iter().map(|change| change * change).sum();
    (squares + 1.0).sqrt() / after.len() as f64
}
