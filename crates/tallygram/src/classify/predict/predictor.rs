//! Texts to predictions and explanations.

use std::fmt;

use super::explanation::{ClassScore, Explanation};
use super::prediction::{Prediction, ScoredLabel};
use crate::classify::calibrate::head::Head;
use crate::classify::data::classes::Classes;
use crate::classify::data::examples::Document;
use crate::classify::methods::engine::Weigher;
use crate::classify::options::PredictOptions;
use crate::error::excerpt;
use crate::input::{Columns, Field};
use crate::{Error, Result};

/// One thread's means of predicting, made by [`Classifier::predictor`](crate::classify::Classifier::predictor).
/// It reuses its buffers from call to call.
pub struct Predictor<'a> {
    classes: &'a Classes,
    columns: &'a Columns,
    head: &'a Head,
    weigher: Box<dyn Weigher + 'a>,
    options: PredictOptions,
    fields: String,
    scores: Vec<f64>,
    probabilities: Vec<f64>,
    ranking: Vec<usize>,
}

impl<'a> Predictor<'a> {
    pub(crate) fn new(
        classes: &'a Classes,
        columns: &'a Columns,
        head: &'a Head,
        weigher: Box<dyn Weigher + 'a>,
        options: PredictOptions,
    ) -> Self {
        let (scores, probabilities, ranking) = (vec![0.0; classes.len()], Vec::new(), Vec::new());
        Self {
            classes,
            columns,
            head,
            weigher,
            options,
            fields: String::new(),
            scores,
            probabilities,
            ranking,
        }
    }

    /// Changes the settings for the texts that follow.
    pub fn set_options(&mut self, options: PredictOptions) {
        self.options = options;
    }

