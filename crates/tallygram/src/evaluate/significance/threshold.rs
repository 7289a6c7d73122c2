//! The threshold that answers most rows, among those whose precision will hold on new ones.

use serde::Serialize;

use super::binomial::lower_tail;
use crate::classify::{Classifier, PredictOptions, Predictor};
use crate::error::counted;
use crate::evaluate::classifier::predict_rows;
use crate::evaluate::figures::ratio;
use crate::input::{Dataset, Rows};
use crate::{Error, ErrorKind, JobContext, Result, Setting};

/// How often a threshold that falls short of the precision may seem to reach it by chance.
const RISK: f64 = 0.05;

/// With several labels to a row, no threshold below this is tried. Otherwise every label of every row
/// would have to be kept.
const LEAST_FOR_SEVERAL_LABELS: f64 = 0.01;

/// A threshold for [`AdjustOptions`](crate::classify::AdjustOptions), and how it does on the rows
/// that it was found on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Threshold {
    /// The threshold.
    pub min_probability: f64,
    /// How many rows with labels there were.
    pub documents: u64,
    /// The share of them that gets a label.
    pub answered: f64,
    /// The share of the labels given that are right.
    pub precision: f64,
}

impl Threshold {
    /// The lowest threshold at which the labels that `classifier` gives to `dataset` are right often
    /// enough to be 95% sure of `precision`, by Clopper and Pearson's one-sided bound. The rows must
    /// not be among those that it was trained on. It fails if they are too few, or no threshold will do.
    pub fn for_precision_in(
        classifier: &Classifier,
        dataset: &Dataset,
        precision: f64,
        job: &JobContext,
    ) -> Result<Self> {
        if !(precision > 0.0 && precision < 1.0) {
            return Err(Error::Setting(format!(
                "{} must be above 0 and below 1, such as 0.95, not {precision}",
                Setting::Precision
            )));
        }
        let job = &*job.watching(classifier.mapped_files());
        job.run(|| {
            let answers = Answers::collect(classifier, dataset, job)?;
            if answers.documents > 0 && answers.documents == classifier.training_rows() {
                job.warn(format!(
                    "{} has just as many rows as the model was trained on; if they are the same \
                     rows, the precision will not hold on new ones",
                    dataset.name()
                ));
            }
            let curve = answers.by_threshold();
            let Some(point) = lowest_reaching(&curve, precision) else {
                return Err(shortfall(&curve, precision, classifier, dataset));
            };
            Ok(Self {
                min_probability: point.min_probability,
                documents: answers.documents,
                answered: ratio(point.rows, answers.documents),
                precision: point.precision(),
            })
        })
    }
}

/// A label that a row gets if the threshold is low enough.
struct Answer {
    probability: f64,
    is_right: bool,
    /// Whether it is the row's likeliest.
    is_first: bool,
}

#[derive(Default)]
struct Answers {
    documents: u64,
    answers: Vec<Answer>,
}

impl Answers {
    /// The likeliest first.
    fn collect(classifier: &Classifier, dataset: &Dataset, job: &JobContext) -> Result<Self> {
        let least = if classifier.is_multi_label() {
            LEAST_FOR_SEVERAL_LABELS
        } else {
            0.0
        };
        let options = PredictOptions {
            min_probability: Some(least),
            ..PredictOptions::default()
        };
        let mut all = Self::default();
        dataset.read(
            job,
            classifier.request(true),
            |_| classifier.predictor(options),
            |predictor, rows| Ok(Self::of_block(classifier, predictor, rows)),
            |block| {
                all.documents += block.documents;
                all.answers.extend(block.answers);
                Ok(())
            },
        )?;
        all.answers
            .sort_unstable_by(|a, b| b.probability.total_cmp(&a.probability));
        Ok(all)
    }

    fn of_block(classifier: &Classifier, predictor: &mut Predictor<'_>, rows: &Rows) -> Self {
        let mut block = Self::default();
        for row in predict_rows(classifier, predictor, rows, 0, false) {
            let Some(truth) = row.truth else {
                continue;
            };
            block.documents += 1;
            for (rank, chosen) in row.prediction.chosen().iter().enumerate() {
                block.answers.push(Answer {
                    probability: chosen.probability,
                    is_right: truth.labels.iter().any(|label| label == chosen.label),
                    is_first: rank == 0,
                });
            }
        }
        block
    }

    /// A point for each probability that occurs, the highest first.
    fn by_threshold(&self) -> Vec<CurvePoint> {
        let mut curve = Vec::new();
        let mut point = CurvePoint::default();
        for tied in self.answers.chunk_by(|a, b| a.probability == b.probability) {
            point.min_probability = tied[0].probability;
            for answer in tied {
                point.labels += 1;
                point.wrong_labels += u64::from(!answer.is_right);
                point.rows += u64::from(answer.is_first);
            }
            curve.push(point);
        }
        curve
    }
}

/// What is answered at one threshold.
#[derive(Clone, Copy, Default)]
struct CurvePoint {
    min_probability: f64,
    rows: u64,
    labels: u64,
    wrong_labels: u64,
}

impl CurvePoint {
    fn precision(&self) -> f64 {
        ratio(self.labels - self.wrong_labels, self.labels)
    }

    /// Whether a classifier with just this precision would seldom make so few mistakes, which is to say
    /// that the lower bound of the confidence interval reaches it.
    fn vouches_for(&self, precision: f64) -> bool {
        self.precision() > precision
            && lower_tail(self.wrong_labels, self.labels, 1.0 - precision) <= RISK
    }
}

fn lowest_reaching(curve: &[CurvePoint], precision: f64) -> Option<&CurvePoint> {
    curve.iter().rfind(|point| point.vouches_for(precision))
}

/// Says why no point of `curve` will do, and what would.
fn shortfall(
    curve: &[CurvePoint],
    precision: f64,
    classifier: &Classifier,
    dataset: &Dataset,
) -> Error {
    let labels = curve.last().map_or(0, |point| point.labels);
    // So many answers suffice if all are right.
    let needed = (RISK.ln() / precision.ln()).ceil() as u64;
    let is_too_small = labels < needed;
    let mut problem = format!("{}: ", dataset.name());
    if is_too_small {
        problem += &format!(
            "too few rows to be sure of a precision of {precision}: it takes at least {needed} answers, \
             even if all are right, and these give {labels}"
        );
    } else {
        problem += &format!("a precision of {precision} is out of reach: ");
        problem += &match curve.iter().rfind(|point| point.precision() > precision) {
            Some(point) => format!(
                "it holds only for the likeliest {}, and that is too few to be sure; more rows may show it",
                counted(point.labels, "answer")
            ),
            None => "at no threshold are the answers right more often than that".to_owned(),
        };
    }
    let hundredths: Vec<f64> = (1..100).map(|percent| f64::from(percent) / 100.0).collect();
    let reached = hundredths.partition_point(|&lower| lowest_reaching(curve, lower).is_some());
    if let Some(best) = hundredths[..reached].last() {
        problem += &format!(
            "; these rows vouch for at most {} {best}",
            Setting::Precision
        );
    }
    let is_uncalibrated = classifier
        .settings()
        .get("calibrate")
        .is_some_and(|value| *value == false);
    if is_uncalibrated && !is_too_small {
        problem += &format!("; training with {} may help", Setting::Calibrate);
    }
    let kind = if is_too_small {
        ErrorKind::NoData
    } else {
        ErrorKind::Limit
    };
    Error::refused(kind, problem)
}
