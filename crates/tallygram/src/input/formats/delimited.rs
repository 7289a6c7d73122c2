//! CSV and TSV.
//!
//! `dialect` splits rows into cells, `sniff` works out a file's separator and quoting from its
//! start, and `records` checks the split rows against the table and adds them. `requote`
//! is for an output that joins files of different quoting, or changes a cell.

mod dialect;
mod records;
mod requote;
mod sniff;

use std::sync::Arc;

use memchr::{memchr, memrchr};

pub(crate) use self::requote::{requoted, with_edited_cell};

use self::dialect::Dialect;
use self::records::RecordParser;
use self::sniff::{DialectSample, Sniffer};
use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::input::columns::{COLUMN_LIMIT, InputColumns, find_header, named_row};
use crate::input::files::{Chunks, LONG_ROW_BYTES, count_lines, utf8};
use crate::input::options::{Format, Quote, ReadOptions};
use crate::input::rows::{Quoting, RowPlan, RowSyntax};
use crate::{Error, ErrorKind, Result, Setting};

/// The size of the first sample, and by how much it grows while it holds too few rows.
const FIRST_SAMPLE_BYTES: usize = 256 << 10;
const SAMPLE_GROWTH: usize = 4;

struct DelimitedReader {
    chunks: Chunks,
    parser: Arc<RecordParser>,
    syntax: RowSyntax,
}

pub(super) fn open_csv(chunks: Chunks, setup: &ReaderSetup<'_>) -> Result<BoxedReader> {
    open(chunks, Format::Csv, setup)
}

pub(super) fn open_tsv(chunks: Chunks, setup: &ReaderSetup<'_>) -> Result<BoxedReader> {
    open(chunks, Format::Tsv, setup)
}

fn open(mut chunks: Chunks, format: Format, setup: &ReaderSetup<'_>) -> Result<BoxedReader> {
    let options = setup.options;
    let declared_separator = take_declared_separator(&mut chunks)?;
    let sniffer = Sniffer {
        separator: options.separator.or(declared_separator),
        prefers_tab: format == Format::Tsv,
        quote: options.quote,
        known_names: &setup.known_names,
    };
    let sample = match sample_pipe(&mut chunks, &sniffer, setup)? {
        Some(sample) => sample,
        None => sample_start(&mut chunks, &sniffer)?,
    };
    note_other_quotes(&chunks.name, sample.dialect, setup);
    let head = find_header(
        &chunks.name,
        &sample.grid,
        &setup.known_names,
        options.header,
        setup.job,
    )?;
    if head.columns.len() > COLUMN_LIMIT {
        let problem = format!("it has more than {COLUMN_LIMIT} columns, which is the limit");
        return Err(Error::in_file(ErrorKind::Limit, &chunks.name, problem));
    }
    let syntax = RowSyntax {
        format: Some(format),
        separator: sample.dialect.separator,
        quoting: Quoting {
            quote: sample.dialect.quote,
            has_backslashes: sample.dialect.has_backslashes,
            is_forgiving: sample.dialect.is_forgiving,
        },
        width: head.columns.len(),
        header: take_head(&mut chunks, &sample.row_ends[..head.rows], options)?,
    };
    let parser = RecordParser::new(sample.dialect, head.columns, head.rows > 0);
    Ok(Box::new(DelimitedReader {
        chunks,
        parser: Arc::new(parser),
        syntax,
    }))
}

/// Consumes a first line such as `sep=;`, which is Excel's way to declare the separator.
fn take_declared_separator(chunks: &mut Chunks) -> Result<Option<u8>> {
    let separator = match chunks.first_line()? {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator] if separator.is_ascii() => {
            *separator
        }
        // The line was trimmed, and a tab went with that.
        line if line.eq_ignore_ascii_case(b"sep=") => b'\t',
        _ => return Ok(None),
    };
    chunks.next(|bytes, _| match memchr(b'=', bytes) {
        Some(equals_sign) => bytes.len().min(equals_sign + 2),
        None => 0,
    })?;
    Ok(Some(separator))
}

