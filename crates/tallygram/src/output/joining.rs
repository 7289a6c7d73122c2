//! Keeps to one header and one quoting in an output that several inputs are copied into.

use memchr::memchr;

use crate::input::{RowSyntax, requoted};

/// The syntax of the rows that an output has so far.
pub(super) struct JoinedSyntax {
    syntax: RowSyntax,
    has_double_quotes: bool,
}

impl JoinedSyntax {
    pub fn new(syntax: RowSyntax, rows: &[u8]) -> Self {
        Self {
            syntax,
            has_double_quotes: has_double_quotes(rows),
        }
    }

    /// Further `rows` as they must be written, or `None` if they cannot join the others. Their line
    /// ends may differ.
    pub fn join(
        &mut self,
        rows: Vec<u8>,
        syntax: &RowSyntax,
        added_cells: usize,
    ) -> Option<Vec<u8>> {
        let has_same_header = self.syntax.header.trim_end() == syntax.header.trim_end();
        if self.syntax.separator != syntax.separator || !has_same_header {
            return None;
        }
        let wanted = self.syntax.quoting;
        let joined = match (wanted.quote, syntax.quoting.quote) {
            _ if wanted == syntax.quoting || rows.is_empty() => rows,
            (Some(_), Some(_)) => requoted(&rows, syntax, added_cells, wanted)?,
            // Rows without any quote read the same whether quotes are text or not.
            (None, Some(b'"')) | (Some(b'"'), None) if !has_double_quotes(&rows) => rows,
            (None, Some(b'"')) | (Some(b'"'), None) if !self.has_double_quotes => {
                self.syntax.quoting = syntax.quoting;
                rows
            }
            _ => return None,
        };
        self.has_double_quotes = self.has_double_quotes || has_double_quotes(&joined);
        Some(joined)
    }
}

fn has_double_quotes(rows: &[u8]) -> bool {
    memchr(b'"', rows).is_some()
}
