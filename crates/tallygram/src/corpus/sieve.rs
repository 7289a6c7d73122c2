//! One streaming pass that sends each row to the kept or the rejected ones.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::annotate::WriteOptions;
use super::condition::{Condition, Judge};
use super::quantiles::Histogram;
use crate::file::check_output;
use crate::input::{Columns, Dataset, Format, Request, Role, Rows};
use crate::output::sink::{Destination, Sink, format_of};
use crate::output::values::{Column, Kind, free_name};
use crate::{Error, JobContext, Result};

/// Settings for [`filter`](super::filter()).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FilterOptions {
    /// Where the other rows go, with the first condition that they failed as `rejected_by`. It has the
    /// format of the kept ones, and is a folder if they go to one.
    pub rejected: Option<PathBuf>,
    /// Whether to add each condition's score to the rows.
    pub scores: bool,
    /// For rows that change their format.
    pub write: WriteOptions,
}

/// What a pass did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Tally {
    pub rows: u64,
    /// For each condition: how many rows it removed, and the scores of those that reached it.
    pub conditions: Vec<(u64, Histogram)>,
}

impl Tally {
    pub fn new(conditions: &[Condition]) -> Self {
        Self {
            rows: 0,
            conditions: vec![Default::default(); conditions.len()],
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        for (own, other) in self.conditions.iter_mut().zip(&other.conditions) {
            own.0 += other.0;
            own.1.merge(&other.1);
        }
    }
}

/// Where rows of `dataset` go unchanged if they can. A name without a table's extension has their own format.
pub(super) fn destination<'a>(
    dataset: &Dataset,
    path: &'a Path,
    columns: Vec<Column>,
    options: &WriteOptions,
) -> Result<Destination<'a>> {
    check_output(path, dataset.files())?;
    let named = format_of(path)?;
    let format = match (named, dataset.line_format()?) {
        // Files called .json often hold JSON Lines.
        (Some(Format::Json), Some(Format::JsonLines))
            if dataset
                .files()
                .any(|file| matches!(format_of(file), Ok(Some(Format::Json)))) =>
        {
            Format::JsonLines
        }
        (named, own) => named.or(own).unwrap_or(Format::Text),
    };
    Ok(Destination {
        path,
        format,
        columns,
        escape_formulas: options.escape_formulas,
    })
}

pub(super) fn sieve(
    dataset: &Dataset,
    conditions: &[Condition],
    kept: &Path,
    rejected: Option<&Path>,
    options: &FilterOptions,
    job: &JobContext,
) -> Result<Tally> {
    let mut columns = Vec::<Column>::new();
    for condition in conditions.iter().filter(|_| options.scores) {
        columns.push(Column::new(
            free_name(&condition.column, |name| {
                columns.iter().any(|column| column.name == name)
            }),
            Kind::Float,
        ));
    }
    let with_reason = [&columns[..], &[Column::new("rejected_by", Kind::Text)]].concat();
    let kept = destination(dataset, kept, columns, &options.write)?;
    let rejected = rejected
        .map(|path| destination(dataset, path, with_reason, &options.write))
        .transpose()?;
    if rejected
        .as_ref()
        .is_some_and(|rejected| rejected.format != kept.format)
    {
        return Err(Error::Setting(
            "the rejected rows must have the format of the kept ones; give both names the same extension"
                .into(),
        ));
    }
    let remembered = remembered_columns(conditions);
    let request = Request {
        whole: true,
        verbatim: Some(kept.format),
        ..Request::new(
            &[Role::Text, Role::Category, Role::Number],
            Some(&remembered),
        )
    };
    let start = |_| {
        (
            conditions.iter().map(Condition::judge).collect::<Vec<_>>(),
            Tally::new(conditions),
        )
    };
    let work = |(judges, tally): &mut (Vec<Judge<'_>>, Tally), rows: &Rows| {
        let [passed, failed] = judge_rows(rows, conditions, judges, tally, options.scores);
        Ok((
            kept.prepare(rows, &passed)?,
            rejected
                .as_ref()
                .map(|rejected| rejected.prepare(rows, &failed))
                .transpose()?,
        ))
    };
    let pass = |kept: &mut Sink<'_>, mut rejected: Option<&mut Sink<'_>>| {
        dataset.read(job, request, start, work, |(passed, failed)| {
            kept.add(passed)?;
            rejected
                .as_mut()
                .zip(failed)
                .map_or(Ok(()), |(sink, part)| sink.add(part))
        })
    };
    let (states, _) = kept.write(job, |kept| match &rejected {
        Some(rejected) => rejected.write(job, |rejected| pass(kept, Some(rejected))),
        None => pass(kept, None),
    })?;
    let mut all = Tally::new(conditions);
    states.iter().for_each(|(_, tally)| all.merge(tally));
    Ok(all)
}

/// The text columns of the first model that remembers any, and all models' categories and numbers.
fn remembered_columns(conditions: &[Condition]) -> Columns {
    let mut all = Columns::default();
    for own in conditions.iter().filter_map(Condition::columns) {
        if all.text.is_empty() {
            all.text.clone_from(&own.text);
        }
        for (all, own) in [
            (&mut all.categories, &own.categories),
            (&mut all.numbers, &own.numbers),
        ] {
            all.retain(|name| !own.contains(name));
            all.extend_from_slice(own);
        }
    }
    all
}

/// The results of the rows that pass, and of the others. A row meets the conditions in turn, until one fails.
fn judge_rows(
    rows: &Rows,
    conditions: &[Condition],
    judges: &mut [Judge<'_>],
    tally: &mut Tally,
    with_scores: bool,
) -> [Vec<Option<Value>>; 2] {
    tally.rows += rows.len() as u64;
    let mut results =
        vec![vec![Value::Null; if with_scores { conditions.len() } else { 0 }]; rows.len()];
    let (mut alive, [mut passed, mut failed]) = (
        Vec::from_iter(0..rows.len()),
        [(); 2].map(|()| vec![None; rows.len()]),
    );
    for (index, ((condition, judge), (removed, scores))) in conditions
        .iter()
        .zip(judges)
        .zip(&mut tally.conditions)
        .enumerate()
    {
        let mut own = judge.scores(rows, &alive).into_iter();
        alive.retain(|&row| {
            let score = own.next().unwrap_or_default();
            scores.add(score);
            results[row]
                .get_mut(index)
                .into_iter()
                .for_each(|result| *result = json!(score));
            if !condition.passes(score) {
                *removed += 1;
                failed[row] = Some(
                    results[row]
                        .drain(..)
                        .chain([condition.description.as_str().into()])
                        .collect(),
                );
            }
            failed[row].is_none()
        });
    }
    alive
        .into_iter()
        .for_each(|row| passed[row] = Some(std::mem::take(&mut results[row]).into()));
    [passed, failed]
}
