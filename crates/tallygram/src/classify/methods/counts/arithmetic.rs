//! Sums and differences of counts, in the very form that counting their rows would give.

use super::cells::{CountCell, Counts, summed};
use crate::classify::data::classes::{Classes, TOO_HEAVY};
use crate::input::LabelSet;
use crate::text::{Interner, merge};
use crate::{Error, ErrorKind, Result};

impl Counts {
    pub fn sum(parts: &[Self]) -> Result<Self> {
        let mut sum = RunningSum::new();
        for part in parts {
            sum.take_in(part, Sign::Plus)?;
        }
        sum.finish()
    }

    /// It fails if `part` has anything that these counts lack.
    pub fn minus(&self, part: &Self) -> Result<Self> {
        let mut sum = RunningSum::new();
        sum.take_in(self, Sign::Plus)?;
        sum.take_in(part, Sign::Minus)?;
        sum.finish()
    }
}

fn not_a_part() -> Error {
    Error::refused(
        ErrorKind::Mismatch,
        "these counts are not a part of the model's",
    )
}

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Plus,
    Minus,
}

impl Sign {
    fn apply(self, amount: u64, sum: &mut u64) -> Result<()> {
        *sum = match self {
            Self::Plus => sum.checked_add(amount).ok_or(TOO_HEAVY)?,
            Self::Minus => sum.checked_sub(amount).ok_or_else(not_a_part)?,
        };
        Ok(())
    }

    /// Applies each of `amounts` to the one of `sums` that `places` names.
    fn apply_each(self, amounts: &[u64], places: &[u32], sums: &mut [u64]) -> Result<()> {
        for (&amount, &place) in amounts.iter().zip(places) {
            self.apply(amount, &mut sums[place as usize])?;
        }
        Ok(())
    }

    /// What has the same effect in a wrapping sum.
    fn wrapped(self, amount: u64) -> u64 {
        match self {
            Self::Plus => amount,
            Self::Minus => amount.wrapping_neg(),
        }
    }
}

/// Counts whose labels and features are numbered as they first came.
struct RunningSum {
    labels: LabelSet,
    /// All but their labels, which are added last.
    classes: Classes,
    spellings: Interner,
    totals: Vec<u64>,
    /// Those of all parts, not yet added up.
    cells: Vec<CountCell>,
}

impl RunningSum {
    fn new() -> Self {
        Self {
            labels: LabelSet::default(),
            classes: Classes::default(),
            spellings: Interner::new(&[]),
            totals: Vec::new(),
            cells: Vec::new(),
        }
    }

    fn take_in(&mut self, part: &Counts, sign: Sign) -> Result<()> {
        let label_numbers = self.take_in_classes(&part.classes, sign)?;
        let feature_numbers = self.spellings.absorb(part.spellings.view())?;
        self.totals.resize(self.spellings.len(), 0);
        sign.apply_each(&part.totals, &feature_numbers, &mut self.totals)?;
        self.cells.extend(part.cells.iter().map(|cell| CountCell {
            feature: feature_numbers[cell.feature as usize],
            label: label_numbers[cell.label as usize],
            count: sign.wrapped(cell.count),
        }));
        Ok(())
    }

    /// Returns the number that each of the part's labels has here.
    fn take_in_classes(&mut self, part: &Classes, sign: Sign) -> Result<Vec<u32>> {
        let mut numbers = Vec::new();
        for label in &part.labels {
            numbers.push(self.labels.number(label)?);
        }
        let classes = &mut self.classes;
        classes.label_rows.resize(self.labels.names.len(), 0);
        classes.label_weights.resize(self.labels.names.len(), 0);
        sign.apply_each(&part.label_rows, &numbers, &mut classes.label_rows)?;
        sign.apply_each(&part.label_weights, &numbers, &mut classes.label_weights)?;
        sign.apply(part.rows, &mut classes.rows)?;
        sign.apply(part.weight, &mut classes.weight)?;
        classes.multi_label |= part.multi_label && sign == Sign::Plus;
        Ok(numbers)
    }

    /// Puts labels and features in their canonical order, without those of which nothing is left.
    fn finish(mut self) -> Result<Counts> {
        self.classes.labels = self.labels.names;
        let label_numbers = self.classes.rank();
        let ranked = merge(vec![(self.spellings, self.totals)], 0)?;
        // The features fall by their totals, so those with none are the last.
        let mut totals = ranked.counts;
        totals.retain(|&total| total > 0);
        let spellings = Interner::stored(ranked.vocabulary.view().iter().take(totals.len()));

        for cell in &mut self.cells {
            cell.feature = ranked.renumbering[0][cell.feature as usize];
        }
        let mut cells = summed(self.cells);
        cells.retain(|cell| cell.count > 0);
        for cell in &mut cells {
            // A count that went below zero has wrapped around, and so exceeds its feature's total.
            let total = totals.get(cell.feature as usize);
            if total.is_none_or(|&total| cell.count > total) {
                return Err(not_a_part());
            }
            cell.label = label_numbers[cell.label as usize].ok_or_else(not_a_part)?;
        }
        Ok(Counts::new(
            self.classes,
            spellings.view(),
            summed(cells),
            totals,
        ))
    }
}
