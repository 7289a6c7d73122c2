//! Which counted features tell the classes apart best.

use super::counts::{Cell, Counts};
use crate::classify::data::classes::UNIT;
use crate::classify::features::extras::shown;
use crate::classify::methods::engine::STRONGEST;
use crate::text::{ABSENT, Interner};

impl Counts {
    /// Each cell with its count, and the log ratio of its feature's frequency in its class and in the others.
    fn ratios(&self) -> impl Iterator<Item = (&Cell, f64, f64)> {
        let (by_class, totals) = (self.by_class(), &*self.totals);
        let (all, size) = (
            totals.iter().map(|&total| total as f64).sum::<f64>(),
            totals.len() as f64,
        );
        let frequency = move |count: f64, of: f64| {
            (count / UNIT as f64 + 0.5) / (of.max(0.0) / UNIT as f64 + 0.5 * size)
        };
        self.cells.iter().map(move |cell| {
            let (count, own) = (cell.count as f64, by_class[cell.label as usize]);
            let ratio = frequency(count, own)
                / frequency(totals[cell.feature as usize] as f64 - count, all - own);
            (cell, count / UNIT as f64, ratio.ln())
        })
    }

    pub(crate) fn strongest(&self) -> Vec<Vec<String>> {
        let mut classes = vec![Vec::new(); self.classes.len()];
        for (cell, count, ratio) in self.ratios().filter(|&(_, _, ratio)| ratio > 0.0) {
            classes[cell.label as usize].push((ratio * count.ln_1p(), cell.feature));
        }
        let best = |mut features: Vec<(f64, u32)>| {
            features.sort_by(|a, b| b.0.total_cmp(&a.0));
            features
                .iter()
                .take(STRONGEST)
                .map(|&(_, feature)| shown(self.words.view().spelling(feature)))
                .collect()
        };
        classes.into_iter().map(best).collect()
    }

    /// All features, by falling squared evidence over the training rows.
    pub fn by_strength(&self) -> Vec<u32> {
        let mut strength = vec![0.0; self.features()];
        self.ratios().for_each(|(cell, count, ratio)| {
            strength[cell.feature as usize] += count * ratio.max(0.0).powi(2)
        });
        let mut ranked: Vec<u32> = (0..self.features() as u32).collect();
        ranked.sort_by(|&a, &b| strength[b as usize].total_cmp(&strength[a as usize]));
        ranked
    }

    /// The counts that there would be if the texts had only these features.
    pub fn only(&self, features: &[u32]) -> Self {
        let (mut kept, mut numbers) = (features.to_vec(), vec![ABSENT; self.features()]);
        kept.sort_unstable();
        (0..)
            .zip(&kept)
            .for_each(|(new, &old)| numbers[old as usize] = new);
        let cells = self.cells.iter().map(|cell| Cell {
            feature: numbers[cell.feature as usize],
            ..*cell
        });
        let (words, totals) = (self.words.view(), &*self.totals);
        let names = Interner::stored(kept.iter().map(|&feature| words.spelling(feature)));
        let totals = kept
            .iter()
            .map(|&feature| totals[feature as usize])
            .collect();
        Self::new(
            self.classes.clone(),
            names.view(),
            cells.filter(|cell| cell.feature != ABSENT).collect(),
            totals,
        )
    }
}
