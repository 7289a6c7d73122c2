//! The rows of a list that was saved from a spreadsheet, as lines with tabs between their cells.

use std::path::Path;

use serde_json::{Map, Value};

use super::heading::ListLine;
use crate::input::columns::{Role, RowRequest};
use crate::input::dataset::Dataset;
use crate::input::options::ReadOptions;
use crate::input::rows::Rows;
use crate::{Error, JobContext, Place, Result};

/// In a tie the last wins, since a semicolon is what separates numbers with decimal commas.
const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];

/// Unlike those of a table of data, a list's rows need not have equally many cells.
pub(super) fn csv_lines(lines: &[String]) -> Vec<ListLine> {
    let lines_with = |&separator: &u8| {
        let has_it = |line: &&String| line.as_bytes().contains(&separator);
        lines.iter().filter(has_it).count()
    };
    let separator = SEPARATORS
        .into_iter()
        .max_by_key(lines_with)
        .unwrap_or(b',');
    let has_columns = 2 * lines_with(&separator) >= lines.len();

    let mut rows = Vec::new();
    for (number, line) in (1..).zip(lines) {
        let row = joined(csv_cells(line, separator).iter().map(String::as_str));
        // A list of words or letters may have the separator or a quote as an entry, and unquoted.
        let is_sign = if row.is_empty() {
            !has_columns
        } else {
            line.as_bytes().starts_with(&[separator; 2])
        };
        let row = if is_sign { line.clone() } else { row };
        rows.push((Place::Line(number), row));
    }
    rows
}

fn csv_cells(line: &str, separator: u8) -> Vec<String> {
    // Setting up a reader takes far longer than splitting a line.
    if !line.contains('"') {
        return line
            .split(char::from(separator))
            .map(str::to_owned)
            .collect();
    }
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).delimiter(separator);
    let records = builder.from_reader(line.as_bytes()).into_records();
    let record = records.flatten().next().unwrap_or_default();
    record.iter().map(str::to_owned).collect()
}

pub(super) fn worksheet_lines(path: &Path) -> Result<Vec<ListLine>> {
    let mut options = ReadOptions {
        header: Some(false),
        ..ReadOptions::default()
    };
    options.columns.text = vec!["1".into()];
    let request = RowRequest {
        whole: true,
        ..RowRequest::new(&[Role::Text], None)
    };
    let lines_of = |(): &mut (), rows: &Rows| {
        let line = |row| Ok((rows.place(row), line_of(rows, row)?));
        (0..rows.len()).map(line).collect()
    };
    let mut lines = Vec::new();
    let keep = |block: Vec<ListLine>| {
        lines.extend(block);
        Ok(())
    };
    let dataset = Dataset::open([path], options)?;
    let job = JobContext::new();
    job.run(|| dataset.read(&job, request, |_| (), lines_of, keep))?;
    Ok(lines)
}

/// Without a first column that is empty or has whole numbers, if one of text follows it.
pub(super) fn without_row_numbers(lines: Vec<ListLine>) -> Vec<ListLine> {
    let mut shorter_lines = Vec::new();
    for (place, line) in &lines {
        match line.split_once('\t') {
            Some((first, rest)) if first.bytes().all(|byte| byte.is_ascii_digit()) => {
                shorter_lines.push((*place, rest.to_owned()));
            }
            _ => return lines,
        }
    }
    let is_number = |(_, line): &ListLine| line.parse::<f64>().is_ok();
    if shorter_lines.iter().all(is_number) {
        return lines;
    }
    shorter_lines
}

fn line_of(rows: &Rows, row: usize) -> Result<String> {
    let cells: Map<String, Value> = serde_json::from_str(rows.whole(row))
        .map_err(|cause| Error::malformed(rows.file(), rows.place(row), cause))?;
    let mut texts = Vec::new();
    for cell in cells.into_values() {
        texts.push(match cell {
            Value::Null => String::new(),
            Value::String(text) => text,
            other => other.to_string(),
        });
    }
    Ok(joined(texts.iter().map(String::as_str)))
}

fn joined<'a>(cells: impl Iterator<Item = &'a str>) -> String {
    let cells: Vec<&str> = cells.map(str::trim).collect();
    cells.join("\t").trim_end().to_owned()
}
