//! The lines within one order's section of an ARPA file.

use crate::error::{counted, excerpt};
use crate::input::{Chunk, utf8};
use crate::text::Tokens;
use crate::{Error, Place, Result};

/// One thread's buffers for the entries of a chunk.
#[derive(Default)]
pub(super) struct Entries {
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
        for (number, line) in chunk.lines() {
            self.parse_line(number, line, order)
                .map_err(|problem| Error::malformed(file, Place::Line(number), problem))?;
        }
        Ok(())
    }

    fn parse_line(&mut self, line_number: u64, line: &[u8], order: usize) -> Result<(), String> {
        let first = self.words.len();
        let from = self.words.write(|out| out.extend_from_slice(line));
        self.words.split_between(from, [(b'\t', b'\t'), (b'\r', b'\r'), (b' ', b' ')]);
        let backoff = match self.words.len() - first {
            0 => return Ok(()),
            fields if fields == order + 1 => 0.0,
            fields if fields == order + 2 => number(self.words.get(first + order + 1), "backoff")?,
            _ => {
                let (words, found) = (counted(order as u64, "word"), excerpt(&String::from_utf8_lossy(line)));
                return Err(format!(
                    "expected a log probability, {words} and perhaps a backoff, but found {found}"
                ));
            }
        };
        let probability = number(self.words.get(first), "log probability")?;
        // Some toolkits' rounding leaves a certain word slightly above zero.
        if probability > 1e-3 {
            return Err(format!(
                "the log probability {probability} is positive, so the probability is over 1"
            ));
        }
        self.words.truncate(first + order + 1);
        self.words.remove(first);
        self.values.push((line_number, probability.min(0.0), backoff));
        Ok(())
    }
}

fn number(field: &[u8], what: &str) -> Result<f32, String> {
    let parsed = str::from_utf8(field).ok().and_then(|digits| digits.parse::<f32>().ok());
    parsed
        .filter(|&value| value < f32::INFINITY)
        .ok_or_else(|| format!("the {what} {} is not a number", excerpt(&String::from_utf8_lossy(field))))
}
