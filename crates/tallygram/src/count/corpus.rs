//! A training text as word numbers.

use std::sync::Arc;

use rayon::prelude::*;

use super::gram::{MAX_TOKENS, check_token_count};
use super::numbered::NumberedLines;
use super::tags::{SentenceTag, TaggedBlock, Tagger};
use crate::input::{Columns, CountUse, Dataset, Role, RowRequest, Rows};
use crate::machine::budget::GrowingBuffer;
use crate::text::{END, Interner, Losses, MARKERS, Sentences, Tokenizer, merge};
use crate::{JobContext, Result};

/// About how many tokens one of [`Corpus::blocks`] has.
const BLOCK_TOKENS: usize = 1 << 16;

/// Words are numbered from the most frequent down, after the markers.
#[derive(Clone)]
pub(crate) struct Corpus {
    pub vocabulary: Arc<Interner>,
    /// How often each word occurs, by the weights if there are any; for `</s>`, the number of sentences.
    pub word_counts: Vec<u64>,
    /// Whole sentences in no fixed order, each followed by `</s>`.
    tokens_by_thread: Arc<Vec<GrowingBuffer<u32>>>,
    /// One for each of those sentences, or none at all if there are neither weights nor groups.
    tags_by_thread: Arc<Vec<GrowingBuffer<SentenceTag>>>,
    /// Their names, in the order of their bytes.
    pub groups: Vec<String>,
    /// As [`CorpusOptions::skips_unknown`].
    pub skips_unknown: bool,
    /// Those of the text.
    pub columns: Columns,
}

/// How a text becomes a [`Corpus`].
pub(crate) struct CorpusOptions<'a> {
    pub tokenizer: &'a Tokenizer,
    pub keep_blank_lines: bool,
    pub skip_markers: bool,
    /// With this, every other word is the unknown one.
    pub closed_vocabulary: Option<Vec<String>>,
    /// With this, so is every word but so many of the commonest.
    pub max_vocabulary: Option<usize>,
    /// Whether estimation is to leave out the n-grams with an unknown word.
    pub skips_unknown: bool,
    /// The column that says how many copies each row stands for.
    pub weight: Option<&'a str>,
    /// The column of each row's groups.
    pub by: Option<&'a str>,
    /// Whether to warn if the text seems to be a count file.
    pub warns_of_counts: bool,
}

impl<'a> CorpusOptions<'a> {
    /// For all of a text's words, with each line once.
    pub fn new(tokenizer: &'a Tokenizer) -> Self {
        Self {
            tokenizer,
            keep_blank_lines: false,
            skip_markers: false,
            closed_vocabulary: None,
            max_vocabulary: None,
            skips_unknown: false,
            weight: None,
            by: None,
            warns_of_counts: false,
        }
    }

    /// The markers, and the words of any closed vocabulary.
    pub(super) fn known_words(&self) -> Result<Interner> {
        let mut words = Interner::new(&MARKERS);
        for word in self.closed_vocabulary.iter().flatten() {
            words.intern(word.as_bytes())?;
        }
        Ok(words)
    }

    fn has_tags(&self) -> bool {
        self.weight.is_some() || self.by.is_some()
    }

    fn request(&self) -> RowRequest<'static> {
        let roles: &[Role] = match (self.by, self.weight) {
            (None, None) => &[Role::Text],
            (None, Some(_)) => &[Role::Text, Role::Weight],
            (Some(_), None) => &[Role::Text, Role::By],
            (Some(_), Some(_)) => &[Role::Text, Role::By, Role::Weight],
        };
        let counts = match self.weight {
            Some(_) => CountUse::Copies,
            None if self.warns_of_counts => CountUse::Suspected,
            None => CountUse::Ignored,
        };
        RowRequest {
            counts,
            documents: self.by.is_some(),
            paragraphs: self.tokenizer.break_test(),
            ..RowRequest::new(roles, None)
        }
    }

    /// Names the columns of the tags.
    fn choose_columns(&self, columns: &mut Columns) {
        if let Some(weight) = self.weight {
            columns.weight = Some(weight.to_owned());
        }
        if let Some(by) = self.by {
            columns.set_labels(Vec::new());
            columns.label = Some(by.to_owned());
        }
    }
}

