//! Rows as JSON Lines or as a JSON array. The input's own fields keep their spelling.

use std::io::{self, Write};

use serde_json::Value;

use crate::output::table::{ObjectRow, OutputTable};
use crate::{Error, Result};

pub(super) fn write_lines(table: &mut OutputTable<'_>, out: &mut dyn Write) -> Result<()> {
    write_objects(table, "\n", out)?;
    if table.row_count > 0 {
        writeln!(out).map_err(|cause| Error::write(table.path, cause))?;
    }
    Ok(())
}

pub(super) fn write_array(table: &mut OutputTable<'_>, out: &mut dyn Write) -> Result<()> {
    let path = table.path;
    let failed = |cause| Error::write(path, cause);
    out.write_all(b"[\n").map_err(failed)?;
    write_objects(table, ",\n", out)?;
    out.write_all(b"\n]\n").map_err(failed)
}

/// Writes every row, with `separator` between one and the next.
fn write_objects(table: &mut OutputTable<'_>, separator: &str, out: &mut dyn Write) -> Result<()> {
    let path = table.path;
    let failed = |cause| Error::write(path, cause);
    let quoted_names: Vec<String> = table
        .new_columns()
        .iter()
        .map(|column| Value::from(column.name.as_str()).to_string())
        .collect();
    let mut line = String::new();
    let mut before_row = "";
    while let Some(row) = table.next_object(&mut line)? {
        out.write_all(before_row.as_bytes()).map_err(failed)?;
        write_object(&row, &quoted_names, out).map_err(failed)?;
        before_row = separator;
    }
    Ok(())
}

/// Writes the input's object, with the results as further fields.
fn write_object(
    row: &ObjectRow<'_>,
    quoted_names: &[String],
    out: &mut dyn Write,
) -> io::Result<()> {
    let unclosed = row.object.strip_suffix('}').unwrap_or(row.object);
    let unclosed = unclosed.trim_end();
    out.write_all(unclosed.as_bytes())?;
    let mut comma = if unclosed == "{" { "" } else { "," };
    for (name, cell) in quoted_names.iter().zip(&row.results) {
        write!(out, "{comma}{name}:{}", cell.json)?;
        comma = ",";
    }
    out.write_all(b"}")
}
