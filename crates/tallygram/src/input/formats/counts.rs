//! Count files without a header: on each line, an n-gram's words and how often it occurs.
//!
//! These are no tables, though most have a tab. Their quotes are words, and no line is a header
//! because it happens to count the word "text".

use super::lines::next_lines;
use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::error::excerpt;
use crate::input::columns::{COUNT_NAMES, InputColumns, SAMPLE_ROWS, folded_name};
use crate::input::files::Chunks;
use crate::input::rows::{Cell, RowPlan};
use crate::{Error, ErrorKind, Result, Setting};

/// How much of a file's start shows its layout.
const SAMPLE_BYTES: usize = 256 << 10;

/// Where the count stands on each line, and what parts it from the words.
#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// SRILM's, Web 1T's and ours.
    AfterTab,
    BeforeTab,
    /// That of many lists of word frequencies.
    AfterSpace,
    /// That of `uniq -c`.
    BeforeSpace,
}

impl Layout {
    /// A line's words, and what stands in the place of its count.
    fn split(self, line: &str) -> Option<(&str, &str)> {
        let is_space = |c: char| c.is_ascii_whitespace();
        let swapped = |(count, words)| (words, count);
        match self {
            Self::AfterTab => line.trim_ascii_end().rsplit_once('\t'),
            Self::BeforeTab => line.trim_ascii_start().split_once('\t').map(swapped),
            Self::AfterSpace => line.trim_ascii_end().rsplit_once(is_space),
            Self::BeforeSpace => line.trim_ascii_start().split_once(is_space).map(swapped),
        }
    }

    fn fits(self, line: &str) -> bool {
        self.split(line).is_some_and(|(_, count)| is_figure(count))
    }

    fn lines_fitted(self, lines: &[&str]) -> usize {
        lines.iter().filter(|line| self.fits(line)).count()
    }

    fn is_header(self, line: &str) -> bool {
        let is_name = |(_, cell)| COUNT_NAMES.contains(&folded_name(cell).as_str());
        self.split(line).is_some_and(is_name)
    }
}

/// Whether `field` is written as a number. It may yet prove to be no count.
fn is_figure(field: &str) -> bool {
    let field = field.trim_ascii();
    let is_digit = |c: char| matches!(c, '0'..='9' | '０'..='９');
    let is_part = |c: char| is_digit(c) || ",.'eE+-".contains(c);
    field.ends_with(is_digit) && field.chars().all(is_part)
}

/// Whether a line has tabs, and a cell in quotes, as R writes one. Quotes that are words have spaces beside them.
fn has_quoted_cell(line: &str) -> bool {
    let is_quoted = |cell: &str| {
        let inner = cell
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        inner.is_some_and(|inner| !inner.is_empty() && inner.trim_ascii() == inner)
    };
    line.contains('\t') && line.split('\t').any(is_quoted)
}

/// The first lines that are not blank.
fn sample_text(chunks: &mut Chunks) -> Result<String> {
    let (bytes, has_ended) = chunks.sample(SAMPLE_BYTES)?;
    let last_line_end = memchr::memrchr(b'\n', bytes).filter(|_| !has_ended);
    let whole_lines = &bytes[..last_line_end.unwrap_or(bytes.len())];
    Ok(String::from_utf8_lossy(whole_lines).into_owned())
}

fn filled_lines(text: &str) -> Vec<&str> {
    let lines = text.lines().filter(|line| !line.trim_ascii().is_empty());
    lines.take(SAMPLE_ROWS).collect()
}

/// `uniq -c` pads its counts with spaces.
fn is_padded(line: &str) -> bool {
    line.starts_with(' ') && Layout::BeforeSpace.fits(line)
}

