//! Reads an ARPA file section by section, parsing each on all threads.

use memchr::{memchr, memchr_iter};

use super::entries::Entries;
use crate::error::excerpt;
use crate::input::{Chunk, Chunks, whole_lines};
use crate::lm::layout::assemble::Assembly;
use crate::lm::layout::blocks::{Built, Node};
use crate::lm::layout::listing::Ngrams;
use crate::lm::options::MAX_ORDER;
use crate::text::{ABSENT, Interner, MARKERS, UNKNOWN, Vocabulary};
use crate::{Error, JobContext, Place, Result};

/// How far into a file `\data\` and the counts must end.
const HEADER_BYTES: usize = 1 << 20;

/// The vocabulary and the tables, or `None` if this is no ARPA file.
pub(crate) fn read(mut chunks: Chunks, job: &JobContext) -> Result<Option<(Interner, Built)>> {
    let Some(declared) = header(&mut chunks)? else {
        return Ok(None);
    };
    let mut reader = Reader {
        file: chunks.name.clone(),
        chunks,
    };
    reader.expect("\\1-grams:")?;
    let (vocabulary, mut list) = reader.unigrams(declared[0], job)?;
    let mut assembly = Assembly::new(declared.len(), &list)?;
    for (order, &declared) in (2..).zip(&declared[1..]) {
        // Some writers leave out the heading of an empty order.
        if declared.count > 0
            || reader.chunks.first_line()? == format!("\\{order}-grams:").as_bytes()
        {
            reader.expect(&format!("\\{order}-grams:"))?;
        }
        list.restart(order);
        reader.ngrams(declared, vocabulary.view(), &mut list, job)?;
        assembly.add(&list)?;
    }
    reader.expect("\\end\\")?;
    while let Some(chunk) = reader.chunks.next(whole_lines)? {
        if let Some((line, _)) = chunk
            .lines()
            .find(|(_, line)| !line.trim_ascii().is_empty())
        {
            return Err(Error::malformed(
                &reader.file,
                Place::Line(line),
                "there is more text after \\end\\",
            ));
        }
    }
    Ok(Some((vocabulary, assembly.finish())))
}

/// What a line such as `ngram 2=15` promises.
#[derive(Clone, Copy)]
struct Declared {
    line: u64,
    count: u64,
}

fn header(chunks: &mut Chunks) -> Result<Option<Vec<Declared>>> {
    let file = chunks.name.clone();
    let (bytes, _) = chunks.sample(HEADER_BYTES)?;
    let (mut declared, mut length, mut data_line) = (Vec::new(), 0, None);
    for (line, raw) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
        let text = String::from_utf8_lossy(raw.trim_ascii());
        if data_line.is_none() {
            data_line = (text == "\\data\\").then_some(line);
        } else if text.starts_with('\\') {
            break;
        } else if !text.is_empty() {
            let order = declared.len() + 1;
            let parts = text
                .strip_prefix("ngram")
                .and_then(|rest| rest.split_once('='));
            let count = parts
                .filter(|(found, _)| found.trim().parse() == Ok(order))
                .and_then(|(_, count)| count.trim().parse().ok());
            let problem = match count {
                Some(count) if order <= MAX_ORDER => {
                    declared.push(Declared { line, count });
                    None
                }
                Some(_) => Some(format!("the order is over {MAX_ORDER}, which is the limit")),
                None => Some(format!(
                    "expected \"ngram {order}=COUNT\", but found {}",
                    excerpt(&text)
                )),
            };
            if let Some(problem) = problem {
                return Err(Error::malformed(&file, Place::Line(line), problem));
            }
        }
        length += raw.len();
    }
    let Some(data_line) = data_line else {
        return Ok(None);
    };
    if declared.first().is_none_or(|unigrams| unigrams.count == 0) {
        return Err(Error::malformed(
            &file,
            Place::Line(data_line),
            "\\data\\ is followed by no count of unigrams",
        ));
    }
    chunks.take(length);
    Ok(Some(declared))
}

struct Reader {
    file: String,
    chunks: Chunks,
}

impl Reader {
    /// Consumes a heading, which must be next.
    fn expect(&mut self, heading: &str) -> Result<()> {
        let line = self
            .chunks
            .look(|bytes, ended| memchr(b'\n', bytes).or(ended.then_some(bytes.len())))?;
        let chunk = self.chunks.take(line);
        let found = String::from_utf8_lossy(chunk.bytes.trim_ascii());
        let problem = match &*found {
            found if found == heading => return Ok(()),
            "" => format!("expected {heading}, but the file ends; it seems cut off"),
            found => format!("expected {heading}, but found {}", excerpt(found)),
        };
        Err(Error::malformed(
            &self.file,
            Place::Line(chunk.line),
            problem,
        ))
    }

