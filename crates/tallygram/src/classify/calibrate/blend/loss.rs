//! The log loss of a blend on held-out rows, with its first and second derivatives.
//!
//! With scores s, targets t and probabilities p, a row's loss is ln Z − Σ t · s, where Z is what the
//! softmax or the sigmoids divide by. Its slope along a score is the *residual* p − t.

use super::labels::{HeldOutLabels, WeightedLabels};

/// What the summed loss is charged for the square of each bias.
const BIAS_PENALTY: f64 = 5.0;

/// Exponents are raised to this, since smaller powers count for nothing and their products would
/// be subnormal numbers, which are slow.
const LEAST_EXPONENT: f32 = -50.0;

/// No sigmoid divides by more than 2, so the product of so many divisors fits in an `f64`, and they
/// can share one logarithm.
const SIGMOIDS_PER_LOGARITHM: usize = 1000;

/// The loss at one point, with its slopes and curvatures.
pub(super) struct Derivatives {
    pub loss: f64,
    pub weight_slopes: Vec<f64>,
    /// The second derivatives for each pair of weights.
    pub weight_hessian: Vec<Vec<f64>>,
    pub bias_slopes: Vec<f64>,
    /// A bound for each bias by itself, since the whole Hessian of many classes would be too large.
    pub bias_curvatures: Vec<f64>,
}

impl Derivatives {
    pub fn at(
        held_out: &HeldOutLabels<'_>,
        signals: &[&[f32]],
        weights: &[f64],
        bias: &[f64],
    ) -> Self {
        let mut total = Self::of_penalty(weights.len(), bias);
        let mut terms = RowTerms::new(held_out);
        for (index, &row) in held_out.rows.iter().enumerate() {
            let row_weight = f64::from(row.weight);
            terms.set_signals(signals, index);
            terms.set_scores(weights, bias);
            let ln_divisor = terms.set_probabilities();
            terms.set_residuals(row);

            total.loss += row_weight * (ln_divisor - f64::from(terms.targeted_score(row)));
            total.add_for_biases(&terms, row_weight);
            total.add_for_weights(&mut terms, row_weight);
        }
        total
    }

    fn of_penalty(signals: usize, bias: &[f64]) -> Self {
        Self {
            loss: bias.iter().map(|bias| BIAS_PENALTY * bias * bias).sum(),
            weight_slopes: vec![0.0; signals],
            weight_hessian: vec![vec![0.0; signals]; signals],
            bias_slopes: bias.iter().map(|bias| 2.0 * BIAS_PENALTY * bias).collect(),
            bias_curvatures: vec![2.0 * BIAS_PENALTY; bias.len()],
        }
    }

    fn add_for_biases(&mut self, terms: &RowTerms<'_>, row_weight: f64) {
        for (slope, &residual) in self.bias_slopes.iter_mut().zip(&terms.residuals) {
            *slope += row_weight * f64::from(residual);
        }
        // A softmax couples the biases, and twice its Hessian's diagonal is a bound on the whole.
        let coupling = if terms.is_multi_label { 1.0 } else { 2.0 };
        for (curvature, &probability) in self.bias_curvatures.iter_mut().zip(&terms.probabilities) {
            *curvature += row_weight * f64::from(coupling * variance(probability));
        }
    }

    fn add_for_weights(&mut self, terms: &mut RowTerms<'_>, row_weight: f64) {
        terms.set_moments();
        for (first, signal) in terms.signals.iter().enumerate() {
            self.weight_slopes[first] += row_weight * dot(&terms.residuals, signal);
            for second in 0..=first {
                let curvature = f64::from(terms.curvature(first, second));
                self.weight_hessian[first][second] += row_weight * curvature;
                self.weight_hessian[second][first] = self.weight_hessian[first][second];
            }
        }
    }
}

/// What is worked out for one row. Unless it says otherwise, each list has a value for each class.
struct RowTerms<'a> {
    is_multi_label: bool,
    /// The target of every class. It allows for one more mistake than was seen, or rows that are
    /// all right would have no best fit.
    base_target: f32,
    /// What a true label's target has beyond that.
    label_target: f32,
    /// The row's part of each signal.
    signals: Vec<&'a [f32]>,
    scores: Vec<f32>,
    probabilities: Vec<f32>,
    residuals: Vec<f32>,
    /// How much each class counts in the [curvature](Self::curvature).
    masses: Vec<f32>,
    /// What is taken from each signal there.
    centres: Vec<f32>,
}

impl<'a> RowTerms<'a> {
    fn new(held_out: &HeldOutLabels<'_>) -> Self {
        let classes = held_out.classes;
        let base_target = 1.0 / ((held_out.rows.len() + 2) * classes) as f32;
        Self {
            is_multi_label: held_out.is_multi_label,
            base_target,
            label_target: 1.0 - base_target * classes as f32,
            signals: Vec::new(),
            scores: vec![0.0; classes],
            probabilities: vec![0.0; classes],
            residuals: vec![0.0; classes],
            masses: vec![0.0; classes],
            centres: Vec::new(),
        }
    }

