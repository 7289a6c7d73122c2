//! Prunes in rounds, until a model fits.

use super::candidates::Candidates;
use crate::count::{CountKind, CountTrie, SortedGrams};
use crate::lm::estimate::counts::estimate_levels;
use crate::lm::estimate::probabilities::Estimator;
use crate::lm::estimate::statistics::GramStatistics;
use crate::lm::layout::tables::Built;
use crate::lm::model::LanguageModel;
use crate::lm::options::Smoothing;
use crate::lm::transform::fit::{Limits, Trial};
use crate::{JobContext, Result};

/// The share of the n-grams that a round keeps.
const KEPT_SHARE: f64 = 0.8;

/// While there are so many times as many n-grams as are wanted, a round keeps only half. Those that
/// it drops would go anyway.
const FAR_FROM_GOAL: f64 = 4.0;

/// Rounds cannot be undone, and a file's size is known only once it is made. So they stop at so many
/// times the n-grams that are expected to fill it.
const MARGIN: f64 = 1.25;

/// So many trials run rounds: one by the n-grams' least cost, and one by their measured cost. Later
/// ones only choose among the n-grams that are left, however far off their guess is.
const TRIALS_WITH_ROUNDS: usize = 2;

/// What an n-gram's gain counts for, beside that of one with a word less. New text meets fewer of
/// the long contexts than the training text did. It was chosen on the validation texts of Penn Treebank
/// and WikiText-2.
const WEIGHT_PER_ORDER: f64 = 0.7;

/// How often the n-grams of a model are smoothed, so that their loans settle.
const LAST_PASSES: usize = 2;

/// What a model is estimated from.
pub(in crate::lm::estimate) enum Counted {
    Grams(SortedGrams),
    Trie { trie: CountTrie, boundaries: bool },
}

impl Counted {
    fn order(&self) -> usize {
        match self {
            Self::Grams(sorted) => sorted.order,
            Self::Trie { trie, .. } => trie.order(),
        }
    }

    /// The tables of the model without limits.
    pub fn estimate(self, estimator: Estimator<'_>, job: &JobContext) -> Result<Built> {
        match self {
            Self::Grams(sorted) => estimator.estimate(sorted, job),
            Self::Trie { trie, boundaries } => estimate_levels(estimator, &trie, boundaries, job),
        }
    }
}

/// The best model of `counted` within `limits`.
///
/// `to_model` makes a model of some tables, and `finish` makes that the one that is written. Several
/// are tried, and each is measured when it is finished, so whatever `finish` adds is within the limits.
pub(in crate::lm::estimate) fn estimate_within(
    counted: Counted,
    estimator: Estimator<'_>,
    limits: Limits,
    to_model: impl Fn(Built) -> Result<LanguageModel>,
    finish: impl Fn(LanguageModel, &JobContext) -> Result<LanguageModel>,
    job: &JobContext,
) -> Result<LanguageModel> {
    let order = counted.order();
    if estimator.smoothing != Smoothing::KneserNey || order == 1 {
        // The other smoothers' lower orders stand on their own, so pruning by entropy suits them.
        let whole = to_model(counted.estimate(estimator, job)?)?;
        return whole.pruned_to_fit(limits, finish, job);
    }

    // A model that fits whole is the one that there would be without limits.
    let quiet = job.silent();
    let may_fit = |words: usize, ngrams: usize| ngrams <= limits.most_ngrams(words, order, 0);
    let if_fitting = |built: Built| -> Result<Option<LanguageModel>> {
        let model = finish(to_model(built)?, &quiet)?;
        Ok((limits.load(&model, &quiet)? <= 1.0).then_some(model))
    };
    let candidates = match counted {
        Counted::Grams(sorted) => {
            job.stage("estimating", Some(2 * sorted.gram_count() as u64));
            let statistics =
                GramStatistics::gather(&sorted, CountKind::Adjusted, estimator.cutoffs, job)?;
            let ngrams = (2..=order).map(|order| statistics.ngrams(order) as usize);
            if may_fit(sorted.word_counts.len(), ngrams.sum())
                && let Some(model) = if_fitting(estimator.estimate(sorted.clone(), job)?)?
            {
                return Ok(model);
            }
            Candidates::of_grams(sorted, statistics, estimator, job)?
        }
        Counted::Trie { trie, boundaries } => {
            let ngrams = (2..=order).map(|order| trie.level(order).counts.len());
            if may_fit(trie.level(1).counts.len(), ngrams.sum())
                && let Some(model) =
                    if_fitting(estimate_levels(estimator, &trie, boundaries, job)?)?
            {
                return Ok(model);
            }
            Candidates::of_trie(&trie, boundaries, estimator, job)?
        }
    };
    if !may_fit(candidates.unigram_counts.len(), candidates.len()) {
        // This gives the notes on the discounts, which the whole model has not.
        candidates.basis.fit(&candidates.unigram_counts, job);
    }

    job.stage("pruning", None);
    let mut pruner = Pruner::new(candidates, limits, &quiet);
    let make = |wanted: usize| {
        let (ngrams, built) = pruner.tables_of(wanted)?;
        let model = finish(to_model(built)?, &quiet)?;
        Ok(Trial { ngrams, model })
    };
    limits.largest_model(order, make, &quiet)
}

struct Pruner<'a> {
    candidates: Candidates<'a>,
    is_ranked: bool,
    /// How many have had n-grams above order 1.
    trials: usize,
    /// That of a gain, by order from 2.
    weights: Vec<f64>,
    margin: f64,
    job: &'a JobContext,
}

impl<'a> Pruner<'a> {
    fn new(candidates: Candidates<'a>, limits: Limits, job: &'a JobContext) -> Self {
        let words = candidates.unigram_counts.len();
        let costs = limits.costs(words, candidates.levels.len() + 1);
        let mut weights = Vec::new();
        for (exponent, cost) in (0..).zip(costs) {
            weights.push(WEIGHT_PER_ORDER.powi(exponent) / cost);
        }
        Self {
            candidates,
            is_ranked: false,
            trials: 0,
            weights,
            margin: if limits.file.is_some() { MARGIN } else { 1.0 },
            job,
        }
    }

    /// The tables of the `wanted` best n-grams above order 1, or of all that are left, and their number.
    fn tables_of(&mut self, wanted: usize) -> Result<(usize, Built)> {
        if wanted > 0 && self.trials < TRIALS_WITH_ROUNDS {
            self.trials += 1;
            self.approach(wanted as f64 * self.margin)?;
        }
        let count = wanted.min(self.candidates.len());
        let mut kept = self.candidates.cut(count, self.job)?;
        let mut unigram_probabilities = Vec::new();
        for _ in 0..LAST_PASSES {
            unigram_probabilities = kept.smooth(None, self.job)?;
        }
        Ok((count, kept.build(&unigram_probabilities, self.job)?))
    }

    /// Runs every round that leaves more than `goal` n-grams, and ranks those that remain.
    fn approach(&mut self, goal: f64) -> Result<()> {
        loop {
            if !self.is_ranked {
                self.candidates.smooth(Some(&self.weights), self.job)?;
                self.candidates.protect_shorter_forms(self.job)?;
                self.is_ranked = true;
            }
            let count = self.candidates.len() as f64;
            let is_far = count > FAR_FROM_GOAL * goal;
            let fewer = count * if is_far { 0.5 } else { KEPT_SHARE };
            if fewer.floor() <= goal {
                return Ok(());
            }
            self.candidates = self.candidates.cut(fewer as usize, self.job)?;
            self.is_ranked = false;
        }
    }
}
