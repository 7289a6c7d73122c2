//! The outcome of training, from which a model of any size can be cut.

use std::cell::OnceCell;

use super::fit::WeightRows;
use super::matrix::MatrixFeature;
use super::pack::WeightTableBuilder;
use crate::Result;
use crate::classify::calibrate::head::Calibration;
use crate::classify::methods::linear::held_out::HeldOutLessons;
use crate::classify::methods::linear::weights::decode;
use crate::store::Container;
use crate::store::schema::linear::StoredLinear;

/// The share of the table's slots that are filled, so that few lookups take a second probe.
const FAST_LOAD: f64 = 0.5;
/// The same where room matters more than speed.
const TIGHT_LOAD: f64 = 0.8;

pub(crate) struct Learned {
    pub calibration: Calibration,
    pub(super) metadata: StoredLinear,
    pub(super) lessons: HeldOutLessons,
    pub(super) features: Vec<MatrixFeature>,
    pub(super) weights: WeightRows,
    pub(super) has_size_limit: bool,
    /// The features' numbers, the one with the most influence first. Only a cut needs them.
    pub(super) by_influence: OnceCell<Vec<u32>>,
}

impl Learned {
    /// How many features it has.
    pub fn len(&self) -> usize {
        self.features.len()
    }

    /// Adds the model with its `most` influential features to `container`.
    pub fn store(&self, most: usize, container: &mut Container) -> Result<()> {
        let kept = self.most_influential(most);
        let columns = self.metadata.per_feature.len();
        let load = if self.has_size_limit {
            TIGHT_LOAD
        } else {
            FAST_LOAD
        };
        let mut table = WeightTableBuilder::new(kept.len(), columns, load);
        for feature in kept {
            let feature = feature as usize;
            table.add(&self.features[feature], self.weights.of(feature))?;
        }
        table.finish().store(container);
        container.set_metadata(StoredLinear::KEY, &self.metadata);
        self.lessons.store(container);
        Ok(())
    }

    /// The numbers of the `most` features with the most influence, sorted.
    pub(super) fn most_influential(&self, most: usize) -> Vec<u32> {
        if most >= self.len() {
            return (0..self.len() as u32).collect();
        }
        let ranked = self.by_influence.get_or_init(|| self.rank_by_influence());
        let mut kept = ranked[..most].to_vec();
        kept.sort_unstable();
        kept
    }

    fn rank_by_influence(&self) -> Vec<u32> {
        let influences = (0..self.len()).map(|feature| self.influence(feature));
        let influences: Vec<f32> = influences.collect();
        let mut ranked: Vec<u32> = (0..self.len() as u32).collect();
        ranked.sort_by(|&a, &b| influences[b as usize].total_cmp(&influences[a as usize]));
        ranked
    }

    /// How much a feature moves the training rows' scores.
    fn influence(&self, feature: usize) -> f32 {
        let weights = self.weights.of(feature).iter();
        let squares: f32 = weights.map(|weight| decode(weight.code).powi(2)).sum();
        squares * (self.features[feature].documents as f32).sqrt()
    }
}
