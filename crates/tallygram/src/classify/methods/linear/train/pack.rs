//! Lays features and their weights out as the table that a model stores.

use super::matrix::MatrixFeature;
use crate::classify::methods::linear::table::{
    CODES_PER_READ, DENSE, EMPTY_SLOT, FeatureSlot, INLINE_COLUMNS, WeightTable, feature_slot,
    home_slot, next_slot,
};
use crate::classify::methods::linear::weights::CodedWeight;
use crate::store::Section;
use crate::store::schema::linear::StoredTableShape;
use crate::{Error, Result};

/// The offset of a sparse row without weights. An empty slot points there too, and so adds nothing.
const EMPTY_ROW: u32 = 0;
/// A sparse row starts with a count of so many bytes.
const SPARSE_COUNT_BYTES: usize = 2;
/// Each of its weights takes so many.
const SPARSE_WEIGHT_BYTES: usize = 3;

pub(super) struct WeightTableBuilder {
    shape: StoredTableShape,
    slots: Vec<FeatureSlot>,
    rows: Vec<u8>,
}

impl WeightTableBuilder {
    /// For so many `features`, which will fill the share `load` of the slots.
    pub fn new(features: usize, columns: usize, load: f64) -> Self {
        Self {
            shape: StoredTableShape {
                features,
                columns,
                longest_probe: 0,
            },
            slots: vec![EMPTY_SLOT; (features as f64 / load) as usize + 1],
            rows: vec![0; SPARSE_COUNT_BYTES],
        }
    }

    /// The features that are added first get their home slots.
    pub fn add(&mut self, feature: &MatrixFeature, weights: &[CodedWeight]) -> Result<()> {
        let row = self.add_row(weights)?;
        let mut at = home_slot(feature.key, self.slots.len());
        let mut probes = 1;
        while self.slots[at] != EMPTY_SLOT {
            at = next_slot(at, self.slots.len());
            probes += 1;
        }
        self.slots[at] = feature_slot(feature.key, feature.rarity, row);
        self.shape.longest_probe = self.shape.longest_probe.max(probes);
        Ok(())
    }

    /// Stores a row in its shortest form, and returns what its slot holds of it.
    fn add_row(&mut self, weights: &[CodedWeight]) -> Result<u32> {
        let columns = self.shape.columns;
        let start = self.rows.len();
        if start >= DENSE as usize {
            return Err(Error::Limit {
                what: "bytes of weights",
                limit: DENSE.into(),
                remedy: "use --method multinomial",
            });
        }
        if columns <= INLINE_COLUMNS {
            let mut codes = [0; INLINE_COLUMNS];
            write_by_column(weights, &mut codes);
            return Ok(u32::from_le_bytes(codes));
        }
        if weights.is_empty() {
            return Ok(EMPTY_ROW);
        }
        if SPARSE_COUNT_BYTES + SPARSE_WEIGHT_BYTES * weights.len() >= columns {
            self.rows.resize(start + columns, 0);
            write_by_column(weights, &mut self.rows[start..]);
            return Ok(start as u32 | DENSE);
        }
        self.rows.extend((weights.len() as u16).to_le_bytes());
        for weight in weights {
            self.rows.extend(weight.column.to_le_bytes());
            self.rows.push(weight.code as u8);
        }
        Ok(start as u32)
    }

    pub fn finish(mut self) -> WeightTable {
        self.rows.extend([0; CODES_PER_READ]);
        WeightTable {
            shape: self.shape,
            slots: Section::new(self.slots),
            rows: Section::new(self.rows),
        }
    }
}

fn write_by_column(weights: &[CodedWeight], codes: &mut [u8]) {
    for weight in weights {
        codes[usize::from(weight.column)] = weight.code as u8;
    }
}
