//! Seeded choices among rows: folds, and the balancing of classes.

use super::examples::Selection;
use crate::classify::options::Balance;
use crate::random::Random;
use crate::{JobContext, Result};

/// With fewer rows than this, held-out rows would only show noise.
const LEAST_ROWS: usize = 50;
const WANTED_ROWS: usize = 2000;
/// The most scores kept for held-out rows, over all classes.
const MOST_SCORES: usize = 1 << 23;

impl Selection<'_> {
    /// The rows of each class in random order. A row with several labels goes with its rarest, and
    /// those with none come first.
    fn strata(&self, seed: u64) -> Vec<Vec<usize>> {
        let mut strata = vec![Vec::new(); self.classes.len() + 1];
        for row in 0..self.len() {
            strata[self
                .labels(row)
                .iter()
                .max()
                .map_or(0, |&label| label as usize + 1)]
            .push(row);
        }
        let mut random = Random::new(seed);
        strata.iter_mut().for_each(|rows| random.shuffle(rows));
        strata.retain(|rows| !rows.is_empty());
        strata
    }

    /// Each row's fold. Every class is spread evenly.
    pub fn folds(&self, folds: usize, seed: u64) -> Vec<usize> {
        let mut fold_of = vec![0; self.len()];
        self.strata(seed)
            .concat()
            .into_iter()
            .enumerate()
            .for_each(|(turn, row)| fold_of[row] = turn % folds);
        fold_of
    }

    /// The rows that each round of choosing settings holds out: as many of five folds as it takes to
    /// have enough, or one smaller fold of large data. None if there are too few.
    pub fn held_out(&self, seed: u64, job: &JobContext) -> Vec<Vec<usize>> {
        let most = (MOST_SCORES / self.classes.len()).clamp(500, 5000);
        let folds = self.len().div_ceil(most).max(5);
        let mut held = vec![
            Vec::new();
            (WANTED_ROWS.min(most) * folds)
                .div_ceil(self.len())
                .min(folds)
        ];
        let (strata, mut lone) = (self.strata(seed), 0);
        // Without its only row a class could not be learned at all.
        let usable = strata.iter().filter(|rows| {
            let is_usable = rows.len() > 1 || self.classes.multi_label;
            lone += usize::from(!is_usable);
            is_usable
        });
        let usable: Vec<usize> = usable.flatten().copied().collect();
        if usable.len() < LEAST_ROWS {
            job.note("there are too few rows to choose settings on, so fixed ones are used, and the probabilities are rough");
            return Vec::new();
        } else if lone > 0 {
            job.note(format!("too few rows to test on: {lone} of the classes have only one, and settings are chosen on the others"));
        }
        for (turn, row) in usable.into_iter().enumerate() {
            held.get_mut(turn % folds)
                .into_iter()
                .for_each(|rows| rows.push(row));
        }
        held
    }

    pub fn resampled(&self, balance: Balance, seed: u64) -> Result<Self> {
        let strata = self.strata(!seed);
        let size = match balance {
            Balance::Undersample => strata.iter().map(Vec::len).min(),
            Balance::Oversample => strata.iter().map(Vec::len).max(),
            Balance::None | Balance::Weights => return self.select(|_| 1),
        };
        let mut copies = vec![0; self.len()];
        for rows in &strata {
            rows.iter()
                .cycle()
                .take(size.unwrap_or(0))
                .for_each(|&row| copies[row] += 1);
        }
        self.select(|row| copies[row])
    }

    /// Each row's weight, with a mean of 1.
    pub fn relative_weights(&self, balance: Balance) -> Vec<f32> {
        let is_balanced = balance == Balance::Weights && !self.classes.multi_label;
        let class = |row: usize| {
            if is_balanced {
                self.classes.label_weights[self.labels(row)[0] as usize] as f64
            } else {
                1.0
            }
        };
        let weights: Vec<f64> = (0..self.len())
            .map(|row| self.weight(row) as f64 / class(row))
            .collect();
        let mean = weights.iter().sum::<f64>() / self.len() as f64;
        weights
            .iter()
            .map(|weight| (weight / mean) as f32)
            .collect()
    }
}
