//! The stored weights: a hash table of features, each with a row of one byte for each class.

use serde::{Deserialize, Serialize};

use crate::machine::vector::prefetch;
use crate::store::{Container, Section};
use crate::{Error, Result};

/// A code q stands for the weight q · |q| times this, so small weights get the finer steps.
pub(crate) const WEIGHT_UNIT: f32 = 1.0 / 256.0;
/// So many classes' codes fit in the slot itself.
const INLINE: usize = 4;
/// Set in a slot whose row has a code for every class.
const DENSE: u32 = 1 << 31;
/// Lets a full row be read eight codes at a time.
const PADDING: usize = 8;

/// A class and its code.
pub(crate) type Cell = (u16, i8);

pub(crate) fn encode(weight: f32) -> i8 {
    ((weight.abs() / WEIGHT_UNIT).sqrt().min(127.0) + 0.5).copysign(weight) as i8
}

/// In units of [`WEIGHT_UNIT`].
#[inline(always)]
pub(crate) fn decode(code: i8) -> f32 {
    f32::from(code) * f32::from(code).abs()
}

/// From its low bits up: the key's low 24 bits, the feature's rarity, and its row or where that starts.
/// Zero if empty.
pub(crate) type Slot = u64;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Shape {
    pub features: usize,
    /// One for each class, but only one in all for a choice between two.
    pub columns: usize,
    longest_probe: usize,
}

#[derive(Debug)]
pub(crate) struct StoredTable {
    pub shape: Shape,
    slots: Section<Slot>,
    rows: Section,
}

fn home(key: u64, slots: usize) -> usize {
    ((u128::from(key) * slots as u128) >> 64) as usize
}

impl StoredTable {
    /// Each feature is a key, a rarity and its cells. The first get their home slots.
    pub fn new<'a>(
        features: impl ExactSizeIterator<Item = (u64, u8, &'a [Cell])>,
        columns: usize,
        load: f64,
    ) -> Result<Self> {
        let mut shape = Shape {
            features: features.len(),
            columns,
            longest_probe: 0,
        };
        let (mut slots, mut rows) = (
            vec![0; (shape.features as f64 / load) as usize + 1],
            vec![0u8; 2],
        );
        for (key, rarity, cells) in features {
            let start = u32::try_from(rows.len())
                .ok()
                .filter(|&start| start < DENSE);
            let start = start.ok_or(Error::Limit {
                what: "bytes of weights",
                limit: DENSE.into(),
                remedy: "use --method multinomial",
            })?;
            let row = if columns <= INLINE {
                cells.iter().fold(0, |row, &(class, code)| {
                    row | u32::from(code as u8) << (8 * class)
                })
            } else if cells.is_empty() {
                0
            } else if 3 * cells.len() + 2 >= columns {
                rows.resize(rows.len() + columns, 0);
                cells.iter().for_each(|&(class, code)| {
                    rows[start as usize + usize::from(class)] = code as u8
                });
                start | DENSE
            } else {
                rows.extend((cells.len() as u16).to_le_bytes());
                rows.extend(
                    cells
                        .iter()
                        .flat_map(|&(class, code)| [class as u8, (class >> 8) as u8, code as u8]),
                );
                start
            };
            let mut probes = (home(key, slots.len())..slots.len()).chain(0..).zip(1..);
            let (at, probes) = probes.find(|&(at, _)| slots[at] == 0).unwrap_or_default();
            slots[at] = key & 0xFF_FFFF | u64::from(rarity) << 24 | u64::from(row) << 32;
            shape.longest_probe = shape.longest_probe.max(probes);
        }
        rows.extend([0; PADDING]);
        Ok(Self {
            shape,
            slots: Section::new(slots),
            rows: Section::new(rows),
        })
    }

    pub fn store(self, container: &mut Container) {
        container.describe("table", &self.shape);
        container.add("linear.slots", self.slots);
        container.add("linear.rows", self.rows);
    }

    pub fn load(container: &Container) -> Result<Self> {
        let (slots, rows) = (
            container.section("linear.slots")?,
            container.section("linear.rows")?,
        );
        let table = Self {
            shape: container.description("table")?,
            slots,
            rows,
        };
        if table.shape.longest_probe > table.slots.len() {
            Err(container.damaged("its table is inconsistent"))
        } else {
            Ok(table)
        }
    }

    pub fn view(&self) -> Table<'_> {
        Table {
            columns: self.shape.columns,
            longest_probe: self.shape.longest_probe,
            slots: &self.slots,
            rows: &self.rows,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    columns: usize,
    longest_probe: usize,
    slots: &'a [Slot],
    rows: &'a [u8],
}

impl Table<'_> {
    /// The length of a sum of features: the columns' weights and some padding, then the summed
    /// rarities, then the number of features.
    pub fn width(self) -> usize {
        2 + if self.columns <= INLINE {
            INLINE
        } else {
            self.columns.next_multiple_of(PADDING)
        }
    }

    /// Replaces each key by its slot, or 0, and starts loading the rows.
    #[inline(always)]
    pub fn find_all(self, keys: &mut [u64]) {
        for keys in keys.chunks_mut(256) {
            keys.iter()
                .for_each(|&key| prefetch(self.slots, home(key, self.slots.len())));
            for key in keys {
                *key = self.find(*key);
                if self.columns > INLINE {
                    prefetch(self.rows, ((*key >> 32) as u32 & !DENSE) as usize);
                }
            }
        }
    }

    #[inline(always)]
    fn find(self, key: u64) -> Slot {
        let mut at = home(key, self.slots.len());
        for _ in 0..self.longest_probe {
            let slot = self.slots[at];
            if ((slot ^ key) & 0xFF_FFFF == 0) | (slot == 0) {
                return slot;
            }
            at = if at + 1 == self.slots.len() {
                0
            } else {
                at + 1
            };
        }
        0
    }

    /// Adds features to a sum of [`width`](Self::width) values. An empty slot adds nothing.
    #[inline(always)]
    pub fn add(self, slots: &[Slot], sum: &mut [f32]) {
        let Some((weights, [rarities, known])) = sum.split_last_chunk_mut() else {
            return;
        };
        *rarities += slots.iter().map(|&slot| slot >> 24 & 0xFF).sum::<u64>() as f32;
        *known += slots.iter().filter(|&&slot| slot != 0).count() as f32;
        if let Ok(weights) = <&mut [f32; INLINE]>::try_from(&mut *weights) {
            let add = |sums: [f32; INLINE], slot: &Slot| {
                std::array::from_fn(|at| sums[at] + decode(slot.to_le_bytes()[4 + at] as i8))
            };
            *weights = slots.iter().fold(*weights, add);
            return;
        }
        for row in slots.iter().map(|&slot| (slot >> 32) as u32) {
            let bytes = self.rows.get((row & !DENSE) as usize..).unwrap_or_default();
            if row & DENSE != 0 {
                for (weights, codes) in weights
                    .as_chunks_mut::<PADDING>()
                    .0
                    .iter_mut()
                    .zip(bytes.as_chunks::<PADDING>().0)
                {
                    *weights = std::array::from_fn(|at| weights[at] + decode(codes[at] as i8));
                }
            } else if let Some((&cells, bytes)) = bytes.split_first_chunk() {
                for &[low, high, code] in bytes
                    .as_chunks()
                    .0
                    .iter()
                    .take(u16::from_le_bytes(cells).into())
                {
                    if let Some(weight) =
                        weights.get_mut(usize::from(u16::from_le_bytes([low, high])))
                    {
                        *weight += decode(code as i8);
                    }
                }
            }
        }
    }
}
