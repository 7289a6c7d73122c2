//! The start of an ARPA file: any comment, `\data\`, and the count of each order.

use crate::error::excerpt;
use crate::input::Chunks;
use crate::lm::options::MAX_ORDER;
use crate::{Error, ErrorKind, Place, Result};

/// How far into a file `\data\` and the counts must end.
const HEADER_BYTES: usize = 1 << 20;

/// What a line such as `ngram 2=15` promises.
#[derive(Clone, Copy)]
pub(super) struct DeclaredCount {
    pub line: u64,
    pub count: u64,
}

pub(super) struct ArpaHeader {
    /// By order from 1.
    pub declared: Vec<DeclaredCount>,
    /// Whether it is one of IRSTLM's [intermediate](super::intermediate) files.
    pub is_intermediate: bool,
}

/// Consumes the header. Without `\data\` this is no ARPA file, and nothing is consumed.
pub(super) fn read_header(chunks: &mut Chunks) -> Result<Option<ArpaHeader>> {
    let file = chunks.name.clone();
    let malformed = |line, problem: &str| Error::malformed(&file, Place::Line(line), problem);
    let (bytes, _) = chunks.sample(HEADER_BYTES)?;
    let mut first_words = bytes.trim_ascii_start().split(u8::is_ascii_whitespace);
    let variant = first_words.next().unwrap_or_default();
    let is_intermediate = variant == b"iARPA";
    if variant == b"qARPA" {
        let problem =
            "this is a quantised file of IRSTLM's (qARPA); use the ARPA file that it was made from";
        return Err(Error::in_file(ErrorKind::Unsupported, &file, problem));
    }
    let mut data_line = None;
    let mut declared = Vec::new();
    let mut header_length = 0;
    for (line, raw) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
        let text = String::from_utf8_lossy(raw.trim_ascii());
        if data_line.is_none() {
            data_line = (text == "\\data\\").then_some(line);
        } else if text.starts_with('\\') {
            break;
        } else if !text.is_empty() {
            let order = declared.len() + 1;
            let count = parse_count(&text, order).map_err(|problem| malformed(line, &problem))?;
            declared.push(DeclaredCount { line, count });
        }
        header_length += raw.len();
    }
    let Some(data_line) = data_line else {
        return Ok(None);
    };
    if declared.first().is_none_or(|unigrams| unigrams.count == 0) {
        return Err(malformed(
            data_line,
            "\\data\\ is followed by no count of unigrams",
        ));
    }
    chunks.take(header_length);
    Ok(Some(ArpaHeader {
        declared,
        is_intermediate,
    }))
}

/// The count in a line that must declare `order`, or what is wrong with it.
fn parse_count(text: &str, order: usize) -> Result<u64, String> {
    if let Some(declaration) = text.strip_prefix("ngram")
        && let Some((found_order, count)) = declaration.split_once('=')
        && found_order.trim().parse() == Ok(order)
        && let Ok(count) = count.trim().parse()
    {
        if order > MAX_ORDER {
            return Err(format!("the order is over {MAX_ORDER}, which is the limit"));
        }
        return Ok(count);
    }
    let found = excerpt(text);
    Err(format!(
        "expected \"ngram {order}=COUNT\", but found {found}"
    ))
}