    fn set_signals(&mut self, signals: &[&'a [f32]], row: usize) {
        let classes = self.scores.len();
        self.signals.clear();
        for signal in signals {
            self.signals.push(&signal[row * classes..][..classes]);
        }
    }

    fn set_scores(&mut self, weights: &[f64], bias: &[f64]) {
        for (score, &bias) in self.scores.iter_mut().zip(bias) {
            *score = bias as f32;
        }
        for (&signal, &weight) in self.signals.iter().zip(weights) {
            for (score, value) in self.scores.iter_mut().zip(signal) {
                *score += weight as f32 * value;
            }
        }
    }

    /// Returns ln Z.
    fn set_probabilities(&mut self) -> f64 {
        if !self.is_multi_label {
            return softmax(&self.scores, &mut self.probabilities);
        }
        let scores = self.scores.chunks(SIGMOIDS_PER_LOGARITHM);
        let probabilities = self.probabilities.chunks_mut(SIGMOIDS_PER_LOGARITHM);
        let mut ln_divisor = 0.0;
        for (scores, probabilities) in scores.zip(probabilities) {
            ln_divisor += sigmoids(scores, probabilities);
        }
        ln_divisor
    }

    fn set_residuals(&mut self, row: WeightedLabels<'_>) {
        for (residual, probability) in self.residuals.iter_mut().zip(&self.probabilities) {
            *residual = probability - self.base_target;
        }
        for &label in row.labels {
            self.residuals[label as usize] -= self.label_target;
        }
    }

    /// Σ t · s.
    fn targeted_score(&self, row: WeightedLabels<'_>) -> f32 {
        let of_label = |&label: &u32| self.label_target * self.scores[label as usize];
        let of_labels: f32 = row.labels.iter().map(of_label).sum();
        of_labels + self.base_target * self.scores.iter().sum::<f32>()
    }

    fn set_moments(&mut self) {
        self.centres.clear();
        if self.is_multi_label {
            for (mass, &probability) in self.masses.iter_mut().zip(&self.probabilities) {
                *mass = variance(probability);
            }
            self.centres.resize(self.signals.len(), 0.0);
        } else {
            self.masses.copy_from_slice(&self.probabilities);
            for signal in &self.signals {
                self.centres.push(dot(&self.probabilities, signal) as f32);
            }
        }
    }

    /// The second derivative along the weights of two signals a and b. Under a softmax it is their
    /// covariance, Σ p · (a − ā) · (b − b̄). Under sigmoids it is Σ p · (1 − p) · a · b.
    fn curvature(&self, first: usize, second: usize) -> f32 {
        let centred = |signal: usize| {
            let centre = self.centres[signal];
            self.signals[signal].iter().map(move |value| value - centre)
        };
        let products = centred(first).zip(centred(second)).map(|(a, b)| a * b);
        let weighted = products.zip(&self.masses);
        weighted.map(|(product, mass)| product * mass).sum()
    }
}

/// Fills `probabilities`, and returns ln Σ exp(score).
fn softmax(scores: &[f32], probabilities: &mut [f32]) -> f64 {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    for (probability, score) in probabilities.iter_mut().zip(scores) {
        *probability = (score - best).max(LEAST_EXPONENT).exp();
    }
    let sum: f32 = probabilities.iter().sum();
    for probability in probabilities {
        *probability /= sum;
    }
    f64::from(best) + f64::from(sum).ln()
}

/// Fills `probabilities`, and returns Σ ln(1 + exp(score)). Each term of that is taken as
/// max(score, 0) + ln(1 + exp(−|score|)), which cannot overflow.
fn sigmoids(scores: &[f32], probabilities: &mut [f32]) -> f64 {
    let mut positive_sum = 0.0;
    let mut product = 1.0f64;
    for (probability, &score) in probabilities.iter_mut().zip(scores) {
        let lesser_odds = (-score.abs()).max(LEAST_EXPONENT).exp();
        positive_sum += f64::from(score.max(0.0));
        product *= 1.0 + f64::from(lesser_odds);
        let numerator = if score > 0.0 { 1.0 } else { lesser_odds };
        *probability = numerator / (1.0 + lesser_odds);
    }
    positive_sum + product.ln()
}

fn variance(probability: f32) -> f32 {
    probability * (1.0 - probability)
}

fn dot(first: &[f32], second: &[f32]) -> f64 {
    let pairs = first.iter().zip(second);
    pairs.map(|(a, b)| f64::from(a * b)).sum()
}