    /// The chunks up to the next line that starts with a backslash.
    fn section(chunks: &mut Chunks) -> impl Iterator<Item = Result<Chunk>> + Send {
        std::iter::from_fn(move || {
            let length = chunks.look(|bytes, ended| {
                let line_start = |at: usize| {
                    let start = bytes[..at]
                        .iter()
                        .rposition(|&byte| byte != b' ' && byte != b'\t')
                        .map_or(0, |last| last + 1);
                    (start == 0 || bytes[start - 1] == b'\n').then_some(start)
                };
                let heading = memchr_iter(b'\\', bytes).find_map(line_start);
                heading.or(Some(whole_lines(bytes, ended)).filter(|&length| length > 0 || ended))
            });
            length
                .map(|length| (length > 0).then(|| chunks.take(length)))
                .transpose()
        })
    }

    fn check_count(&mut self, order: usize, declared: Declared, found: usize) -> Result<()> {
        if found as u64 == declared.count {
            return Ok(());
        }
        let cut_off = if self.chunks.first_line()?.is_empty() {
            "; it seems cut off"
        } else {
            "; correct the count"
        };
        let problem = format!(
            "the header promises {} {order}-grams, and the file has {found}{cut_off}",
            declared.count
        );
        Err(Error::malformed(
            &self.file,
            Place::Line(declared.line),
            problem,
        ))
    }

    fn unigrams(&mut self, declared: Declared, job: &JobContext) -> Result<(Interner, Ngrams)> {
        let mut words = Interner::new(&MARKERS);
        let mut values = vec![(f32::NAN, 0.0); MARKERS.len()];
        let (mut entries, mut numbers, mut found) = (Entries::default(), Vec::new(), 0);
        for chunk in Self::section(&mut self.chunks) {
            entries.parse(&self.file, &chunk?, 1)?;
            words.intern_all(&entries.words, &mut numbers)?;
            values.resize(words.len(), (f32::NAN, 0.0));
            numbers
                .iter()
                .zip(&entries.values)
                .for_each(|(&word, &(_, p, backoff))| values[word as usize] = (p, backoff));
            found += numbers.len();
        }
        self.check_count(1, declared, found)?;

        let words = words.view();
        let mut kept: Vec<u32> = (0..words.len() as u32).collect();
        if values[UNKNOWN as usize].0.is_nan() {
            if let Some(capitals) = words.find(UNKNOWN_IN_CAPITALS) {
                values[UNKNOWN as usize] = values[kept.remove(capitals as usize) as usize];
            } else {
                job.note(format!(
                    "{} has no <unk>, so an unknown word gets the log10 probability -100",
                    self.file
                ));
            }
        }
        let mut unigrams = Ngrams::new(1);
        for (word, &old) in (0..).zip(&kept) {
            unigrams.push(
                &[word],
                Node::new(word, values[old as usize].0, values[old as usize].1),
            );
        }
        Ok((
            Interner::stored(kept.iter().map(|&old| words.spelling(old))),
            unigrams,
        ))
    }

    fn ngrams(
        &mut self,
        declared: Declared,
        vocabulary: Vocabulary<'_>,
        all: &mut Ngrams,
        job: &JobContext,
    ) -> Result<()> {
        let (file, order) = (&self.file, all.order);
        let parse = |entries: &mut Entries, chunk| {
            entries.parse(file, &chunk, order)?;
            let mut part = Ngrams::new(order);
            vocabulary.find_all(&entries.words, &mut part.words);
            for (index, word) in part
                .words
                .iter_mut()
                .enumerate()
                .filter(|(_, word)| **word == ABSENT)
            {
                let spelling = entries.words.get(index);
                if spelling != UNKNOWN_IN_CAPITALS {
                    let problem = format!(
                        "the word {} is not among the unigrams",
                        excerpt(&String::from_utf8_lossy(spelling))
                    );
                    return Err(Error::malformed(
                        file,
                        Place::Line(entries.values[index / order].0),
                        problem,
                    ));
                }
                *word = UNKNOWN;
            }
            let listed = part.words.chunks_exact(order).zip(&entries.values);
            part.nodes = listed
                .map(|(words, &(_, p, backoff))| Node::new(words[order - 1], p, backoff))
                .collect();
            Ok(part)
        };
        job.in_order(
            Self::section(&mut self.chunks),
            |_| Entries::default(),
            parse,
            |part| {
                all.append(part);
                Ok(())
            },
        )?;
        self.check_count(order, declared, all.len())
    }
}

/// Kaldi's spelling of the unknown word. It is an ordinary word in a file that also has `<unk>`.
const UNKNOWN_IN_CAPITALS: &[u8] = b"<UNK>";
