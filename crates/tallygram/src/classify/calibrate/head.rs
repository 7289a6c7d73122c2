//! What turns a text's evidence into probabilities and a choice of labels.

use serde::{Deserialize, Serialize};

use crate::classify::data::classes::Classes;
use crate::classify::options::{Balance, Method, Prior};
use crate::classify::recipe::Recipe;

/// How scores become probabilities.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Link {
    Softmax,
    /// Each class's sigmoid, scaled so that they sum to 1.
    SharedSigmoids,
    Sigmoids,
    /// The scores are the logarithms of probabilities already.
    Exponential,
}

/// What was fitted to held-out rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Calibration {
    /// Evidence is multiplied by the first, plus the second over the root of its number of features plus 1.
    pub scale: [f64; 2],
    pub bias: Vec<f64>,
    /// The score above which a multi-label classifier chooses a label.
    pub cutoff: f64,
    pub at_least_one: bool,
}

#[derive(Debug)]
pub(crate) struct Head {
    pub link: Link,
    /// The probabilities of a text without a known feature.
    pub priors: Vec<f64>,
    pub fitted: Calibration,
}

impl Head {
    /// Scores that are the evidence plus `bias`.
    pub fn plain(link: Link, priors: Vec<f64>, bias: Vec<f64>) -> Self {
        Self {
            link,
            priors,
            fitted: Calibration {
                scale: [1.0, 0.0],
                bias,
                cutoff: 0.0,
                at_least_one: false,
            },
        }
    }

    pub fn new(recipe: &Recipe, classes: &Classes, calibration: Option<Calibration>) -> Self {
        let link = match classes.multi_label {
            true => Link::Sigmoids,
            false if recipe.one_vs_rest && calibration.is_none() => Link::SharedSigmoids,
            false => Link::Softmax,
        };
        let even = if classes.multi_label {
            0.5
        } else {
            1.0 / classes.len() as f64
        };
        let priors: Vec<f64> = classes
            .shares()
            .map(|share| {
                if recipe.has_uniform_priors() {
                    even
                } else {
                    share
                }
            })
            .collect();
        let Some(mut fitted) = calibration else {
            // Complement naive Bayes has no prior in its score.
            let is_flat = recipe.has_uniform_priors() && link != Link::Softmax
                || recipe.method == Method::Complement;
            let bias = priors
                .iter()
                .map(|&prior| if is_flat { 0.0 } else { link.score_of(prior) })
                .collect();
            let mut head = Self::plain(link, priors, bias);
            head.fitted.at_least_one = recipe.at_least_one == Some(true);
            return head;
        };
        // The fit took in how common each class is, unless its rows were weighted to hide that.
        if recipe.prior == Prior::Uniform
            && (recipe.balance != Balance::Weights || classes.multi_label)
        {
            fitted
                .bias
                .iter_mut()
                .zip(classes.shares())
                .for_each(|(bias, share)| *bias -= link.score_of(share));
        }
        Self {
            link,
            priors,
            fitted,
        }
    }

    /// What the evidence of a text with so many known features is multiplied by.
    pub fn factor(&self, known: usize) -> f64 {
        self.fitted.scale[0] + self.fitted.scale[1] / (known as f64 + 1.0).sqrt()
    }
}

pub(crate) fn sigmoid(score: f64) -> f64 {
    1.0 / (1.0 + (-score).exp())
}

impl Link {
    /// The score that stands for a probability.
    pub fn score_of(self, probability: f64) -> f64 {
        let rest = if matches!(self, Self::Softmax | Self::Exponential) {
            1.0
        } else {
            1.0 - probability
        };
        (probability.max(1e-300) / rest.max(1e-300)).ln()
    }

    pub fn apply(self, scores: &[f64], probabilities: &mut Vec<f64>) {
        probabilities.clear();
        match self {
            Self::Sigmoids => return probabilities.extend(scores.iter().copied().map(sigmoid)),
            Self::SharedSigmoids => probabilities.extend(
                scores
                    .iter()
                    .map(|score| score.min(0.0) - (-score.abs()).exp().ln_1p()),
            ),
            Self::Softmax => probabilities.extend(scores),
            Self::Exponential => {
                return probabilities.extend(
                    scores
                        .iter()
                        .map(|&score| if score < -700.0 { 0.0 } else { score.exp() }),
                );
            }
        }
        let best = probabilities
            .iter()
            .copied()
            .fold(f64::NEG_INFINITY, f64::max);
        probabilities
            .iter_mut()
            .for_each(|own| *own = (*own - best).exp());
        let sum: f64 = probabilities.iter().sum();
        probabilities.iter_mut().for_each(|own| *own /= sum);
    }
}
