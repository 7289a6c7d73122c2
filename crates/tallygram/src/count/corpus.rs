//! A training text as word numbers.

use std::sync::Arc;

use rayon::prelude::*;

use super::numbered::NumberedLines;
use crate::input::{Columns, Dataset, Role, RowRequest, Rows};
use crate::machine::budget::GrowingBuffer;
use crate::text::{END, Interner, MARKERS, Sentences, Tokenizer, merge};
use crate::{JobContext, Result};

/// About how many tokens one of [`Corpus::blocks`] has.
const BLOCK_TOKENS: usize = 1 << 16;

/// Words are numbered from the most frequent down, after the markers.
#[derive(Clone)]
pub(crate) struct Corpus {
    pub vocabulary: Arc<Interner>,
    /// How often each word occurs; for `</s>`, the number of sentences.
    pub word_counts: Vec<u64>,
    /// Whole sentences in no fixed order, each followed by `</s>`.
    tokens_by_thread: Arc<Vec<GrowingBuffer<u32>>>,
    pub columns: Columns,
}

/// How a text becomes a [`Corpus`].
pub(crate) struct CorpusOptions<'a> {
    pub tokenizer: &'a Tokenizer,
    pub keep_blank_lines: bool,
    pub skip_markers: bool,
    /// With this, every other word is the unknown one.
    pub closed_vocabulary: Option<Vec<String>>,
}

impl Corpus {
    pub fn read(dataset: &Dataset, options: &CorpusOptions<'_>, job: &JobContext) -> Result<Self> {
        let mut known_words = Interner::new(&MARKERS);
        for word in options.closed_vocabulary.iter().flatten() {
            known_words.intern(word.as_bytes())?;
        }
        let (thread_corpora, columns) = dataset.read(
            job,
            RowRequest::new(&[Role::Text], None),
            |_| ThreadCorpus::new(known_words.clone(), job),
            |corpus, rows| corpus.add(rows, options),
            Ok,
        )?;

        let mut vocabularies = Vec::new();
        let mut tokens_by_thread = Vec::new();
        let mut numbered_lines = NumberedLines::default();
        for corpus in thread_corpora {
            numbered_lines += corpus.numbered_lines;
            vocabularies.push((corpus.words, corpus.word_counts));
            tokens_by_thread.push(corpus.tokens);
        }
        if let Some(warning) = numbered_lines.warning(&dataset.name()) {
            job.warn(warning);
        }
        let merged = merge(vocabularies, MARKERS.len())?;
        for (tokens, new_numbers) in tokens_by_thread.iter_mut().zip(&merged.renumbering) {
            job.check_cancelled()?;
            renumber(tokens, new_numbers);
        }
        Ok(Self {
            vocabulary: Arc::new(merged.vocabulary),
            word_counts: merged.counts,
            tokens_by_thread: Arc::new(tokens_by_thread),
            columns,
        })
    }

    /// All tokens, in runs of whole sentences.
    pub(super) fn blocks(&self) -> Vec<&[u32]> {
        let mut blocks = Vec::new();
        for tokens in self.tokens_by_thread.iter() {
            let mut rest = &tokens[..];
            while !rest.is_empty() {
                let (block, after) = rest.split_at(first_block_len(rest));
                blocks.push(block);
                rest = after;
            }
        }
        blocks
    }
}

/// A block ends with the first sentence that makes it longer than [`BLOCK_TOKENS`].
fn first_block_len(tokens: &[u32]) -> usize {
    let mut beyond = tokens.iter().skip(BLOCK_TOKENS);
    match beyond.position(|&word| word == END) {
        Some(offset) => BLOCK_TOKENS + offset + 1,
        None => tokens.len(),
    }
}

fn renumber(tokens: &mut [u32], new_numbers: &[u32]) {
    tokens.par_chunks_mut(BLOCK_TOKENS).for_each(|block| {
        for word in block {
            *word = new_numbers[*word as usize];
        }
    });
}

/// The rows that one thread has read. Each thread numbers the words as it meets them, so that none
/// waits for another, and the numbers are reconciled at the end.
struct ThreadCorpus {
    words: Interner,
    word_counts: Vec<u64>,
    tokens: GrowingBuffer<u32>,
    numbered_lines: NumberedLines,
    /// The latest rows as tokens, then as word numbers, and then with `</s>` after each sentence.
    sentences: Sentences,
    numbers: Vec<u32>,
    terminated: Vec<u32>,
}

impl ThreadCorpus {
    fn new(known_words: Interner, job: &JobContext) -> Self {
        Self {
            words: known_words,
            word_counts: Vec::new(),
            tokens: GrowingBuffer::new(job.budget()),
            numbered_lines: NumberedLines::default(),
            sentences: Sentences::default(),
            numbers: Vec::new(),
            terminated: Vec::new(),
        }
    }

    fn add(&mut self, rows: &Rows, options: &CorpusOptions<'_>) -> Result<()> {
        self.numbered_lines += NumberedLines::of(rows);
        let sentences = &mut self.sentences;
        sentences.clear();
        for text in rows.texts() {
            sentences.add(text, options.tokenizer, options.keep_blank_lines);
        }

        let numbers = &mut self.numbers;
        if options.closed_vocabulary.is_some() {
            self.words.view().find_all(&sentences.tokens, numbers);
        } else {
            self.words.intern_all(&sentences.tokens, numbers)?;
        }
        sentences.terminated(numbers, options.skip_markers, &mut self.terminated);

        self.word_counts.resize(self.words.len(), 0);
        for &word in &self.terminated {
            self.word_counts[word as usize] += 1;
        }
        self.tokens.extend_from_slice(&self.terminated)
    }
}
