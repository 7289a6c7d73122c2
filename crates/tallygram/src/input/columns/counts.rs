//! The columns of a table of counts.

use super::finder::ColumnFinder;
use super::names::{COUNT_NAMES, NGRAM_NAMES, folded_name};
use super::roles::Role;
use super::sample::SampledColumn;
use crate::input::options::Columns;
use crate::{Result, Setting};

/// Texts with more words than this, on average, are hardly n-grams or queries.
const MOST_MEAN_WORDS: f64 = 8.0;

/// `given`, with the columns of the counts and of the n-grams where the user has not named them.
pub(super) fn with_count_columns(finder: &ColumnFinder<'_>, given: &Columns) -> Result<Columns> {
    let mut columns = given.clone();
    if columns.text.is_empty() {
        let named = only_column(finder, |column| is_named(column, &NGRAM_NAMES));
        columns
            .text
            .extend(named.map(|column| name_of(finder, column)));
    }
    if columns.weight.is_none() {
        let named = only_column(finder, |column| is_named(column, &COUNT_NAMES));
        let numeric = || only_column(finder, |column| is_mostly_numeric(column, finder));
        let Some(column) = named.or_else(numeric) else {
            return Err(finder.undecided(&[Role::Weight]));
        };
        columns.weight = Some(name_of(finder, column));
    }
    Ok(columns)
}

/// What to tell a user who takes only the `text` of a table that seems to hold counts.
pub(super) fn unused_counts_warning(finder: &ColumnFinder<'_>, text: &[usize]) -> Option<String> {
    let &[text] = text else {
        return None;
    };
    let is_whole = |sample: &String| sample.parse::<u64>().is_ok_and(|number| number > 0);
    let column = only_column(finder, |column| {
        let is_unnamed_second = column.name.is_none() && finder.all().len() == 2;
        let has_counts = !column.samples.is_empty() && column.samples.iter().all(is_whole);
        has_counts && (is_named(column, &COUNT_NAMES) || is_unnamed_second && !is_row_index(column))
    })?;
    if column == text || finder.column(text).mean_words() > MOST_MEAN_WORDS {
        return None;
    }
    Some(format!(
        "column {} seems to hold counts, which are not used; for n-grams with their counts train with {}, and for whole texts with {} {}",
        finder.shown_name(column),
        Setting::Counts,
        Setting::Weight,
        column + 1
    ))
}

fn only_column(finder: &ColumnFinder<'_>, is_so: impl Fn(&SampledColumn) -> bool) -> Option<usize> {
    let mut found = finder.all().filter(|&column| is_so(finder.column(column)));
    found.next().filter(|_| found.next().is_none())
}

fn is_named(column: &SampledColumn, names: &[&str]) -> bool {
    let name = column.name.as_deref().map(folded_name);
    name.is_some_and(|name| names.contains(&name.as_str()))
}

/// A few cells that are no numbers are bad rows. pandas' row index, which has no name, is no count.
fn is_mostly_numeric(column: &SampledColumn, finder: &ColumnFinder<'_>) -> bool {
    let is_number = |sample: &&String| sample.starts_with(|first: char| first.is_ascii_digit());
    let numbers = column.samples.iter().filter(is_number).count();
    let is_index =
        finder.has_header() && (column.name.is_none() || is_named(column, &["id", "rank"]));
    2 * numbers > column.samples.len() && !is_index
}

/// Whether each number is one more than the one before.
fn is_row_index(column: &SampledColumn) -> bool {
    let numbers = column.samples.iter().filter_map(|cell| cell.parse().ok());
    let numbers: Vec<u64> = numbers.collect();
    let follows = |pair: &[u64]| pair[0].checked_add(1) == Some(pair[1]);
    numbers.len() > 2 && numbers.windows(2).all(follows)
}

/// What finds the column again.
fn name_of(finder: &ColumnFinder<'_>, column: usize) -> String {
    match finder.name(column) {
        Some(name) if finder.namesakes(column).len() == 1 => name.to_owned(),
        _ => (column + 1).to_string(),
    }
}
