//! Writes an ARPA file, formatting on all threads.

use std::path::Path;

use crate::file::write_whole;
use crate::lm::layout::level::Entry;
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::Tables;
use crate::text::Vocabulary;
use crate::{Error, JobContext, Result};

/// How many lines' spellings are prefetched at a time.
const BURST: usize = 64;

/// `ngrams` says how many each order must turn out to have; `damaged` is the error if it does not.
pub(crate) fn write(
    path: &Path,
    tables: &Tables<'_>,
    vocabulary: Vocabulary<'_>,
    ngrams: &[u64],
    damaged: impl Fn() -> Error + Sync,
    job: &JobContext,
) -> Result<()> {
    job.stage("writing", Some(ngrams.iter().sum()));
    write_whole(path, |out| {
        let mut write = |bytes: &[u8]| {
            out.write_all(bytes)
                .map_err(|cause| Error::write(path, cause))
        };
        let counts: String = (1..)
            .zip(ngrams)
            .map(|(order, count)| format!("ngram {order}={count}\n"))
            .collect();
        write(format!("\\data\\\n{counts}").as_bytes())?;
        for (order, &count) in (1..).zip(ngrams) {
            write(format!("\n\\{order}-grams:\n").as_bytes())?;
            let mut left = count;
            tables.list(
                job,
                order,
                |ngrams| format_entries(&ngrams, vocabulary, order < tables.order()),
                |(text, entries)| {
                    left = left.checked_sub(entries as u64).ok_or_else(&damaged)?;
                    job.advance(entries);
                    write(&text)
                },
            )?;
            if left > 0 {
                return Err(damaged());
            }
        }
        write(b"\n\\end\\\n")
    })
}

/// The lines of `ngrams`, and how many they are. The backoff is written even where it is zero,
/// since some decoders take only lines of three fields.
fn format_entries(
    ngrams: &Ngrams<Entry>,
    vocabulary: Vocabulary<'_>,
    with_backoff: bool,
) -> (Vec<u8>, usize) {
    let (mut text, mut entries) = (
        Vec::with_capacity(ngrams.len() * (24 + 7 * ngrams.order)),
        0,
    );
    let mut backoffs = Remembered::new();
    let mut bursts = ngrams.words.chunks(BURST * ngrams.order);
    for (line, (words, node)) in ngrams.iter().enumerate() {
        if line % BURST == 0 {
            vocabulary.prefetch_spellings(bursts.next().unwrap_or_default());
        }
        if node.log10_probability.is_nan() {
            continue;
        }
        push_number(node.log10_probability, &mut text);
        for (index, &word) in words.iter().enumerate() {
            text.push(if index == 0 { b'\t' } else { b' ' });
            vocabulary.spell(word, &mut text);
        }
        if with_backoff {
            text.push(b'\t');
            backoffs.push(node.log10_backoff, &mut text);
        }
        text.push(b'\n');
        entries += 1;
    }
    (text, entries)
}

/// The shortest decimal that reads back as the same number. By convention -99 stands for zero.
fn push_number(log10: f32, text: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let digits = if log10.is_finite() {
        buffer.format_finite(log10 + 0.0)
    } else {
        "-99"
    };
    text.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}

/// The digits of some recent numbers. A few backoffs, those of rare contexts, make up most of a file's.
struct Remembered([(u32, u8, [u8; 16]); 64]);

impl Remembered {
    fn new() -> Self {
        Self([(0f32.to_bits(), 1, [b'0'; 16]); 64])
    }

    #[inline(always)]
    fn push(&mut self, number: f32, text: &mut Vec<u8>) {
        let (bits, len, digits) =
            &mut self.0[(number.to_bits().wrapping_mul(0x9E37_79B1) >> 26) as usize];
        let start = text.len();
        if *bits == number.to_bits() {
            text.extend_from_slice(digits);
            return text.truncate(start + usize::from(*len));
        }
        push_number(number, text);
        if let Some(room) = digits.get_mut(..text.len() - start) {
            room.copy_from_slice(&text[start..]);
            (*bits, *len) = (number.to_bits(), room.len() as u8);
        }
    }
}
