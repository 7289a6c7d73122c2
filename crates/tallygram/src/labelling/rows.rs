//! All rows of a dataset in memory, with or without labels.

use crate::input::{Columns, Dataset, Labels, Role, RowNumbering, RowRequest, Rows};
use crate::{JobContext, Result};

/// What is needed of each row: its text and its labels.
pub(super) fn request(remembered: Option<&Columns>, multi_label: bool) -> RowRequest<'_> {
    RowRequest {
        documents: true,
        multi_label,
        ..RowRequest::new(&[Role::Text, Role::Label], remembered)
    }
}

pub(super) struct HeldRows {
    /// An input without rows has one too, which shows its columns.
    pub blocks: Vec<Rows>,
    pub columns: Columns,
}

#[derive(Clone, Copy)]
pub(super) struct HeldRow<'a> {
    pub block: &'a Rows,
    /// Its place in the block.
    pub index: usize,
    /// Its place among the data rows of its file, counted from 1.
    pub number: u64,
}

impl HeldRows {
    pub fn read(dataset: &Dataset, request: RowRequest<'_>, job: &JobContext) -> Result<Self> {
        let mut blocks = Vec::new();
        let take = |(): &mut (), rows: &mut Rows| Ok(std::mem::take(rows));
        let keep = |rows| {
            blocks.push(rows);
            Ok(())
        };
        let (_, columns) = dataset.read_mut(job, request, |_| (), take, keep)?;
        Ok(Self { blocks, columns })
    }

    pub fn rows(&self) -> Vec<HeldRow<'_>> {
        let mut rows = Vec::new();
        let mut numbering = RowNumbering::default();
        for block in &self.blocks {
            for (index, number) in numbering.numbers(block.tally()).enumerate() {
                rows.push(HeldRow {
                    block,
                    index,
                    number,
                });
            }
        }
        rows
    }
}

impl<'a> HeldRow<'a> {
    pub fn file(self) -> &'a str {
        self.block.file()
    }

    pub fn text(self) -> &'a str {
        self.block.text(self.index)
    }

    pub fn has_text(self) -> bool {
        !self.text().trim().is_empty()
    }

    /// `None` if it has not been labelled.
    pub fn labels(self) -> Option<Labels<'a>> {
        if !self.block.has_label_column() {
            return None;
        }
        self.block.labels(self.index, 0)
    }

    /// Whether a classifier can learn from it.
    pub fn is_example(self) -> bool {
        self.has_text() && self.labels().is_some()
    }
}
