//! A variant applied to one model's counts and settings: what a feature adds to a class's evidence.

use super::variant::{BayesVariant, LikelihoodFactor, SideCounts, Sides};
use crate::classify::data::classes::{Classes, UNIT};
use crate::classify::methods::counts::{CountCell, Counts};
use crate::classify::options::Balance;
use crate::classify::settings::ClassifierSettings;

/// How classes of unequal size are made to weigh the same.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Balancing {
    None,
    /// Each class's counts are scaled to an equal part of the whole.
    Classes,
    /// In a binary classifier, each side gets half of the weight.
    Sides,
}

impl Balancing {
    /// What each class's stored counts are multiplied by, before anything else.
    fn class_scales(self, classes: &Classes) -> Vec<f64> {
        let scale = |share: f64| match self {
            Self::Classes => 1.0 / (share * classes.len() as f64),
            Self::None | Self::Sides => 1.0,
        };
        classes
            .shares()
            .map(|share| scale(share) / UNIT as f64)
            .collect()
    }

    /// A side of this `size`, which has this `share` of the rows' weight.
    fn side(self, size: f64, share: f64) -> Side {
        let scale = if self == Self::Sides && share > 0.0 {
            0.5 / share
        } else {
            1.0
        };
        Side {
            scale,
            size: scale * size.max(0.0),
        }
    }
}

/// A class's rows, or all the others.
#[derive(Clone, Copy, Debug)]
struct Side {
    /// What its counts are multiplied by.
    scale: f64,
    /// What they are then out of.
    size: f64,
}

#[derive(Debug)]
struct ClassSides {
    class: Side,
    complement: Side,
}

#[derive(Debug)]
pub(super) struct Formula {
    variant: &'static BayesVariant,
    compared: Sides,
    balancing: Balancing,
    alpha: f64,
    features: f64,
    class_scales: Vec<f64>,
    sides: Vec<ClassSides>,
}

impl Formula {
    pub fn new(
        variant: &'static BayesVariant,
        counts: &Counts,
        settings: &ClassifierSettings,
    ) -> Self {
        let classes = &counts.classes;
        let is_one_vs_rest = settings.one_vs_rest || classes.multi_label;
        let balancing = match settings.balance {
            Balance::Weights if is_one_vs_rest => Balancing::Sides,
            Balance::Weights => Balancing::Classes,
            Balance::None | Balance::Undersample | Balance::Oversample => Balancing::None,
        };
        let class_scales = balancing.class_scales(classes);

        let stored_sizes = (variant.sizes)(counts);
        let mut sizes = stored_sizes.of_classes;
        for (size, scale) in sizes.iter_mut().zip(&class_scales) {
            *size *= scale;
        }
        let size_of_all = match balancing {
            Balancing::Classes => sizes.iter().sum(),
            Balancing::None | Balancing::Sides => stored_sizes.of_all_rows / UNIT as f64,
        };
        let sides = sizes
            .iter()
            .zip(classes.shares())
            .map(|(&size, share)| ClassSides {
                class: balancing.side(size, share),
                complement: balancing.side(size_of_all - size, 1.0 - share),
            });
        Self {
            variant,
            compared: if is_one_vs_rest {
                Sides::Both
            } else {
                variant.sides
            },
            balancing,
            alpha: settings.alpha,
            features: counts.features() as f64,
            class_scales,
            sides: sides.collect(),
        }
    }

    /// A feature's count in one class.
    pub fn count(&self, cell: &CountCell) -> f64 {
        cell.count as f64 * self.class_scales[cell.label as usize]
    }

    /// A feature's count in all rows, from its cells and its stored total. It is 0 where it does not
    /// matter, so that all features then have the same weights for a count of 0.
    pub fn total(&self, cells: &[CountCell], stored_total: u64) -> f64 {
        if self.compared == Sides::Class {
            0.0
        } else if self.balancing == Balancing::Classes {
            // The classes are scaled differently, so the stored total is of no use.
            cells.iter().map(|cell| self.count(cell)).sum()
        } else {
            stored_total as f64 / UNIT as f64
        }
    }

    /// What a class's counts are out of.
    pub fn size(&self, class: usize) -> f64 {
        let side = self.sides[class].class;
        side.size / side.scale
    }

    /// What one occurrence of a feature adds to a class's evidence.
    pub fn weight(&self, class: usize, count: f64, total: f64) -> f64 {
        self.ln_ratio(self.variant.occurrence, class, count, total)
    }

    pub fn weighs_absence(&self) -> bool {
        self.variant.absence.is_some()
    }

    /// What a feature adds by being absent. Where it is present, its weight takes that back.
    pub fn absence(&self, class: usize, count: f64, total: f64) -> f64 {
        match self.variant.absence {
            Some(absence) => self.ln_ratio(absence, class, count, total),
            None => 0.0,
        }
    }

    /// The logarithm of `factor` on the class's side, less that on the other, as far as each is compared.
    fn ln_ratio(&self, factor: LikelihoodFactor, class: usize, count: f64, total: f64) -> f64 {
        let sides = &self.sides[class];
        let in_class = || factor(self.counts_on(sides.class, count));
        let in_complement = || factor(self.counts_on(sides.complement, total - count));
        let ratio = match self.compared {
            Sides::Class => in_class(),
            Sides::Complement => 1.0 / in_complement(),
            Sides::Both => in_class() / in_complement(),
        };
        ratio.ln()
    }

    fn counts_on(&self, side: Side, count: f64) -> SideCounts {
        SideCounts {
            count: side.scale * count.max(0.0),
            size: side.size,
            alpha: self.alpha,
            features: self.features,
        }
    }
}
