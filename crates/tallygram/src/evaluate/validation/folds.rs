//! Deals the rows into folds: at random, by group, or by time.

use hashbrown::HashMap;

use super::options::CvOptions;
use super::source::DecidingCell;
use super::time::read_times;
use crate::classify::Selection;
use crate::error::counted;
use crate::input::{Dataset, canonical_label};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

pub(super) struct Folds {
    /// Each row's. The rows of a fold that is not less than `count` are never tested.
    pub fold_of: Vec<usize>,
    pub count: usize,
    pub kind: FoldKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FoldKind {
    Random,
    Grouped,
    /// A fold is tested with a model of those before it, and of the [`FIRST_PERIOD`].
    Periods,
}

/// The fold of the earliest rows, which are only trained on.
const FIRST_PERIOD: usize = usize::MAX - 1;
/// The fold of rows without a date, which are not used at all.
const UNDATED: usize = usize::MAX;

impl Folds {
    /// `cells` has one for each row if a column decides the folds.
    pub fn deal(
        rows: &Selection<'_>,
        cells: &[DecidingCell<'_>],
        dataset: &Dataset,
        options: &CvOptions,
        seed: u64,
        job: &JobContext,
    ) -> Result<Self> {
        let count = options.folds;
        let too_few = |what: String| {
            let name = dataset.name();
            let problem = format!(
                "{name}: {what} cannot make {count} folds; lower {}",
                Setting::Folds
            );
            Error::refused(ErrorKind::NoData, problem)
        };
        if rows.len() < count {
            return Err(too_few(format!("{} rows", rows.len())));
        }
        if options.time.is_some() {
            let skips_bad = dataset.options().skip_bad_rows;
            let times = read_times(cells, options.date_order, skips_bad, job)?;
            return Self::by_time(&times, count, dataset, job);
        }
        if options.group.is_none() {
            let fold_of = rows.folds(count, seed);
            let kind = FoldKind::Random;
            return Ok(Self {
                fold_of,
                count,
                kind,
            });
        }
        let group_of = groups_of(cells, job);
        match count_groups(&group_of) {
            1 => {
                let problem = format!(
                    "all rows are in one group; choose another column with {}",
                    Setting::Group
                );
                Err(Error::in_file(ErrorKind::NoData, dataset.name(), problem))
            }
            groups if groups < count => Err(too_few(format!("{groups} groups"))),
            _ => Ok(Self::by_group(rows, &group_of, count, seed)),
        }
    }

    /// `group_of` has the first row of each one's group. With few groups there are fewer folds.
    pub fn by_group(rows: &Selection<'_>, group_of: &[u32], count: usize, seed: u64) -> Self {
        let count = count.min(count_groups(group_of));
        Self {
            fold_of: rows.grouped_folds(group_of, count, seed),
            count,
            kind: FoldKind::Grouped,
        }
    }

    /// Rows of one time are in one period, so few times may make fewer folds than are `wanted`.
    fn by_time(
        times: &[Option<f64>],
        wanted: usize,
        dataset: &Dataset,
        job: &JobContext,
    ) -> Result<Self> {
        let dated = times.iter().enumerate();
        let dated = dated.filter_map(|(row, time)| Some((row, (*time)?)));
        let mut dated: Vec<(usize, f64)> = dated.collect();
        dated.sort_by(|(_, one), (_, other)| one.total_cmp(other));
        let moments: Vec<_> = dated
            .chunk_by(|(_, one), (_, other)| one == other)
            .collect();
        if moments.len() < 2 {
            let problem = format!(
                "the rows have {}, so none comes after another; choose another column with {}",
                if dated.is_empty() {
                    "no dates"
                } else {
                    "all the same date"
                },
                Setting::Time
            );
            return Err(Error::in_file(ErrorKind::NoData, dataset.name(), problem));
        }
        let undated = (times.len() - dated.len()) as u64;
        if undated > 0 {
            job.warn(format!(
                "passing over {} without a date",
                counted(undated, "row")
            ));
        }
        let count = wanted.min(moments.len() - 1);
        if count < wanted {
            let folds = counted(count as u64, "fold");
            job.note(format!(
                "{} different dates make only {folds}",
                moments.len()
            ));
        }

        let mut fold_of = vec![UNDATED; times.len()];
        let mut moments = moments.into_iter();
        let mut rows_left = dated.len();
        for (period, fold) in std::iter::once(FIRST_PERIOD).chain(0..count).enumerate() {
            let later_periods = count - period;
            let wanted_rows = rows_left.div_ceil(later_periods + 1);
            let mut rows = 0;
            while rows < wanted_rows
                && moments.len() > later_periods
                && let Some(moment) = moments.next()
            {
                for &(row, _) in moment {
                    fold_of[row] = fold;
                }
                rows += moment.len();
            }
            rows_left -= rows;
        }
        let kind = FoldKind::Periods;
        Ok(Self {
            fold_of,
            count,
            kind,
        })
    }

    /// The rows of one fold.
    pub fn split(&self, fold: usize) -> Split {
        let is_trained_on = |&other: &usize| match self.kind {
            FoldKind::Random | FoldKind::Grouped => other != fold,
            FoldKind::Periods => other < fold || other == FIRST_PERIOD,
        };
        let rows = 0..self.fold_of.len();
        Split {
            tested: rows.filter(|&row| self.fold_of[row] == fold).collect(),
            is_trained_on: self.fold_of.iter().map(is_trained_on).collect(),
        }
    }
}

/// The rows that one model learns from, and those that it is tested on.
pub(super) struct Split {
    pub tested: Vec<usize>,
    /// For each row.
    pub is_trained_on: Vec<bool>,
}

impl Split {
    /// For each number in `group_of`, whether a row with it is trained on.
    pub fn trained_groups(&self, group_of: &[u32]) -> Vec<bool> {
        let mut is_trained = vec![false; group_of.len()];
        for (&group, &is_trained_on) in group_of.iter().zip(&self.is_trained_on) {
            is_trained[group as usize] |= is_trained_on;
        }
        is_trained
    }
}

/// For each row, the first with the same value, in any letter case. An empty cell is like no other.
fn groups_of(cells: &[DecidingCell<'_>], job: &JobContext) -> Vec<u32> {
    let mut first_rows = HashMap::new();
    let mut group_of = Vec::with_capacity(cells.len());
    let mut empty_cells = 0;
    for (row, cell) in (0..).zip(cells) {
        if cell.is_missing() {
            empty_cells += 1;
            group_of.push(row);
        } else {
            let value = canonical_label(cell.content).to_lowercase();
            group_of.push(*first_rows.entry(value).or_insert(row));
        }
    }
    if empty_cells > 0 {
        let rows = counted(empty_cells, "row");
        job.warn(format!("taking {rows} without a group as a group each"));
    }
    group_of
}

/// `group_of` has the first row of each one's group.
fn count_groups(group_of: &[u32]) -> usize {
    (0..)
        .zip(group_of)
        .filter(|&(row, &first)| row == first)
        .count()
}
