//! Linear interpolation of finished models into one backoff model.

use rayon::prelude::*;

use super::normalize::assemble_normalized;
use crate::input::{Dataset, Rows};
use crate::lm::layout::blocks::Node;
use crate::lm::layout::level::Entry;
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::{Tables, from_log10};
use crate::lm::model::LanguageModel;
use crate::lm::options::ScoreOptions;
use crate::text::{ABSENT, BEGIN, Interner, MARKERS, UNKNOWN, merge};
use crate::{Error, JobContext, Monitor, Result};

/// One of the models, seen from the joint vocabulary.
struct Part<'a> {
    tables: Tables<'a>,
    weight: f64,
    joint_of: Vec<u32>,
    /// [`ABSENT`] for the words that it lacks.
    own_of: Vec<u32>,
}

impl Part<'_> {
    /// The weighted probability of the last of `ngram`; `None` if the model lacks that word.
    fn share(&self, ngram: &[u32], own: &mut Vec<u32>) -> Option<f64> {
        own.clear();
        own.extend(ngram.iter().map(|&word| self.own_of[word as usize]));
        own.last()
            .filter(|&&word| word != ABSENT && self.tables.lists(word))?;
        own.iter_mut()
            .filter(|word| **word == ABSENT)
            .for_each(|word| *word = UNKNOWN);
        Some(self.weight * self.tables.conditional(own).probability())
    }
}

fn check(models: &[LanguageModel]) -> Result<&LanguageModel> {
    let first = models
        .first()
        .ok_or_else(|| Error::Setting("there is no model to mix".into()))?;
    for model in models {
        model.require_probabilities("mixed")?;
        if model.preparation() != first.preparation() || model.tokenizer() != first.tokenizer() {
            let (own, other) = (model.preparation(), first.preparation());
            let problem = format!(
                "it prepares text with {own} and {} with {other}, so they cannot be mixed",
                first.name()
            );
            return Err(Error::unusable(model.name(), problem));
        }
    }
    Ok(first)
}

impl LanguageModel {
    /// One model whose probabilities are the weighted sum of those of `models`, which may differ in
    /// order and vocabulary. The weights are scaled to sum to 1.
    ///
    /// A word that a model lacks has probability 0 in it. The sum is exact for every n-gram that any
    /// model lists; for the others the mix backs off, which comes close.
    pub fn mix(models: &[Self], weights: &[f64], monitor: &Monitor) -> Result<Self> {
        Self::mix_in(models, weights, &JobContext::of_monitor(monitor)).map_err(Error::plain)
    }

    /// [`mix`](Self::mix) in a job's context.
    pub fn mix_in(models: &[Self], weights: &[f64], job: &JobContext) -> Result<Self> {
        job.run(|| {
            let (first, sum) = (check(models)?, weights.iter().sum::<f64>());
            if weights.len() != models.len()
                || !sum.is_normal()
                || weights.iter().any(|&weight| weight < 0.0)
            {
                return Err(Error::Setting(format!(
                    "give a weight for each of the {} models, none negative and not all zero",
                    models.len()
                )));
            }
            let models = &models
                .iter()
                .map(|model| model.listable("mixed", job))
                .collect::<Result<Vec<_>>>()?;
            let (vocabulary, parts) =
                join_vocabularies(models, weights.iter().map(|weight| weight / sum))?;
            job.stage(
                "mixing",
                Some(
                    models
                        .iter()
                        .flat_map(Self::ngram_counts)
                        .fold(0, |a, b| a.saturating_add(*b)),
                ),
            );
            let highest = models.iter().map(Self::order).max().unwrap_or(1);
            let lists = (1..=highest)
                .map(|order| mixed(&parts, order, job))
                .collect::<Result<_>>()?;
            first.mixture(assemble_normalized(lists, job)?, vocabulary.view())
        })
    }

    /// The weights for [`mix`](Self::mix) under which the text of `valid` is likeliest, found by
    /// expectation maximisation.
    pub fn mixing_weights(models: &[Self], valid: &Dataset) -> Result<Vec<f64>> {
        Self::mixing_weights_in(models, valid, &valid.default_job()).map_err(Error::plain)
    }

