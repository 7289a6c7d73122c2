//! Aligned text for people.

use std::io::{self, IsTerminal, Write};

use unicode_width::UnicodeWidthStr;

use super::escaping::printable;

/// Rows that are all known before the first is printed, so that each column fits its widest cell.
pub struct TextTable {
    /// So many columns are flush left, and those after them flush right.
    left_columns: usize,
    rows: Vec<Vec<String>>,
}

impl TextTable {
    pub fn new(left_columns: usize) -> Self {
        Self {
            left_columns,
            rows: Vec::new(),
        }
    }

    /// Rows may differ in length.
    pub fn add_row(&mut self, cells: impl IntoIterator<Item = impl Into<String>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }

    pub fn add_blank_row(&mut self) {
        self.rows.push(Vec::new());
    }

    pub fn rows(&self) -> &[Vec<String>] {
        &self.rows
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let columns = self.rows.iter().map(Vec::len).max().unwrap_or(0);
        let mut widths = vec![0; columns];
        for row in &self.rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = printable(cell).width().max(*width);
            }
        }
        for row in &self.rows {
            write_aligned(out, row, &widths, self.left_columns)?;
        }
        Ok(())
    }
}

/// Writes names with their values.
pub fn write_facts(out: &mut dyn Write, facts: &[(&str, String)]) -> io::Result<()> {
    let mut table = TextTable::new(2);
    for (name, value) in facts {
        table.add_row([*name, value.as_str()]);
    }
    table.write(out)
}

/// A table whose rows are printed as they come. A terminal gets a header and fixed widths; a pipe
/// gets just the rows, with tabs between the cells.
pub struct StreamedTable {
    is_for_terminal: bool,
    /// Absent once it has been printed.
    header: Option<Vec<&'static str>>,
    widths: Vec<usize>,
    left_columns: usize,
}

impl StreamedTable {
    /// Each column is as wide as its name. The first `left_columns` are flush left.
    pub fn new(header: &[&'static str], left_columns: usize) -> Self {
        Self {
            is_for_terminal: io::stdout().is_terminal(),
            header: Some(header.to_vec()),
            widths: header.iter().map(|name| name.len()).collect(),
            left_columns,
        }
    }

    pub fn widen_first_column(&mut self, width: usize) {
        self.widths[0] = self.widths[0].max(width);
    }

    pub fn write_row(&mut self, out: &mut dyn Write, cells: &[String]) -> io::Result<()> {
        if !self.is_for_terminal {
            return write_tab_separated(out, cells);
        }
        if let Some(header) = self.header.take() {
            write_aligned(out, &header, &self.widths, self.left_columns)?;
        }
        write_aligned(out, cells, &self.widths, self.left_columns)
    }
}

fn write_tab_separated(out: &mut dyn Write, cells: &[String]) -> io::Result<()> {
    for (column, cell) in cells.iter().enumerate() {
        if column > 0 {
            out.write_all(b"\t")?;
        }
        out.write_all(printable(cell).as_bytes())?;
    }
    out.write_all(b"\n")
}

fn write_aligned(
    out: &mut dyn Write,
    cells: &[impl AsRef<str>],
    widths: &[usize],
    left_columns: usize,
) -> io::Result<()> {
    let mut line = String::new();
    for (column, (cell, width)) in cells.iter().zip(widths).enumerate() {
        let cell = printable(cell.as_ref());
        let padding = " ".repeat(width.saturating_sub(cell.width()));
        if column < left_columns {
            line.push_str(&cell);
            line.push_str(&padding);
        } else {
            line.push_str(&padding);
            line.push_str(&cell);
        }
        line.push_str("  ");
    }
    writeln!(out, "{}", line.trim_end())
}
