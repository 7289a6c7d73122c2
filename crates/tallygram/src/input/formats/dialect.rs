//! Splits CSV and TSV into cells, and works out a file's separator and quoting.
//!
//! CSV libraries forgive a stray quote by swallowing the rows that follow it. This splitter
//! reports it, which is why it is our own.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memchr_iter, memchr2};

use crate::input::columns::header::{commonest, filled, named_row};
use crate::input::columns::roles::KnownNames;
use crate::input::options::Quote;
use crate::input::reader::SAMPLE_ROWS;

#[derive(Clone, Copy)]
pub(crate) struct Dialect {
    /// A line feed in a file of one column.
    pub separator: u8,
    pub quote: Option<u8>,
    /// Whether a row whose quotes make no sense is read with them as text, as tab-separated
    /// files often need.
    pub forgiving: bool,
}

pub(crate) struct Field {
    pub bytes: Range<usize>,
    pub quoted: bool,
}

pub(crate) enum Split {
    /// The row ends before this offset.
    Row(usize),
    /// The quotes are wrong. The row's first line ends before this offset.
    Malformed(usize, &'static str),
    /// More input is needed.
    Unfinished,
}

const UNCLOSED: &str = "a quote opens here and is never closed";
const MISPLACED: &str = "a quoted cell starts here, and text follows its closing quote";

impl Dialect {
    /// Appends the fields of the row at `start`, which must lie within `bytes`. `width` is the
    /// table's, if it is known.
    pub fn split(
        self,
        bytes: &[u8],
        start: usize,
        ended: bool,
        width: usize,
        fields: &mut Vec<Field>,
    ) -> Split {
        let before = fields.len();
        let split = self.split_strictly(bytes, start, ended, fields);
        let literal = self.forgiving
            && match split {
                Split::Row(end) => self.is_several_rows(&bytes[start..end], width),
                Split::Malformed(..) => true,
                Split::Unfinished => false,
            };
        if literal || !matches!(split, Split::Row(_)) {
            fields.truncate(before);
        }
        if literal {
            Self {
                quote: None,
                ..self
            }
            .split_strictly(bytes, start, ended, fields)
        } else {
            split
        }
    }

    /// Whether what looks like one row with a line break in it is full rows between two stray quotes.
    fn is_several_rows(self, row: &[u8], width: usize) -> bool {
        let row = row.strip_suffix(b"\n").unwrap_or(row);
        let is_full = |line: &[u8]| memchr_iter(self.separator, line).count() + 1 == width;
        width > 1 && memchr(b'\n', row).is_some() && row.split(|&byte| byte == b'\n').all(is_full)
    }

    fn split_strictly(
        self,
        bytes: &[u8],
        start: usize,
        ended: bool,
        fields: &mut Vec<Field>,
    ) -> Split {
        let malformed = |problem| match memchr(b'\n', &bytes[start..]) {
            Some(length) => Split::Malformed(start + length + 1, problem),
            None if ended => Split::Malformed(bytes.len(), problem),
            None => Split::Unfinished,
        };
        let past_spaces = |from: usize| {
            let is_space = |byte: u8| matches!(byte, b' ' | b'\r') && byte != self.separator;
            from + bytes[from..]
                .iter()
                .take_while(|&&byte| is_space(byte))
                .count()
        };
        let mut at = start;
        loop {
            let opening = past_spaces(at);
            let end =
                if let Some(quote) = self.quote.filter(|quote| bytes.get(opening) == Some(quote)) {
                    let Some(closing) = closing_quote(bytes, opening + 1, quote) else {
                        return if ended {
                            malformed(UNCLOSED)
                        } else {
                            Split::Unfinished
                        };
                    };
                    fields.push(Field {
                        bytes: opening + 1..closing,
                        quoted: true,
                    });
                    past_spaces(closing + 1)
                } else {
                    let end = memchr2(self.separator, b'\n', &bytes[at..])
                        .map_or(bytes.len(), |length| at + length);
                    let last = bytes.get(end).is_none_or(|&byte| byte == b'\n');
                    let returns = bytes[at..end]
                        .iter()
                        .rev()
                        .take_while(|&&byte| last && byte == b'\r')
                        .count();
                    fields.push(Field {
                        bytes: at..end - returns,
                        quoted: false,
                    });
                    end
                };
            match bytes.get(end) {
                None if ended => return Split::Row(end),
                None => return Split::Unfinished,
                Some(b'\n') => return Split::Row(end + 1),
                Some(&byte) if byte == self.separator => at = end + 1,
                Some(_) => return malformed(MISPLACED),
            }
        }
    }

