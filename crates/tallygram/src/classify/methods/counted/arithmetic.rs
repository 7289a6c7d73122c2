//! Sums and differences of counts, in the very form that counting their rows would give.

use super::counts::{Cell, Counts};
use super::tally::summed;
use crate::classify::data::classes::{Classes, TOO_HEAVY};
use crate::input::LabelSet;
use crate::text::{Interner, merge};
use crate::{Error, Result};

fn not_a_part() -> Error {
    Error::Data("these counts are not a part of the model's".into())
}

/// `sum` with `amount` added, or taken away.
fn shift(sum: &mut u64, amount: u64, adds: bool) -> Result<()> {
    *sum = if adds {
        sum.checked_add(amount).ok_or(TOO_HEAVY)
    } else {
        sum.checked_sub(amount).ok_or_else(not_a_part)
    }?;
    Ok(())
}

impl Counts {
    pub fn sum(parts: &[Self]) -> Result<Self> {
        combine(&parts.iter().map(|part| (part, true)).collect::<Vec<_>>())
    }

    pub fn minus(&self, part: &Self) -> Result<Self> {
        combine(&[(self, true), (part, false)])
    }
}

/// Each of `parts` comes with whether it is added.
fn combine(parts: &[(&Counts, bool)]) -> Result<Counts> {
    let (mut labels, mut classes) = (LabelSet::default(), Classes::default());
    let (mut words, mut totals, mut cells) = (Interner::new(&[]), Vec::new(), Vec::new());
    for &(part, adds) in parts {
        let own = &part.classes;
        let label_numbers = own
            .labels
            .iter()
            .map(|label| labels.number(label))
            .collect::<Result<Vec<_>>>()?;
        for (sums, figures) in [
            (&mut classes.label_rows, &own.label_rows),
            (&mut classes.label_weights, &own.label_weights),
        ] {
            sums.resize(labels.names.len(), 0);
            label_numbers
                .iter()
                .zip(figures)
                .try_for_each(|(&label, &figure)| shift(&mut sums[label as usize], figure, adds))?;
        }
        shift(&mut classes.rows, own.rows, adds)?;
        shift(&mut classes.weight, own.weight, adds)?;
        classes.multi_label |= own.multi_label && adds;

        let numbers = words.absorb(part.words.view())?;
        totals.resize(words.len(), 0);
        numbers
            .iter()
            .zip(&*part.totals)
            .try_for_each(|(&feature, &total)| shift(&mut totals[feature as usize], total, adds))?;
        cells.extend(part.cells.iter().map(|cell| Cell {
            feature: numbers[cell.feature as usize],
            label: label_numbers[cell.label as usize],
            count: if adds {
                cell.count
            } else {
                cell.count.wrapping_neg()
            },
        }));
    }
    classes.labels = labels.names;
    let label_numbers = classes.rank();
    let mut merged = merge(vec![(words, totals)], 0)?;
    merged.counts.retain(|&total| total > 0);

    cells
        .iter_mut()
        .for_each(|cell| cell.feature = merged.renumbering[0][cell.feature as usize]);
    let renumbered = summed(cells)
        .into_iter()
        .filter(|cell| cell.count > 0)
        .map(|cell| {
            let fits = merged
                .counts
                .get(cell.feature as usize)
                .is_some_and(|&total| cell.count <= total);
            Ok(Cell {
                label: label_numbers[cell.label as usize]
                    .filter(|_| fits)
                    .ok_or_else(not_a_part)?,
                ..cell
            })
        });
    let cells = summed(renumbered.collect::<Result<_>>()?);
    let features = Interner::stored(merged.vocabulary.view().iter().take(merged.counts.len()));
    Ok(Counts::new(classes, features.view(), cells, merged.counts))
}
