//! Reads an ARPA file section by section, parsing each on all threads.

use memchr::{memchr, memchr_iter};

use super::entries::{ArpaValues, ParsedChunk, excerpt_of_bytes};
use super::header::{DeclaredCount, read_header};
use super::intermediate::interpolate;
use crate::error::counted;
use crate::input::{Chunk, Chunks, whole_lines};
use crate::lm::layout::assemble::{Assembly, NextOrder};
use crate::lm::layout::blocks::Node;
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::{Built, Tables};
use crate::lm::memory::claim_working_memory;
use crate::text::{ABSENT, END, Interner, MARKERS, UNKNOWN, Vocabulary};
use crate::{Error, JobContext, Place, Result};

/// Kaldi's spelling of the unknown word. It is an ordinary word in a file that also has `<unk>`.
const UNKNOWN_IN_CAPITALS: &[u8] = b"<UNK>";

/// The values of a marker that the file does not list. It becomes a placeholder.
const NOT_LISTED: ArpaValues = ArpaValues {
    log10_probability: f32::NAN,
    log10_backoff: 0.0,
};

/// The vocabulary and the tables, or `None` if this is no ARPA file.
pub(in crate::lm) fn read(
    mut chunks: Chunks,
    job: &JobContext,
) -> Result<Option<(Interner, Built)>> {
    let Some(header) = read_header(&mut chunks)? else {
        return Ok(None);
    };
    let declared = header.declared;
    let mut reader = ArpaReader {
        file: chunks.name.clone(),
        chunks,
        job,
        is_intermediate: header.is_intermediate,
        found: Vec::new(),
    };
    let (vocabulary, unigrams) = reader.read_unigrams(declared[0])?;
    let _claim = claim_working_memory(vocabulary.len(), job);

    let mut assembly = Assembly::new(declared.len(), &unigrams, job)?;
    drop(unigrams);
    for &declared in &declared[1..] {
        let mut next = assembly.next_order();
        let lower = assembly.lower_orders();
        reader.read_ngrams(declared, vocabulary.view(), &lower, &mut next)?;
        assembly.add(next)?;
    }

    reader.read_end()?;
    let built = assembly.finish();
    reader.warn_of_miscounts(&declared, &built.ngrams);
    Ok(Some((vocabulary, built)))
}

struct ArpaReader<'a> {
    file: String,
    chunks: Chunks,
    job: &'a JobContext,
    is_intermediate: bool,
    /// How many entries each section so far has had.
    found: Vec<u64>,
}

impl ArpaReader<'_> {
    /// The vocabulary, and a unigram for each of its words. These are few, and are read on one thread.
    fn read_unigrams(&mut self, declared: DeclaredCount) -> Result<(Interner, Vec<Node>)> {
        self.expect_heading("\\1-grams:")?;
        let mut words = Interner::new(&MARKERS);
        let mut values = vec![NOT_LISTED; MARKERS.len()];
        let mut parsed = ParsedChunk::default();
        let mut numbers = Vec::new();
        let mut found = 0;
        for chunk in section_chunks(&mut self.chunks) {
            self.job.check_cancelled()?;
            parsed.parse(&self.file, &chunk?, 1)?;
            words.intern_all(&parsed.words, &mut numbers)?;
            values.resize(words.len(), NOT_LISTED);
            for (&word, entry) in numbers.iter().zip(&parsed.entries) {
                values[word as usize] = entry.values;
            }
            found += numbers.len();
        }
        self.end_section(1, declared, found)?;
        if values[END as usize].log10_probability.is_nan() {
            self.job.note(format!(
                "{} has no </s>, so the end of a sentence is scored as an unknown word",
                self.file
            ));
        }

        let words = words.view();
        let kept = self.settle_unknown_word(words, &mut values);
        let mut unigrams = Vec::new();
        for (number, &word) in (0..).zip(&kept) {
            unigrams.push(node_of(number, values[word as usize]));
        }
        let vocabulary = Interner::stored(kept.iter().map(|&word| words.spelling(word)));
        Ok((vocabulary, unigrams))
    }

    /// In a file without `<unk>`, any `<UNK>` takes its place. Returns the words that remain.
    fn settle_unknown_word(&self, words: Vocabulary<'_>, values: &mut [ArpaValues]) -> Vec<u32> {
        let mut kept: Vec<u32> = (0..words.len() as u32).collect();
        let lists_unknown = !values[UNKNOWN as usize].log10_probability.is_nan();
        if lists_unknown {
            return kept;
        }
        if let Some(in_capitals) = words.find(UNKNOWN_IN_CAPITALS) {
            values[UNKNOWN as usize] = values[in_capitals as usize];
            kept.remove(in_capitals as usize);
        } else {
            self.job.note(format!(
                "{} has no <unk>, so an unknown word gets the log10 probability -100",
                self.file
            ));
        }
        kept
    }

    /// Adds to `next` the section of the order above `lower`.
    fn read_ngrams(
        &mut self,
        declared: DeclaredCount,
        vocabulary: Vocabulary<'_>,
        lower: &Tables<'_>,
        next: &mut NextOrder,
    ) -> Result<()> {
        let order = lower.order() + 1;
        let heading = format!("\\{order}-grams:");
        // Some writers leave out the heading of an empty order.
        if declared.count > 0 || self.chunks.first_line()? == heading.as_bytes() {
            self.expect_heading(&heading)?;
        }
        let file = &self.file;
        let start = |_| ParsedChunk::default();
        let parse = |parsed: &mut ParsedChunk, chunk| {
            parsed.parse(file, &chunk, order)?;
            let mut ngrams = number_words(parsed, order, vocabulary, file)?;
            if self.is_intermediate {
                interpolate(&mut ngrams, lower);
            }
            Ok(lower.locate_shorter_forms(ngrams))
        };
        let append = |located| next.add(located);
        self.job
            .in_order(section_chunks(&mut self.chunks), start, parse, append)?;
        self.end_section(order, declared, next.len())
    }

    fn read_end(&mut self) -> Result<()> {
        self.expect_heading("\\end\\")?;
        while let Some(chunk) = self.chunks.next(whole_lines)? {
            for (line, text) in chunk.lines() {
                if !text.trim_ascii().is_empty() {
                    return Err(self.malformed(line, "there is more text after \\end\\"));
                }
            }
        }
        Ok(())
    }

    /// Consumes a heading, which must be next.
    fn expect_heading(&mut self, heading: &str) -> Result<()> {
        let line_length = self
            .chunks
            .look(|bytes, ended| memchr(b'\n', bytes).or(ended.then_some(bytes.len())))?;
        let chunk = self.chunks.take(line_length);
        let found = chunk.bytes.trim_ascii();
        if found == heading.as_bytes() {
            return Ok(());
        }
        let problem = if found.is_empty() {
            format!("expected {heading}, but the file ends; it seems cut off")
        } else {
            format!("expected {heading}, but found {}", excerpt_of_bytes(found))
        };
        Err(self.malformed(chunk.line, &problem))
    }

    /// A wrong count is no error if the file goes on, since recipes add and delete lines and leave
    /// the header as it is. Only `\end\` shows for certain that nothing was cut off.
    fn end_section(&mut self, order: usize, declared: DeclaredCount, found: usize) -> Result<()> {
        let found = found as u64;
        self.found.push(found);
        let has_no_words = order == 1 && found == 0;
        if has_no_words || (found != declared.count && self.chunks.first_line()?.is_empty()) {
            let problem = format!("{}; it seems cut off", miscount(order, declared, found));
            return Err(self.malformed(declared.line, &problem));
        }
        Ok(())
    }

    /// `distinct` is how many different n-grams each order turned out to have.
    fn warn_of_miscounts(&self, declared: &[DeclaredCount], distinct: &[u64]) {
        let file = &self.file;
        for (index, &found) in self.found.iter().enumerate() {
            let order = index + 1;
            let declared = declared[index];
            if found != declared.count {
                let problem = miscount(order, declared, found);
                let line = declared.line;
                self.job
                    .warn(format!("{file}, line {line}: {problem}; taking those"));
            }
            if found > distinct[index] {
                let repeats = counted(found - distinct[index], &format!("repeated {order}-gram"));
                self.job.warn(format!(
                    "{file} has {repeats}; the last of equal entries counts, and other toolkits may take the first"
                ));
            }
        }
    }

    fn malformed(&self, line: u64, problem: &str) -> Error {
        Error::malformed(&self.file, Place::Line(line), problem)
    }
}

