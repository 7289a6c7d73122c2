//! Fits a count-based model's scores to rows that it has not counted.
//!
//! A class's score is to be a blend of three signals: its evidence, that over the root of the number of
//! known features, and its prior.

use crate::classify::calibrate::blend::{HeldOutLabels, WeightedLabels};
use crate::classify::calibrate::head::{Calibration, fitted_link};
use crate::classify::data::examples::Selection;
use crate::classify::model::Classifier;
use crate::classify::options::PredictOptions;
use crate::classify::predict::predictor::Predictor;
use crate::classify::settings::ClassifierSettings;
use crate::{JobContext, Result};

/// The log odds of a label that every row has would be vast, and would swamp the other signals.
const HIGHEST_PRIOR_SCORE: f64 = 30.0;

/// The fit starts from the prior alone.
const STARTING_WEIGHTS: [f64; 3] = [0.0, 0.0, 1.0];

/// What a model made of one row that it has not seen.
struct RowEvidence {
    row: usize,
    known_features: usize,
    /// For each class of all the training rows.
    evidence: Vec<f32>,
}

/// Gathers the signals of held-out rows, fold by fold. Each signal has a value for each row and class.
pub(super) struct Calibrator<'a> {
    rows: &'a Selection<'a>,
    row_weights: Vec<f32>,
    prior_scores: Vec<f64>,
    at_least_one: bool,
    held_out: HeldOutLabels<'a>,
    evidence: Vec<f32>,
    shrunk_evidence: Vec<f32>,
}

impl<'a> Calibrator<'a> {
    pub fn new(rows: &'a Selection<'a>, settings: &ClassifierSettings) -> Self {
        let classes = &rows.classes;
        let link = fitted_link(classes);
        let prior_score = |share| link.score_of(share).min(HIGHEST_PRIOR_SCORE);
        Self {
            rows,
            row_weights: rows.relative_weights(settings.balance),
            prior_scores: classes.shares().map(prior_score).collect(),
            at_least_one: settings.at_least_one == Some(true),
            held_out: HeldOutLabels {
                classes: classes.len(),
                is_multi_label: classes.multi_label,
                rows: Vec::new(),
            },
            evidence: Vec::new(),
            shrunk_evidence: Vec::new(),
        }
    }

    /// Adds the rows of `fold`, as they are weighed by a `model` that was trained without them.
    pub fn add_fold(&mut self, fold: &[usize], model: &Classifier, job: &JobContext) -> Result<()> {
        // The model has ranked its classes by its own rows, and may lack some.
        let in_model = |label: &String| model.labels().iter().position(|other| other == label);
        let model_classes: Vec<Option<usize>> =
            self.rows.classes.labels.iter().map(in_model).collect();
        let (outcomes, _) = job.map(
            fold.iter(),
            || model.predictor(PredictOptions::default()),
            |predictor, &row| self.weigh(row, predictor, &model_classes),
        )?;
        for outcome in outcomes {
            // A text without a known feature gets the priors, whatever the calibration.
            if outcome.known_features > 0 {
                self.add_row(outcome);
            }
        }
        Ok(())
    }

    fn weigh(
        &self,
        row: usize,
        predictor: &mut Predictor<'_>,
        model_classes: &[Option<usize>],
    ) -> RowEvidence {
        let (evidence, known_features) = predictor.evidence(self.rows.document(row));
        // Under a softmax only differences matter, and single precision keeps those better.
        let baseline = if self.rows.classes.multi_label {
            0.0
        } else {
            evidence.iter().copied().fold(f64::MIN, f64::max)
        };
        let relative = |class: &Option<usize>| match *class {
            Some(class) => (evidence[class] - baseline) as f32,
            None => 0.0,
        };
        RowEvidence {
            row,
            known_features,
            evidence: model_classes.iter().map(relative).collect(),
        }
    }

    fn add_row(&mut self, outcome: RowEvidence) {
        self.held_out.rows.push(WeightedLabels {
            labels: self.rows.labels(outcome.row),
            weight: self.row_weights[outcome.row],
        });
        let root = (outcome.known_features as f32 + 1.0).sqrt();
        for evidence in outcome.evidence {
            self.evidence.push(evidence);
            self.shrunk_evidence.push(evidence / root);
        }
    }

    /// `None` if no row was added.
    pub fn fit(self, job: &JobContext) -> Result<Option<Calibration>> {
        if self.held_out.rows.is_empty() {
            return Ok(None);
        }
        let row_of_priors: Vec<f32> = self
            .prior_scores
            .iter()
            .map(|&prior| prior as f32)
            .collect();
        let priors = row_of_priors.repeat(self.held_out.rows.len());
        let signals = [&self.evidence[..], &self.shrunk_evidence, &priors];
        let blend = self.held_out.fit(&signals, &STARTING_WEIGHTS, job)?;

        let [evidence_weight, shrunk_weight, prior_weight] = blend.weights[..] else {
            unreachable!("a blend has one weight for each signal")
        };
        let mut bias = blend.bias;
        for (bias, prior) in bias.iter_mut().zip(&self.prior_scores) {
            *bias += prior_weight * prior;
        }
        Ok(Some(Calibration {
            scale: [evidence_weight, shrunk_weight],
            bias,
            cutoff: 0.0,
            at_least_one: self.at_least_one,
        }))
    }
}
