//! Training, from text or from counts.

use std::sync::Arc;

use super::estimate::{Recipe, estimate};
use super::model::{LanguageModel, Training};
use super::options::TrainOptions;
use crate::count::{Corpus, GramStream, Reading, SortedGrams};
use crate::input::{Columns, Dataset};
use crate::machine::budget::Budget;
use crate::machine::parallel;
use crate::text::{Case, END, Interner, MARKERS, merge};
use crate::{Monitor, Result};

/// What a thread may need for the blocks that it reads and its own view of the vocabulary.
const BYTES_PER_THREAD: usize = 96 << 20;
/// What the arrays that are indexed by word take, which never go to a file: in all, and for each thread.
const BYTES_PER_WORD: (usize, usize) = (160, 16);

impl TrainOptions {
    pub(super) fn budget(&self) -> Budget {
        Budget::new(self.memory, self.temp_dir.as_deref())
    }

    pub(super) fn read(&self, dataset: &Dataset, budget: &Budget) -> Result<Corpus> {
        let closed_vocabulary =
            self.vocabulary.as_deref().map(|list| self.listed_words(list, dataset.monitor()));
        if closed_vocabulary.as_ref().is_some_and(Vec::is_empty) {
            return Err(crate::Error::Data(
                "the vocabulary has no words; list them, one on each line".into(),
            ));
        }
        let reading = Reading {
            tokenizer: &self.tokenizer,
            keep_blank_lines: self.keep_blank_lines,
            skip_markers: self.skip_markers,
            closed_vocabulary,
            budget,
        };
        Corpus::read(dataset, &reading)
    }

    /// The words of a vocabulary's entries, with their capitals as the model has them.
    fn listed_words(&self, list: &[String], monitor: &Monitor) -> Vec<String> {
        let has_number = |entry: &String| matches!(entry.split_ascii_whitespace().collect::<Vec<_>>()[..], [_, number] if number.parse::<f64>().is_ok());
        let numbered = list.len() > 1 && list.iter().all(has_number);
        if numbered {
            monitor.note("each line of the vocabulary is a word and a number; taking only the words");
        }
        let words = list
            .iter()
            .flat_map(|entry| entry.split_ascii_whitespace().take(if numbered { 1 } else { usize::MAX }));
        words
            .map(
                |word| {
                    if self.tokenizer.case() == Case::Lower { word.to_lowercase() } else { word.to_owned() }
                },
            )
            .collect()
    }
}

impl LanguageModel {
    /// Estimates a model from the text of `dataset`, each line of which is a sentence.
    pub fn train(dataset: &Dataset, options: &TrainOptions) -> Result<Self> {
        options.check()?;
        let (budget, monitor) = (options.budget(), dataset.monitor());
        parallel::with_at_most(budget.bytes() / BYTES_PER_THREAD, || {
            let corpus = options.read(dataset, &budget)?;
            let (vocabulary, columns) = (Arc::clone(&corpus.vocabulary), corpus.columns.clone());
            let per_word = BYTES_PER_WORD.0 + BYTES_PER_WORD.1 * parallel::threads();
            let _claim = budget.claim(per_word * vocabulary.len());
            let sorted = SortedGrams::new(corpus, options.order, options.boundaries, &budget, monitor)?;
            let model = Self::of_sorted(sorted, &vocabulary, columns, options, &budget, monitor)?;
            model.note_if_unnormalized(monitor);
            Ok(model)
        })
    }

    pub(super) fn of_sorted(
        sorted: SortedGrams,
        vocabulary: &Interner,
        columns: Columns,
        options: &TrainOptions,
        budget: &Budget,
        monitor: &Monitor,
    ) -> Result<Self> {
        let sentences = sorted.counts[END as usize];
        let tokens = sorted.counts.iter().sum::<u64>() - if options.boundaries { 0 } else { sentences };
        let TrainOptions { smoothing, alpha, ref prune, .. } = *options;
        let built =
            estimate(sorted, Recipe { smoothing, alpha, prune, only_real_words: false }, budget, monitor)?;
        let (mut words, kept) = (vocabulary.view(), built.nodes[0].len());
        let pruned =
            (kept < words.len()).then(|| Interner::stored((0..kept as u32).map(|word| words.spelling(word))));
        words = pruned.as_ref().map_or(words, Interner::view);
        let training = Training { smoothing, columns, sentences, tokens };
        let mut model =
            Self::of_tables(built, words, &options.tokenizer, options.boundaries, Some(training))?;
        if let Some(list) = &options.only_words {
            model = model.limited_to(&options.listed_words(list, monitor), monitor)?;
        }
        if options.compact { model.compacted(budget, monitor) } else { Ok(model) }
    }
}