/// Whether a file of counts is a table: it has a header above tabs, more than two columns, quotes
/// on every line, or another separator.
pub(crate) fn is_table_of_counts(chunks: &mut Chunks) -> Result<bool> {
    let sample = sample_text(chunks)?;
    let lines = filled_lines(&sample);
    let are_most = |is_so: &dyn Fn(&str) -> bool| {
        2 * lines.iter().filter(|line| is_so(line)).count() > lines.len()
    };
    if are_most(&is_padded) {
        return Ok(false);
    }
    if are_most(&|line| line.trim_ascii().matches('\t').count() > 1) {
        return Ok(true);
    }
    if !lines.is_empty() && lines.iter().all(|line| has_quoted_cell(line)) {
        return Ok(true);
    }
    if let Some(first_with_tab) = lines.iter().find(|line| line.trim_ascii().contains('\t')) {
        let has_header = !first_with_tab.split('\t').any(is_figure);
        return Ok(has_header && are_most(&|line| line.split('\t').any(is_figure)));
    }
    let has_spaced_count =
        |line: &str| Layout::AfterSpace.fits(line) || Layout::BeforeSpace.fits(line);
    let has_separated_count = |line: &str| {
        let mut cells = line.split([',', ';', '|']);
        line.contains([',', ';', '|']) && cells.any(|cell| is_figure(cell.trim_matches('"')))
    };
    // In "red fox, 30", the comma is the separator.
    let has_both = |line: &str| {
        let words = Layout::AfterSpace
            .split(line)
            .map_or("", |(words, _)| words);
        words.len() > 1 && words.ends_with([',', ';', '|']) && !words.ends_with(" ,")
    };
    Ok(are_most(&has_separated_count) && (!are_most(&has_spaced_count) || are_most(&has_both)))
}

/// The layout that most of `lines` have. In a tie, tabs come first.
fn choose_layout(file: &str, lines: &[&str]) -> Result<Layout> {
    let has_padding = 2 * lines.iter().filter(|line| is_padded(line)).count() > lines.len();
    if has_padding && !lines.iter().all(|line| Layout::AfterTab.fits(line)) {
        return Ok(Layout::BeforeSpace);
    }
    let mut best = Layout::AfterTab;
    for layout in [Layout::BeforeTab, Layout::AfterSpace, Layout::BeforeSpace] {
        if layout.lines_fitted(lines) > best.lines_fitted(lines) {
            best = layout;
        }
    }
    let fitted = best.lines_fitted(lines);
    if 2 * fitted < lines.len() {
        let problem = format!(
            "its lines do not start or end with a count, as {} shows; if it is text, drop {}",
            excerpt(lines.iter().find(|line| !best.fits(line)).unwrap_or(&"")),
            Setting::Counts
        );
        return Err(Error::in_file(ErrorKind::WrongFormat, file, problem));
    }
    if best == Layout::AfterSpace && Layout::BeforeSpace.lines_fitted(lines) == fitted {
        let problem = "its lines both start and end with a number, so it is not evident which is \
                       the count; put each count last, after a tab";
        return Err(Error::in_file(ErrorKind::Ambiguous, file, problem));
    }
    Ok(best)
}

struct CountsReader {
    chunks: Chunks,
    layout: Layout,
    has_header: bool,
}

pub(crate) fn open_counts(mut chunks: Chunks, _: &ReaderSetup<'_>) -> Result<BoxedReader> {
    let sample = sample_text(&mut chunks)?;
    let lines = filled_lines(&sample);
    let layout = choose_layout(&chunks.name, &lines)?;
    Ok(Box::new(CountsReader {
        has_header: lines.first().is_some_and(|line| layout.is_header(line)),
        chunks,
        layout,
    }))
}

impl FormatReader for CountsReader {
    fn columns(&self) -> InputColumns {
        InputColumns::fixed(&["text", "count"])
    }

    fn next_block(&mut self, _: &RowPlan) -> Result<Option<UnparsedBlock>> {
        let layout = self.layout;
        let has_header = self.has_header;
        next_lines(&mut self.chunks, move |rows, place, line| {
            // Files that were joined may repeat the header.
            if line.trim_ascii().is_empty() || (has_header && layout.is_header(line)) {
                return;
            }
            match layout.split(line) {
                Some((words, count)) => rows.push(place, |column| {
                    Cell::Text(if column == 0 { words } else { count })
                }),
                // `uniq -c` counts blank lines too.
                None if layout == Layout::BeforeSpace && is_figure(line) => {}
                None => rows.reject(
                    place,
                    format!("{} is not words with their count", excerpt(line)),
                ),
            }
        })
    }
}
