//! The lines within one order's section of an ARPA file.

use std::ops::Range;

use memchr::memchr_iter;

use crate::error::{counted, excerpt};
use crate::input::{Chunk, utf8};
use crate::text::Tokens;
use crate::{Error, Place, Result, Setting};

/// The ranges of the bytes that stand between fields.
const SEPARATORS: [(u8, u8); 3] = [(b'\t', b'\n'), (b'\r', b'\r'), (b' ', b' ')];

/// Some toolkits' rounding leaves the log10 probability of a certain word this far above zero.
const ROUNDING_ALLOWANCE: f32 = 1e-3;

/// The two numbers of an n-gram.
#[derive(Clone, Copy)]
pub(super) struct ArpaValues {
    pub log10_probability: f32,
    pub log10_backoff: f32,
}

/// All of an n-gram's line but its words.
pub(super) struct ArpaEntry {
    pub line: u64,
    pub values: ArpaValues,
}

/// The n-grams of one chunk, in buffers that a thread reuses.
#[derive(Default)]
pub(super) struct ParsedChunk {
    /// The words of all entries, one entry after another.
    pub words: Tokens,
    pub entries: Vec<ArpaEntry>,
}

impl ParsedChunk {
    pub fn parse(&mut self, file: &str, chunk: &Chunk, order: usize) -> Result<()> {
        utf8(&chunk.bytes, file, chunk.line).map_err(with_arpa_remedy)?;
        self.words.clear();
        self.entries.clear();
        // All fields are found in one scan, and then each line's words move up over the numbers.
        self.words.write(|out| out.extend_from_slice(&chunk.bytes));
        self.words.split_between(0, SEPARATORS);
        let mut line_start = 0;
        let mut first_field = 0;
        let line_ends = memchr_iter(b'\n', &chunk.bytes).chain([chunk.bytes.len()]);
        for (line, line_end) in (chunk.line..).zip(line_ends) {
            let fields = first_field..self.words.first_after(line_end, first_field);
            if !fields.is_empty() {
                let text = &chunk.bytes[line_start..line_end];
                let values = self
                    .parse_values(fields.clone(), text, order)
                    .map_err(|problem| Error::malformed(file, Place::Line(line), problem))?;
                let first_word = fields.start + 1;
                self.words
                    .copy_down(first_word, self.entries.len() * order, order);
                self.entries.push(ArpaEntry { line, values });
            }
            line_start = line_end + 1;
            first_field = fields.end;
        }
        self.words.truncate(self.entries.len() * order);
        Ok(())
    }

    /// The numbers among the `fields` of a line, or what is wrong with its `text`.
    #[inline(always)]
    fn parse_values(
        &self,
        fields: Range<usize>,
        text: &[u8],
        order: usize,
    ) -> Result<ArpaValues, String> {
        let log10_backoff = if fields.len() == order + 1 {
            0.0
        } else if fields.len() == order + 2 {
            parse_log10(self.words.get(fields.end - 1), "backoff")?
        } else {
            let words = counted(order as u64, "word");
            let found = excerpt_of_bytes(text.trim_ascii_end());
            return Err(format!(
                "expected a log probability, {words} and perhaps a backoff, but found {found}"
            ));
        };
        let log10_probability = parse_log10(self.words.get(fields.start), "log probability")?;
        if log10_probability > ROUNDING_ALLOWANCE {
            return Err(format!(
                "the log probability {log10_probability} is positive, so the probability is over 1"
            ));
        }
        Ok(ArpaValues {
            log10_probability: log10_probability.min(0.0),
            log10_backoff,
        })
    }
}

/// The command knows this remedy by its words, since most subcommands have no such flag for a model.
#[cold]
fn with_arpa_remedy(not_utf8: Error) -> Error {
    not_utf8.with_encoding_remedy(&format!(
        "name the ARPA file's encoding, such as {} windows-1252",
        Setting::Encoding
    ))
}

/// Minus infinity is the logarithm of zero, and is allowed. Plus infinity and NaN are not.
#[inline(always)]
fn parse_log10(field: &[u8], what: &str) -> Result<f32, String> {
    match fast_float2::parse::<f32, _>(field) {
        Ok(log10) if log10 < f32::INFINITY => Ok(log10),
        _ => Err(format!(
            "the {what} {} is not a number",
            excerpt_of_bytes(field)
        )),
    }
}

pub(super) fn excerpt_of_bytes(bytes: &[u8]) -> String {
    excerpt(&String::from_utf8_lossy(bytes))
}
