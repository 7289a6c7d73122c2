//! The outcome of training, from which a model of any size can be cut.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};

use super::matrix::Feature;
use super::table::{Cell, StoredTable, decode};
use crate::Result;
use crate::classify::calibrate::head::Calibration;
use crate::store::Container;

/// What a model stores beside its table.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// What every known feature adds to each column.
    pub per_feature: Vec<f32>,
    pub strongest: Vec<Vec<String>>,
    /// The cost that selection chose; for the record only.
    pub cost: f32,
}

pub(crate) struct Learned {
    pub calibration: Calibration,
    pub(crate) summary: Summary,
    pub(crate) features: Vec<Feature>,
    /// Where each feature's cells start, and the last one's end.
    pub(crate) starts: Vec<usize>,
    pub(crate) cells: Vec<Cell>,
    /// Whether room matters more than speed.
    pub(crate) is_tight: bool,
    pub(crate) ranked: OnceCell<Vec<u32>>,
}

impl Learned {
    pub fn len(&self) -> usize {
        self.features.len()
    }

    pub(crate) fn cells(&self, feature: usize) -> &[Cell] {
        &self.cells[self.starts[feature]..self.starts[feature + 1]]
    }

    /// The `most` features that move the training rows' scores most, in the order of their numbers.
    pub(crate) fn strongest(&self, most: usize) -> Vec<u32> {
        if most >= self.len() {
            return (0..self.len() as u32).collect();
        }
        let ranked = self.ranked.get_or_init(|| {
            let squares = |feature: usize| {
                self.cells(feature)
                    .iter()
                    .map(|&(_, code)| decode(code).powi(2))
                    .sum::<f32>()
            };
            let strengths: Vec<f32> = (0..self.len())
                .map(|feature| squares(feature) * (self.features[feature].documents as f32).sqrt())
                .collect();
            let mut ranked: Vec<u32> = (0..self.len() as u32).collect();
            ranked.sort_by(|&a, &b| strengths[b as usize].total_cmp(&strengths[a as usize]));
            ranked
        });
        let mut kept = ranked[..most].to_vec();
        kept.sort_unstable();
        kept
    }

    pub fn store(&self, most: usize, container: &mut Container) -> Result<()> {
        let feature = |number: u32| {
            (
                self.features[number as usize].key,
                self.features[number as usize].rarity,
                self.cells(number as usize),
            )
        };
        let load = if self.is_tight { 0.8 } else { 0.5 };
        StoredTable::new(
            self.strongest(most).into_iter().map(feature),
            self.summary.per_feature.len(),
            load,
        )?
        .store(container);
        container.describe("linear", &self.summary);
        Ok(())
    }
}
