//! Finds the row of column names in a CSV file or a worksheet, below any title.

use super::choose::is_number;
use super::roles::{KnownNames, plain};
use crate::error::{counted, excerpt};
use crate::input::reader::{Column, Layout};
use crate::{Error, JobContext, Result};

/// How many rows a title may take.
const TITLE_ROWS: usize = 30;

/// The first rows of a table, without the empty ones.
pub(crate) type Grid = [Vec<String>];

pub(crate) struct Heading {
    /// How many of the grid's rows are title and header.
    pub rows: usize,
    pub layout: Layout,
}

pub(crate) fn filled(row: &[String]) -> usize {
    row.iter().filter(|cell| !cell.trim().is_empty()).count()
}

/// The commonest value; the greatest of them in a tie.
pub(crate) fn commonest(values: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut values: Vec<usize> = values.collect();
    values.sort_unstable();
    values
        .chunk_by(|a, b| a == b)
        .map(|run| (run[0], run.len()))
        .max_by_key(|&(_, times)| times)
}

/// The fewest filled cells that a header has; a title has fewer.
fn header_width(grid: &Grid) -> usize {
    commonest(grid.iter().map(|row| filled(row)))
        .map_or(1, |(width, _)| width.min(2).max(width / 2))
}

/// The row that is a header by the names in it, and how sure that is.
pub(crate) fn named_row(grid: &Grid, known: &KnownNames) -> Option<(usize, usize)> {
    let width = header_width(grid).min(2);
    let weigh = |(index, row): (usize, &Vec<String>)| {
        let is_prose = row.iter().any(|cell| is_prose(cell) || is_number(cell));
        // A name that comes back in other rows is a label that happens to be "question" or "text".
        let recurs = |column: usize| {
            grid.iter()
                .any(|other| other.get(column) == Some(&row[column]) && other != row)
        };
        let weights = row
            .iter()
            .enumerate()
            .map(|(column, cell)| match known.weight(cell) {
                0 => 0,
                1 if is_prose => 0,
                _ if filled(row) == 1
                    && index > 0
                    && grid[..index].iter().any(|above| filled(above) > 1) =>
                {
                    0
                }
                weight => weight * usize::from(!recurs(column)),
            });
        let weight = weights.sum::<usize>();
        let below_title = grid[..index]
            .iter()
            .all(|above| filled(above) < filled(row));
        let needed = match (below_title, filled(row)) {
            (true, _) => 1,
            (false, 1) if index > 2 => usize::MAX,
            (false, _) => 2,
        };
        (filled(row) >= width && weight >= needed).then_some((index, weight))
    };
    grid.iter()
        .enumerate()
        .take(TITLE_ROWS)
        .filter_map(weigh)
        .rev()
        .max_by_key(|&(_, weight)| weight)
}

fn is_prose(cell: &str) -> bool {
    cell.split_whitespace().count() > 3
        || cell.len() > 60
        || cell.trim_end().ends_with(['.', '!', '?', '。'])
}

pub(crate) fn find(
    file: &str,
    grid: &Grid,
    known: &KnownNames,
    header: Option<bool>,
    job: &JobContext,
) -> Result<Heading> {
    let width = header_width(grid);
    let first_full = grid
        .iter()
        .take(TITLE_ROWS)
        .position(|row| filled(row) >= width);
    let row = match (header, named_row(grid, known), first_full) {
        (Some(false), _, _) => None,
        (_, Some((row, _)), _) => Some(row),
        (Some(true), None, row) => row,
        (None, None, None) => None,
        (None, None, Some(row)) => {
            match looks_like_header(&grid[row], &columns(None, &grid[row + 1..])) {
                Some(true) => {
                    job.note(format!(
                        "{file}: taking {} as the header; otherwise pass --header no",
                        show(&grid[row])
                    ));
                    Some(row)
                }
                Some(false) => {
                    job.note(format!(
                        "{file}: found no header, so every row is data; otherwise pass --header yes"
                    ));
                    None
                }
                None => {
                    let problem = format!(
                        "{} could be a header or a row of data; pass --header yes or --header no",
                        show(&grid[row])
                    );
                    return Err(Error::unusable(file, problem));
                }
            }
        }
    };
    if let Some(title @ 1..) = row {
        job.note(format!(
            "{file}: passing over {} of title above the header",
            counted(title as u64, "row")
        ));
    }
    let rows = row.map_or(0, |row| row + 1);
    let columns = columns(row.map(|row| &grid[row][..]), &grid[rows..]);
    Ok(Heading {
        rows,
        layout: Layout {
            columns,
            ..Layout::default()
        },
    })
}

fn show(row: &[String]) -> String {
    format!(
        "the row {}",
        excerpt(row.join(", ").trim_end_matches([',', ' ']))
    )
}

fn columns(header: Option<&[String]>, data: &Grid) -> Vec<Column> {
    let width = header.map_or_else(
        || commonest(data.iter().map(Vec::len)).map_or(0, |(n, _)| n),
        <[_]>::len,
    );
    let cell = |row: &[String], index: usize| {
        row.get(index)
            .map(|cell| cell.trim().to_owned())
            .filter(|cell| !cell.is_empty())
    };
    let column = |index| Column {
        name: header.and_then(|row| cell(row, index)),
        samples: data.iter().filter_map(|row| cell(row, index)).collect(),
    };
    (0..width).map(column).collect()
}

/// Judges a row without known names by how it differs from the rows below; `None` if the signs
/// conflict.
fn looks_like_header(row: &[String], below: &[Column]) -> Option<bool> {
    // pandas writes 0, 1, 2 ... for columns that have no names.
    if row.len() > 1
        && row
            .iter()
            .enumerate()
            .all(|(index, cell)| *cell == index.to_string())
    {
        return Some(true);
    }
    let (mut sure, mut likely, mut prose) = (false, false, false);
    for (cell, column) in row
        .iter()
        .map(|cell| cell.trim())
        .zip(below)
        .filter(|(cell, _)| !cell.is_empty())
    {
        let name = plain(cell);
        let same = column
            .samples
            .iter()
            .filter(|value| value.len() < 200 && plain(value) == name);
        if is_number(cell) || same.count() > 0 {
            return Some(false);
        }
        // Where values repeat this much, a new one is hardly ever data.
        let repeats = |times: usize| {
            !column.samples.is_empty() && times * column.distinct() <= column.samples.len()
        };
        let words = |text: &str| text.split_whitespace().count();
        sure |= column.is_numeric() || repeats(20);
        likely |= words(cell) == 1 && column.mean(words) >= 3.0
            || repeats(2) && row.iter().all(|cell| words(cell) <= 1);
        prose |= is_prose(cell);
    }
    match (row.len() > 1, sure, prose) {
        (false, _, _) => Some(false),
        (true, true, true) => None,
        (true, _, _) => Some(!prose && (sure || likely)),
    }
}
