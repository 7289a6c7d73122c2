//! Which counted features tell the classes apart best.

use super::cells::{CountCell, Counts};
use crate::classify::data::classes::UNIT;
use crate::classify::features::extras::shown;
use crate::classify::methods::engine::STRONGEST;
use crate::text::{ABSENT, Interner};

/// What is added to every count, so that a feature which only one class has gets a finite ratio.
const PSEUDOCOUNT: f64 = 0.5;

/// How much more frequent a feature is in one class than in the others.
struct Contrast {
    feature: u32,
    class: usize,
    count: f64,
    ln_ratio: f64,
}

impl Contrast {
    /// The ratio alone would favour features that are too rare to matter.
    fn strength(&self) -> f64 {
        self.ln_ratio * self.count.ln_1p()
    }
}

impl Counts {
    /// One for each cell.
    fn contrasts(&self) -> impl Iterator<Item = Contrast> {
        let class_totals = self.class_totals();
        let grand_total = self.grand_total();
        let totals = &*self.totals;
        let pseudocounts = PSEUDOCOUNT * totals.len() as f64;
        let frequency = move |count: f64, out_of: f64| {
            (count / UNIT as f64 + PSEUDOCOUNT) / (out_of.max(0.0) / UNIT as f64 + pseudocounts)
        };
        self.cells.iter().map(move |cell| {
            let class = cell.label as usize;
            let count = cell.count as f64;
            let count_elsewhere = totals[cell.feature as usize] as f64 - count;
            let inside = frequency(count, class_totals[class]);
            let outside = frequency(count_elsewhere, grand_total - class_totals[class]);
            Contrast {
                feature: cell.feature,
                class,
                count: count / UNIT as f64,
                ln_ratio: (inside / outside).ln(),
            }
        })
    }

    /// For each class, the names of the features that speak most for it.
    pub fn strongest(&self) -> Vec<Vec<String>> {
        let mut candidates_by_class = vec![Vec::new(); self.classes.len()];
        for contrast in self.contrasts() {
            if contrast.ln_ratio > 0.0 {
                candidates_by_class[contrast.class].push((contrast.strength(), contrast.feature));
            }
        }
        let spellings = self.spellings.view();
        let mut names = Vec::new();
        for mut candidates in candidates_by_class {
            candidates.sort_by(|(a, _), (b, _)| b.total_cmp(a));
            let best = candidates.iter().take(STRONGEST);
            names.push(
                best.map(|&(_, feature)| shown(spellings.spelling(feature)))
                    .collect(),
            );
        }
        names
    }

    /// All features, by falling squared evidence over the training rows.
    pub fn by_strength(&self) -> Vec<u32> {
        let mut strengths = vec![0.0; self.features()];
        for contrast in self.contrasts() {
            let evidence = contrast.ln_ratio.max(0.0);
            strengths[contrast.feature as usize] += contrast.count * evidence.powi(2);
        }
        let mut ranked: Vec<u32> = (0..self.features() as u32).collect();
        ranked.sort_by(|&a, &b| strengths[b as usize].total_cmp(&strengths[a as usize]));
        ranked
    }

    /// The counts that there would be if the texts had only these features.
    pub fn only(&self, features: &[u32]) -> Self {
        let mut kept = features.to_vec();
        kept.sort_unstable();
        let mut new_numbers = vec![ABSENT; self.features()];
        for (new, &old) in kept.iter().enumerate() {
            new_numbers[old as usize] = new as u32;
        }

        let mut cells = Vec::new();
        for &cell in self.cells.iter() {
            let feature = new_numbers[cell.feature as usize];
            if feature != ABSENT {
                cells.push(CountCell { feature, ..cell });
            }
        }
        let all_spellings = self.spellings.view();
        let all_totals = &*self.totals;
        let spellings =
            Interner::stored(kept.iter().map(|&feature| all_spellings.spelling(feature)));
        let totals = kept.iter().map(|&feature| all_totals[feature as usize]);
        Self::new(
            self.classes.clone(),
            spellings.view(),
            cells,
            totals.collect(),
        )
    }
}
