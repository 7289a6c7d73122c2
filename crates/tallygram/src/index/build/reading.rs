//! A corpus as one stream of word numbers, in the order of its rows.

use std::ops::Range;

use crate::index::layout::{ROW_END, ROW_END_SPELLING, SourcesBuilder};
use crate::index::phrases::Phrases;
use crate::input::{BlockTally, Dataset, Role, RowNumbering, RowRequest, Rows};
use crate::machine::budget::GrowingBuffer;
use crate::text::{Interner, Tokenizer, merge};
use crate::{JobContext, Result};

pub(super) struct ReadCorpus {
    /// The rows' end, and then the words from the most frequent down.
    pub vocabulary: Interner,
    pub stream: TokenStream,
    pub sources: SourcesBuilder,
}

/// All tokens, with [`ROW_END`] before, between and after the rows.
pub(super) struct TokenStream {
    /// Each thread numbers the words as it meets them, so that none waits for another. Only
    /// [`ROW_END`] means the same throughout.
    thread_numbers: GrowingBuffer<u32>,
    pieces: Vec<Piece>,
    /// For each thread, the final number of each of its words.
    renumbering: Vec<Vec<u32>>,
}

/// A part of the stream that one thread numbered.
struct Piece {
    thread: usize,
    span: Range<usize>,
}

impl TokenStream {
    pub fn len(&self) -> usize {
        self.thread_numbers.len()
    }

    /// The first [`ROW_END`] from `offset` on, or else the last.
    pub fn row_end_from(&self, offset: usize) -> usize {
        let mut rest = self.thread_numbers.iter().skip(offset);
        let distance = rest.position(|&word| word == ROW_END);
        distance.map_or(self.len() - 1, |distance| offset + distance)
    }

    /// Fills `out` with the final numbers of the tokens from `start` on.
    pub fn copy_to(&self, start: usize, out: &mut [u32]) {
        let end = start + out.len();
        let first = self.pieces.partition_point(|piece| piece.span.end <= start);
        let pieces = self.pieces[first..].iter();
        for piece in pieces.take_while(|piece| piece.span.start < end) {
            let span = piece.span.start.max(start)..piece.span.end.min(end);
            let final_numbers = &self.renumbering[piece.thread];
            let targets = &mut out[span.start - start..];
            for (target, &number) in targets.iter_mut().zip(&self.thread_numbers[span]) {
                *target = final_numbers[number as usize];
            }
        }
    }
}

pub(super) fn read(
    dataset: &Dataset,
    tokenizer: &Tokenizer,
    job: &JobContext,
) -> Result<ReadCorpus> {
    let mut thread_numbers = GrowingBuffer::new(job.budget());
    thread_numbers.extend_from_slice(&[ROW_END])?;
    let mut pieces = vec![Piece {
        thread: 0,
        span: 0..1,
    }];
    let mut sources = SourcesBuilder::default();
    let mut numbering = RowNumbering::default();
    let append = |block: NumberedBlock| {
        let start = thread_numbers.len();
        thread_numbers.extend_from_slice(&block.tokens)?;
        pieces.push(Piece {
            thread: block.thread,
            span: start..thread_numbers.len(),
        });
        sources.add(&block.file, numbering.numbers(block.tally));
        Ok(())
    };
    let request = RowRequest::new(&[Role::Text], None);
    let number = |reader: &mut ThreadReader, rows: &Rows| reader.number(rows, tokenizer);
    let (readers, _) = dataset.read(job, request, ThreadReader::new, number, append)?;

    let readers = readers.into_iter();
    let vocabularies = readers.map(|reader| (reader.words, reader.word_counts));
    let merged = merge(vocabularies.collect(), ROW_END as usize + 1)?;
    Ok(ReadCorpus {
        vocabulary: merged.vocabulary,
        stream: TokenStream {
            thread_numbers,
            pieces,
            renumbering: merged.renumbering,
        },
        sources,
    })
}

/// Some rows of one file, each followed by [`ROW_END`].
struct NumberedBlock {
    thread: usize,
    tokens: Vec<u32>,
    file: String,
    tally: BlockTally,
}

struct ThreadReader {
    thread: usize,
    words: Interner,
    word_counts: Vec<u64>,
    phrases: Phrases,
}

impl ThreadReader {
    fn new(thread: usize) -> Self {
        Self {
            thread,
            words: Interner::new(&[ROW_END_SPELLING]),
            word_counts: Vec::new(),
            phrases: Phrases::default(),
        }
    }

    fn number(&mut self, rows: &Rows, tokenizer: &Tokenizer) -> Result<NumberedBlock> {
        self.phrases.tokenize(rows.texts(), tokenizer);
        self.phrases.intern(&mut self.words)?;
        let words = self.phrases.words();
        self.word_counts.resize(self.words.len(), 0);
        for &word in words {
            self.word_counts[word as usize] += 1;
        }
        let mut tokens = Vec::with_capacity(words.len() + rows.len());
        for span in self.phrases.spans() {
            tokens.extend_from_slice(&words[span]);
            tokens.push(ROW_END);
        }
        Ok(NumberedBlock {
            thread: self.thread,
            tokens,
            file: rows.file().to_owned(),
            tally: rows.tally(),
        })
    }
}
