//! The counts, as a sparse matrix of features and classes.

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use crate::classify::data::classes::Classes;
use crate::classify::features::extras::shown;
use crate::store::{Container, Section, StoredWords};
use crate::text::Vocabulary;
use crate::{Error, Result};

const CELLS_SECTION: &str = "counts.cells";
const TOTALS_SECTION: &str = "counts.totals";

/// The weighted count of a feature in the rows with a label, in millionths.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct CountCell {
    pub feature: u32,
    pub label: u32,
    pub count: u64,
}

impl CountCell {
    /// A key that sorts by feature and then by label.
    fn place(&self) -> u64 {
        u64::from(self.feature) << 32 | u64::from(self.label)
    }
}

/// Sorts cells and adds up those in one place. A count that is to be subtracted has wrapped around.
pub(super) fn summed(mut cells: Vec<CountCell>) -> Vec<CountCell> {
    cells.par_sort_unstable_by_key(CountCell::place);
    cells.dedup_by(|next, kept| {
        let is_same_place = next.place() == kept.place();
        if is_same_place {
            kept.count = kept.count.wrapping_add(next.count);
        }
        is_same_place
    });
    cells
}

/// The error for a model, so named, whose counts no rows could have given.
pub(crate) fn inconsistent_counts(name: &str) -> Error {
    Error::damaged(name, "its counts are inconsistent")
}

#[derive(Clone, Debug)]
pub(crate) struct Counts {
    pub classes: Classes,
    /// The features, by falling total and then by their bytes. A feature's number is its place here.
    pub spellings: StoredWords,
    /// Sorted by feature and label, without zeros.
    pub cells: Section<CountCell>,
    /// Each feature's count in all rows. With several labels to a row, or none, this is not the sum
    /// of its cells.
    pub totals: Section<u64>,
}

impl Counts {
    pub(super) fn new(
        classes: Classes,
        spellings: Vocabulary<'_>,
        cells: Vec<CountCell>,
        totals: Vec<u64>,
    ) -> Self {
        Self {
            classes,
            spellings: StoredWords::new(spellings),
            cells: Section::new(cells),
            totals: Section::new(totals),
        }
    }

    /// How many features there are.
    pub fn features(&self) -> usize {
        self.totals.len()
    }

    /// The features as people are shown them.
    pub fn names(&self) -> Vec<String> {
        self.spellings.view().iter().map(shown).collect()
    }

    /// Each feature's cells, in the order of the features' numbers.
    pub fn cells_by_feature(&self) -> impl Iterator<Item = &[CountCell]> {
        let mut later_cells = &*self.cells;
        (0..self.features() as u32).map(move |feature| {
            let leading = later_cells
                .iter()
                .take_while(|cell| cell.feature == feature);
            let (cells, rest) = later_cells.split_at(leading.count());
            later_cells = rest;
            cells
        })
    }

    pub fn cells_of(&self, feature: u32) -> &[CountCell] {
        let start = self.cells.partition_point(|cell| cell.feature < feature);
        let end = self.cells.partition_point(|cell| cell.feature <= feature);
        &self.cells[start..end]
    }

    /// Each class's count of all features, in millionths.
    pub fn class_totals(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.classes.len()];
        for cell in self.cells.iter() {
            sums[cell.label as usize] += cell.count as f64;
        }
        sums
    }

    /// The count of all features in all rows, in millionths.
    pub fn grand_total(&self) -> f64 {
        self.totals.iter().map(|&total| total as f64).sum()
    }

    pub fn store(self, container: &mut Container) {
        self.spellings.store(true, container);
        container.add(CELLS_SECTION, self.cells);
        container.add(TOTALS_SECTION, self.totals);
    }

    pub fn load(container: &Container, classes: Classes) -> Result<Self> {
        let counts = Self {
            classes,
            cells: container.section(CELLS_SECTION)?,
            totals: container.section(TOTALS_SECTION)?,
            spellings: StoredWords::load(container)?,
        };
        if !counts.is_sound() {
            return Err(inconsistent_counts(&container.name));
        }
        Ok(counts)
    }

    fn is_sound(&self) -> bool {
        let totals = &*self.totals;
        let fits = |cell: &CountCell| {
            let total = totals.get(cell.feature as usize);
            (cell.label as usize) < self.classes.len()
                && total.is_some_and(|&total| cell.count <= total)
        };
        totals.len() == self.spellings.view().len()
            && self.cells.is_sorted_by(|a, b| a.place() < b.place())
            && self.cells.iter().all(fits)
    }
}