fn miscount(order: usize, declared: DeclaredCount, found: u64) -> String {
    let promised = declared.count;
    format!("the header promises {promised} {order}-grams, and the file has {found}")
}

/// The n-grams of a chunk, with numbers for their words.
fn number_words(
    parsed: &ParsedChunk,
    order: usize,
    vocabulary: Vocabulary<'_>,
    file: &str,
) -> Result<Ngrams> {
    let mut words = Vec::new();
    vocabulary.find_all(&parsed.words, &mut words);
    for (index, word) in words.iter_mut().enumerate() {
        if *word != ABSENT {
            continue;
        }
        let spelling = parsed.words.get(index);
        if spelling != UNKNOWN_IN_CAPITALS {
            let place = Place::Line(parsed.entries[index / order].line);
            let shown = excerpt_of_bytes(spelling);
            let problem = format!("the word {shown} is not among the unigrams");
            return Err(Error::malformed(file, place, problem));
        }
        *word = UNKNOWN;
    }
    let ngrams = words.chunks_exact(order).zip(&parsed.entries);
    let nodes = ngrams
        .map(|(ngram, entry)| node_of(ngram[order - 1], entry.values))
        .collect();
    Ok(Ngrams {
        order,
        words,
        nodes,
    })
}

#[inline]
fn node_of(word: u32, values: ArpaValues) -> Node {
    Node::new(word, values.log10_probability, values.log10_backoff)
}

/// The chunks of whole lines up to the next heading.
fn section_chunks(chunks: &mut Chunks) -> impl Iterator<Item = Result<Chunk>> + Send {
    std::iter::from_fn(move || match chunks.look(next_chunk_length) {
        Ok(0) => None,
        Ok(length) => Some(Ok(chunks.take(length))),
        Err(error) => Some(Err(error)),
    })
}

/// How many of `bytes` are whole lines before any heading, or `None` if it takes more to tell.
fn next_chunk_length(bytes: &[u8], ended: bool) -> Option<usize> {
    if let Some(start) = heading_start(bytes) {
        return Some(start);
    }
    let length = whole_lines(bytes, ended);
    (length > 0 || ended).then_some(length)
}

/// Where the first line starts that has a backslash before anything but blanks.
fn heading_start(bytes: &[u8]) -> Option<usize> {
    for backslash in memchr_iter(b'\\', bytes) {
        let is_blank = |byte: &u8| matches!(byte, b' ' | b'\t');
        match bytes[..backslash].iter().rposition(|byte| !is_blank(byte)) {
            None => return Some(0),
            Some(before) if bytes[before] == b'\n' => return Some(before + 1),
            Some(_) => {}
        }
    }
    None
}
