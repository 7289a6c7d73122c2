//! Writes records again with another file's quoting, or with another text in a cell.

use super::dialect::{Dialect, RowSplit};
use crate::input::rows::{Quoting, RowSyntax};

/// Whole `records` of this `syntax`, each with `added_cells` at its end, as `wanted` quotes them.
/// `None` if they cannot be split.
pub(crate) fn requoted(
    records: &[u8],
    syntax: &RowSyntax,
    added_cells: usize,
    wanted: Quoting,
) -> Option<Vec<u8>> {
    let dialect = dialect_of(syntax);
    let width = syntax.width + added_cells;
    let mut out = Vec::with_capacity(records.len());
    let mut cells = Vec::new();
    let mut start = 0;
    while start < records.len() {
        cells.clear();
        let RowSplit::Whole { end } = dialect.split(records, start, true, width, &mut cells) else {
            return None;
        };
        for (column, cell) in cells.iter().enumerate() {
            if column > 0 {
                out.push(syntax.separator);
            }
            let raw = str::from_utf8(&records[cell.bytes.clone()]).ok()?;
            let text = dialect.unescape(raw, cell.is_quoted);
            if cell.is_quoted {
                wanted.write_quoted(&text, &mut out);
            } else {
                wanted.write_cell(&text, syntax.separator, &mut out);
            }
        }
        if records[..end].ends_with(b"\r\n") {
            out.push(b'\r');
        }
        out.push(b'\n');
        start = end;
    }
    Some(out)
}

/// A `record` of this `syntax`, with what `edit` gives, if anything, in place of the cell in `column`.
pub(crate) fn with_edited_cell(
    record: &str,
    syntax: &RowSyntax,
    column: usize,
    edit: impl FnOnce(&str) -> Option<String>,
) -> String {
    let dialect = dialect_of(syntax);
    let mut cells = Vec::new();
    dialect.split(record.as_bytes(), 0, true, syntax.width, &mut cells);
    let Some(cell) = cells.get(column) else {
        return record.to_owned();
    };
    let Some(text) = edit(&dialect.unescape(&record[cell.bytes.clone()], cell.is_quoted)) else {
        return record.to_owned();
    };
    let quote_bytes = usize::from(cell.is_quoted);
    let mut out = Vec::from(&record[..cell.bytes.start - quote_bytes]);
    if cell.is_quoted {
        syntax.quoting.write_quoted(&text, &mut out);
    } else {
        syntax.quoting.write_cell(&text, syntax.separator, &mut out);
    }
    String::from_utf8_lossy(&out).into_owned() + &record[cell.bytes.end + quote_bytes..]
}

fn dialect_of(syntax: &RowSyntax) -> Dialect {
    Dialect {
        separator: syntax.separator,
        quote: syntax.quoting.quote,
        has_backslashes: syntax.quoting.has_backslashes,
        is_forgiving: syntax.quoting.is_forgiving,
    }
}
