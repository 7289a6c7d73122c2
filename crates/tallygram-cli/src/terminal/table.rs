//! Aligned text for people.

use std::io::{self, IsTerminal, Write};

use unicode_width::UnicodeWidthStr;

use crate::terminal::console::printable;

/// Writes rows in columns: the first `left` flush left, the others flush right.
pub fn write_table(out: &mut dyn Write, left: usize, rows: &[Vec<String>]) -> io::Result<()> {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| printable(cell).width())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..columns).map(width).collect();
    for row in rows {
        let cells = row
            .iter()
            .zip(&widths)
            .enumerate()
            .map(|(column, (cell, &width))| pad(cell, width, column < left));
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

fn pad(cell: &str, width: usize, flush_left: bool) -> String {
    let cell = printable(cell);
    let spaces = " ".repeat(width.saturating_sub(cell.width()));
    if flush_left {
        format!("{cell}{spaces}")
    } else {
        format!("{spaces}{cell}")
    }
}

/// Writes names with their values.
pub fn write_facts(out: &mut dyn Write, facts: &[(&str, String)]) -> io::Result<()> {
    let rows: Vec<_> = facts
        .iter()
        .map(|(name, value)| vec![(*name).to_owned(), value.clone()])
        .collect();
    write_table(out, 2, &rows)
}

/// A table whose rows are printed as they come. A terminal gets a header and fixed widths; a pipe
/// gets just the rows, with tabs between the cells.
pub struct Streamed {
    /// Each column's name and width; none for a pipe.
    columns: Vec<(String, usize)>,
    left: bool,
    started: bool,
}

impl Streamed {
    pub fn new(columns: impl IntoIterator<Item = (String, usize)>, flush_left: bool) -> Self {
        let columns = columns.into_iter().filter(|_| io::stdout().is_terminal());
        let columns = columns
            .map(|(name, width)| (name.clone(), width.max(name.len())))
            .collect();
        Self {
            columns,
            left: flush_left,
            started: false,
        }
    }

    pub fn row(&mut self, out: &mut dyn Write, cells: &[impl AsRef<str>]) -> io::Result<()> {
        if self.columns.is_empty() {
            for (index, cell) in cells.iter().enumerate() {
                out.write_all(if index == 0 { b"" } else { b"\t" })?;
                out.write_all(printable(cell.as_ref()).as_bytes())?;
            }
            return out.write_all(b"\n");
        }
        let mut line = |cells: &mut dyn Iterator<Item = &str>| {
            let cells: Vec<_> = cells
                .zip(&self.columns)
                .map(|(cell, (_, width))| pad(cell, *width, self.left))
                .collect();
            writeln!(out, "{}", cells.join("  ").trim_end())
        };
        if !std::mem::replace(&mut self.started, true) {
            line(&mut self.columns.iter().map(|(name, _)| name.as_str()))?;
        }
        line(&mut cells.iter().map(AsRef::as_ref))
    }
}

pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// Four significant digits, however small the value.
pub fn significant(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if (1e-4..1e4).contains(&size) => {
            format!("{value:.*}", (3.0 - size.log10().floor()) as usize)
        }
        _ => format!("{value:.3e}"),
    }
}

pub fn perplexity(value: f64) -> String {
    if value.is_finite() {
        format!("{value:.2}")
    } else {
        "infinite".into()
    }
}

/// A count, and its share of `all`.
pub fn part_of(part: u64, all: u64) -> String {
    format!("{part} ({})", percent(part as f64 / all.max(1) as f64))
}
