//! Decides what becomes of each row. It takes the rows in their order, so threads change nothing.

use super::digest::{Comparison, Digest};
use super::fingerprints::Fingerprints;
use super::options::DedupSummary;
use crate::machine::budget::Budget;
use crate::similar::Originals;
use crate::{JobContext, Result};

/// The budget for the words of the kept texts. They are seldom read, so most wait in files however
/// much memory there is.
const MOST_WORD_BYTES: usize = 192 << 20;
/// How many look-ups ahead a slot is fetched.
const PREFETCH_DISTANCE: usize = 8;

pub(super) enum Verdict {
    Kept,
    /// Whether each of its lines is kept, of which some are and some are not.
    Shortened(Vec<bool>),
    /// The row that it repeats, or that had its first line.
    Duplicate(u64),
}

/// The units that are kept so far.
enum KeptUnits {
    Exact(Fingerprints),
    Near {
        originals: Box<Originals>,
        /// That of each original.
        rows: Vec<u64>,
    },
}

pub(super) struct Judge {
    kept: KeptUnits,
    pub summary: DedupSummary,
}

impl Judge {
    pub fn new(comparison: &Comparison, job: &JobContext) -> Result<Self> {
        let budget = job.budget();
        let kept = match &comparison.likeness {
            None => KeptUnits::Exact(Fingerprints::new(budget)?),
            Some(likeness) => {
                let word_bytes = MOST_WORD_BYTES.min(budget.bytes() / 4);
                let words_budget = Budget::new(Some(word_bytes as u64), job.chosen_temp_dir());
                KeptUnits::Near {
                    originals: Box::new(Originals::new(likeness, budget, &words_budget)?),
                    rows: Vec::new(),
                }
            }
        };
        let no_lines_yet = comparison.by_lines.then_some(0);
        let summary = DedupSummary {
            lines_in: no_lines_yet,
            lines_out: no_lines_yet,
            ..DedupSummary::default()
        };
        Ok(Self { kept, summary })
    }

    /// A verdict for each row of the next block.
    pub fn judge(&mut self, digest: &Digest) -> Result<Vec<Verdict>> {
        let earlier_rows = self.match_or_add(digest)?;
        let summary = &mut self.summary;
        let mut verdicts = Vec::with_capacity(digest.unit_counts.len());
        let mut start = 0;
        for &unit_count in &digest.unit_counts {
            let verdict = verdict_of(&earlier_rows[start..start + unit_count]);
            summary.rows_in += 1;
            summary.rows_out += u64::from(!matches!(verdict, Verdict::Duplicate(_)));
            verdicts.push(verdict);
            start += unit_count;
        }
        if let (Some(lines_in), Some(lines_out)) = (&mut summary.lines_in, &mut summary.lines_out) {
            *lines_in += earlier_rows.len() as u64;
            *lines_out += earlier_rows.iter().filter(|row| row.is_none()).count() as u64;
        }
        Ok(verdicts)
    }

    /// For each unit, the row of the kept one that it repeats. One that repeats none is kept.
    fn match_or_add(&mut self, digest: &Digest) -> Result<Vec<Option<u64>>> {
        let numbered = (self.summary.rows_in..).zip(&digest.unit_counts);
        let row_of_each_unit = numbered.flat_map(|(row, &count)| std::iter::repeat_n(row, count));
        let mut earlier_rows = Vec::new();
        match &mut self.kept {
            KeptUnits::Exact(table) => {
                for (unit, row) in row_of_each_unit.enumerate() {
                    if let Some(&later) = digest.fingerprints.get(unit + PREFETCH_DISTANCE) {
                        table.prefetch(later);
                    }
                    earlier_rows.push(table.match_or_add(digest.fingerprints[unit], row)?);
                }
            }
            KeptUnits::Near { originals, rows } => {
                let matches = originals.match_or_add(&digest.sketches)?;
                for (original, row) in matches.into_iter().zip(row_of_each_unit) {
                    if original.is_none() {
                        rows.push(row);
                    }
                    earlier_rows.push(original.map(|original| rows[original as usize]));
                }
            }
        }
        Ok(earlier_rows)
    }
}

/// `earlier_rows` has an entry for each unit of one row.
fn verdict_of(earlier_rows: &[Option<u64>]) -> Verdict {
    match earlier_rows.iter().flatten().next() {
        None => Verdict::Kept,
        Some(&first) if !earlier_rows.contains(&None) => Verdict::Duplicate(first),
        Some(_) => Verdict::Shortened(earlier_rows.iter().map(Option::is_none).collect()),
    }
}
