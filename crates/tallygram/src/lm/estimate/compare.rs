//! Orders and smoothers side by side, on one reading of the text.

use serde::Serialize;

use super::train::{read_corpus, require_words, train_on_grams};
use crate::count::{Corpus, SortedGrams};
use crate::input::{Dataset, Role, RowRequest};
use crate::lm::model::{LanguageModel, NOT_PROBABILITIES};
use crate::lm::options::{ScoreOptions, Smoothing, TrainOptions};
use crate::lm::query::scorer::Score;
use crate::text::{BEGIN, END, Sentences};
use crate::{Error, ErrorKind, JobContext, Result};

/// How one order and one smoother do on held-out text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The model's order.
    pub order: usize,
    /// Its smoothing.
    pub smoothing: Smoothing,
    /// Infinite if any token has the probability zero.
    pub perplexity: f64,
    /// The same over only the words that the model knows.
    pub perplexity_excluding_oovs: f64,
    /// The share of held-out tokens that the model does not know. Smoothers give those very different
    /// probabilities, so where there are many, compare the perplexities without them.
    pub oov_share: f64,
    /// The share of the held-out n-grams of `order` tokens that were seen in training; 0 if there are none.
    pub coverage: f64,
    /// How many such n-grams the held-out text has.
    pub held_out_ngrams: u64,
    /// How many n-grams the model has, of all orders.
    pub ngrams: u64,
}

/// Trains on `train` with each of `orders` and `smoothings`, and otherwise as `options` say, and
/// measures each model on `valid`.
///
/// ```
/// use tallygram::input::Dataset;
/// use tallygram::lm::{Smoothing, TrainOptions, compare};
///
/// let train = Dataset::from_texts(["red fox runs", "red hen sits"]);
/// let valid = Dataset::from_texts(["red fox sits"]);
/// let rows = compare(&train, &valid, &[1, 2], &[Smoothing::KneserNey], &TrainOptions::default())?;
/// // Of the four bigrams, only "fox sits" is new.
/// assert_eq!(rows[1].coverage, 0.75);
/// # Ok::<(), tallygram::Error>(())
/// ```
pub fn compare(
    train: &Dataset,
    valid: &Dataset,
    orders: &[usize],
    smoothings: &[Smoothing],
    options: &TrainOptions,
) -> Result<Vec<Comparison>> {
    let job = train.default_job();
    compare_in(train, valid, orders, smoothings, options, &job).map_err(Error::plain)
}

/// [`compare()`] in a job's context.
pub fn compare_in(
    train: &Dataset,
    valid: &Dataset,
    orders: &[usize],
    smoothings: &[Smoothing],
    options: &TrainOptions,
    job: &JobContext,
) -> Result<Vec<Comparison>> {
    let job = options.applied_to(job);
    for &order in orders {
        for &smoothing in smoothings {
            variant_of(options, order, smoothing).check_in(&job)?;
        }
    }
    job.run(|| Comparer::read(train, valid, options, &job)?.compare(orders, smoothings))
}

fn variant_of(options: &TrainOptions, order: usize, smoothing: Smoothing) -> TrainOptions {
    TrainOptions {
        order,
        smoothing,
        ..options.clone()
    }
}

/// How many n-grams of a model's full order the held-out text has, and how many of them the model has.
#[derive(Clone, Copy, Default)]
struct Coverage {
    ngrams: u64,
    seen: u64,
}

/// What all the models of a comparison are trained and measured on.
struct Comparer<'a> {
    corpus: Corpus,
    held_out: Vec<String>,
    options: &'a TrainOptions,
    job: &'a JobContext,
}

