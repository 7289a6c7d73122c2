//! The raw counts of a count-based classifier, which are all that its file holds.

use bytemuck::{Pod, Zeroable};

use crate::Result;
use crate::store::{Container, Section};

/// How often a feature occurs in the rows with a label.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Cell {
    pub feature: u32,
    pub label: u32,
    pub count: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Counts {
    /// Sorted by feature and label, without zeros.
    pub cells: Section<Cell>,
    /// How often each feature occurs in all rows. With several labels to a row, or none, this is
    /// not the sum of its cells.
    pub totals: Section<u64>,
}

impl Counts {
    pub fn new(cells: Vec<Cell>, totals: Vec<u64>) -> Self {
        Self { cells: Section::new(cells), totals: Section::new(totals) }
    }

    pub fn store(&self, container: &mut Container) {
        container.add("counts.cells", self.cells.clone());
        container.add("counts.totals", self.totals.clone());
    }

    pub fn load(container: &Container, features: usize, labels: usize) -> Result<Self> {
        let counts =
            Self { cells: container.section("counts.cells")?, totals: container.section("counts.totals")? };
        let totals = &*counts.totals;
        let fits = |cell: &Cell| {
            (cell.label as usize) < labels
                && totals.get(cell.feature as usize).is_some_and(|&total| cell.count <= total)
        };
        let sorted = counts.cells.is_sorted_by(|a, b| (a.feature, a.label) < (b.feature, b.label));
        if totals.len() != features || !sorted || !counts.cells.iter().all(fits) {
            return Err(container.damaged("its counts are inconsistent"));
        }
        Ok(counts)
    }
}
