//! Linear interpolation of finished models into one backoff model.
//!
//! The mix lists every n-gram that any model lists, with the weighted sum of their probabilities, and
//! then gets the backoffs that normalise it. Each model numbers its words in its own way, so the mix
//! has a *joint* vocabulary, and numbers are translated to and from each model's *local* one.

use super::normalize::normalized;
use crate::lm::layout::assemble::Assembly;
use crate::lm::layout::blocks::Node;
use crate::lm::layout::level::Entry;
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::tables::Tables;
use crate::lm::memory::run_within_budget;
use crate::lm::model::LanguageModel;
use crate::text::{ABSENT, BEGIN, Interner, MARKERS, UNKNOWN, merge};
use crate::{Error, ErrorKind, JobContext, Monitor, Result};

/// Vocabularies are merged by their words' counts. A probability times this serves as one.
const COUNTS_PER_PROBABILITY: f64 = 1e15;

impl LanguageModel {
    /// One model whose probabilities are the weighted sum of those of `models`, which may differ in
    /// order and vocabulary. The weights are scaled to sum to 1.
    ///
    /// A word that a model lacks has probability 0 in it. The sum is exact for every n-gram that any
    /// model lists; for the others the mix backs off, which comes close.
    ///
    /// ```
    /// use tallygram::Monitor;
    /// use tallygram::input::Dataset;
    /// use tallygram::lm::{LanguageModel, TrainOptions};
    ///
    /// let train = |text: &str| LanguageModel::train(&Dataset::from_texts([text]), &TrainOptions::default());
    /// let models = [train("red fox runs")?, train("red hen sits")?];
    /// let mix = LanguageModel::mix(&models, &[0.7, 0.3], &Monitor::default())?;
    /// assert_eq!(mix.score("fox sits").oovs, 0);
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn mix(models: &[Self], weights: &[f64], monitor: &Monitor) -> Result<Self> {
        Self::mix_in(models, weights, &JobContext::of_monitor(monitor)).map_err(Error::plain)
    }

    /// [`mix`](Self::mix) in a job's context.
    pub fn mix_in(models: &[Self], weights: &[f64], job: &JobContext) -> Result<Self> {
        let words = models.iter().map(Self::vocabulary_size).sum();
        run_within_budget(words, job, |job| interpolate(models, weights, job))
    }
}

fn interpolate(
    models: &[LanguageModel],
    weights: &[f64],
    job: &JobContext,
) -> Result<LanguageModel> {
    check_mixable(models)?;
    let weights = scaled_weights(weights, models.len())?;
    let mut natives = Vec::new();
    for model in models {
        natives.push(model.to_native("mixed", job)?);
    }
    let (vocabulary, components) = join_vocabularies(&natives, &weights)?;

    let counts = natives.iter().flat_map(LanguageModel::ngram_counts);
    job.stage("mixing", Some(counts.copied().fold(0, u64::saturating_add)));
    let highest_order = natives.iter().map(LanguageModel::order).max().unwrap_or(1);
    let mut local = Vec::new();
    let unigram = |word| {
        Node::new(
            word,
            mixed_log10_probability(&components, &[word], &mut local),
            0.0,
        )
    };
    let unigrams: Vec<Node> = (0..vocabulary.len() as u32).map(unigram).collect();
    let mut assembly = Assembly::new(highest_order, &unigrams, job)?;
    for order in 2..=highest_order {
        let mut next = assembly.next_order();
        for (index, component) in components.iter().enumerate() {
            let mix = |ngrams: Ngrams<Entry>| {
                job.advance(ngrams.len());
                mixed_ngrams(&components, index, &ngrams)
            };
            if order <= component.tables.order() {
                next.add_from(&component.tables, &mix, &assembly.lower_orders(), job)?;
            }
        }
        assembly.add(next)?;
    }
    models[0].mixture(normalized(assembly, job)?, vocabulary.view())
}

/// Fails unless there are models, and all have probabilities and prepare text alike.
pub(super) fn check_mixable(models: &[LanguageModel]) -> Result<()> {
    let Some(first) = models.first() else {
        return Err(Error::Setting("there is no model to mix".into()));
    };
    for model in models {
        model.require_probabilities("mixed")?;
        if model.preparation() != first.preparation() || model.tokenizer() != first.tokenizer() {
            let problem = format!(
                "it prepares text with {} and {} with {}, so they cannot be mixed",
                model.preparation(),
                first.name(),
                first.preparation()
            );
            return Err(Error::in_file(ErrorKind::Mismatch, model.name(), problem));
        }
    }
    Ok(())
}