impl Corpus {
    pub fn read(dataset: &Dataset, options: &CorpusOptions<'_>, job: &JobContext) -> Result<Self> {
        let known_words = options.known_words()?;
        let request = options.request();
        let dataset = dataset.with_changed_columns(|columns| options.choose_columns(columns));
        let (thread_corpora, mut columns) = dataset.read(
            job,
            request,
            |_| ThreadCorpus::new(known_words.clone(), job),
            |corpus, rows| corpus.add(rows, options),
            Ok,
        )?;
        columns.weight = None;

        let mut vocabularies = Vec::new();
        let mut taggers = Vec::new();
        let mut tokens_by_thread = Vec::new();
        let mut numbered_lines = NumberedLines::default();
        let mut losses = Losses::default();
        for corpus in thread_corpora {
            losses.add(&corpus.sentences.losses);
            numbered_lines += corpus.numbered_lines;
            vocabularies.push((corpus.words, corpus.word_counts));
            tokens_by_thread.push(corpus.tokens);
            taggers.push(corpus.tagger);
        }
        losses.report(job);
        if request.counts == CountUse::Suspected
            && let Some(warning) = numbered_lines.warning(&dataset.name())
        {
            job.warn(warning);
        }
        let (tags_by_thread, groups) = Tagger::join(taggers, &dataset.name(), job)?;
        let mut merged = merge(vocabularies, MARKERS.len())?;
        check_token_count(&merged.counts)?;
        merged.keep_commonest(options.max_vocabulary);
        for (tokens, new_numbers) in tokens_by_thread.iter_mut().zip(&merged.renumbering) {
            job.check_cancelled()?;
            renumber(tokens, new_numbers);
        }
        Ok(Self {
            vocabulary: Arc::new(merged.vocabulary),
            word_counts: merged.counts,
            tokens_by_thread: Arc::new(tokens_by_thread),
            tags_by_thread: Arc::new(tags_by_thread),
            groups,
            skips_unknown: options.skips_unknown,
            columns,
        })
    }

    /// All tokens, in runs of whole sentences.
    pub(super) fn blocks(&self) -> Vec<&[u32]> {
        let blocks = self.tagged_blocks().into_iter();
        blocks.map(|block| block.tokens).collect()
    }

    /// The same with their sentences' tags.
    pub(super) fn tagged_blocks(&self) -> Vec<TaggedBlock<'_>> {
        let mut blocks = Vec::new();
        for (tokens, tags) in self.tokens_by_thread.iter().zip(self.tags_by_thread.iter()) {
            let mut later_tokens = &tokens[..];
            let mut later_tags = &tags[..];
            while !later_tokens.is_empty() {
                let (tokens, after) = later_tokens.split_at(first_block_len(later_tokens));
                later_tokens = after;
                let tag_count = match later_tags {
                    [] => 0,
                    _ => tokens.iter().filter(|&&word| word == END).count(),
                };
                let (tags, after) = later_tags.split_at(tag_count);
                later_tags = after;
                blocks.push(TaggedBlock { tokens, tags });
            }
        }
        blocks
    }

    /// How often each word stands in the text, whatever its rows' weights.
    pub(super) fn unweighted_counts(&self) -> Vec<u64> {
        if self.tags_by_thread.iter().all(|tags| tags.is_empty()) {
            return self.word_counts.clone();
        }
        let mut counts = vec![0; self.word_counts.len()];
        for &word in self
            .tokens_by_thread
            .iter()
            .flat_map(|tokens| tokens.iter())
        {
            counts[word as usize] += 1;
        }
        counts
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
    tagger: Tagger,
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
            tagger: Tagger::new(job.budget()),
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
        let mut add_text = |text: &str| {
            sentences.add(text, options.tokenizer, options.keep_blank_lines);
            sentences.len()
        };
        let mut tags = &[][..];
        if options.has_tags() {
            tags = self.tagger.tag(rows, options.by.is_some(), add_text)?;
        } else {
            for text in rows.texts() {
                add_text(text);
            }
        }

        let numbers = &mut self.numbers;
        if options.closed_vocabulary.is_some() {
            self.words.view().find_all(&sentences.tokens, numbers);
        } else {
            self.words.intern_all(&sentences.tokens, numbers)?;
        }
        sentences.terminated(numbers, options.skip_markers, &mut self.terminated);

        self.word_counts.resize(self.words.len(), 0);
        if tags.is_empty() {
            for &word in &self.terminated {
                self.word_counts[word as usize] += 1;
            }
        } else {
            let tokens = &self.terminated;
            for (sentence, tag) in (TaggedBlock { tokens, tags }).sentences() {
                for &word in sentence {
                    let count = &mut self.word_counts[word as usize];
                    // One past the limit is as good as any greater count, and sums of those cannot overflow.
                    *count = (*count + tag.weight).min(MAX_TOKENS + 1);
                }
            }
        }
        self.tokens.extend_from_slice(&self.terminated)
    }
}
