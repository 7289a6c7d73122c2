//! Rows as they stood in their file, with any results after them.

use serde_json::Value;

use super::values::{Column, fields, free_name};
use crate::input::{Format, Spelling};

/// The header of a table, with the names of the results.
pub(crate) fn header(spelling: &Spelling, columns: &[Column]) -> Vec<u8> {
    let (mut out, separator) = (Vec::new(), char::from(spelling.separator));
    let is_taken = |name: &str| {
        spelling
            .header
            .split(separator)
            .any(|cell| cell.trim().trim_matches('"').eq_ignore_ascii_case(name))
    };
    let names: Vec<Value> = columns
        .iter()
        .map(|column| free_name(&column.name, is_taken).into())
        .collect();
    if !spelling.header.is_empty() {
        write_row(&spelling.header, spelling, columns, &names, &mut out);
    }
    out
}

pub(crate) fn write_row(
    raw: &str,
    spelling: &Spelling,
    columns: &[Column],
    results: &[Value],
    out: &mut Vec<u8>,
) {
    let line = raw
        .strip_suffix('\n')
        .map_or(raw, |line| line.strip_suffix('\r').unwrap_or(line));
    match spelling.format {
        Some(Format::JsonLines) if !results.is_empty() => {
            let open = line.trim_ascii_end().strip_suffix('}').unwrap_or(line);
            out.extend_from_slice(open.as_bytes());
            let mut is_first = open.trim_ascii() == "{";
            for (column, value) in columns.iter().zip(results) {
                let name = free_name(&column.name, |name| {
                    line.contains(&format!("{name}\"")) && fields(line).contains_key(name)
                });
                out.extend((!std::mem::take(&mut is_first)).then_some(b','));
                out.extend_from_slice(format!("{}:{value}", Value::from(name)).as_bytes());
            }
            out.push(b'}');
        }
        format => {
            out.extend_from_slice(line.as_bytes());
            let separator = if format == Some(Format::Text) {
                b'\t'
            } else {
                spelling.separator
            };
            for value in results {
                let cell = value.as_str().map_or_else(
                    || {
                        if value.is_null() {
                            String::new()
                        } else {
                            value.to_string()
                        }
                    },
                    str::to_owned,
                );
                let needs_quotes = format != Some(Format::Text)
                    && cell.contains([char::from(separator), '"', '\n', '\r']);
                out.push(separator);
                out.extend_from_slice(
                    if needs_quotes {
                        format!("\"{}\"", cell.replace('"', "\"\""))
                    } else {
                        cell
                    }
                    .as_bytes(),
                );
            }
        }
    }
    out.extend_from_slice(if raw.ends_with("\r\n") {
        b"\r\n"
    } else {
        b"\n"
    });
}
