//! A stored linear model, opened.

use super::table::{WeightTable, known_features};
use super::weights::{WEIGHT_UNIT, binary_factor, column_count, is_binary};
use crate::Result;
use crate::classify::data::classes::Classes;
use crate::classify::features::keys::FeatureScheme;
use crate::classify::settings::ClassifierSettings;
use crate::store::Container;
use crate::store::schema::linear::StoredLinear;

#[derive(Debug)]
pub(crate) struct Linear {
    pub(super) scheme: FeatureScheme,
    pub(super) table: WeightTable,
    /// For each class, the names of the words and phrases that speak most for it.
    pub(super) strongest: Vec<Vec<String>>,
    /// What every known feature adds to each column.
    per_feature: Vec<f32>,
    is_binary: bool,
}

impl Linear {
    pub fn load(
        container: &Container,
        settings: &ClassifierSettings,
        classes: &Classes,
    ) -> Result<Self> {
        let table = WeightTable::load(container)?;
        let stored: StoredLinear = container.metadata(StoredLinear::KEY)?;
        let columns = column_count(classes);
        if table.shape.columns != columns || stored.per_feature.len() != columns {
            return Err(container.damaged("its sections do not fit together"));
        }
        Ok(Self {
            scheme: FeatureScheme::new(settings)?,
            table,
            strongest: stored.strongest,
            per_feature: stored.per_feature,
            is_binary: is_binary(classes),
        })
    }

    /// What a sum of one block's features gives a class, before the block is scaled.
    #[inline(always)]
    pub(super) fn evidence(&self, sum: &[f32], class: usize) -> f64 {
        if self.is_binary {
            f64::from(binary_factor(class) * self.column_value(sum, 0))
        } else {
            f64::from(self.column_value(sum, class))
        }
    }

    #[inline(always)]
    fn column_value(&self, sum: &[f32], column: usize) -> f32 {
        sum[column] * WEIGHT_UNIT + known_features(sum) * self.per_feature[column]
    }
}
