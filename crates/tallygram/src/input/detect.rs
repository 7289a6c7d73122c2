//! Tells a file's format from its first bytes or its first line.

use super::columns::NameEvidence;
use super::files::LONG_ROW_BYTES;
use super::formats::{ReaderSetup, has_fasttext_label, is_json_object};
use super::options::Format;
use crate::file::{Signature, Stream};
use crate::{Error, ErrorKind, Result, Setting};

/// How much of a first line is searched for column names.
const HEADER_BYTES: usize = 1000;

/// In a first line that is a header, no cell has more words.
const MOST_NAME_WORDS: usize = 3;

/// A shorter line is too short to tell UTF-16 by.
const LEAST_UTF16_BYTES: usize = 4;

/// The format that a signature shows, or an error for one that holds no rows.
pub(super) fn format_of_signature(stream: &Stream) -> Result<Option<Format>> {
    let problem = match Signature::of(stream.start()) {
        None => return Ok(None),
        Some(Signature::Parquet) => return Ok(Some(Format::Parquet)),
        Some(Signature::Zip) => return Ok(Some(Format::Xlsx)),
        Some(Signature::Native | Signature::FastText) => {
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
pub(super) fn check_is_text(file: &str, first_line: &[u8]) -> Result<()> {
    let zeros = first_line.iter().filter(|&&byte| byte == 0).count();
    if first_line.len() >= LEAST_UTF16_BYTES && 3 * zeros > first_line.len() {
        let problem = format!(
            "this is not UTF-8 text: it is full of zero bytes; if it is UTF-16, pass {} utf-16le",
            Setting::Encoding
        );
        return Err(Error::in_file(ErrorKind::WrongFormat, file, problem));
    }
    Ok(())
}

/// The format of a text file whose name does not tell it, from its first line and the options.
pub(super) fn format_of_text(first_line: &[u8], setup: &ReaderSetup<'_>) -> Format {
    // Only the start of a long line is at hand, and that cannot be parsed.
    let is_cut_object = first_line.starts_with(b"{\"") && first_line.len() >= LONG_ROW_BYTES;
    let has_table_options = setup.options.separator.is_some() || setup.options.header.is_some();
    if is_json_object(first_line) || is_cut_object {
        Format::JsonLines
    } else if has_fasttext_label(first_line) {
        Format::FastText
    } else if has_table_options || looks_like_header(first_line, setup) {
        Format::Csv
    } else {
        Format::Text
    }
}

fn looks_like_header(line: &[u8], setup: &ReaderSetup<'_>) -> bool {
    let start = String::from_utf8_lossy(&line[..line.len().min(HEADER_BYTES)]);
    let cells = start.split([',', ';', '\t', '|']);
    let cells: Vec<&str> = cells.map(|cell| cell.trim_matches('"')).collect();
    let is_certain_name = |cell: &&str| setup.known_names.evidence(cell) == NameEvidence::Certain;
    let is_short = |cell: &&str| cell.trim().split(' ').count() <= MOST_NAME_WORDS;
    cells.len() > 1 && cells.iter().any(is_certain_name) && cells.iter().all(is_short)
}
