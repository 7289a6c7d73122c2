//! Rows by feature: an inverted index.

use crate::classify::methods::linear::train::matrix::SparseRow;

/// A row that has a feature, by its place among the indexed ones.
#[derive(Clone, Copy, Default)]
pub(crate) struct Posting {
    pub row: u32,
    pub value: f32,
}

pub(crate) struct Postings {
    postings: Vec<Posting>,
    /// Where each feature's start, and the last one's end.
    starts: Vec<usize>,
}

impl Postings {
    pub(in crate::classify::methods::linear::train) fn new<'r>(
        rows: impl Iterator<Item = &'r SparseRow> + Clone,
        feature_count: usize,
    ) -> Self {
        // Each feature's start lies one place too far on until its postings have been written.
        let mut starts = vec![0; feature_count + 2];
        for entry in rows.clone().flat_map(SparseRow::entries) {
            starts[entry.feature() + 2] += 1;
        }
        for feature in 1..starts.len() {
            starts[feature] += starts[feature - 1];
        }
        let mut postings = vec![Posting::default(); starts[feature_count + 1]];
        for (row, vector) in (0..).zip(rows) {
            vector.for_each_value(|feature, value| {
                postings[starts[feature + 1]] = Posting { row, value };
                starts[feature + 1] += 1;
            });
        }
        Self { postings, starts }
    }

    #[inline(always)]
    pub fn of(&self, feature: u32) -> &[Posting] {
        let feature = feature as usize;
        &self.postings[self.starts[feature]..self.starts[feature + 1]]
    }
}
