//! How often each feature occurs in each class.

use bytemuck::{Pod, Zeroable};

use crate::Result;
use crate::classify::data::classes::Classes;
use crate::classify::features::extras::shown;
use crate::store::{Container, Section, StoredWords};
use crate::text::Vocabulary;

/// The weighted count of a feature in the rows with a label.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Cell {
    pub feature: u32,
    pub label: u32,
    pub count: u64,
}

impl Cell {
    pub fn place(&self) -> u64 {
        u64::from(self.feature) << 32 | u64::from(self.label)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Counts {
    pub classes: Classes,
    /// By falling total, and then by their bytes.
    pub(crate) words: StoredWords,
    /// Sorted by feature and label, without zeros.
    pub(crate) cells: Section<Cell>,
    /// Each feature's count in all rows. With several labels to a row, or none, this is not the sum
    /// of its cells.
    pub(crate) totals: Section<u64>,
}

impl Counts {
    pub(crate) fn new(
        classes: Classes,
        features: Vocabulary<'_>,
        cells: Vec<Cell>,
        totals: Vec<u64>,
    ) -> Self {
        Self {
            classes,
            words: StoredWords::new(features),
            cells: Section::new(cells),
            totals: Section::new(totals),
        }
    }

    pub fn features(&self) -> usize {
        self.totals.len()
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.words.view().iter().map(shown).collect()
    }

    /// Each feature's cells, in the order of the features' numbers.
    pub(crate) fn rows(&self) -> impl Iterator<Item = &[Cell]> {
        let mut rest = &*self.cells;
        (0..self.features() as u32).map(move |feature| {
            let own;
            (own, rest) = rest.split_at(
                rest.iter()
                    .take_while(|cell| cell.feature == feature)
                    .count(),
            );
            own
        })
    }

    /// Each class's count of all features.
    pub(crate) fn by_class(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.classes.len()];
        self.cells
            .iter()
            .for_each(|cell| sums[cell.label as usize] += cell.count as f64);
        sums
    }

    pub fn store(self, container: &mut Container) {
        self.words.store(true, container);
        container.add("counts.cells", self.cells);
        container.add("counts.totals", self.totals);
    }

    pub fn load(container: &Container, classes: Classes) -> Result<Self> {
        let (cells, totals) = (
            container.section("counts.cells")?,
            container.section("counts.totals")?,
        );
        let counts = Self {
            classes,
            words: StoredWords::load(container)?,
            cells,
            totals,
        };
        let totals = &*counts.totals;
        let fits = |cell: &Cell| {
            (cell.label as usize) < counts.classes.len()
                && totals
                    .get(cell.feature as usize)
                    .is_some_and(|&total| cell.count <= total)
        };
        let sorted = counts.cells.is_sorted_by(|a, b| a.place() < b.place());
        if totals.len() != counts.words.view().len() || !sorted || !counts.cells.iter().all(fits) {
            return Err(container.damaged("its counts are inconsistent"));
        }
        Ok(counts)
    }
}
