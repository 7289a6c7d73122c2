//! Splits the rows of CSV and TSV into cells.
//!
//! CSV libraries forgive a stray quote by swallowing the rows that follow it. This splitter
//! reports it, which is why it is our own.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2};

use crate::Setting;

const UNCLOSED_QUOTE: &str = "a quote opens here and is never closed";
const MISPLACED_QUOTE: &str = "a quoted cell starts here, and text follows its closing quote";

/// A file's separator and quoting.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    /// A line feed in a file of one column.
    pub separator: u8,
    pub quote: Option<u8>,
    /// Whether, between quotes, a backslash stands before each quote and backslash.
    pub has_backslashes: bool,
    /// Whether a row whose quotes make no sense is read with them as text, as tab-separated
    /// files often need.
    pub is_forgiving: bool,
}

/// Where a cell is, without its quotes.
pub(super) struct CellSpan {
    pub bytes: Range<usize>,
    pub is_quoted: bool,
}

/// What came of splitting one row.
pub(super) enum RowSplit {
    /// The row ends before this offset.
    Whole { end: usize },
    /// The quotes are wrong. The row's first line ends before this offset.
    Malformed { end: usize, problem: &'static str },
    /// More input is needed.
    Unfinished,
}

impl Dialect {
    /// The same, with quotes as text.
    pub fn without_quotes(self) -> Self {
        Self {
            quote: None,
            ..self
        }
    }

    /// The setting that chooses this quoting, as a shell takes it.
    pub fn quote_setting(self) -> String {
        let backslash = if self.has_backslashes { "\\" } else { "" };
        let value = match self.quote.map(char::from) {
            None => "none".to_owned(),
            Some('\'') => format!("\"{backslash}'\""),
            Some(quote) => format!("'{backslash}{quote}'"),
        };
        format!("{} {value}", Setting::Quote)
    }

    /// The same with each quoting that other programs use: Spark's, SQL's and Weka's.
    pub fn with_other_quotes(self) -> [Self; 3] {
        [(b'"', true), (b'\'', false), (b'\'', true)].map(|(quote, has_backslashes)| Self {
            quote: Some(quote),
            has_backslashes,
            ..self
        })
    }

    /// Whether `bytes` have what only this one of the [other quotings](Self::with_other_quotes) explains.
    pub fn shows_in(self, bytes: &[u8]) -> bool {
        let Some(quote) = self.quote else {
            return false;
        };
        memchr_iter(quote, bytes).any(|offset| match bytes[..offset].last() {
            before if self.has_backslashes => before == Some(&b'\\'),
            Some(&before) => before == self.separator || before == b'\n',
            None => true,
        })
    }

    /// Appends the cells of the row at `start`, which must lie within `bytes`, in a table of `width`
    /// columns.
    pub fn split(
        self,
        bytes: &[u8],
        start: usize,
        ended: bool,
        width: usize,
        cells: &mut Vec<CellSpan>,
    ) -> RowSplit {
        let cells_before = cells.len();
        let split = self.split_strictly(bytes, start, ended, cells);
        let quotes_are_text = self.is_forgiving
            && match split {
                RowSplit::Whole { end } => self.is_several_rows(&bytes[start..end], width),
                RowSplit::Malformed { .. } => true,
                RowSplit::Unfinished => false,
            };
        if quotes_are_text {
            cells.truncate(cells_before);
            return self
                .without_quotes()
                .split_strictly(bytes, start, ended, cells);
        }
        if !matches!(split, RowSplit::Whole { .. }) {
            cells.truncate(cells_before);
        }
        split
    }

    /// Whether what looks like one row with a line break in it is full rows between two stray quotes.
    fn is_several_rows(self, row: &[u8], width: usize) -> bool {
        let row = row.strip_suffix(b"\n").unwrap_or(row);
        let is_full = |line: &[u8]| memchr_iter(self.separator, line).count() + 1 == width;
        width > 1 && memchr(b'\n', row).is_some() && row.split(|&byte| byte == b'\n').all(is_full)
    }

