//! Works out a file's separator and quoting, by reading its start in each likely way.

use super::dialect::{CellSpan, Dialect, RowSplit};
use crate::input::columns::{
    COLUMN_LIMIT, KnownNames, NameEvidence, SAMPLE_ROWS, commonest, filled_cells, named_row,
};
use crate::input::options::Quote;

/// In a tie the later of these wins, as it is rarer in prose.
const SEPARATORS: [u8; 4] = [b',', b'|', b';', b'\t'];

/// The "separator" of a file of one column.
const NO_SEPARATOR: u8 = b'\n';

/// Without known names, a separator must give so many rows in a thousand the same width.
const LEAST_AGREEMENT_PER_MILLE: usize = 500;

/// What is known of a file before it is read.
pub(super) struct Sniffer<'a> {
    pub separator: Option<u8>,
    /// Whether its name promises tabs.
    pub prefers_tab: bool,
    pub quote: Quote,
    pub known_names: &'a KnownNames,
}

/// The rows at the start of a file, as one dialect splits them.
pub(super) struct DialectSample {
    pub dialect: Dialect,
    /// The rows that are not empty.
    pub grid: Vec<Vec<String>>,
    /// Where each of them ends.
    pub row_ends: Vec<usize>,
    /// Cells that needed their quotes, less cells with a quote that a quoting program would not
    /// have left bare.
    quoting_evidence: i64,
    /// How many rows have a cell in quotes, and how many have quotes that make no sense.
    quoted_rows: usize,
    malformed_rows: usize,
}

/// How well a separator suits a file. A header with known names decides, and otherwise the
/// separator that gives most rows one width, so the fields are compared in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SeparatorRating {
    header_points: usize,
    agreement_per_mille: usize,
}

impl Sniffer<'_> {
    /// Reads the start of a file in the dialect that suits it best.
    pub fn sniff(&self, bytes: &[u8], ended: bool) -> DialectSample {
        let read = |separator| self.read_with(separator, bytes, ended);
        if let Some(separator) = self.separator {
            return read(separator);
        }
        let samples = SEPARATORS.into_iter().map(read);
        let best = samples.max_by_key(|sample| self.rate(sample));
        let best = best.expect("there is a sample for each separator");
        let rating = self.rate(&best);
        if rating.header_points > 0 {
            return best;
        }
        let one_column = read(NO_SEPARATOR);
        if self.has_known_name(&one_column) {
            one_column
        } else if rating.agreement_per_mille >= LEAST_AGREEMENT_PER_MILLE {
            best
        } else if self.prefers_tab {
            read(b'\t')
        } else {
            one_column
        }
    }

    fn read_with(&self, separator: u8, bytes: &[u8], ended: bool) -> DialectSample {
        let dialect = Dialect {
            separator,
            quote: match self.quote {
                Quote::Auto => Some(b'"'),
                Quote::With(quote) | Quote::Escaped(quote) => Some(quote),
                Quote::None => None,
            },
            has_backslashes: matches!(self.quote, Quote::Escaped(_)),
            is_forgiving: self.quote == Quote::Auto && separator == b'\t',
        };
        let sample = DialectSample::read(dialect, bytes, ended);
        if self.quote == Quote::Auto
            && let Some(better) = sample.with_better_quotes(bytes, ended)
        {
            return better;
        }
        if dialect.is_forgiving && sample.quoting_evidence < 0 {
            return DialectSample::read(dialect.without_quotes(), bytes, ended);
        }
        sample
    }

    /// Rows that the separator does not split count for nothing.
    fn rate(&self, sample: &DialectSample) -> SeparatorRating {
        let grid = &sample.grid;
        let header = named_row(grid, self.known_names).filter(|row| grid[row.index].len() > 1);
        let usual_width = commonest(grid.iter().map(Vec::len).filter(|&width| width > 1));
        SeparatorRating {
            header_points: header.map_or(0, |row| row.points),
            agreement_per_mille: usual_width.map_or(0, |width| 1000 * width.times / grid.len()),
        }
    }

    /// Whether a whole line is a column's name. Below the first line, it must be a certain one.
    fn has_known_name(&self, one_column: &DialectSample) -> bool {
        let header = named_row(&one_column.grid, self.known_names);
        header.is_some_and(|row| row.index == 0 || row.points >= NameEvidence::Certain.points())
    }
}

impl DialectSample {
    fn read(dialect: Dialect, bytes: &[u8], ended: bool) -> Self {
        let mut sample = Self {
            dialect,
            grid: Vec::new(),
            row_ends: Vec::new(),
            quoting_evidence: 0,
            quoted_rows: 0,
            malformed_rows: 0,
        };
        let mut start = 0;
        let mut spans = Vec::new();
        while start < bytes.len() && sample.grid.len() < SAMPLE_ROWS {
            spans.clear();
            let end = match dialect.split_strictly(bytes, start, ended, &mut spans) {
                RowSplit::Unfinished => break,
                RowSplit::Whole { end } => end,
                RowSplit::Malformed { end, .. } => {
                    sample.malformed_rows += 1;
                    spans.clear();
                    dialect
                        .without_quotes()
                        .split_strictly(&bytes[..end], start, true, &mut spans);
                    end
                }
            };
            sample.add_row(bytes, &spans, end);
            start = end;
        }
        sample
    }

    /// The same rows in another program's quoting, if they are evidently that program's.
    fn with_better_quotes(&self, bytes: &[u8], ended: bool) -> Option<Self> {
        let sampled = &bytes[..self.row_ends.last().copied().unwrap_or(0)];
        let faults = self.faults();
        for dialect in self.dialect.with_other_quotes() {
            let is_same_quote = dialect.quote == self.dialect.quote;
            let is_possible = if is_same_quote {
                faults > 0
            } else {
                self.quoted_rows == 0
            };
            if !is_possible || !dialect.shows_in(sampled) {
                continue;
            }
            let other = Self::read(dialect, bytes, ended);
            // Texts start with an apostrophe here and there, but not in most rows.
            let is_mostly_quoted =
                other.quoted_rows > 1 && 2 * other.quoted_rows >= other.grid.len();
            let is_better = other.faults() < faults
                || !is_same_quote && is_mostly_quoted && other.faults() == faults;
            if other.malformed_rows == 0 && other.quoted_rows > 0 && is_better {
                return Some(other);
            }
        }
        None
    }

    /// How many rows are malformed, and how many are not as wide as most.
    fn faults(&self) -> usize {
        let usual_width = commonest(self.grid.iter().map(Vec::len));
        let usual_rows = usual_width.map_or(0, |width| width.times);
        self.malformed_rows + self.grid.len() - usual_rows
    }

    fn add_row(&mut self, bytes: &[u8], spans: &[CellSpan], end: usize) {
        let needs_quotes = ['"', '\n', char::from(self.dialect.separator)];
        let mut row = Vec::new();
        // One column past the limit is enough to refuse the file by.
        for span in spans.iter().take(COLUMN_LIMIT + 1) {
            let escaped = String::from_utf8_lossy(&bytes[span.bytes.clone()]);
            let cell = self.dialect.unescape(&escaped, span.is_quoted).into_owned();
            if span.is_quoted && cell.contains(needs_quotes) {
                self.quoting_evidence += 1;
            } else if !span.is_quoted && cell.contains('"') {
                self.quoting_evidence -= 1;
            }
            row.push(cell);
        }
        if filled_cells(&row) > 0 {
            self.quoted_rows += usize::from(spans.iter().any(|span| span.is_quoted));
            self.grid.push(row);
            self.row_ends.push(end);
        }
    }
}