impl<'a> Comparer<'a> {
    fn read(
        train: &Dataset,
        valid: &Dataset,
        options: &'a TrainOptions,
        job: &'a JobContext,
    ) -> Result<Self> {
        let corpus = read_corpus(train, options, job)?;
        require_words(&corpus.word_counts, &train.name())?;
        let request = RowRequest {
            paragraphs: options.tokenizer.break_test(),
            ..RowRequest::new(&[Role::Text], Some(&corpus.columns))
        };
        let held_out = valid.texts_of(request, job)?;
        if held_out.iter().all(|text| text.trim().is_empty()) {
            let problem = format!("{}: there is no text to evaluate on", valid.name());
            return Err(Error::refused(ErrorKind::NoData, problem));
        }
        Ok(Self {
            corpus,
            held_out,
            options,
            job,
        })
    }

    fn compare(&self, orders: &[usize], smoothings: &[Smoothing]) -> Result<Vec<Comparison>> {
        let model_count = orders.len() * smoothings.len();
        self.job.stage("comparing", Some(model_count as u64));
        if smoothings.contains(&Smoothing::Stupid) {
            self.job.warn(NOT_PROBABILITIES);
        }
        let mut comparisons = Vec::new();
        for &order in orders {
            comparisons.extend(self.compare_smoothings(order, smoothings)?);
        }
        Ok(comparisons)
    }

    /// The models of one order share one sort, and have the same n-grams and so the same coverage.
    fn compare_smoothings(
        &self,
        order: usize,
        smoothings: &[Smoothing],
    ) -> Result<Vec<Comparison>> {
        let quiet = self.job.silent();
        let corpus = &self.corpus;
        let sorted =
            SortedGrams::of_corpus(corpus.clone(), order, self.options.boundaries, &quiet)?;
        let mut shared_coverage = None;
        let mut comparisons = Vec::new();
        for &smoothing in smoothings {
            let options = variant_of(self.options, order, smoothing);
            let columns = corpus.columns.clone();
            let model = train_on_grams(
                sorted.clone(),
                &corpus.vocabulary,
                columns,
                &options,
                &quiet,
            )?;
            let score = self.score(&model);
            let coverage = *shared_coverage.get_or_insert_with(|| self.coverage(&model));
            comparisons.push(Comparison {
                order,
                smoothing,
                perplexity: score.perplexity(),
                perplexity_excluding_oovs: score.perplexity_excluding_oovs(),
                oov_share: score.oovs as f64 / score.tokens.max(1) as f64,
                coverage: coverage.seen as f64 / coverage.ngrams.max(1) as f64,
                held_out_ngrams: coverage.ngrams,
                ngrams: model.ngram_counts().iter().sum(),
            });
            self.job.advance(1);
        }
        Ok(comparisons)
    }

    fn score(&self, model: &LanguageModel) -> Score {
        let mut scorer = model.scorer(ScoreOptions {
            keep_blank_lines: self.options.keep_blank_lines,
            ..ScoreOptions::default()
        });
        let mut total = Score::default();
        for score in scorer.score_all(&self.held_out, false) {
            total += score;
        }
        total
    }

    fn coverage(&self, model: &LanguageModel) -> Coverage {
        let mut sentences = Sentences::default();
        for text in &self.held_out {
            sentences.add(text, model.tokenizer(), self.options.keep_blank_lines);
        }
        let mut numbers = Vec::new();
        model.lexicon().find_all(&sentences.tokens, &mut numbers);

        let tables = model.tables();
        let boundaries = model.boundaries();
        let mut coverage = Coverage::default();
        let mut words = Vec::new();
        for sentence in sentences.split(&numbers) {
            words.clear();
            words.extend(boundaries.then_some(BEGIN));
            words.extend(sentence);
            words.extend(boundaries.then_some(END));
            // <s> is never predicted, so it is no unigram of the text.
            for ngram in words
                .windows(tables.order())
                .filter(|&ngram| ngram != [BEGIN])
            {
                // A model also has unigrams that its text lacks, such as `<unk>`.
                let last = ngram[ngram.len() - 1];
                let was_seen = self.corpus.word_counts[last as usize] > 0;
                coverage.ngrams += 1;
                coverage.seen += u64::from(was_seen && tables.locate(ngram).is_some());
            }
        }
        coverage
    }
}