/// The weights, scaled to sum to 1.
fn scaled_weights(weights: &[f64], model_count: usize) -> Result<Vec<f64>> {
    let sum: f64 = weights.iter().sum();
    let has_negative = weights.iter().any(|&weight| weight < 0.0);
    if weights.len() != model_count || !sum.is_normal() || has_negative {
        return Err(Error::Setting(format!(
            "give a weight for each of the {model_count} models, none negative and not all zero"
        )));
    }
    Ok(weights.iter().map(|weight| weight / sum).collect())
}

/// One of the models, seen from the joint vocabulary.
struct MixComponent<'a> {
    tables: Tables<'a>,
    weight: f64,
    joint_of_local: Vec<u32>,
    /// [`ABSENT`] for the words that it lacks.
    local_of_joint: Vec<u32>,
}

impl MixComponent<'_> {
    /// Whether the model has `ngram`, be it as a placeholder. `local` is a buffer.
    fn has(&self, ngram: &[u32], local: &mut Vec<u32>) -> bool {
        local.clear();
        local.extend(ngram.iter().map(|&word| self.local_of_joint[word as usize]));
        !local.contains(&ABSENT) && self.tables.locate(local).is_some()
    }
    /// The weighted probability of the last word of `ngram`, unless the model lacks that word. In the
    /// context, a word that it lacks is `<unk>`. `local` is a buffer.
    fn weighted_probability(&self, ngram: &[u32], local: &mut Vec<u32>) -> Option<f64> {
        let predicted = self.local_of_joint[*ngram.last()? as usize];
        if predicted == ABSENT || !self.tables.lists(predicted) {
            return None;
        }
        local.clear();
        local.extend(
            ngram
                .iter()
                .map(|&word| match self.local_of_joint[word as usize] {
                    ABSENT => UNKNOWN,
                    known => known,
                }),
        );
        Some(self.weight * self.tables.conditional(local).probability())
    }
}

/// Numbers all words by their falling probability in the mix.
fn join_vocabularies<'a>(
    models: &'a [LanguageModel],
    weights: &[f64],
) -> Result<(Interner, Vec<MixComponent<'a>>)> {
    let mut vocabularies = Vec::new();
    for (model, &weight) in models.iter().zip(weights) {
        let tables = model.tables();
        let count_of = |word| {
            let probability = tables.conditional(&[word]).probability().min(1.0);
            (weight * probability * COUNTS_PER_PROBABILITY) as u64
        };
        let counts = (0..tables.words() as u32).map(count_of).collect();
        vocabularies.push((model.distinct_words()?, counts));
    }
    let merged = merge(vocabularies, MARKERS.len())?;

    let mut components = Vec::new();
    for (index, joint_of_local) in merged.renumbering.into_iter().enumerate() {
        let mut local_of_joint = vec![ABSENT; merged.vocabulary.len()];
        for (local, &joint) in (0..).zip(&joint_of_local) {
            local_of_joint[joint as usize] = local;
        }
        components.push(MixComponent {
            tables: models[index].tables(),
            weight: weights[index],
            joint_of_local,
            local_of_joint,
        });
    }
    Ok((merged.vocabulary, components))
}

/// Those of the `index`th model's `ngrams` that no earlier one has, with their joint words and mixed
/// probabilities.
fn mixed_ngrams(components: &[MixComponent<'_>], index: usize, ngrams: &Ngrams<Entry>) -> Ngrams {
    let joint_of = |&word: &u32| components[index].joint_of_local[word as usize];
    let words: Vec<u32> = ngrams.words.iter().map(joint_of).collect();
    let mut mixed = Ngrams::new(ngrams.order);
    let mut local = Vec::new();
    for ngram in words.chunks_exact(ngrams.order) {
        if !components[..index]
            .iter()
            .any(|earlier| earlier.has(ngram, &mut local))
        {
            let log10_probability = mixed_log10_probability(components, ngram, &mut local);
            mixed.push(
                ngram,
                Node::new(ngram[ngram.len() - 1], log10_probability, 0.0),
            );
        }
    }
    mixed
}

/// NaN, which marks a placeholder, if no model has the last word of `ngram`.
fn mixed_log10_probability(
    components: &[MixComponent<'_>],
    ngram: &[u32],
    local: &mut Vec<u32>,
) -> f32 {
    if ngram == [BEGIN] {
        return 0.0;
    }
    let terms = components
        .iter()
        .filter_map(|component| component.weighted_probability(ngram, local));
    match terms.reduce(|sum, term| sum + term) {
        Some(sum) => sum.min(1.0).log10() as f32,
        None => f32::NAN,
    }
}
