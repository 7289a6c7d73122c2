//! What a row must satisfy to pass a filter.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use super::bound::PerplexityBound;
use super::overlap::{BenchmarkRuns, OverlapScorer};
use crate::classify::{Classifier, Document, PredictOptions, Predictor};
use crate::error::counted;
use crate::input::{Columns, Dataset, Rows};
use crate::job::WatchedFile;
use crate::lm::{LanguageModel, ScoreOptions, Scorer, UnknownWords};
use crate::{Error, JobContext, Result, Tokenizer};

/// A test of a row's text by one model, or against a benchmark.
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
        /// The bounds as they were given, if either is a percentile. They decide the range.
        percentiles: Option<[PerplexityBound; 2]>,
        /// Of all shards together.
        unknown_words: Arc<UnknownWords>,
    },
    NoOverlap(Arc<BenchmarkRuns>),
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
        let min = PerplexityBound::Value(*range.start());
        let max = PerplexityBound::Value(*range.end());
        Self::perplexity_between(model, min, max)
    }

    /// [`perplexity`](Self::perplexity) with bounds that may be percentiles of the rows that reach
    /// this condition. A row at a percentile is below it, and so are all that tie with it.
    pub fn perplexity_between(
        model: LanguageModel,
        min: PerplexityBound,
        max: PerplexityBound,
    ) -> Result<Self> {
        use PerplexityBound::{Percentile, Value};

        for bound in [min, max] {
            if matches!(bound, Percentile(percent) if !(0.0..=100.0).contains(&percent)) {
                return Err(Error::Setting(format!(
                    "a percentile is from 0% to 100%, not {bound}"
                )));
            }
        }
        let description = format!("perplexity from {min} to {max}");
        let range = min.fixed().unwrap_or(0.0)..=max.fixed().unwrap_or(f64::INFINITY);
        let is_reversed = matches!((min, max), (Percentile(low), Percentile(high)) if low > high);
        if range.is_empty() || is_reversed {
            return Err(Error::Setting(format!(
                "no row has a {description}; the least comes first"
            )));
        }
        let has_percentile = !matches!((min, max), (Value(_), Value(_)));
        Ok(Self {
            criterion: Criterion::Perplexity {
                model: Box::new(model),
                range,
                percentiles: has_percentile.then_some([min, max]),
                unknown_words: Arc::default(),
            },
            column: "perplexity".into(),
            description,
        })
    }

    /// Passes a row unless it shares a run of so many `tokens` with a row of `benchmark`, which is
    /// read now and held in memory. The score is the share of the row's tokens that lie in such runs.
    pub fn drop_overlap(
        benchmark: &Dataset,
        tokens: usize,
        tokenizer: &Tokenizer,
        job: &JobContext,
    ) -> Result<Self> {
        let runs = job.run(|| BenchmarkRuns::read(benchmark, tokens, tokenizer, job))?;
        let run = counted(tokens as u64, "token");
        Ok(Self {
            criterion: Criterion::NoOverlap(Arc::new(runs)),
            column: "overlap".into(),
            description: format!("no run of {run} from {}", benchmark.name()),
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
            Criterion::NoOverlap(_) => score == 0.0,
        }
    }

    /// Whether it cannot judge a row before [`set_thresholds`](Self::set_thresholds).
    pub(super) fn needs_scores(&self) -> bool {
        let Criterion::Perplexity { percentiles, .. } = &self.criterion else {
            return false;
        };
        let mut bounds = percentiles.iter().flatten();
        bounds.any(|bound| bound.fixed().is_none())
    }

    /// Takes its range from the `scores` of all rows that reach it.
    pub(super) fn set_thresholds(&mut self, scores: &mut [f64]) {
        if let Criterion::Perplexity {
            range,
            percentiles: Some([min, max]),
            ..
        } = &mut self.criterion
        {
            *range = min.among(scores)..=max.among(scores);
            self.description += &format!(" ({} to {})", range.start(), range.end());
        }
    }

    /// The ends of its range, if percentiles decided that.
    pub(super) fn found_thresholds(&self) -> Option<(f64, f64)> {
        match &self.criterion {
            Criterion::Perplexity {
                range,
                percentiles: Some(_),
                ..
            } => Some((*range.start(), *range.end())),
            _ => None,
        }
    }

    /// A copy whose unknown words this one does not [`report`](Self::report).
    pub(super) fn unreported(&self) -> Self {
        let mut copy = self.clone();
        if let Criterion::Perplexity { unknown_words, .. } = &mut copy.criterion {
            *unknown_words = Arc::default();
        }
        copy
    }

    pub(super) fn benchmark_files(&self) -> Option<&[PathBuf]> {
        match &self.criterion {
            Criterion::NoOverlap(runs) => Some(&runs.files),
            _ => None,
        }
    }

    /// The columns that its model was trained on.
    pub(super) fn columns(&self) -> Option<&Columns> {
        match &self.criterion {
            Criterion::Labels { classifier, .. } => Some(classifier.columns()),
            Criterion::Perplexity { model, .. } => model.request().remembered,
            Criterion::NoOverlap(_) => None,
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
            Criterion::NoOverlap(_) => Vec::new(),
        }
    }

    /// A hash of its model or benchmark.
    pub(super) fn fingerprint(&self) -> u64 {
        match &self.criterion {
            Criterion::Labels { classifier, .. } => classifier.fingerprint(),
            Criterion::Perplexity { model, .. } => model.fingerprint(),
            Criterion::NoOverlap(runs) => runs.fingerprint,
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
            Criterion::NoOverlap(runs) => ConditionScorer::Overlap(OverlapScorer::new(runs)),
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
            Criterion::NoOverlap(_) => {}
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
    Overlap(OverlapScorer<'a>),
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
            Self::Overlap(scorer) => wanted
                .iter()
                .map(|&row| scorer.covered(document(row).text))
                .collect(),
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
