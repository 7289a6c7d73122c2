//! What a row must satisfy to pass a filter.

use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::classify::{Classifier, Document, PredictOptions, Predictor};
use crate::input::{Columns, Rows};
use crate::job::WatchedFile;
use crate::lm::{LanguageModel, ScoreOptions, Scorer, UnknownWords};
use crate::{Error, JobContext, Result};

/// A test of a row's text by one model.
#[derive(Clone, Debug)]
pub struct Condition {
    criterion: Criterion,
    /// What the score is called as a column.
    pub(super) column: String,
    /// What passes, in words.
    pub(super) description: String,
}

#[derive(Clone, Debug)]
enum Criterion {
    /// The score is the highest probability of any of `labels`.
    Labels {
        classifier: Classifier,
        labels: Vec<usize>,
        least: f64,
        /// Whether a row passes if its score reaches `least`, or if it does not.
        keeps: bool,
    },
    Perplexity {
        model: Box<LanguageModel>,
        range: RangeInclusive<f64>,
        /// Of all shards together.
        unknown_words: Arc<UnknownWords>,
    },
}

impl Condition {
    /// Passes a row if any of `labels` has at least this probability. A text without a known feature has none.
    pub fn keep(classifier: Classifier, labels: &[&str], least: f64) -> Result<Self> {
        Self::of_labels(classifier, labels, least, true).map_err(Error::plain)
    }

    /// Passes just the rows that [`keep`](Self::keep) would not.
    pub fn drop(classifier: Classifier, labels: &[&str], least: f64) -> Result<Self> {
        Self::of_labels(classifier, labels, least, false).map_err(Error::plain)
    }

    /// Passes a row whose perplexity lies in `range`.
    pub fn perplexity(model: LanguageModel, range: RangeInclusive<f64>) -> Result<Self> {
        let description = format!("perplexity from {} to {}", range.start(), range.end());
        if range.is_empty() {
            return Err(Error::Setting(format!(
                "no row has a {description}; the least comes first"
            )));
        }
        let model = Box::new(model);
        Ok(Self {
            criterion: Criterion::Perplexity {
                model,
                range,
                unknown_words: Arc::default(),
            },
            column: "perplexity".into(),
            description,
        })
    }

    fn of_labels(classifier: Classifier, names: &[&str], least: f64, keeps: bool) -> Result<Self> {
        if !(0.0..=1.0).contains(&least) || names.is_empty() {
            return Err(Error::Setting(format!(
                "a condition needs a label, and a probability from 0 to 1, not {least}"
            )));
        }
        let known = classifier.labels();
        let mut labels = Vec::new();
        for name in names {
            labels.push(classifier.find_label(name)?);
        }
        let names: Vec<&str> = labels.iter().map(|&label| known[label].as_str()).collect();
        let comparison = if keeps { "at least" } else { "below" };
        Ok(Self {
            column: format!("probability_{}", names.join("_")),
            description: format!("probability of {} {comparison} {least}", names.join(" or ")),
            criterion: Criterion::Labels {
                classifier,
                labels,
                least,
                keeps,
            },
        })
    }

    pub(super) fn passes(&self, score: f64) -> bool {
        match &self.criterion {
            Criterion::Labels { least, keeps, .. } => (score >= *least) == *keeps,
            Criterion::Perplexity { range, .. } => range.contains(&score),
        }
    }

    /// The columns that its model was trained on.
    pub(super) fn columns(&self) -> Option<&Columns> {
        match &self.criterion {
            Criterion::Labels { classifier, .. } => Some(classifier.columns()),
            Criterion::Perplexity { model, .. } => model.request().remembered,
        }
    }

    pub(super) fn is_classifier(&self) -> bool {
        matches!(self.criterion, Criterion::Labels { .. })
    }

    /// The files of its model that are mapped.
    pub(super) fn mapped_files(&self) -> Vec<Arc<WatchedFile>> {
        match &self.criterion {
            Criterion::Labels { classifier, .. } => classifier.mapped_files(),
            Criterion::Perplexity { model, .. } => model.mapped_files(),
        }
    }

    /// A hash of its model.
    pub(super) fn fingerprint(&self) -> u64 {
        match &self.criterion {
            Criterion::Labels { classifier, .. } => classifier.fingerprint(),
            Criterion::Perplexity { model, .. } => model.fingerprint(),
        }
    }

    pub(super) fn scorer(&self) -> ConditionScorer<'_> {
        match &self.criterion {
            Criterion::Labels {
                classifier, labels, ..
            } => ConditionScorer::Labels {
                predictor: Box::new(classifier.predictor(PredictOptions::default())),
                labels,
            },
            Criterion::Perplexity {
                model,
                unknown_words,
                ..
            } => ConditionScorer::Perplexity {
                scorer: Box::new(model.scorer(ScoreOptions::default())),
                model,
                unknown_words,
            },
        }
    }

    /// Ends a filter, with any warning about the rows that this has scored.
    pub(super) fn report(&self, job: &JobContext) {
        match &self.criterion {
            Criterion::Labels { classifier, .. } => classifier.report(job),
            Criterion::Perplexity {
                model,
                unknown_words,
                ..
            } => unknown_words.report(&[&**model], job),
        }
    }
}

/// One thread's means of scoring rows for a condition.
pub(super) enum ConditionScorer<'a> {
    Labels {
        predictor: Box<Predictor<'a>>,
        labels: &'a [usize],
    },
    Perplexity {
        scorer: Box<Scorer<'a>>,
        model: &'a LanguageModel,
        unknown_words: &'a UnknownWords,
    },
}

impl ConditionScorer<'_> {
    /// The score of each row whose number is in `wanted`, by this view of its columns.
    pub fn scores(&mut self, rows: &Rows, view: usize, wanted: &[usize]) -> Vec<f64> {
        let document = |row: usize| {
            let (text, fields) = rows.view(row, view);
            Document { text, fields }
        };
        match self {
            Self::Labels { predictor, labels } => wanted
                .iter()
                .map(|&row| highest_probability(predictor, document(row), labels))
                .collect(),
            Self::Perplexity {
                scorer,
                model,
                unknown_words,
            } => {
                let scores = scorer.score_batch(wanted.iter().map(|&row| document(row).text));
                unknown_words.add_scores(&scores, model, ScoreOptions::default());
                scores.iter().map(|score| score.perplexity()).collect()
            }
        }
    }
}

fn highest_probability(
    predictor: &mut Predictor<'_>,
    document: Document<'_>,
    labels: &[usize],
) -> f64 {
    let Some(probabilities) = predictor.known_probabilities(document) else {
        return 0.0;
    };
    let wanted = labels.iter().map(|&label| probabilities[label]);
    wanted.fold(0.0, f64::max)
}
