//! The lines within one order's section of an ARPA file.

use std::ops::Range;

use memchr::memchr_iter;

use crate::error::{counted, excerpt};
use crate::input::{Chunk, utf8};
use crate::text::Tokens;
use crate::{Error, Place, Result};

/// One thread's buffers for the entries of a chunk.
#[derive(Default)]
pub(crate) struct Entries {
    /// The words of all entries.
    pub words: Tokens,
    /// Each entry's line, log10 probability and log10 backoff.
    pub values: Vec<(u64, f32, f32)>,
}

impl Entries {
    pub fn parse(&mut self, file: &str, chunk: &Chunk, order: usize) -> Result<()> {
        utf8(&chunk.bytes, file, chunk.line)?;
        self.words.clear();
        self.values.clear();
        // All fields are found in one scan, and then each line's words move up over the numbers.
        self.words.write(|out| out.extend_from_slice(&chunk.bytes));
        self.words
            .split_between(0, [(b'\t', b'\n'), (b'\r', b'\r'), (b' ', b' ')]);
        let (mut start, mut first) = (0, 0);
        let ends = memchr_iter(b'\n', &chunk.bytes).chain([chunk.bytes.len()]);
        for (line_number, end) in (chunk.line..).zip(ends) {
            let fields = first..self.words.first_after(end, first);
            let line = &chunk.bytes[start..end];
            (start, first) = (end + 1, fields.end);
            if !fields.is_empty() {
                let (probability, backoff) = self
                    .numbers(fields.clone(), line, order)
                    .map_err(|problem| Error::malformed(file, Place::Line(line_number), problem))?;
                self.words
                    .copy_down(fields.start + 1, self.values.len() * order, order);
                self.values.push((line_number, probability, backoff));
            }
        }
        self.words.truncate(self.values.len() * order);
        Ok(())
    }

    /// The log10 probability and backoff among a line's `fields`.
    #[inline(always)]
    fn numbers(
        &self,
        fields: Range<usize>,
        line: &[u8],
        order: usize,
    ) -> Result<(f32, f32), String> {
        let backoff = match fields.len() {
            found if found == order + 1 => 0.0,
            found if found == order + 2 => number(self.words.get(fields.end - 1), "backoff")?,
            _ => {
                let words = counted(order as u64, "word");
                let found = excerpt(&String::from_utf8_lossy(line.trim_ascii_end()));
                return Err(format!(
                    "expected a log probability, {words} and perhaps a backoff, but found {found}"
                ));
            }
        };
        let probability = number(self.words.get(fields.start), "log probability")?;
        // Some toolkits' rounding leaves a certain word slightly above zero.
        if probability > 1e-3 {
            return Err(format!(
                "the log probability {probability} is positive, so the probability is over 1"
            ));
        }
        Ok((probability.min(0.0), backoff))
    }
}

#[inline(always)]
fn number(field: &[u8], what: &str) -> Result<f32, String> {
    let parsed = fast_float2::parse(field)
        .ok()
        .filter(|&value| value < f32::INFINITY);
    parsed.ok_or_else(|| {
        format!(
            "the {what} {} is not a number",
            excerpt(&String::from_utf8_lossy(field))
        )
    })
}
