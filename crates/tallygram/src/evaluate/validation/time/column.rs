//! A column of dates, all of which must be read in one order.

use super::written::{ORDERS, Readings, SERIAL_LIMIT, number_of, readings_of};
use crate::error::excerpt;
use crate::evaluate::validation::options::DateOrder;
use crate::evaluate::validation::source::DecidingCell;
use crate::{Error, ErrorKind, JobContext, Result, Setting};

const CELLS_PER_TASK: usize = 4096;

/// Dates such as `24-03-15` may start with the year if they would otherwise span so many times as long.
const SUSPICIOUS_SPAN_FACTOR: f64 = 3.0;

/// Databases write this for a date that is not known.
const ZERO_DATE: &str = "0000-00-00";

/// A cell, and the moments that it could be.
struct Dated<'a> {
    row: usize,
    cell: DecidingCell<'a>,
    readings: Readings,
}

impl Dated<'_> {
    fn in_order(&self, order: DateOrder) -> Option<f64> {
        let index = ORDERS.iter().position(|&other| other == order)?;
        self.readings[index]
    }

    fn shown(&self) -> String {
        let DecidingCell {
            content,
            file,
            place,
        } = self.cell;
        format!("{} ({file}, {place})", excerpt(content))
    }
}

/// For each cell, a number that grows with its time, unless the cell is empty. With `skips_bad`, one
/// that is no date counts as empty.
pub(in crate::evaluate::validation) fn read_times(
    cells: &[DecidingCell<'_>],
    given: Option<DateOrder>,
    skips_bad: bool,
    job: &JobContext,
) -> Result<Vec<Option<f64>>> {
    let is_empty =
        |cell: &DecidingCell<'_>| cell.is_missing() || cell.content.starts_with(ZERO_DATE);
    let read = |(): &mut (), cells: &[DecidingCell<'_>]| {
        let readings = cells.iter().map(|cell| readings_of(cell.content));
        readings.collect::<Vec<_>>()
    };
    let (readings, _) = job.map(cells.chunks(CELLS_PER_TASK), || (), read)?;

    let mut dates = Vec::new();
    let mut first_bad = None;
    for (row, (&cell, readings)) in cells.iter().zip(readings.concat()).enumerate() {
        match readings {
            _ if is_empty(&cell) => {}
            Some(readings) => dates.push(Dated {
                row,
                cell,
                readings,
            }),
            None => first_bad = first_bad.or(Some(cell)),
        }
    }

    // Numbers that are not all dates, such as those of tickets, still tell what came first.
    let numbers: Vec<Option<f64>> = cells.iter().map(|cell| number_of(cell.content)).collect();
    let mut paired = cells.iter().zip(&numbers);
    let are_numbers = paired.all(|(cell, number)| number.is_some() || is_empty(cell));
    let are_small = numbers
        .iter()
        .flatten()
        .all(|&number| number < SERIAL_LIMIT);
    if are_numbers && (are_small || first_bad.is_some()) {
        return Ok(numbers);
    }
    if let Some(cell) = first_bad.filter(|_| !skips_bad) {
        let problem = format!(
            "{} is not a date such as 2024-03-01, 1/3/24 2:30 pm or 1 March 2024 ({} passes over such rows)",
            excerpt(cell.content),
            Setting::SkipBadRows
        );
        return Err(Error::malformed(cell.file, cell.place, problem));
    }

    let order = match given {
        Some(order) => order,
        None => evident_order(&dates)?,
    };
    let mut times = vec![None; cells.len()];
    for date in &dates {
        times[date.row] = date.in_order(order);
        if times[date.row].is_none() && !skips_bad {
            let problem = format!(
                "{} is no date with {} {order} ({} passes over such rows)",
                excerpt(date.cell.content),
                Setting::DateOrder,
                Setting::SkipBadRows
            );
            return Err(Error::malformed(date.cell.file, date.cell.place, problem));
        }
    }
    Ok(times)
}

/// The one order in which all `dates` can be read, or any if that makes no difference.
fn evident_order(dates: &[Dated<'_>]) -> Result<DateOrder> {
    use DateOrder::{DayFirst, MonthFirst, YearFirst};

    let misfit = |order| dates.iter().find(|date| date.in_order(order).is_none());
    let unlike = |one, other| {
        let mut dates = dates.iter();
        dates.find(|date| date.in_order(one) != date.in_order(other))
    };
    let order = match (misfit(DayFirst), misfit(MonthFirst)) {
        (None, Some(_)) => DayFirst,
        (Some(_), None) => MonthFirst,
        (None, None) => match unlike(DayFirst, MonthFirst) {
            None => DayFirst,
            Some(date) => {
                let doubt = "the day or with the month, and no other date shows which";
                return Err(ambiguous(date, doubt, [DayFirst, MonthFirst]));
            }
        },
        (Some(_), Some(_)) if misfit(YearFirst).is_none() => return Ok(YearFirst),
        (Some(not_day_first), Some(not_month_first)) => {
            let problem = format!(
                "the dates are in different orders: {} cannot start with the day, and {} not with the \
                 month; write them all in one, such as 2024-03-01",
                not_day_first.shown(),
                not_month_first.shown()
            );
            return Err(Error::refused(ErrorKind::Ambiguous, problem));
        }
    };
    if misfit(YearFirst).is_none()
        && SUSPICIOUS_SPAN_FACTOR * span(dates, YearFirst) < span(dates, order)
        && let Some(date) = unlike(order, YearFirst)
    {
        return Err(ambiguous(
            date,
            "the year or end with it",
            [YearFirst, order],
        ));
    }
    Ok(order)
}

fn ambiguous(date: &Dated<'_>, doubt: &str, [one, other]: [DateOrder; 2]) -> Error {
    let setting = Setting::DateOrder;
    let problem = format!(
        "the date {} is ambiguous: it could start with {doubt}; pass {setting} {one} or {setting} {other}",
        date.shown()
    );
    Error::refused(ErrorKind::Ambiguous, problem)
}

/// The seconds from the first of `dates` to the last.
fn span(dates: &[Dated<'_>], order: DateOrder) -> f64 {
    let times = || dates.iter().filter_map(|date| date.in_order(order));
    times().fold(f64::MIN, f64::max) - times().fold(f64::MAX, f64::min)
}
