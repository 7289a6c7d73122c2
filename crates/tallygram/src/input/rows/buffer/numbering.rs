//! Each row's number among the data rows of its input. A bad row has one too, so that the numbers
//! of the others are what a user would count in the file.

use super::Rows;

/// What one block adds to the count, which only the blocks in their order can keep.
pub(crate) struct BlockTally {
    starts_input: bool,
    good_rows: usize,
    skipped_after: Vec<usize>,
}

impl Rows {
    pub fn tally(&self) -> BlockTally {
        BlockTally {
            starts_input: self.starts_input,
            good_rows: self.len(),
            skipped_after: self.skipped_after.clone(),
        }
    }
}

#[derive(Default)]
pub(crate) struct RowNumbering {
    /// How many rows of the present input the blocks so far had.
    rows_before: u64,
}

impl RowNumbering {
    /// The numbers, from 1, of the good rows of the next block.
    pub fn numbers(&mut self, block: BlockTally) -> impl Iterator<Item = u64> + use<> {
        let rows_before = if block.starts_input {
            0
        } else {
            self.rows_before
        };
        self.rows_before = rows_before + (block.good_rows + block.skipped_after.len()) as u64;
        (0..block.good_rows).map(move |row| {
            let skipped = block.skipped_after.partition_point(|&good| good <= row);
            rows_before + (row + skipped + 1) as u64
        })
    }
}
