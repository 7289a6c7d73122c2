//! The training rows as sparse vectors.

use rayon::prelude::*;

use crate::classify::features::keys::{BLOCKS, block_scales};
use crate::text::ABSENT;

const COUNT_BITS: u32 = 10;
/// The most features. Past it, the rarest are dropped.
pub(crate) const FEATURE_LIMIT: usize = 1 << (32 - COUNT_BITS);

/// A feature's number, and how often a row has it.
#[derive(Clone, Copy)]
pub(crate) struct Entry(u32);

impl Entry {
    #[inline(always)]
    pub fn feature(self) -> usize {
        (self.0 >> COUNT_BITS) as usize
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0 & ((1 << COUNT_BITS) - 1)
    }

    /// The count again. A load fills a vector faster than a conversion does.
    #[inline(always)]
    pub fn value(self) -> f32 {
        static VALUES: [f32; 1 << COUNT_BITS] = {
            let (mut values, mut count) = ([0.0; 1 << COUNT_BITS], 0);
            while count < values.len() {
                values[count] = count as f32;
                count += 1;
            }
            values
        };
        VALUES[self.count() as usize]
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Feature {
    pub key: u64,
    pub documents: u32,
    pub rarity: u8,
    /// Its number among all that were met, the rare ones too.
    pub origin: u32,
}

pub(crate) struct Row {
    entries: Box<[Entry]>,
    /// Each block's number of entries, and its scale.
    blocks: [(u32, f32); BLOCKS],
}

impl Row {
    /// `block` hands each of a block's features to its argument, with its count. `rarities` are the features'.
    #[inline(always)]
    pub fn new(
        rarities: &[u8],
        buffer: &mut Vec<Entry>,
        mut block: impl FnMut(usize, &mut Vec<(u32, u32)>),
        pairs: &mut Vec<(u32, u32)>,
    ) -> Self {
        buffer.clear();
        let (mut lengths, mut sums) = ([0; BLOCKS], [0.0; BLOCKS]);
        for index in 0..BLOCKS {
            pairs.clear();
            block(index, pairs);
            let (start, mut sum) = (buffer.len(), 0);
            let known = pairs.iter().filter(|&&(feature, _)| feature != ABSENT);
            buffer.extend(known.map(|&(feature, count)| {
                let count = count.min((1 << COUNT_BITS) - 1);
                sum += u64::from(count * u32::from(rarities[feature as usize]));
                Entry(feature << COUNT_BITS | count)
            }));
            (lengths[index], sums[index]) = ((buffer.len() - start) as u32, sum as f32);
        }
        let scales = block_scales(sums);
        Self {
            entries: buffer[..].into(),
            blocks: std::array::from_fn(|index| (lengths[index], scales[index])),
        }
    }

    #[inline(always)]
    pub fn blocks(&self) -> [(&[Entry], f32); BLOCKS] {
        let mut rest = &*self.entries;
        self.blocks
            .map(|(length, scale)| (rest.split_off(..length as usize).unwrap_or_default(), scale))
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The sum of its scaled counts.
    pub fn mass(&self) -> f32 {
        self.blocks()
            .iter()
            .map(|(entries, scale)| {
                scale
                    * entries
                        .iter()
                        .map(|entry| entry.count() as f32)
                        .sum::<f32>()
            })
            .sum()
    }
}

/// Features are numbered by falling number of documents, so the busy ones share the cache.
pub(crate) struct Matrix {
    pub features: Vec<Feature>,
    pub rows: Vec<Row>,
    /// The fewest documents that a feature is in.
    pub least_documents: u32,
}

impl Matrix {
    /// Copies of `rows` in which each feature has the number that `numbers` gives, or is dropped.
    fn renumbered(
        &self,
        rows: &[usize],
        features: &[Feature],
        numbers: impl Fn(usize) -> u32 + Sync,
    ) -> Vec<Row> {
        let rarities: Vec<u8> = features.iter().map(|feature| feature.rarity).collect();
        let copy = |(buffer, pairs): &mut (Vec<_>, Vec<_>), &row: &usize| {
            let blocks = self.rows[row].blocks();
            let block = |index: usize, pairs: &mut Vec<_>| {
                pairs.extend(
                    blocks[index]
                        .0
                        .iter()
                        .map(|entry| (numbers(entry.feature()), entry.count())),
                )
            };
            Row::new(&rarities, buffer, block, pairs)
        };
        rows.par_iter().map_init(Default::default, copy).collect()
    }

    /// `rows` as new texts would be: without the features that only their own presence let in.
    pub fn as_unseen(&self, rows: &[usize]) -> Vec<Row> {
        let known = self
            .features
            .partition_point(|feature| feature.documents > self.least_documents);
        self.renumbered(rows, &self.features, |feature| {
            if feature < known {
                feature as u32
            } else {
                ABSENT
            }
        })
    }

    /// Drops all features but `kept`, which are sorted.
    pub fn keep(&mut self, kept: &[u32]) {
        let mut numbers = vec![ABSENT; self.features.len()];
        (0..)
            .zip(kept)
            .for_each(|(new, &old)| numbers[old as usize] = new);
        self.features = kept
            .iter()
            .map(|&feature| self.features[feature as usize])
            .collect();
        self.rows = self.renumbered(
            &Vec::from_iter(0..self.rows.len()),
            &self.features,
            |feature| numbers[feature],
        );
    }
}
