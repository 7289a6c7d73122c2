//! Finds the row of column names in a CSV file or a worksheet, below any title.
//!
//! A row with known names in it is the header. Failing that, the first row that is wide enough is
//! judged by how it differs from the rows below it.

use super::names::{GUESS_COLUMN, KnownNames, NameEvidence, folded_name};
use super::sample::{SampledColumn, count_words, is_number};
use crate::error::{counted, excerpt};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// How many rows a title may take.
const TITLE_ROWS: usize = 30;

/// How many rows may stand above the header of a table of one column, which they look just like.
const ONE_COLUMN_TITLE_ROWS: usize = 2;

/// A cell with more words or bytes than these is prose, not a name.
const MOST_NAME_WORDS: usize = 3;
const MOST_NAME_BYTES: usize = 60;

/// A value of this length is not compared with a name, which takes a copy of it.
const LONG_VALUE_BYTES: usize = 200;

/// A column with so many words to a cell holds text, and a single word above it is likely its name.
const TEXT_MEAN_WORDS: f64 = 3.0;

/// Where each value of a column comes so many times on average, a new one is hardly ever data.
const SURE_REPEATS: usize = 20;

/// Where each comes so many times, a new one is likely a name, if its row has only single words.
const LIKELY_REPEATS: usize = 2;

/// How a cell starts whose formula failed, or whose number was too wide to show.
const SPREADSHEET_ERRORS: [&str; 7] = ["#N/A", "#DIV/", "#NAME", "#NUM!", "#REF!", "#VALUE", "###"];

/// What programs write for a number that is missing.
const MISSING_NUMBERS: [&str; 8] = ["NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None"];

/// The first rows of a table, without the empty ones.
type Grid = [Vec<String>];

/// What stands above a table's data.
pub(crate) struct TableHead {
    /// How many of the grid's rows are title and header.
    pub rows: usize,
    pub columns: Vec<SampledColumn>,
}

/// `has_header` is what the user said of it.
pub(crate) fn find_header(
    file: &str,
    grid: &Grid,
    known: &KnownNames,
    has_header: Option<bool>,
    job: &JobContext,
) -> Result<TableHead> {
    let Some(index) = header_index(file, grid, known, has_header, job)? else {
        let columns = sample_columns(None, grid);
        return Ok(TableHead { rows: 0, columns });
    };
    if index > 0 {
        let title = counted(index as u64, "row");
        job.note(format!(
            "{file}: passing over {title} of title above the header"
        ));
    }
    Ok(TableHead {
        rows: index + 1,
        columns: sample_columns(Some(&grid[index]), &grid[index + 1..]),
    })
}

fn header_index(
    file: &str,
    grid: &Grid,
    known: &KnownNames,
    has_header: Option<bool>,
    job: &JobContext,
) -> Result<Option<usize>> {
    // A form has a header even if the input that it was made from had none.
    let is_form = grid
        .first()
        .is_some_and(|row| row.iter().any(|cell| cell == GUESS_COLUMN));
    if has_header == Some(false) && !is_form {
        return Ok(None);
    }
    if let Some(named) = named_row(grid, known) {
        return Ok(Some(named.index));
    }
    let least_width = least_header_width(grid);
    let mut first_rows = grid.iter().take(TITLE_ROWS);
    let Some(index) = first_rows.position(|row| filled_cells(row) >= least_width) else {
        return Ok(None);
    };
    if has_header == Some(true) {
        return Ok(Some(index));
    }
    let row = excerpt(grid[index].join(", ").trim_end_matches([',', ' ']));
    let flag = Setting::Header;
    let below = sample_columns(None, &grid[index + 1..]);
    match judge_row(&grid[index], &below, known) {
        RowVerdict::Header => {
            job.note(format!(
                "{file}: taking the row {row} as the header; otherwise pass {flag} no"
            ));
            Ok(Some(index))
        }
        RowVerdict::Data => {
            job.note(format!(
                "{file}: found no header, so every row is data; otherwise pass {flag} yes"
            ));
            Ok(None)
        }
        RowVerdict::Unclear => {
            let problem = format!(
                "the row {row} could be a header or a row of data; pass {flag} yes or {flag} no"
            );
            Err(Error::in_file(ErrorKind::Ambiguous, file, problem))
        }
    }
}

