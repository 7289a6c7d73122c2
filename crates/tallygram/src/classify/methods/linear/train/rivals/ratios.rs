//! One class's scales, as `bayes` defines them, in time that grows only with the class's own features.
//!
//! A feature that the class lacks has the ratio r = a + s, where a depends on the feature alone and s
//! on the class alone. So the sum of r² over all features follows from the sums of 1, a and a², and
//! need only be put right for the features that the class has.

use crate::classify::methods::linear::train::bayes::{CountTotals, ratio, squared_scale};
use crate::classify::methods::linear::train::problem::{LinearProblem, TrainingRows};

/// What the ratios need to know of a feature, in one place.
#[derive(Clone, Copy)]
struct FeatureFacts {
    total: f32,
    /// Its ratio in a class that lacks it, without the class's part.
    absent_ratio: f32,
    /// What it counts for in the mean.
    mass: f32,
    rarity: u8,
}

pub(super) struct Ratios {
    features: Vec<FeatureFacts>,
    /// The sums of mass times 1, a and a².
    moments: [f64; 3],
    totals: CountTotals<1>,
}

pub(super) struct ClassScales<'a> {
    ratios: &'a Ratios,
    pub totals: CountTotals<1>,
    /// The s of the class.
    shift: f32,
    inverse_mean: f32,
}

impl Ratios {
    pub fn new(problem: &LinearProblem<'_>, training: &TrainingRows) -> Self {
        let mut features = Vec::with_capacity(training.sums.len());
        let mut moments = [0.0; 3];
        for (feature, sums) in problem.matrix.features.iter().zip(&training.sums) {
            let facts = FeatureFacts {
                total: sums.weighted_count,
                absent_ratio: ratio(0.0, sums.weighted_count, 1.0),
                mass: sums.squares * f32::from(feature.rarity),
                rarity: feature.rarity,
            };
            let mut term = f64::from(facts.mass);
            for moment in &mut moments {
                *moment += term;
                term *= f64::from(facts.absent_ratio);
            }
            features.push(facts);
        }
        Self {
            features,
            moments,
            totals: CountTotals::of_all(training),
        }
    }

    /// For a class that has these `counts` of these `features`.
    pub fn of_class(&self, features: &[u32], counts: &[f32]) -> ClassScales<'_> {
        let mut totals = self.totals;
        totals.of_column = [counts.iter().sum()];
        let size_ratio = totals.size_ratio(0);
        let shift = ratio(0.0, 0.0, size_ratio);

        let [masses, firsts, seconds] = self.moments;
        let s = f64::from(shift);
        let mut squares = seconds + 2.0 * s * firsts + s * s * masses;
        for (&feature, &count) in features.iter().zip(counts) {
            let facts = self.features[feature as usize];
            let present = ratio(count, facts.total, size_ratio);
            let absent = facts.absent_ratio + shift;
            squares += f64::from(facts.mass * (present * present - absent * absent));
        }
        ClassScales {
            ratios: self,
            totals,
            shift,
            inverse_mean: if squares > 0.0 {
                (masses / squares) as f32
            } else {
                0.0
            },
        }
    }
}

impl ClassScales<'_> {
    /// The squared scale of a feature that the class has `count` times.
    #[inline(always)]
    pub fn squared(&self, feature: u32, count: f32) -> f32 {
        let facts = self.ratios.features[feature as usize];
        let ratio = if count > 0.0 {
            ratio(count, facts.total, self.totals.size_ratio(0))
        } else {
            facts.absent_ratio + self.shift
        };
        squared_scale(facts.rarity, ratio * ratio * self.inverse_mean)
    }
}
