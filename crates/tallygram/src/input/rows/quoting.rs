//! How a CSV or TSV file quotes its cells, so that more cells can be written in the same way.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Quoting {
    /// `None` if quotes are text.
    pub quote: Option<u8>,
    /// Whether a quote within a cell follows a backslash. Otherwise it is doubled.
    pub has_backslashes: bool,
    /// Whether a row whose quotes make no sense has them as text.
    pub is_forgiving: bool,
}

impl Quoting {
    /// Appends `cell` to `out`, in quotes if it needs them.
    pub fn write_cell(self, cell: &str, separator: u8, out: &mut Vec<u8>) {
        let is_special =
            |byte| byte == separator || byte == b'\n' || byte == b'\r' || Some(byte) == self.quote;
        if cell.bytes().any(is_special) {
            self.write_quoted(cell, out);
        } else {
            out.extend_from_slice(cell.as_bytes());
        }
    }

    /// A file without quoting has no way to write such a cell, and gets the usual one.
    pub fn write_quoted(self, cell: &str, out: &mut Vec<u8>) {
        let quote = self.quote.unwrap_or(b'"');
        let escape = if self.has_backslashes { b'\\' } else { quote };
        out.push(quote);
        for byte in cell.bytes() {
            if byte == quote || byte == escape {
                out.push(escape);
            }
            out.push(byte);
        }
        out.push(quote);
    }
}

/// A cell without the `'` that keeps a spreadsheet from running it as a formula. That may stand before
/// further apostrophes, so that every text can be written and read back.
pub(crate) fn without_formula_escape(cell: &str) -> &str {
    match cell.strip_prefix('\'') {
        Some(rest)
            if rest
                .trim_start_matches('\'')
                .trim_start()
                .starts_with(['=', '@', '+', '-']) =>
        {
            rest
        }
        _ => cell,
    }
}
