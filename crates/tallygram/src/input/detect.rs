//! Tells a file's format from its first bytes or its first line.

use memchr::memmem;

use super::columns::NameEvidence;
use super::files::{Chunks, LONG_ROW_BYTES};
use super::formats::{ReaderSetup, has_fasttext_label, is_json_object};
use super::options::Format;
use super::rows::LABEL_PREFIX;
use crate::file::{Signature, Stream};
use crate::{Error, ErrorKind, Result, Setting};

/// How much of a first line is searched for column names.
const HEADER_BYTES: usize = 1000;

/// In a first line that is a header, no cell has more words.
const MOST_NAME_WORDS: usize = 3;

/// What may stand between the names of a header.
const SEPARATORS: [char; 4] = [',', ';', '\t', '|'];

/// How many of the lines below a doubtful header are looked at.
const LINES_COMPARED: usize = 20;

/// The line before an ARPA file's counts.
const ARPA_MARK: &[u8] = b"\\data\\";

/// How the first two lines of an ARFF file start, apart from comments.
const ARFF_KEYWORDS: [&str; 2] = ["@relation", "@attribute"];

/// A shorter line is too short to tell UTF-16 by.
const LEAST_UTF16_BYTES: usize = 4;

/// The format that a signature shows, or an error for one that holds no rows.
pub(super) fn format_of_signature(stream: &Stream) -> Result<Option<Format>> {
    let problem = match Signature::of(stream.start()) {
        None => return Ok(None),
        Some(Signature::Parquet) => return Ok(Some(Format::Parquet)),
        Some(Signature::Zip) => return Ok(Some(Format::Xlsx)),
        Some(Signature::Native) => {
            "this is a model or an index, where data was expected; check the order of the arguments"
        }
        Some(Signature::FastText) => {
            "this is a model, where data was expected; check the order of the arguments"
        }
        Some(Signature::Kenlm) => "this is a KenLM model, where data was expected",
        Some(Signature::OldOffice) => {
            "this is an old or password-protected Office file; save it as xlsx or CSV"
        }
        Some(Signature::Tar) => "this is a tar archive; unpack it and give the folder",
    };
    Err(Error::in_file(
        ErrorKind::WrongFormat,
        &stream.name,
        problem,
    ))
}

/// Refuses a file if over a third of its first line is zero bytes, as half of English in UTF-16 is.
pub(super) fn check_is_text(chunks: &mut Chunks) -> Result<()> {
    let first_line = chunks.first_line()?;
    let zeros = first_line.iter().filter(|&&byte| byte == 0).count();
    if first_line.len() < LEAST_UTF16_BYTES || 3 * zeros <= first_line.len() {
        return Ok(());
    }
    let first_zero = chunks.arrived().iter().position(|&byte| byte == 0);
    let is_big_endian = first_zero.is_some_and(|offset| offset % 2 == 0);
    let problem = format!(
        "this is not UTF-8 text: it is full of zero bytes; if it is UTF-16, pass {} {}",
        Setting::Encoding,
        if is_big_endian {
            "utf-16be"
        } else {
            "utf-16le"
        }
    );
    Err(Error::in_file(
        ErrorKind::WrongFormat,
        &chunks.name,
        problem,
    ))
}

/// Refuses the text formats that would pass for lines or a table, and hold something else.
pub(super) fn check_is_data(chunks: &Chunks) -> Result<()> {
    let problem = if looks_like_arpa(chunks.arrived()) {
        "this looks like a model in the ARPA format, where data was expected; see `lm convert`, check the order of the arguments"
    } else if looks_like_arff(chunks.arrived()) {
        "this is Weka's ARFF format, which is not read; save it from Weka as CSV"
    } else {
        return Ok(());
    };
    let problem = format!(
        "{problem}, or for plain lines pass {} text",
        Setting::Format
    );
    Err(Error::in_file(
        ErrorKind::WrongFormat,
        &chunks.name,
        problem,
    ))
}

fn filled_lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty())
}

