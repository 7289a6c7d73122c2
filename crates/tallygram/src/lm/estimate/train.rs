//! Training from text.

use std::sync::Arc;

use super::probabilities::{Recipe, estimate};
use crate::count::{Corpus, Reading, SortedGrams};
use crate::input::{Columns, Dataset};
use crate::lm::model::{LanguageModel, Training};
use crate::lm::options::TrainOptions;
use crate::machine::budget::Budget;
use crate::text::{Case, END, Interner};
use crate::{Error, JobContext, Result};

/// What a thread may need for the blocks that it reads and its own view of the vocabulary.
const BYTES_PER_THREAD: usize = 96 << 20;
/// What the arrays that are indexed by word take, which never go to a file: in all, and for each thread.
const BYTES_PER_WORD: (usize, usize) = (160, 16);

/// `counts` are each word's, and `name` is the text's.
pub(crate) fn require_words(counts: &[u64], name: &str) -> Result<()> {
    if counts.iter().sum::<u64>() == counts[END as usize] {
        return Err(Error::Data(format!(
            "{name}: there is no text to train on; it is empty or has only blank lines"
        )));
    }
    Ok(())
}

impl TrainOptions {
    pub(crate) fn read(
        &self,
        dataset: &Dataset,
        budget: &Budget,
        job: &JobContext,
    ) -> Result<Corpus> {
        let corpus = self.read_any(dataset, budget, job)?;
        require_words(&corpus.counts, &dataset.name()).map(|()| corpus)
    }

    /// The text may be empty.
    pub(crate) fn read_any(
        &self,
        dataset: &Dataset,
        budget: &Budget,
        job: &JobContext,
    ) -> Result<Corpus> {
        let closed_vocabulary = self
            .vocabulary
            .as_deref()
            .map(|list| self.listed_words(list, job));
        if closed_vocabulary.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::Data(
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
        Corpus::read(dataset, &reading, job)
    }

    /// The words of a vocabulary's entries, with their capitals as the model has them.
    fn listed_words(&self, list: &[String], job: &JobContext) -> Vec<String> {
        let has_number = |entry: &String| matches!(entry.split_ascii_whitespace().collect::<Vec<_>>()[..], [_, number] if number.parse::<f64>().is_ok());
        let numbered = list.len() > 1 && list.iter().all(has_number);
        if numbered {
            job.note("each line of the vocabulary is a word and a number; taking only the words");
        }
        let words = list.iter().flat_map(|entry| {
            entry
                .split_ascii_whitespace()
                .take(if numbered { 1 } else { usize::MAX })
        });
        words
            .map(|word| {
                if self.tokenizer.case() == Case::Lower {
                    word.to_lowercase()
                } else {
                    word.to_owned()
                }
            })
            .collect()
    }
}

impl LanguageModel {
    /// Estimates a model from the text of `dataset`, each line of which is a sentence.
    pub fn train(dataset: &Dataset, options: &TrainOptions) -> Result<Self> {
        Self::train_in(dataset, options, &dataset.default_job()).map_err(Error::plain)
    }

    /// [`train`](Self::train) in a job's context.
    pub fn train_in(dataset: &Dataset, options: &TrainOptions, job: &JobContext) -> Result<Self> {
        job.run(|| {
            let job = options.applied_to(job);
            options.check(&job)?;
            let budget = job.budget().clone();
            let job = &job.with_at_most_threads(budget.bytes() / BYTES_PER_THREAD)?;
            job.run(|| {
                let corpus = options.read(dataset, &budget, job)?;
                let (vocabulary, columns) =
                    (Arc::clone(&corpus.vocabulary), corpus.columns.clone());
                let per_word = BYTES_PER_WORD.0 + BYTES_PER_WORD.1 * job.threads();
                let _claim = budget.claim(per_word * vocabulary.len());
                let sorted =
                    SortedGrams::new(corpus, options.order, options.boundaries, &budget, job)?;
                let model = Self::of_sorted(sorted, &vocabulary, columns, options, &budget, job)?;
                model.note_if_unnormalized(job);
                Ok(model)
            })
        })
    }

    pub(crate) fn of_sorted(
        sorted: SortedGrams,
        vocabulary: &Interner,
        columns: Columns,
        options: &TrainOptions,
        budget: &Budget,
        job: &JobContext,
    ) -> Result<Self> {
        let sentences = sorted.counts[END as usize];
        let tokens =
            sorted.counts.iter().sum::<u64>() - if options.boundaries { 0 } else { sentences };
        let TrainOptions {
            smoothing,
            alpha,
            ref prune,
            ..
        } = *options;
        let built = estimate(
            sorted,
            Recipe {
                smoothing,
                alpha,
                prune,
                only_real_words: false,
            },
            budget,
            job,
        )?;
        let (mut words, kept) = (vocabulary.view(), built.nodes[0].len());
        let pruned = (kept < words.len())
            .then(|| Interner::stored((0..kept as u32).map(|word| words.spelling(word))));
        words = pruned.as_ref().map_or(words, Interner::view);
        let training = Training {
            smoothing,
            columns,
            sentences,
            tokens,
        };
        let mut model = Self::of_tables(
            built,
            words,
            &options.tokenizer,
            options.boundaries,
            Some(training),
        )?;
        if let Some(list) = &options.only_words {
            model = model.limited_to(&options.listed_words(list, job), job)?;
        }
        if options.compact {
            model.compacted(budget, job)
        } else {
            Ok(model)
        }
    }
}
