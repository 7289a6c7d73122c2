//! Writes an ARPA file, formatting on all threads.

use std::path::Path;

use super::numbers::{DigitCache, push_log10};
use crate::file::write_whole;
use crate::lm::layout::level::Entry;
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::Tables;
use crate::text::Vocabulary;
use crate::{Error, JobContext, Result};

/// How many lines' spellings are prefetched at a time.
const PREFETCHED_LINES: usize = 64;

/// About how many bytes a line's two numbers take, and each of its words.
const BYTES_FOR_NUMBERS: usize = 24;
const BYTES_PER_WORD: usize = 7;

/// What an ARPA file is written from.
pub(in crate::lm) struct ArpaContents<'a> {
    pub tables: &'a Tables<'a>,
    pub vocabulary: Vocabulary<'a>,
    /// These go into the header, so the tables must turn out to have just so many n-grams.
    pub ngram_counts: &'a [u64],
    /// What the error calls the model if they do not.
    pub model_name: &'a str,
}

/// The lines of some n-grams.
struct FormattedLines {
    text: Vec<u8>,
    count: usize,
}

pub(in crate::lm) fn write(
    path: &Path,
    contents: &ArpaContents<'_>,
    job: &JobContext,
) -> Result<()> {
    job.stage("writing", Some(contents.ngram_counts.iter().sum()));
    write_whole(path, |out| {
        let write = |bytes: &[u8]| {
            out.write_all(bytes)
                .map_err(|cause| Error::write(path, cause))
        };
        contents.write_text(write, job)
    })
}

/// The bytes of the file before any compression. It takes as long to find as the text takes to format.
pub(in crate::lm) fn file_size(contents: &ArpaContents<'_>, job: &JobContext) -> Result<u64> {
    let mut size = 0;
    let count = |bytes: &[u8]| {
        size += bytes.len() as u64;
        Ok(())
    };
    contents.write_text(count, job)?;
    Ok(size)
}

impl ArpaContents<'_> {
    fn write_text(
        &self,
        mut write: impl FnMut(&[u8]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        write(self.header().as_bytes())?;
        for order in 1..=self.ngram_counts.len() {
            self.write_section(order, &mut write, job)?;
        }
        write(b"\n\\end\\\n")
    }

    fn header(&self) -> String {
        let mut header = String::from("\\data\\\n");
        for (order, count) in (1..).zip(self.ngram_counts) {
            header += &format!("ngram {order}={count}\n");
        }
        header
    }

    fn write_section(
        &self,
        order: usize,
        mut write: impl FnMut(&[u8]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        let damaged = || {
            let problem = "its tables do not hold the n-grams that its metadata lists";
            Error::damaged(self.model_name, problem)
        };
        write(format!("\n\\{order}-grams:\n").as_bytes())?;
        let with_backoffs = order < self.tables.order();
        let format = |ngrams| format_lines(&ngrams, self.vocabulary, with_backoffs);
        let mut left = self.ngram_counts[order - 1];
        self.tables.list(job, order, format, |lines| {
            left = left.checked_sub(lines.count as u64).ok_or_else(damaged)?;
            job.advance(lines.count);
            write(&lines.text)
        })?;
        if left > 0 {
            return Err(damaged());
        }
        Ok(())
    }
}

/// Placeholders get no line. A backoff is written even where it is zero, since some decoders take
/// only lines of three fields.
fn format_lines(
    ngrams: &Ngrams<Entry>,
    vocabulary: Vocabulary<'_>,
    with_backoffs: bool,
) -> FormattedLines {
    let line_bytes = BYTES_FOR_NUMBERS + BYTES_PER_WORD * ngrams.order;
    let mut text = Vec::with_capacity(ngrams.len() * line_bytes);
    let mut count = 0;
    let mut backoff_digits = DigitCache::new();
    let mut upcoming_words = ngrams.words.chunks(PREFETCHED_LINES * ngrams.order);
    for (index, (words, entry)) in ngrams.iter().enumerate() {
        if index % PREFETCHED_LINES == 0 {
            vocabulary.prefetch_spellings(upcoming_words.next().unwrap_or_default());
        }
        if entry.log10_probability.is_nan() {
            continue;
        }
        push_log10(entry.log10_probability, &mut text);
        for (position, &word) in words.iter().enumerate() {
            text.push(if position == 0 { b'\t' } else { b' ' });
            vocabulary.spell(word, &mut text);
        }
        if with_backoffs {
            text.push(b'\t');
            backoff_digits.push_log10(entry.log10_backoff, &mut text);
        }
        text.push(b'\n');
        count += 1;
    }
    FormattedLines { text, count }
}
