//! The formulas of naive Bayes. Each variant compares a class's own rows, all other rows, or both.

use super::counts::{Cell, Counts};
use crate::classify::data::classes::UNIT;
use crate::classify::options::{Balance, Method};
use crate::classify::recipe::Recipe;

/// A class's rows, or all the others.
#[derive(Clone, Copy, Debug, Default)]
struct Side {
    /// What its counts are multiplied by.
    scale: f64,
    /// Its count of all features; for Bernoulli, of rows.
    size: f64,
}

#[derive(Debug)]
pub(crate) struct Formula {
    alpha: f64,
    features: f64,
    bernoulli: bool,
    uses_own: bool,
    uses_rest: bool,
    /// What each class's stored counts are multiplied by, before anything else.
    scales: Vec<f64>,
    /// Whether those differ, so that the stored totals are of no use.
    reweighted: bool,
    sides: Vec<[Side; 2]>,
}

impl Formula {
    pub fn new(counts: &Counts, recipe: &Recipe) -> Self {
        let (classes, balanced) = (&counts.classes, recipe.balance == Balance::Weights);
        let (binary, bernoulli) = (
            recipe.one_vs_rest || classes.multi_label,
            recipe.method == Method::Bernoulli,
        );
        let reweighted = balanced && !binary;
        let scale =
            |share: f64| if reweighted { 1.0 / (share * classes.len() as f64) } else { 1.0 } / UNIT as f64;
        let scales: Vec<f64> = classes.shares().map(scale).collect();
        let (sizes, all) = match bernoulli {
            true => (
                classes
                    .label_weights
                    .iter()
                    .map(|&weight| weight as f64)
                    .collect(),
                classes.weight as f64,
            ),
            false => (
                counts.by_class(),
                counts.totals.iter().map(|&total| total as f64).sum(),
            ),
        };
        let sizes: Vec<f64> = sizes
            .iter()
            .zip(&scales)
            .map(|(size, scale)| size * scale)
            .collect();
        let all = if reweighted {
            sizes.iter().sum()
        } else {
            all / UNIT as f64
        };
        // In a binary classifier, balancing gives each side half of the weight.
        let side = |size: f64, share: f64| {
            let scale = if balanced && binary && share > 0.0 {
                0.5 / share
            } else {
                1.0
            };
            Side {
                scale,
                size: scale * size.max(0.0),
            }
        };
        Self {
            alpha: recipe.alpha,
            features: counts.features() as f64,
            bernoulli,
            uses_own: binary || recipe.method != Method::Complement,
            uses_rest: binary || recipe.method == Method::Complement,
            sides: sizes
                .iter()
                .zip(classes.shares())
                .map(|(&size, share)| [side(size, share), side(all - size, 1.0 - share)])
                .collect(),
            scales,
            reweighted,
        }
    }

    pub fn count(&self, cell: &Cell) -> f64 {
        cell.count as f64 * self.scales[cell.label as usize]
    }

    /// A feature's count in all rows, from its cells and its stored total; 0 where that does not matter.
    pub fn total(&self, cells: &[Cell], stored: u64) -> f64 {
        match self.reweighted {
            _ if !self.uses_rest => 0.0,
            true => cells.iter().map(|cell| self.count(cell)).sum(),
            false => stored as f64 / UNIT as f64,
        }
    }

    /// What a class's counts are out of.
    pub fn size(&self, class: usize) -> f64 {
        self.sides[class][0].size / self.sides[class][0].scale
    }

    /// The logarithm of `of` on the class's own side, less that on the other.
    fn compare(&self, class: usize, count: f64, total: f64, of: impl Fn(f64, f64) -> f64) -> f64 {
        let value = |is_used: bool, side: Side, count: f64| {
            if is_used {
                of(side.scale * count.max(0.0), side.size)
            } else {
                1.0
            }
        };
        let [own, rest] = self.sides[class];
        (value(self.uses_own, own, count) / value(self.uses_rest, rest, total - count)).ln()
    }

    /// What one occurrence of a feature adds to a class's score.
    pub fn weight(&self, class: usize, count: f64, total: f64) -> f64 {
        self.compare(class, count, total, |count, size| {
            (count + self.alpha)
                / if self.bernoulli {
                    (size - count).max(0.0) + self.alpha
                } else {
                    size + self.alpha * self.features
                }
        })
    }

    /// What a feature adds for Bernoulli by being absent. Its weight takes that back.
    pub fn absence(&self, class: usize, count: f64, total: f64) -> f64 {
        self.compare(class, count, total, |count, size| {
            ((size - count).max(0.0) + self.alpha) / (size + 2.0 * self.alpha)
        })
    }
}