/// The first rows that a pipe sends, if a program may be waiting for their results and they leave no
/// doubt of the text's column.
fn sample_pipe(
    chunks: &mut Chunks,
    sniffer: &Sniffer<'_>,
    setup: &ReaderSetup<'_>,
) -> Result<Option<DialectSample>> {
    if !chunks.is_pipe || !setup.answers_each_row {
        return Ok(None);
    }
    chunks.first_line()?;
    let sample = sniffer.sniff(chunks.arrived(), false);
    let Some(first_row) = sample.grid.first() else {
        return Ok(None);
    };
    let known = &setup.known_names;
    let is_named_header = named_row(&sample.grid, known).is_some_and(|row| row.index == 0);
    let names_text = is_named_header && first_row.iter().any(|cell| known.is_name_of_text(cell));
    let is_told = setup.options.header.is_some() && !setup.options.columns.text.is_empty();
    // A first row of one cell may be a title, unless it is a name.
    let is_settled = names_text || is_told && first_row.len() > 1;
    Ok(is_settled.then_some(sample))
}

fn note_other_quotes(file: &str, dialect: Dialect, setup: &ReaderSetup<'_>) {
    let is_usual = dialect.quote != Some(b'\'') && !dialect.has_backslashes;
    if setup.options.quote == Quote::Auto && !is_usual {
        setup.job.note(format!(
            "{file}: reading it as {}; otherwise pass {} '\"'",
            dialect.quote_setting(),
            Setting::Quote
        ));
    }
}

/// Looks at ever more of the input until it has two rows, or one if they are long.
fn sample_start(chunks: &mut Chunks, sniffer: &Sniffer<'_>) -> Result<DialectSample> {
    let mut size = FIRST_SAMPLE_BYTES;
    loop {
        let (bytes, ended) = chunks.sample(size)?;
        let has_long_rows = size > LONG_ROW_BYTES;
        // Splitting a very long row four ways would take several times its size in memory.
        if ended || count_lines(bytes) > 2 {
            let sample = sniffer.sniff(bytes, ended);
            let enough_rows = if has_long_rows { 1 } else { 2 };
            if ended || sample.grid.len() >= enough_rows {
                return Ok(sample);
            }
        } else if has_long_rows && let Some(line_end) = memrchr(b'\n', bytes) {
            return Ok(sniffer.sniff(&bytes[..=line_end], false));
        }
        size *= SAMPLE_GROWTH;
    }
}

/// Consumes the rows of title and header, which end at `row_ends`, and returns the header's text.
fn take_head(chunks: &mut Chunks, row_ends: &[usize], options: &ReadOptions) -> Result<String> {
    let Some((&header_end, title_ends)) = row_ends.split_last() else {
        return Ok(String::new());
    };
    let title_end = title_ends.last().copied().unwrap_or(0);
    let head = chunks.take(header_end);
    let (title, header) = head.bytes.split_at(title_end);
    if !options.skip_bad_rows {
        utf8(header, &chunks.name, head.line + count_lines(title))?;
    }
    let header = String::from_utf8_lossy(header);
    Ok(header.trim_start_matches(['\r', '\n']).to_owned())
}

impl FormatReader for DelimitedReader {
    fn columns(&self) -> InputColumns {
        InputColumns::found(self.parser.columns.clone())
    }

    fn syntax(&self) -> RowSyntax {
        self.syntax.clone()
    }

    fn next_block(&mut self, _: &RowPlan) -> Result<Option<UnparsedBlock>> {
        // Only splitting tells where a row ends, so that much must be done in order.
        let records = self.chunks.look(|bytes, ended| {
            let records = self.parser.split(bytes, ended);
            (records.length > 0 || ended).then_some(records)
        })?;
        if records.length == 0 {
            return Ok(None);
        }
        let chunk = self.chunks.take(records.length);
        let parser = Arc::clone(&self.parser);
        Ok(Some(Box::new(move |rows| {
            parser.parse(&chunk, &records, rows)
        })))
    }
}