    /// Gives the texts that follow these values, by column name, in the
    /// [categories](Columns::categories) and [numbers](Columns::numbers) that the model was trained on.
    pub fn set_columns<'c>(
        &mut self,
        cells: impl IntoIterator<Item = (&'c str, &'c str)>,
    ) -> Result<()> {
        self.fields.clear();
        for (name, cell) in cells {
            let own = name.trim().to_lowercase();
            let kinds = [
                (Field::Category, &self.columns.categories),
                (Field::Number, &self.columns.numbers),
            ];
            let mut fields = kinds
                .into_iter()
                .filter(|(_, names)| names.contains(&own))
                .peekable();
            if fields.peek().is_none() {
                let known = [&self.columns.categories[..], &self.columns.numbers].concat();
                return Err(Error::Setting(format!(
                    "the model has no category or number {}; it has {known:?}",
                    excerpt(name)
                )));
            }
            for (field, _) in fields {
                field
                    .write(&own, cell, &mut self.fields)
                    .map_err(|content| Error::Setting(format!("{name:?} holds {content}")))?;
            }
        }
        Ok(())
    }

    fn with_document<T>(
        &mut self,
        text: &str,
        work: impl FnOnce(&mut Self, Document<'_>) -> T,
    ) -> T {
        let fields = std::mem::take(&mut self.fields);
        let result = work(
            self,
            Document {
                text,
                fields: &fields,
            },
        );
        self.fields = fields;
        result
    }

    /// Each label's evidence, and how many features are known.
    pub(crate) fn evidence(&mut self, document: Document<'_>) -> (&[f64], usize) {
        self.scores.fill(0.0);
        let known = self.weigher.weigh(document, &mut self.scores);
        (&self.scores, known)
    }

    /// Each label's score, and how many features are known.
    pub(crate) fn scores(&mut self, document: Document<'_>) -> (&[f64], usize) {
        let (known, head) = (self.evidence(document).1, self.head);
        if known == 0 {
            self.scores
                .iter_mut()
                .zip(&head.priors)
                .for_each(|(score, &prior)| *score = head.link.score_of(prior));
        } else {
            let factor = head.factor(known);
            self.scores
                .iter_mut()
                .zip(&head.fitted.bias)
                .for_each(|(score, bias)| *score = factor * *score + bias);
        }
        (&self.scores, known)
    }

    /// Leaves the scores and the probabilities in the buffers, and returns how many features are known.
    fn weigh(&mut self, document: Document<'_>) -> usize {
        let known = self.scores(document).1;
        match known {
            0 => self.probabilities.clone_from(&self.head.priors),
            _ => self.head.link.apply(&self.scores, &mut self.probabilities),
        }
        known
    }

    /// Leaves the `wanted` best labels in `ranking`. In a tie the commoner comes first.
    fn rank(&mut self, wanted: usize) {
        let Self {
            scores, ranking, ..
        } = self;
        let by_rank = |a: &usize, b: &usize| scores[*b].total_cmp(&scores[*a]).then(a.cmp(b));
        ranking.clear();
        ranking.extend(0..scores.len());
        ranking.select_nth_unstable_by(wanted.clamp(1, scores.len()) - 1, by_rank);
        ranking.truncate(wanted.max(1));
        ranking.sort_unstable_by(by_rank);
    }

    /// The probability of each of the classifier's [`labels`](crate::classify::Classifier::labels).
    pub fn probabilities(&mut self, text: &str) -> &[f64] {
        self.with_document(text, Self::weigh);
        &self.probabilities
    }

    /// The same for a document; `None` if it has no known feature.
    pub(crate) fn known_probabilities(&mut self, document: Document<'_>) -> Option<&[f64]> {
        (self.weigh(document) > 0).then_some(&self.probabilities)
    }

    /// The prediction for a text.
    pub fn predict(&mut self, text: &str) -> Prediction<'a> {
        self.with_document(text, Self::predict_document)
    }

    pub(crate) fn predict_document(&mut self, document: Document<'_>) -> Prediction<'a> {
        let (known, fitted) = (self.weigh(document), &self.head.fitted);
        let chosen = match self.options.min_probability {
            Some(_) if known == 0 => 0,
            Some(least) => self
                .probabilities
                .iter()
                .filter(|&&probability| probability >= least)
                .count(),
            None if !self.classes.multi_label => 1,
            None => self
                .scores
                .iter()
                .filter(|&&score| score > fitted.cutoff)
                .count()
                .max(fitted.at_least_one.into()),
        };
        let chosen = if self.classes.multi_label {
            chosen
        } else {
            chosen.min(1)
        };
        let top = self.options.top.min(self.scores.len());
        self.rank(chosen.max(top));
        let scored = |&label: &usize| ScoredLabel {
            label: &self.classes.labels[label],
            index: label,
            probability: self.probabilities[label],
        };
        Prediction {
            ranked: self.ranking.iter().map(scored).collect(),
            chosen,
            top,
        }
    }

    /// Takes apart the scores of the [`top`](PredictOptions::top) likeliest labels, and at least two.
    pub fn explain(&mut self, text: &str) -> Explanation {
        self.with_document(text, Self::explain_document)
    }

    fn explain_document(&mut self, document: Document<'_>) -> Explanation {
        let known = self.weigh(document);
        self.rank(self.options.top.max(2));
        let class = |&label: &usize| {
            let mut features = if known > 0 {
                self.weigher.shares(document, label).into_list()
            } else {
                Vec::new()
            };
            features
                .iter_mut()
                .for_each(|feature| feature.share *= self.head.factor(known));
            let (score, probability) = (self.scores[label], self.probabilities[label]);
            let prior = if known > 0 {
                self.head.fitted.bias[label]
            } else {
                score
            };
            ClassScore {
                label: self.classes.labels[label].clone(),
                probability,
                score,
                prior,
                features,
            }
        };
        let mut classes: Vec<ClassScore> = self.ranking.iter().map(class).collect();
        if classes
            .iter()
            .all(|class| class.features.len() == classes[0].features.len())
        {
            let share = |class: usize, at: usize| {
                classes
                    .get(class)
                    .map_or(0.0, |class| class.features[at].share)
            };
            let mut order: Vec<(f64, usize)> = (0..classes[0].features.len())
                .map(|at| ((share(0, at) - share(1, at)).abs(), at))
                .collect();
            order.sort_by(|a, b| b.0.total_cmp(&a.0));
            classes.iter_mut().for_each(|class| {
                class.features = order
                    .iter()
                    .map(|&(_, at)| class.features[at].clone())
                    .collect()
            });
        }
        Explanation { classes }
    }
}

impl fmt::Debug for Predictor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Predictor")
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
