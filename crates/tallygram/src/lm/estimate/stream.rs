//! Training from counts that were summed and sorted elsewhere.

use super::train::require_words;
use crate::count::GramStream;
use crate::input::{Columns, Dataset};
use crate::lm::model::LanguageModel;
use crate::lm::options::TrainOptions;
use crate::machine::budget::Budget;
use crate::text::{BEGIN, END, Interner, MARKERS, Sentences, merge};
use crate::{Error, JobContext, Monitor, Result};

/// Estimates a model from counts that other machines made, and that something else, such as Spark,
/// summed and sorted. It keeps within [`TrainOptions::memory`], and gives the bytes that training on
/// the whole text would. All steps take the same options.
///
/// 1. [`count_words`](Self::count_words) on each part of the text.
/// 2. Sum those, and make a stream of them on each machine, and on the one that estimates.
/// 3. [`count_ngrams`](Self::count_ngrams) on each part.
/// 4. Sum those by key, and [`push`](Self::push) them in the order of the keys' bytes.
///
/// ```
/// use std::collections::BTreeMap;
/// use tallygram::lm::{CountStream, TrainOptions};
///
/// let (parts, options) = ([["hot tea"], ["hot soup"]], TrainOptions::default());
/// let words = [CountStream::count_words(&parts[0], &options)?, CountStream::count_words(&parts[1], &options)?];
/// let (mut stream, mut sums) = (CountStream::new(words.concat(), &options)?, BTreeMap::new());
/// for (key, count) in parts.iter().flat_map(|part| stream.count_ngrams(part)) {
///     *sums.entry(key).or_default() += count;
/// }
/// sums.iter().try_for_each(|(key, &count)| stream.push(key, count))?;
/// assert_eq!(stream.finish(&Default::default())?.ngram_counts(), [6, 5, 4, 2, 0]);
/// # Ok::<(), tallygram::Error>(())
/// ```
pub struct CountStream {
    vocabulary: Interner,
    grams: GramStream,
    options: TrainOptions,
    budget: Budget,
    ngram: Vec<u32>,
}

impl CountStream {
    /// The words of `texts`, and those of any closed vocabulary, each with how often it occurs.
    pub fn count_words(
        texts: &[impl AsRef<str>],
        options: &TrainOptions,
    ) -> Result<Vec<(String, u64)>> {
        Self::count_words_in(texts, options, &JobContext::new()).map_err(Error::plain)
    }

    /// [`count_words`](Self::count_words) in a job's context.
    pub fn count_words_in(
        texts: &[impl AsRef<str>],
        options: &TrainOptions,
        job: &JobContext,
    ) -> Result<Vec<(String, u64)>> {
        let job = &options.applied_to(job);
        let dataset = Dataset::from_texts(texts.iter().map(AsRef::as_ref));
        let corpus = job.run(|| options.read_any(&dataset, job.budget(), job))?;
        let words = corpus.vocabulary.view();
        Ok((0..)
            .zip(corpus.counts.iter())
            .skip(MARKERS.len())
            .map(|(word, &count)| (words.word(word).to_owned(), count))
            .collect())
    }

    /// `words` are those of the whole text, in any order; a word's counts are added.
    pub fn new(
        words: impl IntoIterator<Item = (impl AsRef<str>, u64)>,
        options: &TrainOptions,
    ) -> Result<Self> {
        Self::new_in(words, options, &JobContext::new()).map_err(Error::plain)
    }

    /// [`new`](Self::new) in a job's context, whose budget holds the counts that are pushed.
    pub fn new_in(
        words: impl IntoIterator<Item = (impl AsRef<str>, u64)>,
        options: &TrainOptions,
        job: &JobContext,
    ) -> Result<Self> {
        let job = options.applied_to(job);
        options.check(&job)?;
        let (mut interner, mut counts) = (Interner::new(&MARKERS), Vec::<u64>::new());
        for (word, count) in words
            .into_iter()
            .filter(|(word, _)| !word.as_ref().is_empty())
        {
            let number = interner.intern(word.as_ref().as_bytes())? as usize;
            counts.resize(interner.len(), 0);
            counts[number] = counts[number].saturating_add(count);
        }
        let (vocabulary, budget) = (
            job.run(|| merge(vec![(interner, counts)], MARKERS.len()))?
                .vocabulary,
            job.budget().clone(),
        );
        let grams = GramStream::new(vocabulary.len(), options.order, options.boundaries, &budget);
        Ok(Self {
            vocabulary,
            grams,
            options: options.clone(),
            budget,
            ngram: Vec::new(),
        })
    }

    /// The longest n-grams of `texts` as keys, each with how often it occurs. A key has four bytes for
    /// each word of the order, and means something only to a stream of the same words and release.
    pub fn count_ngrams(&self, texts: &[impl AsRef<str>]) -> Vec<(Vec<u8>, u64)> {
        let TrainOptions {
            order,
            boundaries,
            keep_blank_lines,
            skip_markers,
            ref tokenizer,
            ..
        } = self.options;
        let (mut sentences, [mut numbers, mut words]) = (Sentences::default(), Default::default());
        texts
            .iter()
            .for_each(|text| sentences.add(text.as_ref(), tokenizer, keep_blank_lines));
        self.vocabulary
            .view()
            .find_all(&sentences.tokens, &mut numbers);
        sentences.terminated(&numbers, skip_markers, &mut words);
        // A key is the history, newest word first, each number plus 1 and then zeros; and then the word.
        let mut keys = Vec::with_capacity(words.len() * order);
        for sentence in words.split_inclusive(|&word| word == END) {
            for (at, &word) in sentence.iter().enumerate() {
                let history = sentence[..at]
                    .iter()
                    .rev()
                    .chain(boundaries.then_some(&BEGIN))
                    .map(|word| word + 1);
                keys.extend(
                    history
                        .chain(std::iter::repeat(0))
                        .take(order - 1)
                        .chain([word])
                        .map(u32::to_be_bytes),
                );
            }
        }
        let mut keys: Vec<&[u8]> = keys.as_flattened().chunks(4 * order).collect();
        keys.sort_unstable();
        keys.chunk_by(|a, b| a == b)
            .map(|run| (run[0].to_vec(), run.len() as u64))
            .collect()
    }

    /// Adds the next key, with its count in the whole text.
    pub fn push(&mut self, key: &[u8], count: u64) -> Result<()> {
        let fields = key
            .as_chunks()
            .0
            .iter()
            .map(|&field| u32::from_be_bytes(field));
        self.ngram.clear();
        self.ngram.extend(
            fields
                .clone()
                .rev()
                .skip(1)
                .filter_map(|field| field.checked_sub(1))
                .chain(fields.clone().next_back()),
        );
        self.grams.push(&self.ngram, count)
    }

    /// The model of all that was pushed.
    pub fn finish(self, monitor: &Monitor) -> Result<LanguageModel> {
        self.finish_in(&JobContext::of_monitor(monitor))
            .map_err(Error::plain)
    }

    /// [`finish`](Self::finish) in a job's context.
    pub fn finish_in(self, job: &JobContext) -> Result<LanguageModel> {
        job.run(|| {
            let sorted = self.grams.finish();
            require_words(&sorted.counts, "the counts")?;
            let columns = Columns {
                text: vec!["text".into()],
                ..Columns::default()
            };
            LanguageModel::of_sorted(
                sorted,
                &self.vocabulary,
                columns,
                &self.options,
                &self.budget,
                job,
            )
        })
    }
}