/// A row that is a header by the names in it.
#[derive(Clone, Copy)]
pub(crate) struct NamedRow {
    pub index: usize,
    /// The sum of its cells' [`NameEvidence`].
    pub points: usize,
}

/// The row with the most evidence of names, and the first of them in a tie.
pub(crate) fn named_row(grid: &Grid, known: &KnownNames) -> Option<NamedRow> {
    let least_width = least_header_width(grid).min(2);
    let mut best: Option<NamedRow> = None;
    for (index, row) in grid.iter().enumerate().take(TITLE_ROWS) {
        if filled_cells(row) < least_width {
            continue;
        }
        let Some(needed) = evidence_needed(row, &grid[..index]) else {
            continue;
        };
        let points = name_points(row, grid, known);
        if points >= needed.points() && best.is_none_or(|best| points > best.points) {
            best = Some(NamedRow { index, points });
        }
    }
    best
}

/// What it takes for `row` to be the header, given the rows above it; `None` if it cannot be.
fn evidence_needed(row: &[String], above: &Grid) -> Option<NameEvidence> {
    let width = filled_cells(row);
    let widest_above = above.iter().map(|row| filled_cells(row)).max().unwrap_or(0);
    if widest_above < width {
        // The rows above, if any, are narrower, as a title is.
        Some(NameEvidence::Likely)
    } else if width == 1 && (widest_above > 1 || above.len() > ONE_COLUMN_TITLE_ROWS) {
        None
    } else {
        Some(NameEvidence::Certain)
    }
}

fn name_points(row: &[String], grid: &Grid, known: &KnownNames) -> usize {
    if known.lists_counts && row.iter().any(|cell| is_number(cell)) {
        return 0;
    }
    // In a list of words with their counts, the first word may be "text".
    if filled_cells(row) == 2 && row.iter().any(|cell| may_be_weight(cell, known)) {
        return 0;
    }
    let looks_like_data = row.iter().any(|cell| is_prose(cell) || is_number(cell));
    let mut points = 0;
    for (column, cell) in row.iter().enumerate() {
        let evidence = known.evidence(cell);
        if evidence == NameEvidence::None || evidence == NameEvidence::Likely && looks_like_data {
            continue;
        }
        // A name that comes back in other rows is a label that happens to be "question" or "text".
        let recurs = grid
            .iter()
            .any(|other| other.get(column) == Some(cell) && other != row);
        if !recurs {
            points += evidence.points();
        }
    }
    points
}

enum RowVerdict {
    Header,
    Data,
    /// The signs conflict.
    Unclear,
}

/// Judges a row without known names by how it differs from the columns below it.
fn judge_row(row: &[String], below: &[SampledColumn], known: &KnownNames) -> RowVerdict {
    if row.len() <= 1 {
        return RowVerdict::Data;
    }
    // pandas writes 0, 1, 2 ... for columns that have no names.
    if row
        .iter()
        .enumerate()
        .all(|(index, cell)| *cell == index.to_string())
    {
        return RowVerdict::Header;
    }
    let has_only_single_words = row.iter().all(|cell| count_words(cell) <= 1);
    let mut is_surely_header = false;
    let mut is_likely_header = false;
    let mut has_prose = false;
    let mut has_spoiled_weight = false;
    for (cell, column) in row.iter().zip(below) {
        let cell = cell.trim();
        if cell.is_empty() {
            continue;
        }
        if is_number(cell) || has_value(column, cell) {
            return RowVerdict::Data;
        }
        if column.is_numeric() && may_be_weight(cell, known) {
            if is_grouped_digits(cell) {
                return RowVerdict::Data;
            }
            has_spoiled_weight = true;
        }
        is_surely_header |= column.is_numeric() || repeats_values(column, SURE_REPEATS);
        is_likely_header |= count_words(cell) == 1 && column.mean_words() >= TEXT_MEAN_WORDS;
        is_likely_header |= has_only_single_words && repeats_values(column, LIKELY_REPEATS);
        has_prose |= is_prose(cell);
    }
    if has_spoiled_weight || has_prose && is_surely_header {
        RowVerdict::Unclear
    } else if !has_prose && (is_surely_header || is_likely_header) {
        RowVerdict::Header
    } else {
        RowVerdict::Data
    }
}

