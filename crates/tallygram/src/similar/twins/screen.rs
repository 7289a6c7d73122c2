//! A quick test that rules out most texts which have no twin, so that few need a closer look.

use super::words::FoldedText;
use crate::similar::shingles::fill_shingles;
use crate::{JobContext, Result};

/// Runs of so many words are seldom repeated by chance.
const RUN_WORDS: usize = 4;
/// The same where each character counts as a word.
const RUN_CHARACTERS: usize = 6;
/// A twin has at least one run that occurs elsewhere. Beyond so many runs, which may all be spoilt
/// by the slots of a template, it has the share that follows.
const SPOILT_RUNS: usize = 16;
const LEAST_REPEATED_SHARE: f64 = 0.4;

/// With so many places for each run, fewer than one in eight is taken for repeated by mistake.
const PLACES_PER_RUN: usize = 8;
const TEXTS_PER_TASK: usize = 1024;

/// Two bits for each place: whether a run has fallen on it, and whether another has.
struct RunFilter {
    cells: Vec<[u32; 2]>,
}

impl RunFilter {
    fn new(runs: usize) -> Self {
        let cells = runs * PLACES_PER_RUN / u32::BITS as usize + 1;
        Self {
            cells: vec![[0; 2]; cells],
        }
    }

    /// A run's cell, and its bit there.
    #[inline(always)]
    fn place(&self, run: u64) -> (usize, u32) {
        let cell = (u128::from(run) * self.cells.len() as u128) >> u64::BITS;
        (cell as usize, 1 << ((run >> 16) as u32 % u32::BITS))
    }

    fn add(&mut self, runs: &[u64]) {
        for &run in runs {
            let (cell, bit) = self.place(run);
            let [seen, repeated] = &mut self.cells[cell];
            *repeated |= *seen & bit;
            *seen |= bit;
        }
    }

    fn count_repeated(&self, runs: &[u64]) -> usize {
        let is_repeated = |&&run: &&u64| {
            let (cell, bit) = self.place(run);
            let [_, repeated] = self.cells[cell];
            repeated & bit != 0
        };
        runs.iter().filter(is_repeated).count()
    }
}

fn fill_runs(text: &FoldedText<'_>, runs: &mut Vec<u64>) {
    let length = if text.is_of_characters {
        RUN_CHARACTERS
    } else {
        RUN_WORDS
    };
    fill_shingles(text.words, length, runs);
}

/// For each of `texts`, whether enough of it occurs elsewhere for it to have a twin.
pub(super) fn may_have_twins(texts: &[FoldedText<'_>], job: &JobContext) -> Result<Vec<bool>> {
    let mut filter = RunFilter::new(texts.iter().map(|text| text.words.len()).sum());
    let mut runs = Vec::new();
    for text in texts {
        job.check_cancelled()?;
        fill_runs(text, &mut runs);
        filter.add(&runs);
    }
    let screen = |runs: &mut Vec<u64>, texts: &[FoldedText<'_>]| {
        let mut passes = Vec::with_capacity(texts.len());
        for text in texts {
            fill_runs(text, runs);
            let needed = LEAST_REPEATED_SHARE * runs.len().saturating_sub(SPOILT_RUNS) as f64;
            passes.push(filter.count_repeated(runs) as f64 > needed);
        }
        passes
    };
    let (passes, _) = job.map(texts.chunks(TEXTS_PER_TASK), Vec::new, screen)?;
    Ok(passes.concat())
}