    /// [`mixing_weights`](Self::mixing_weights) in a job's context.
    pub fn mixing_weights_in(
        models: &[Self],
        valid: &Dataset,
        job: &JobContext,
    ) -> Result<Vec<f64>> {
        job.run(|| {
            let first = check(models)?;
            let start = |_| {
                models
                    .iter()
                    .map(|model| model.scorer(ScoreOptions::default()))
                    .collect::<Vec<_>>()
            };
            let work = |scorers: &mut Vec<crate::lm::Scorer<'_>>, rows: &Rows| {
                let tokens: Vec<_> = scorers
                    .iter_mut()
                    .map(|scorer| scorer.token_scores(rows.texts()))
                    .collect();
                let mut probabilities = Vec::new();
                for at in 0..tokens[0].len() {
                    // Only a word that no model knows is the mix's <unk>.
                    let is_known = tokens.iter().any(|tokens| tokens[at].0 != UNKNOWN);
                    let own = |(word, score)| {
                        if is_known && word == UNKNOWN {
                            0.0
                        } else {
                            from_log10(score)
                        }
                    };
                    probabilities.extend(tokens.iter().map(|tokens| own(tokens[at])));
                }
                Ok(probabilities)
            };
            let mut probabilities = Vec::new();
            valid.read(job, first.request(), start, work, |block: Vec<f64>| {
                let possible = block
                    .chunks(models.len())
                    .filter(|token| token.iter().any(|&own| own > 0.0));
                probabilities.extend(possible.flatten().copied());
                Ok(())
            })?;
            if probabilities.is_empty() {
                return Err(Error::Data(format!(
                    "{}: there is no text to learn the weights on",
                    valid.name()
                )));
            }
            Ok(maximise(&probabilities, models.len()))
        })
    }
}

/// `probabilities` has each model's for each token.
fn maximise(probabilities: &[f64], models: usize) -> Vec<f64> {
    let mut weights = vec![1.0 / models as f64; models];
    for _ in 0..1000 {
        let mut shares = vec![0.0; models];
        for token in probabilities.chunks(models) {
            let sum: f64 = token
                .iter()
                .zip(&weights)
                .map(|(own, weight)| own * weight)
                .sum();
            shares
                .iter_mut()
                .zip(token)
                .zip(&weights)
                .for_each(|((share, own), weight)| *share += own * weight / sum);
        }
        shares
            .iter_mut()
            .for_each(|share| *share /= (probabilities.len() / models) as f64);
        let is_settled = shares
            .iter()
            .zip(&weights)
            .all(|(new, old)| (new - old).abs() < 1e-7);
        weights = shares;
        if is_settled {
            break;
        }
    }
    weights
}

/// Numbers all words by their falling probability in the mix.
fn join_vocabularies(
    models: &[LanguageModel],
    weights: impl Iterator<Item = f64>,
) -> Result<(Interner, Vec<Part<'_>>)> {
    let (mut vocabularies, mut parts) = (Vec::new(), Vec::new());
    for (model, weight) in models.iter().zip(weights) {
        let tables = model.tables();
        let all = 0..tables.words() as u32;
        let rank =
            |word| (weight * tables.conditional(&[word]).probability().min(1.0) * 1e15) as u64;
        vocabularies.push((model.distinct_words()?, all.map(rank).collect()));
        parts.push(Part {
            tables,
            weight,
            joint_of: Vec::new(),
            own_of: Vec::new(),
        });
    }
    let merged = merge(vocabularies, MARKERS.len())?;
    for (part, joint_of) in parts.iter_mut().zip(merged.renumbering) {
        part.own_of = vec![ABSENT; merged.vocabulary.len()];
        (0..)
            .zip(&joint_of)
            .for_each(|(own, &joint)| part.own_of[joint as usize] = own);
        part.joint_of = joint_of;
    }
    Ok((merged.vocabulary, parts))
}

/// The n-grams of one order that any model has, with their mixed probabilities.
fn mixed(parts: &[Part<'_>], order: usize, job: &JobContext) -> Result<Ngrams> {
    let mut words = Vec::new();
    for part in parts.iter().filter(|part| order <= part.tables.order()) {
        let joint = |ngrams: Ngrams<Entry>| {
            ngrams
                .words
                .iter()
                .map(|&word| part.joint_of[word as usize])
                .collect()
        };
        part.tables.list(job, order, joint, |joint: Vec<u32>| {
            job.advance(joint.len() / order);
            words.extend(joint);
            Ok(())
        })?;
    }
    let mut ngrams: Vec<&[u32]> = words.chunks_exact(order).collect();
    ngrams.par_sort();
    ngrams.dedup();
    let node = |own: &mut Vec<u32>, ngram: &&[u32]| {
        let sum = parts
            .iter()
            .filter_map(|part| part.share(ngram, own))
            .reduce(|a, b| a + b);
        let log10 = if *ngram == [BEGIN] {
            0.0
        } else {
            sum.map_or(f32::NAN, |sum| sum.min(1.0).log10() as f32)
        };
        Node::new(ngram[order - 1], log10, 0.0)
    };
    Ok(Ngrams {
        order,
        nodes: ngrams.par_iter().map_init(Vec::new, node).collect(),
        words: ngrams.concat(),
    })
}
