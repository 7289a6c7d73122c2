//! Orders and smoothers side by side, on one reading of the text.

use serde::Serialize;

use crate::count::SortedGrams;
use crate::input::Dataset;
use crate::lm::model::{LanguageModel, NOT_PROBABILITIES};
use crate::lm::options::{ScoreOptions, Smoothing, TrainOptions};
use crate::lm::query::scorer::Score;
use crate::text::{BEGIN, END, Sentences};
use crate::{Error, JobContext, Result};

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
    /// The share of held-out tokens that were seen in training after the same `order - 1` words, or
    /// after the same start of a sentence.
    pub coverage: f64,
    /// How many n-grams the model has, of all orders.
    pub ngrams: u64,
}

/// Trains on `train` with each of `orders` and `smoothings`, and otherwise as `options` say, and
/// measures each model on `valid`.
pub fn compare(
    train: &Dataset,
    valid: &Dataset,
    orders: &[usize],
    smoothings: &[Smoothing],
    options: &TrainOptions,
) -> Result<Vec<Comparison>> {
    compare_in(
        train,
        valid,
        orders,
        smoothings,
        options,
        &train.default_job(),
    )
    .map_err(Error::plain)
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
    let job = &options.applied_to(job);
    job.run(|| {
        let variant = |order, smoothing| TrainOptions {
            order,
            smoothing,
            ..options.clone()
        };
        orders.iter().try_for_each(|&order| {
            smoothings
                .iter()
                .try_for_each(|&smoothing| variant(order, smoothing).check(job))
        })?;
        let (budget, quiet) = (job.budget().clone(), job.silent());
        let corpus = options.read(train, &budget, job)?;
        let texts = valid.texts_of(Some(&corpus.columns), job)?;
        if texts.iter().all(|text| text.trim().is_empty()) {
            return Err(Error::Data(format!(
                "{}: there is no text to evaluate on",
                valid.name()
            )));
        }

        job.stage("comparing", Some((orders.len() * smoothings.len()) as u64));
        let scoring = ScoreOptions {
            keep_blank_lines: options.keep_blank_lines,
            ..ScoreOptions::default()
        };
        if smoothings.contains(&Smoothing::Stupid) {
            job.warn(NOT_PROBABILITIES);
        }
        let mut comparisons = Vec::new();
        for &order in orders {
            let sorted =
                SortedGrams::new(corpus.clone(), order, options.boundaries, &budget, &quiet)?;
            let mut covered = None;
            for &smoothing in smoothings {
                let (options, columns) = (variant(order, smoothing), corpus.columns.clone());
                let model = LanguageModel::of_sorted(
                    sorted.clone(),
                    &corpus.vocabulary,
                    columns,
                    &options,
                    &budget,
                    &quiet,
                )?;
                let mut total = Score::default();
                model
                    .scorer(scoring)
                    .score_all(&texts, false)
                    .into_iter()
                    .for_each(|score| total += score);
                let covered = *covered
                    .get_or_insert_with(|| covered_tokens(&model, &texts, &corpus.counts, scoring));
                comparisons.push(Comparison {
                    order,
                    smoothing,
                    perplexity: total.perplexity(),
                    perplexity_excluding_oovs: total.perplexity_excluding_oovs(),
                    coverage: covered as f64 / total.tokens.max(1) as f64,
                    ngrams: model.ngram_counts().iter().sum(),
                });
                job.advance(1);
            }
        }
        Ok(comparisons)
    })
}

fn covered_tokens(
    model: &LanguageModel,
    texts: &[String],
    counts: &[u64],
    options: ScoreOptions,
) -> usize {
    let (tables, boundaries) = (model.tables(), model.boundaries());
    let (mut sentences, mut numbers) = (Sentences::default(), Vec::new());
    texts
        .iter()
        .for_each(|text| sentences.add(text, model.tokenizer(), options.keep_blank_lines));
    model.lexicon().find_all(&sentences.tokens, &mut numbers);
    let covered = sentences.split(&numbers).map(|sentence| {
        let words: Vec<u32> = boundaries
            .then_some(BEGIN)
            .into_iter()
            .chain(sentence)
            .chain(boundaries.then_some(END))
            .collect();
        let is_seen = |&last: &usize| {
            counts[words[last] as usize] > 0
                && tables
                    .locate(&words[(last + 1).saturating_sub(tables.order())..=last])
                    .is_some()
        };
        (usize::from(boundaries)..words.len())
            .filter(is_seen)
            .count()
    });
    covered.sum()
}