/// Any text may stand before an ARPA file's mark.
fn looks_like_arpa(start: &[u8]) -> bool {
    let Some(mark) = memmem::find(start, ARPA_MARK) else {
        return false;
    };
    let starts_line = mark == 0 || start[mark - 1].is_ascii_whitespace();
    let mut lines = filled_lines(&start[mark..]);
    starts_line
        && lines.next() == Some(ARPA_MARK)
        && lines.next().is_some_and(|line| line.starts_with(b"ngram "))
}

fn looks_like_arff(start: &[u8]) -> bool {
    let mut lines = filled_lines(start).filter(|line| !line.starts_with(b"%"));
    ARFF_KEYWORDS.iter().all(|keyword| {
        let line_start = lines.next().and_then(|line| line.get(..keyword.len()));
        line_start.is_some_and(|word| word.eq_ignore_ascii_case(keyword.as_bytes()))
    })
}

/// Whether a file that is named as a table has fastText's lines: what would be its first cell
/// holds both a label and text. A tab shows where a label with spaces ends.
pub(super) fn is_fasttext_in_disguise(first_line: &[u8]) -> bool {
    let is_label = |word: &[u8]| word.starts_with(LABEL_PREFIX.as_bytes());
    let mut cells = first_line.split(|&byte| SEPARATORS.contains(&char::from(byte)));
    let first_cell = cells.next().unwrap_or_default();
    let mut words = first_cell.split(|&byte| byte == b' ');
    !first_line.contains(&b'\t')
        && is_label(first_cell)
        && words.any(|word| !word.is_empty() && !is_label(word))
}

/// The format of a text file whose name does not tell it, from its start and the options.
pub(super) fn format_of_text(chunks: &mut Chunks, setup: &ReaderSetup<'_>) -> Result<Format> {
    let first_line = chunks.first_line()?;
    // Only the start of a long line is at hand, and that cannot be parsed.
    let is_cut_object = first_line.starts_with(b"{\"") && first_line.len() >= LONG_ROW_BYTES;
    let has_table_options = setup.options.separator.is_some() || setup.options.header.is_some();
    Ok(if is_json_object(first_line) || is_cut_object {
        Format::JsonLines
    } else if has_fasttext_label(first_line) {
        Format::FastText
    } else if has_table_options || starts_with_header(chunks.arrived(), setup) {
        Format::Csv
    } else {
        Format::Text
    })
}

/// Two known names make a header. So does one, unless it may be the first word of a sentence.
fn starts_with_header(start: &[u8], setup: &ReaderSetup<'_>) -> bool {
    let mut lines = filled_lines(start);
    let line = lines.next().unwrap_or_default();
    let line = String::from_utf8_lossy(&line[..line.len().min(HEADER_BYTES)]);
    let cells: Vec<&str> = line
        .split(SEPARATORS)
        .map(|cell| cell.trim_matches('"'))
        .collect();
    let evidence: Vec<_> = cells
        .iter()
        .map(|cell| setup.known_names.evidence(cell))
        .collect();
    let is_short = |cell: &&str| cell.trim().split(' ').count() <= MOST_NAME_WORDS;
    if cells.len() == 1 || !evidence.contains(&NameEvidence::Certain) || !cells.iter().all(is_short)
    {
        return false;
    }
    let known_names = evidence.iter().filter(|&&cell| cell != NameEvidence::None);
    if known_names.count() > 1 || line.contains('\t') {
        return true;
    }
    let is_prose = line.contains(", ") || line.contains("; ") || line.ends_with(['.', '!', '?']);
    !is_prose && are_mostly_split(lines.take(LINES_COMPARED), &line)
}

/// Whether at least half of `lines` have a separator that `header` has.
fn are_mostly_split<'a>(lines: impl Iterator<Item = &'a [u8]>, header: &str) -> bool {
    let separators: Vec<char> = SEPARATORS
        .into_iter()
        .filter(|&c| header.contains(c))
        .collect();
    let mut line_count = 0;
    let mut split_count = 0;
    for line in lines {
        line_count += 1;
        split_count += usize::from(
            line.iter()
                .any(|&byte| separators.contains(&char::from(byte))),
        );
    }
    2 * split_count >= line_count
}
