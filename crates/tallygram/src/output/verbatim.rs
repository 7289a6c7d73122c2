//! Rows as they stood in their file, with any results after them.

use std::borrow::Cow;

use serde_json::Value;

use super::values::{OutputColumn, free_name, has_field};
use crate::input::{Format, RowSyntax};

/// The input's header with the names of the new columns, or nothing if it has no header.
pub(super) fn header(syntax: &RowSyntax, new_columns: &[OutputColumn]) -> Vec<u8> {
    let mut out = Vec::new();
    if syntax.header.is_empty() {
        return out;
    }
    let is_taken = |name: &str| {
        let mut cells = syntax.header.split(char::from(syntax.separator));
        cells.any(|cell| {
            cell.trim()
                .trim_matches(['"', '\''])
                .eq_ignore_ascii_case(name)
        })
    };
    let names: Vec<Value> = new_columns
        .iter()
        .map(|column| free_name(&column.name, is_taken).into())
        .collect();
    write_row(&syntax.header, syntax, new_columns, &names, &mut out);
    out
}

/// The syntax that a table of one column has once others are added; `None` for any other input.
pub(super) fn widened_syntax(syntax: &RowSyntax) -> Option<RowSyntax> {
    // Such a table has no separator but its line ends.
    if syntax.separator != b'\n' {
        return None;
    }
    let mut wide = syntax.clone();
    wide.separator = if syntax.format == Some(Format::Tsv) {
        b'\t'
    } else {
        b','
    };
    wide.quoting.quote.get_or_insert(b'"');
    if !syntax.header.is_empty() {
        wide.header = widened_row(&syntax.header, syntax, &wide);
    }
    Some(wide)
}

/// The row `raw` of a `narrow` table, in quotes if it needs them as the first cell of a `wide` one.
pub(super) fn widened_row(raw: &str, narrow: &RowSyntax, wide: &RowSyntax) -> String {
    let first_byte = raw.trim_start_matches(' ').bytes().next();
    if first_byte == narrow.quoting.quote {
        return raw.to_owned();
    }
    let (line, line_end) = split_line_end(raw);
    let mut cell = Vec::new();
    wide.quoting.write_cell(line, wide.separator, &mut cell);
    String::from_utf8_lossy(&cell).into_owned() + line_end
}

/// Appends the row `raw` to `out`, with `results` before its line end.
pub(super) fn write_row(
    raw: &str,
    syntax: &RowSyntax,
    new_columns: &[OutputColumn],
    results: &[Value],
    out: &mut Vec<u8>,
) {
    let (line, line_end) = split_line_end(raw);
    match syntax.format {
        _ if results.is_empty() => out.extend_from_slice(line.as_bytes()),
        Some(Format::JsonLines) => write_object(line, new_columns, results, out),
        Some(Format::Text) => write_plain_line(line, results, out),
        _ => write_record(line, syntax, results, out),
    }
    out.extend_from_slice(line_end.as_bytes());
}

/// A row without its line end, and the one to write. The last row of a file may have had none.
fn split_line_end(raw: &str) -> (&str, &'static str) {
    match raw.strip_suffix("\r\n") {
        Some(line) => (line, "\r\n"),
        None => (raw.strip_suffix('\n').unwrap_or(raw), "\n"),
    }
}

fn write_object(line: &str, new_columns: &[OutputColumn], results: &[Value], out: &mut Vec<u8>) {
    // Searching the text first spares nearly all rows from being parsed again.
    let is_taken = |name: &str| line.contains(&format!("{name}\"")) && has_field(line, name);
    let unclosed = line.trim_ascii_end().strip_suffix('}').unwrap_or(line);
    out.extend_from_slice(unclosed.as_bytes());
    let mut has_fields = unclosed.trim_ascii() != "{";
    for (column, value) in new_columns.iter().zip(results) {
        if has_fields {
            out.push(b',');
        }
        let name = Value::from(free_name(&column.name, is_taken));
        out.extend_from_slice(format!("{name}:{value}").as_bytes());
        has_fields = true;
    }
    out.push(b'}');
}

/// Plain text has no quoting, and each result follows a tab.
fn write_plain_line(line: &str, results: &[Value], out: &mut Vec<u8>) {
    out.extend_from_slice(line.as_bytes());
    for value in results {
        out.push(b'\t');
        out.extend_from_slice(cell_text(value).as_bytes());
    }
}

/// A record of a CSV or TSV file.
fn write_record(line: &str, syntax: &RowSyntax, results: &[Value], out: &mut Vec<u8>) {
    out.extend_from_slice(line.as_bytes());
    for value in results {
        out.push(syntax.separator);
        let cell = cell_text(value);
        syntax.quoting.write_cell(&cell, syntax.separator, out);
    }
}

fn cell_text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => Cow::Borrowed(""),
        Value::String(text) => Cow::Borrowed(text),
        other => Cow::Owned(other.to_string()),
    }
}