    /// [`split`](Self::split) without forgiving. It may append cells of a row that is not whole.
    pub fn split_strictly(
        self,
        bytes: &[u8],
        start: usize,
        ended: bool,
        cells: &mut Vec<CellSpan>,
    ) -> RowSplit {
        let mut cell_start = start;
        loop {
            let opening = self.skip_spaces(bytes, cell_start);
            let cell_end = match self.quote {
                Some(quote) if bytes.get(opening) == Some(&quote) => {
                    let closing = match self.closing_quote(bytes, opening + 1, quote) {
                        Some(closing) => closing,
                        None if ended => return malformed(bytes, start, ended, UNCLOSED_QUOTE),
                        None => return RowSplit::Unfinished,
                    };
                    cells.push(CellSpan {
                        bytes: opening + 1..closing,
                        is_quoted: true,
                    });
                    self.skip_spaces(bytes, closing + 1)
                }
                _ => self.split_bare_cell(bytes, cell_start, cells),
            };
            match bytes.get(cell_end) {
                None if ended => return RowSplit::Whole { end: cell_end },
                None => return RowSplit::Unfinished,
                Some(b'\n') => return RowSplit::Whole { end: cell_end + 1 },
                Some(&byte) if byte == self.separator => cell_start = cell_end + 1,
                Some(_) => return malformed(bytes, start, ended, MISPLACED_QUOTE),
            }
        }
    }

    /// Appends the cell without quotes at `start`, and returns the offset of what ends it.
    #[inline]
    fn split_bare_cell(self, bytes: &[u8], start: usize, cells: &mut Vec<CellSpan>) -> usize {
        let end = match memchr2(self.separator, b'\n', &bytes[start..]) {
            Some(length) => start + length,
            None => bytes.len(),
        };
        let mut content_end = end;
        let ends_row = bytes.get(end).is_none_or(|&byte| byte == b'\n');
        if ends_row {
            let backwards = bytes[start..end].iter().rev();
            content_end -= backwards.take_while(|&&byte| byte == b'\r').count();
        }
        cells.push(CellSpan {
            bytes: start..content_end,
            is_quoted: false,
        });
        end
    }

    #[inline]
    fn skip_spaces(self, bytes: &[u8], start: usize) -> usize {
        let is_space = |byte: u8| matches!(byte, b' ' | b'\r') && byte != self.separator;
        start
            + bytes[start..]
                .iter()
                .take_while(|&&byte| is_space(byte))
                .count()
    }

    /// The offset of the first quote from `start` on that is not escaped.
    #[inline]
    fn closing_quote(self, bytes: &[u8], start: usize, quote: u8) -> Option<usize> {
        if self.has_backslashes {
            quote_without_backslash(bytes, start, quote)
        } else {
            undoubled_quote(bytes, start, quote)
        }
    }

    /// A cell's text, with escaped quotes made plain and line ends made line feeds.
    pub fn unescape(self, text: &str, is_quoted: bool) -> Cow<'_, str> {
        match self.quote {
            Some(quote) if is_quoted && self.has_backslashes => {
                Cow::Owned(without_backslashes(text, char::from(quote)).replace("\r\n", "\n"))
            }
            Some(quote) if is_quoted && memchr2(quote, b'\r', text.as_bytes()).is_some() => {
                let quote = char::from(quote).to_string();
                let undoubled = text.replace(&quote.repeat(2), &quote);
                Cow::Owned(undoubled.replace("\r\n", "\n"))
            }
            _ => Cow::Borrowed(text),
        }
    }
}

/// Gives up the first line of the row at `start`, once all of that line is there.
fn malformed(bytes: &[u8], start: usize, ended: bool, problem: &'static str) -> RowSplit {
    let end = match memchr(b'\n', &bytes[start..]) {
        Some(length) => start + length + 1,
        None if ended => bytes.len(),
        None => return RowSplit::Unfinished,
    };
    RowSplit::Malformed { end, problem }
}

fn quote_without_backslash(bytes: &[u8], mut start: usize, quote: u8) -> Option<usize> {
    loop {
        let found = start + memchr2(quote, b'\\', bytes.get(start..)?)?;
        if bytes[found] == quote {
            return Some(found);
        }
        start = found + 2;
    }
}

/// A backslash before anything but a quote or a backslash is text.
fn without_backslashes(text: &str, quote: char) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let escaped =
            characters.next_if(|&next| character == '\\' && (next == quote || next == '\\'));
        plain.push(escaped.unwrap_or(character));
    }
    plain
}

fn undoubled_quote(bytes: &[u8], mut start: usize, quote: u8) -> Option<usize> {
    loop {
        let found = start + memchr(quote, &bytes[start..])?;
        if bytes.get(found + 1) != Some(&quote) {
            return Some(found);
        }
        start = found + 2;
    }
}
