//! What a row must satisfy to pass a filter.

use std::ops::RangeInclusive;

use crate::classify::{Classifier, Document, PredictOptions, Predictor};
use crate::error::{excerpt, some_of};
use crate::input::{Columns, Rows, canonical_label};
use crate::lm::{LanguageModel, ScoreOptions, Scorer};
use crate::{Error, Result};

/// A test of a row's text by one model.
#[derive(Clone, Debug)]
pub struct Condition {
    test: Test,
    /// What the score is called as a column.
    pub(super) column: String,
    /// What passes, in words.
    pub(super) description: String,
}

#[derive(Clone, Debug)]
enum Test {
    Labels {
        classifier: Classifier,
        labels: Vec<usize>,
        least: f64,
        keeps: bool,
    },
    Perplexity(Box<LanguageModel>, RangeInclusive<f64>),
}

impl Condition {
    /// Passes a row if any of `labels` has at least this probability. A text without a known feature has none.
    pub fn keep(classifier: Classifier, labels: &[&str], least: f64) -> Result<Self> {
        Self::of_labels(classifier, labels, least, true)
    }

    /// Passes just the rows that [`keep`](Self::keep) would not.
    pub fn drop(classifier: Classifier, labels: &[&str], least: f64) -> Result<Self> {
        Self::of_labels(classifier, labels, least, false)
    }

    /// Passes a row whose perplexity lies in `range`.
    pub fn perplexity(model: LanguageModel, range: RangeInclusive<f64>) -> Result<Self> {
        let description = format!("perplexity from {} to {}", range.start(), range.end());
        if range.is_empty() {
            return Err(Error::Setting(format!(
                "no row has a {description}; the least comes first"
            )));
        }
        Ok(Self {
            test: Test::Perplexity(model.into(), range),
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
        let find = |name: &&str| {
            let spellings =
                [*name, name.strip_prefix("__label__").unwrap_or(name)].map(canonical_label);
            spellings
                .iter()
                .find_map(|name| known.iter().position(|label| label == name))
                .ok_or_else(|| {
                    let mut sorted = known.to_vec();
                    sorted.sort();
                    Error::Data(format!(
                        "the model has no label {}; its labels are {}",
                        excerpt(name),
                        some_of(sorted, 300)
                    ))
                })
        };
        let labels = names.iter().map(find).collect::<Result<Vec<_>>>()?;
        let names: Vec<&str> = labels.iter().map(|&label| known[label].as_str()).collect();
        let description = format!(
            "probability of {} {} {least}",
            names.join(" or "),
            if keeps { "at least" } else { "below" }
        );
        Ok(Self {
            column: format!("probability_{}", names.join("_")),
            description,
            test: Test::Labels {
                classifier,
                labels,
                least,
                keeps,
            },
        })
    }

    pub(super) fn passes(&self, score: f64) -> bool {
        match &self.test {
            Test::Labels { least, keeps, .. } => (score >= *least) == *keeps,
            Test::Perplexity(_, range) => range.contains(&score),
        }
    }

    /// The columns that its model was trained on.
    pub(super) fn columns(&self) -> Option<&Columns> {
        match &self.test {
            Test::Labels { classifier, .. } => Some(classifier.columns()),
            Test::Perplexity(model, _) => model.request().remembered,
        }
    }

    /// A hash of its model.
    pub(super) fn fingerprint(&self) -> u64 {
        match &self.test {
            Test::Labels { classifier, .. } => classifier.fingerprint(),
            Test::Perplexity(model, _) => model.fingerprint(),
        }
    }

    pub(super) fn judge(&self) -> Judge<'_> {
        match &self.test {
            Test::Labels {
                classifier, labels, ..
            } => Judge::Labels(
                classifier.predictor(PredictOptions::default()).into(),
                labels,
            ),
            Test::Perplexity(model, _) => {
                Judge::Perplexity(model.scorer(ScoreOptions::default()).into())
            }
        }
    }
}

/// One thread's means of scoring for a condition.
pub(super) enum Judge<'a> {
    Labels(Box<Predictor<'a>>, &'a [usize]),
    Perplexity(Box<Scorer<'a>>),
}

impl Judge<'_> {
    pub fn scores(&mut self, rows: &Rows, wanted: &[usize]) -> Vec<f64> {
        match self {
            Self::Labels(predictor, labels) => {
                let best = |all: &[f64]| labels.iter().map(|&label| all[label]).fold(0.0, f64::max);
                wanted
                    .iter()
                    .map(|&row| {
                        predictor
                            .known_probabilities(Document::of(rows, row))
                            .map_or(0.0, best)
                    })
                    .collect()
            }
            Self::Perplexity(scorer) => scorer
                .score_batch(wanted.iter().map(|&row| rows.text(row)))
                .iter()
                .map(|score| score.perplexity())
                .collect(),
        }
    }
}