/// Estimates a model from n-gram counts that were summed and sorted elsewhere, such as on a
/// cluster. It keeps within [`TrainOptions::memory`], and gives the bytes that training on the text
/// would, but for the remembered columns.
///
/// Each token of the text, and the `</s>` after each sentence, counts once for the n-gram made of it
/// and as many words before it as the order and the sentence allow. With boundaries, a sentence
/// starts with `<s>`.
///
/// ```
/// use tallygram::lm::{CountStream, TrainOptions};
///
/// let mut options = TrainOptions::default();
/// options.order = 2;
/// let mut stream = CountStream::new([("hi", 3)], &options)?;
/// let mut counts = [(["hi", "</s>"], 3), (["<s>", "hi"], 3)].map(|(words, n)| (words.map(|w| stream.number(w)), n));
/// counts.sort_by(|a, b| CountStream::order(&a.0, &b.0));
/// for (ngram, count) in counts {
///     stream.push(&ngram, count)?;
/// }
/// assert_eq!(stream.finish(&Default::default())?.ngram_counts(), [4, 2]);
/// # Ok::<(), tallygram::Error>(())
/// ```
pub struct CountStream {
    vocabulary: Interner,
    grams: GramStream,
    options: TrainOptions,
    budget: Budget,
}

impl CountStream {
    /// `words` are the text's, each with how often it occurs, in any order.
    pub fn new(
        words: impl IntoIterator<Item = (impl AsRef<str>, u64)>,
        options: &TrainOptions,
    ) -> Result<Self> {
        options.check()?;
        let (mut interner, mut counts) = (Interner::new(&MARKERS), Vec::<u64>::new());
        for (word, count) in words.into_iter().filter(|(word, _)| !word.as_ref().is_empty()) {
            let number = interner.intern(word.as_ref().as_bytes())? as usize;
            counts.resize(interner.len(), 0);
            counts[number] = counts[number].saturating_add(count);
        }
        let (vocabulary, budget) =
            (merge(vec![(interner, counts)], MARKERS.len())?.vocabulary, options.budget());
        let grams = GramStream::new(vocabulary.len(), options.order, options.boundaries, &budget);
        Ok(Self { vocabulary, grams, options: options.clone(), budget })
    }

    /// A word's number. `<unk>` is 0, `<s>` 1 and `</s>` 2; the others follow by falling count, and
    /// then by their bytes.
    pub fn number(&self, word: &str) -> u32 {
        self.vocabulary.view().find(word.as_bytes()).unwrap_or(0)
    }

    /// The order in which n-grams must come: by the words before the last, compared from the newest
    /// back, a shorter run first; and then by the last word.
    pub fn order(a: &[u32], b: &[u32]) -> std::cmp::Ordering {
        crate::count::stream_order(a, b)
    }

    /// Adds the next n-gram, as its words' numbers.
    pub fn push(&mut self, ngram: &[u32], count: u64) -> Result<()> {
        self.grams.push(ngram, count)
    }

    /// The model of all that was pushed.
    pub fn finish(self, monitor: &Monitor) -> Result<LanguageModel> {
        let sorted = self.grams.finish();
        if sorted.counts.iter().sum::<u64>() == sorted.counts[END as usize] {
            return Err(crate::Error::Data("there are no counts to train on".into()));
        }
        LanguageModel::of_sorted(
            sorted,
            &self.vocabulary,
            Columns::default(),
            &self.options,
            &self.budget,
            monitor,
        )
    }
}