    /// A field's text, with doubled quotes made single and line ends made line feeds.
    pub fn unescape(self, text: &str, quoted: bool) -> Cow<'_, str> {
        match self.quote {
            Some(quote) if quoted && memchr2(quote, b'\r', text.as_bytes()).is_some() => {
                let quote = char::from(quote).to_string();
                text.replace(&quote.repeat(2), &quote)
                    .replace("\r\n", "\n")
                    .into()
            }
            _ => text.into(),
        }
    }

    /// The rows at the start of a file.
    pub fn sample(self, bytes: &[u8], ended: bool) -> Sample {
        let mut sample = Sample {
            dialect: self,
            grid: Vec::new(),
            ends: Vec::new(),
            quoting: 0,
        };
        let (mut at, mut fields) = (0, Vec::new());
        while at < bytes.len() && sample.grid.len() < SAMPLE_ROWS {
            fields.clear();
            let end = match self.split_strictly(bytes, at, ended, &mut fields) {
                Split::Unfinished => break,
                Split::Row(end) => end,
                Split::Malformed(end, _) => {
                    fields.clear();
                    Self {
                        quote: None,
                        ..self
                    }
                    .split_strictly(&bytes[..end], at, true, &mut fields);
                    end
                }
            };
            let cell = |field: &Field| {
                let text = String::from_utf8_lossy(&bytes[field.bytes.clone()]);
                self.unescape(&text, field.quoted).into_owned()
            };
            let row: Vec<String> = fields.iter().take(COLUMN_LIMIT + 1).map(cell).collect();
            for (field, cell) in fields.iter().zip(&row) {
                sample.quoting += match field.quoted {
                    true => i64::from(cell.contains(['"', '\n', char::from(self.separator)])),
                    false => -i64::from(cell.contains('"')),
                };
            }
            if filled(&row) > 0 {
                sample.grid.push(row);
                sample.ends.push(end);
            }
            at = end;
        }
        sample
    }
}

/// The most columns in a table, which is also Excel's limit.
pub(crate) const COLUMN_LIMIT: usize = 16_384;

fn closing_quote(bytes: &[u8], mut from: usize, quote: u8) -> Option<usize> {
    loop {
        let found = from + memchr(quote, &bytes[from..])?;
        if bytes.get(found + 1) != Some(&quote) {
            return Some(found);
        }
        from = found + 2;
    }
}

pub(crate) struct Sample {
    pub dialect: Dialect,
    /// The rows that are not empty.
    pub grid: Vec<Vec<String>>,
    /// Where each of them ends.
    pub ends: Vec<usize>,
    /// Cells that needed their quotes, less cells with a quote that a quoting program would not
    /// have left bare.
    quoting: i64,
}

/// Reads the start of a file in the dialect that suits it best. `usual` is the extension's separator.
pub(crate) fn sniff(
    bytes: &[u8],
    ended: bool,
    separator: Option<u8>,
    usual: u8,
    quote: Quote,
    known: &KnownNames,
) -> Sample {
    let read = |separator: u8| {
        let dialect = match quote {
            Quote::Auto => Dialect {
                separator,
                quote: Some(b'"'),
                forgiving: separator == b'\t',
            },
            Quote::With(quote) => Dialect {
                separator,
                quote: Some(quote),
                forgiving: false,
            },
            Quote::None => Dialect {
                separator,
                quote: None,
                forgiving: false,
            },
        };
        match dialect.sample(bytes, ended) {
            sample if dialect.forgiving && sample.quoting < 0 => Dialect {
                quote: None,
                ..dialect
            }
            .sample(bytes, ended),
            sample => sample,
        }
    };
    if let Some(separator) = separator {
        return read(separator);
    }
    // A header with known names decides; otherwise the separator that gives most rows one width.
    // In a tie the rarer character in prose wins, so the last of these.
    let rate = |sample: &Sample| {
        let header = named_row(&sample.grid, known).filter(|&(row, _)| sample.grid[row].len() > 1);
        let widths = sample.grid.iter().map(Vec::len).filter(|&width| width > 1);
        let agreeing = commonest(widths).map_or(0, |(_, times)| 1000 * times / sample.grid.len());
        (header.map_or(0, |(_, weight)| weight), agreeing)
    };
    let rated = [b',', b'|', b';', b'\t']
        .map(read)
        .into_iter()
        .map(|sample| (rate(&sample), sample));
    let one_column = read(b'\n');
    let one_name =
        named_row(&one_column.grid, known).is_some_and(|(row, weight)| row == 0 || weight > 1);
    match rated.max_by_key(|(rating, _)| *rating) {
        Some(((1.., _), sample)) => sample,
        Some(((0, 500..), sample)) if !one_name => sample,
        _ if usual == b'\t' && !one_name => read(usual),
        _ => one_column,
    }
}
