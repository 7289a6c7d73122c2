//! The test on new texts: rows that have no twin among those that their model was trained on.

use super::folds::{FoldKind, Folds, Split};
use super::tester::{Tester, Verdict};
use crate::{JobContext, Result};

/// Fewer new texts than this tell too little, and a second run makes more.
const LEAST_NEW_TEXTS: usize = 50;

pub(super) struct NewTextTest<'a> {
    tester: &'a Tester<'a>,
    folds: &'a Folds,
    /// Those of the second run, if there is one, which keep twins together.
    twin_folds: Option<Folds>,
    /// One for each tested row of each [`split`](Self::split) in turn.
    pub verdicts: Vec<Verdict>,
}

impl<'a> NewTextTest<'a> {
    /// `verdicts` are those on the new texts among the `tested_rows` of `folds`. `None` if there is no
    /// way to test a new text, as where all rows are twins of one another.
    pub fn new(
        tester: &'a Tester<'a>,
        folds: &'a Folds,
        verdicts: Vec<Verdict>,
        tested_rows: usize,
        job: &JobContext,
    ) -> Result<Option<Self>> {
        let mut test = Self {
            tester,
            folds,
            twin_folds: None,
            verdicts,
        };
        if test.verdicts.len() >= LEAST_NEW_TEXTS.min(tested_rows) {
            return Ok(Some(test));
        }
        let twin_folds =
            Folds::by_group(tester.rows, tester.twin_of, folds.count.max(2), tester.seed);
        test.twin_folds = Some(twin_folds);
        test.verdicts.clear();
        job.stage("validating on new texts", Some(test.splits() as u64));
        for index in 0..test.splits() {
            let Some(verdicts) = tester.test(&test.split(index), job)? else {
                return Ok(None);
            };
            test.verdicts.extend(verdicts);
            job.advance(1);
        }
        Ok(Some(test))
    }

    pub fn is_second_run(&self) -> bool {
        self.twin_folds.is_some()
    }

    pub fn splits(&self) -> usize {
        match &self.twin_folds {
            Some(twin_folds) if self.folds.kind == FoldKind::Random => twin_folds.count,
            _ => self.folds.count,
        }
    }

    /// No row that it tests has a twin that it trains on.
    pub fn split(&self, index: usize) -> Split {
        if let Some(twin_folds) = &self.twin_folds
            && self.folds.kind == FoldKind::Random
        {
            return twin_folds.split(index);
        }
        let twin_of = self.tester.twin_of;
        let mut split = self.folds.split(index);
        if let Some(twin_folds) = &self.twin_folds {
            // Groups and periods must hold, so each model does without the twins of some of its tests.
            let mut is_withheld = vec![false; twin_of.len()];
            for &row in &split.tested {
                is_withheld[twin_of[row] as usize] = twin_folds.fold_of[row] == index;
            }
            for (is_trained_on, &twin) in split.is_trained_on.iter_mut().zip(twin_of) {
                *is_trained_on &= !is_withheld[twin as usize];
            }
        }
        let is_trained = split.trained_groups(twin_of);
        split
            .tested
            .retain(|&row| !is_trained[twin_of[row] as usize]);
        split
    }
}
