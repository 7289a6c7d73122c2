//! The rows that training holds out, to choose its settings and fit its probabilities on.
//!
//! Twins are held out together, or a model would be judged on texts that it has as good as seen, and
//! become too sure of new ones. But templates may say little of one another, and a model that is judged
//! on new texts alone would then learn to distrust even those that it knows. So a few twins are held
//! out once more, without the rest of their group.

use super::examples::Selection;
use super::sampling::deal_strata;
use crate::similar::twin_groups;
use crate::{JobContext, Result};

/// With fewer rows than this, held-out rows would only show noise.
const LEAST_ROWS: usize = 50;
/// The same for groups of twins. With fewer, the rows are held out one by one.
const LEAST_GROUPS: usize = 30;
/// Further folds are held out until they have so many rows together.
const WANTED_ROWS: usize = 2000;
/// No more than a fifth of the rows is held out at a time.
const LEAST_FOLDS: usize = 5;
/// The most scores kept for held-out rows, over all classes. It sets a limit to the rows of a fold,
/// which is kept between the next two.
const MOST_SCORES: usize = 1 << 23;
const LOWEST_FOLD_LIMIT: usize = 500;
const HIGHEST_FOLD_LIMIT: usize = 5000;

/// A fold that is at its limit has room for at least so many groups.
const LEAST_GROUPS_IN_FULL_FOLD: usize = 10;
/// One twin in so many is also held out without its group.
const TWINS_PER_FAMILIAR_ROW: usize = 10;

impl Selection<'_> {
    /// For each row, the first of its twins.
    pub fn twins(&self, job: &JobContext) -> Result<Vec<u32>> {
        let texts = Vec::from_iter((0..self.len()).map(|row| self.document(row).text));
        twin_groups(&texts, job)
    }

    /// The rows that each round of choosing settings holds out: as many of five folds as it takes to
    /// have enough, or one smaller fold of large data. None if there are too few.
    pub fn held_out(&self, seed: u64, job: &JobContext) -> Result<Vec<Vec<usize>>> {
        let strata = self.testable_strata(seed, job);
        if strata.is_empty() {
            return Ok(Vec::new());
        }
        let fold_limit =
            (MOST_SCORES / self.classes.len()).clamp(LOWEST_FOLD_LIMIT, HIGHEST_FOLD_LIMIT);
        let folds = self.len().div_ceil(fold_limit).max(LEAST_FOLDS);
        let wanted_rows = WANTED_ROWS.min(fold_limit);
        let rounds = (wanted_rows * folds).div_ceil(self.len()).min(folds);

        let largest_group = (self.len() / folds).min(fold_limit / LEAST_GROUPS_IN_FULL_FOLD);
        let group_of = self.inseparable_groups(&strata, largest_group, job)?;
        let sizes = group_sizes(&group_of);
        let fold_of = deal_strata(&strata, &group_of, folds);

        let mut held_out = vec![Vec::new(); rounds];
        let mut hold_out = |row: usize, fold: usize| {
            if let Some(rows) = held_out.get_mut(fold) {
                rows.push(row);
            }
        };
        let mut twins: usize = 0;
        for row in strata.into_iter().flatten() {
            hold_out(row, fold_of[row]);
            if sizes[group_of[row] as usize] > 1 {
                twins += 1;
                if twins.is_multiple_of(TWINS_PER_FAMILIAR_ROW) {
                    let step = 1 + (twins / TWINS_PER_FAMILIAR_ROW) % (folds - 1);
                    hold_out(row, (fold_of[row] + step) % folds);
                }
            }
        }
        Ok(held_out)
    }

    /// The rows that may be held out, by class. None if there are too few.
    fn testable_strata(&self, seed: u64, job: &JobContext) -> Vec<Vec<usize>> {
        let mut strata = self.strata(seed);
        let all_strata = strata.len();
        // Without its only row a class could not be learned at all.
        strata.retain(|rows| rows.len() > 1 || self.classes.multi_label);
        if strata.iter().map(Vec::len).sum::<usize>() < LEAST_ROWS {
            job.note(
                "there are too few rows to choose settings on, so fixed ones are used, and the \
                 probabilities are rough",
            );
            return Vec::new();
        }
        let lone_classes = all_strata - strata.len();
        if lone_classes > 0 {
            job.note(format!(
                "too few rows to test on: {lone_classes} of the classes have only one, and \
                 settings are chosen on the others"
            ));
        }
        strata
    }

    /// For each row, the first of those that it is held out with. These are its twins, unless they
    /// are more than `largest_group`, or all that a class has.
    fn inseparable_groups(
        &self,
        strata: &[Vec<usize>],
        largest_group: usize,
        job: &JobContext,
    ) -> Result<Vec<u32>> {
        let mut group_of = self.twins(job)?;
        let sizes = group_sizes(&group_of);
        if sizes.iter().filter(|&&rows| rows > 0).count() < LEAST_GROUPS {
            job.note(
                "nearly all rows are twins of a few texts, so the probabilities may be too high \
                 for texts unlike those",
            );
            return Ok((0..self.len() as u32).collect());
        }
        let mut is_split = Vec::from_iter(sizes.iter().map(|&rows| rows > largest_group));
        for rows in strata.iter().filter(|rows| rows.len() > 1) {
            let group = group_of[rows[0]];
            is_split[group as usize] |= rows.iter().all(|&row| group_of[row] == group);
        }
        for (row, group) in (0..).zip(&mut group_of) {
            if is_split[*group as usize] {
                *group = row;
            }
        }
        Ok(group_of)
    }
}

/// How many rows have each number in `group_of`.
fn group_sizes(group_of: &[u32]) -> Vec<usize> {
    let mut sizes = vec![0; group_of.len()];
    for &group in group_of {
        sizes[group as usize] += 1;
    }
    sizes
}