/// Whether the job reads weights, and this cell is more like one than like a name: it starts with a
/// digit, or is what a spreadsheet or R writes in place of a number.
fn may_be_weight(cell: &str, known: &KnownNames) -> bool {
    if !known.has_weights || known.evidence(cell) != NameEvidence::None {
        return false;
    }
    let cell = cell.trim();
    let is_placeholder = |start: &&str| cell.starts_with(start);
    cell.starts_with(|first: char| first.is_numeric())
        || SPREADSHEET_ERRORS.iter().any(is_placeholder)
        || MISSING_NUMBERS.contains(&cell)
}

/// Whether it has only digits and marks for thousands.
fn is_grouped_digits(cell: &str) -> bool {
    cell.chars()
        .all(|c| c.is_numeric() || c.is_whitespace() || ",.'".contains(c))
}

fn has_value(column: &SampledColumn, cell: &str) -> bool {
    let folded = folded_name(cell);
    let is_alike = |value: &String| value.len() < LONG_VALUE_BYTES && folded_name(value) == folded;
    column.samples.iter().any(is_alike)
}

/// Whether each of the column's values comes at least so many `times`, on average.
fn repeats_values(column: &SampledColumn, times: usize) -> bool {
    !column.samples.is_empty() && times * column.distinct_values() <= column.samples.len()
}

fn is_prose(cell: &str) -> bool {
    count_words(cell) > MOST_NAME_WORDS
        || cell.len() > MOST_NAME_BYTES
        || cell.trim_end().ends_with(['.', '!', '?', '。'])
}

/// As many columns as the header has, or else as most rows have.
fn sample_columns(header: Option<&[String]>, data: &Grid) -> Vec<SampledColumn> {
    let width = match header {
        Some(names) => names.len(),
        None => commonest(data.iter().map(Vec::len)).map_or(0, |width| width.value),
    };
    let filled_cell = |row: &[String], index: usize| {
        let cell = row.get(index)?.trim();
        (!cell.is_empty()).then(|| cell.to_owned())
    };
    let column = |index| SampledColumn {
        name: header.and_then(|names| filled_cell(names, index)),
        samples: data
            .iter()
            .filter_map(|row| filled_cell(row, index))
            .collect(),
    };
    (0..width).map(column).collect()
}

/// The fewest filled cells that a header has; a title has fewer. That is half of what most rows
/// have, but two if they have two or three.
fn least_header_width(grid: &Grid) -> usize {
    match commonest(grid.iter().map(|row| filled_cells(row))) {
        Some(usual) => (usual.value / 2).max(usual.value.min(2)),
        None => 1,
    }
}

pub(crate) fn filled_cells(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

pub(crate) struct Commonest {
    pub value: usize,
    pub times: usize,
}

/// The commonest value; the greatest of them in a tie.
pub(crate) fn commonest(values: impl Iterator<Item = usize>) -> Option<Commonest> {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    let longest_run = values.chunk_by(|a, b| a == b).max_by_key(|run| run.len())?;
    Some(Commonest {
        value: longest_run[0],
        times: longest_run.len(),
    })
}
