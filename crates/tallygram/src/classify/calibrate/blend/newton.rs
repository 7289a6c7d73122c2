//! The search for the blend with the least log loss: Newton's method, with steps that are halved
//! until they gain.

use super::labels::HeldOutLabels;
use super::loss::Derivatives;
use crate::{JobContext, Result};

const MOST_STEPS: usize = 50;
/// How many lengths of a step are tried, each half of the last.
const MOST_LENGTHS: i32 = 12;
/// The search ends when a step gains less than this share of the loss.
const TOLERANCE: f64 = 1e-3;

/// What the Hessian's diagonal is multiplied by.
const DAMPING_FACTOR: f64 = 1.0001;
/// What is then added to it.
const DAMPING_TERM: f64 = 1e-3;
/// So steep that the step in such a direction is zero.
const FROZEN_CURVATURE: f64 = 1e100;

#[derive(Clone, Debug)]
pub(crate) struct Blend {
    /// One for each signal.
    pub weights: Vec<f64>,
    /// One for each class.
    pub bias: Vec<f64>,
    /// The summed log loss, with the penalty on the biases.
    pub loss: f64,
}

impl Blend {
    /// The blend of `signals`, laid out as each of them is.
    pub fn scores(&self, signals: &[&[f32]]) -> Vec<f32> {
        let mut scores = Vec::with_capacity(signals[0].len());
        for (at, bias) in (0..signals[0].len()).zip(self.bias.iter().cycle()) {
            let weighted = signals.iter().zip(&self.weights);
            let terms = weighted.map(|(signal, weight)| f64::from(signal[at]) * weight);
            scores.push((terms.sum::<f64>() + bias) as f32);
        }
        scores
    }
}

impl HeldOutLabels<'_> {
    /// The best blend of `signals`. The search begins with the weights `start`.
    pub fn fit(&self, signals: &[&[f32]], start: &[f64], job: &JobContext) -> Result<Blend> {
        let ones;
        let mut search = BlendSearch {
            held_out: self,
            signals: signals.to_vec(),
            bounded_weights: start.len(),
        };
        let mut weights = start.to_vec();
        // Sigmoids share an intercept, which is not penalised and may be negative. It is the weight
        // of one more signal, which is constant.
        if self.is_multi_label {
            ones = vec![1.0; self.rows.len() * self.classes];
            search.signals.push(&ones);
            weights.push(0.0);
        }

        let mut best = search.descend(weights, job)?;
        if let Some(&intercept) = best.weights.get(start.len()) {
            best.weights.pop();
            for bias in &mut best.bias {
                *bias += intercept;
            }
        }
        Ok(Blend {
            weights: best.weights,
            bias: best.bias,
            loss: best.derivatives.loss,
        })
    }
}

struct BlendSearch<'a> {
    held_out: &'a HeldOutLabels<'a>,
    signals: Vec<&'a [f32]>,
    /// So many of the weights, from the first on, may not be negative.
    bounded_weights: usize,
}

/// A blend that the search has tried.
struct SearchPoint {
    weights: Vec<f64>,
    bias: Vec<f64>,
    derivatives: Derivatives,
}

impl BlendSearch<'_> {
    fn descend(&self, weights: Vec<f64>, job: &JobContext) -> Result<SearchPoint> {
        let mut here = self.point(weights, vec![0.0; self.held_out.classes]);
        for _ in 0..MOST_STEPS {
            let loss_before = here.derivatives.loss;
            let Some(better) = self.better_than(&here, job)? else {
                break;
            };
            here = better;
            if loss_before - here.derivatives.loss < TOLERANCE * loss_before {
                break;
            }
        }
        Ok(here)
    }

    fn point(&self, weights: Vec<f64>, bias: Vec<f64>) -> SearchPoint {
        SearchPoint {
            derivatives: Derivatives::at(self.held_out, &self.signals, &weights, &bias),
            weights,
            bias,
        }
    }

    /// The end of the longest step from `here` that lowers the loss, if any does.
    fn better_than(&self, here: &SearchPoint, job: &JobContext) -> Result<Option<SearchPoint>> {
        let weight_steps = self.weight_steps(here);
        for halvings in 0..MOST_LENGTHS {
            job.check_cancelled()?;
            let there = self.step(here, &weight_steps, 0.5f64.powi(halvings));
            if there.derivatives.loss < here.derivatives.loss {
                return Ok(Some(there));
            }
        }
        Ok(None)
    }

    /// What a whole step takes from each weight: the x for which Hessian · x = slopes.
    fn weight_steps(&self, here: &SearchPoint) -> Vec<f64> {
        let mut equations = here.derivatives.weight_hessian.clone();
        for (unknown, equation) in equations.iter_mut().enumerate() {
            let slope = here.derivatives.weight_slopes[unknown];
            // A weight at its bound stays there, unless the loss falls as it grows.
            let is_free =
                unknown >= self.bounded_weights || here.weights[unknown] > 0.0 || slope < 0.0;
            equation[unknown] = if is_free {
                // Damping keeps the system solvable when two signals are nearly the same.
                equation[unknown] * DAMPING_FACTOR + DAMPING_TERM
            } else {
                FROZEN_CURVATURE
            };
            equation.push(slope);
        }
        solve(equations)
    }

    fn step(&self, here: &SearchPoint, weight_steps: &[f64], length: f64) -> SearchPoint {
        let mut weights = here.weights.clone();
        for (signal, weight) in weights.iter_mut().enumerate() {
            let is_bounded = signal < self.bounded_weights;
            let least = if is_bounded { 0.0 } else { f64::MIN };
            *weight = (*weight - length * weight_steps[signal]).max(least);
        }
        let mut biases = here.bias.clone();
        // A lone class's bias is the intercept over again. If both stepped, they would together
        // land as far beyond the best as they began before it, and the search would stall.
        if biases.len() == 1 {
            return self.point(weights, biases);
        }
        for (class, bias) in biases.iter_mut().enumerate() {
            let slope = here.derivatives.bias_slopes[class];
            *bias -= length * slope / here.derivatives.bias_curvatures[class];
        }
        self.point(weights, biases)
    }
}

/// Solves linear equations, each its coefficients and then its right side, by Gauss-Jordan
/// elimination. A damped Hessian is positive definite, so the diagonal serves for the pivots.
fn solve(mut equations: Vec<Vec<f64>>) -> Vec<f64> {
    let size = equations.len();
    for pivot in 0..size {
        let pivot_equation = equations[pivot].clone();
        for (index, equation) in equations.iter_mut().enumerate() {
            if index == pivot {
                continue;
            }
            let factor = equation[pivot] / pivot_equation[pivot];
            for (value, pivot_value) in equation.iter_mut().zip(&pivot_equation) {
                *value -= factor * pivot_value;
            }
        }
    }
    (0..size)
        .map(|unknown| equations[unknown][size] / equations[unknown][unknown])
        .collect()
}

#[cfg(test)]
mod tests {
    use super::super::labels::{Cutoff, WeightedLabels};
    use super::*;

    /// Rows, and a signal that is 1 for the true class and -1 for the other in four rows of five.
    fn right_four_times_in_five(is_multi_label: bool) -> (HeldOutLabels<'static>, Vec<f32>) {
        let mut rows = Vec::new();
        for row in 0..5000 {
            let is_first_class = (row % 2 == 0) == (row % 5 > 0);
            rows.push(WeightedLabels {
                labels: if is_first_class { &[0] } else { &[1] },
                weight: 1.0,
            });
        }
        let held_out = HeldOutLabels {
            classes: 2,
            is_multi_label,
            rows,
        };
        (held_out, [1.0, -1.0, -1.0, 1.0].repeat(2500))
    }

    #[test]
    fn a_signal_that_is_right_four_times_in_five_gets_those_odds() {
        // A softmax sees the difference of the two scores, which is twice the signal.
        for (is_multi_label, expected) in [(false, 4f64.ln() / 2.0), (true, 4f64.ln())] {
            let (held_out, signal) = right_four_times_in_five(is_multi_label);
            let blend = held_out.fit(&[&signal], &[0.0], &JobContext::new());
            let blend = blend.unwrap();
            assert!((blend.weights[0] - expected).abs() < 0.01, "{blend:?}");

            assert_eq!(held_out.weight_right(&signal), 4000.0);
            let expected = Cutoff {
                score: 0.0,
                f1: 0.8,
            };
            assert_eq!(held_out.best_cutoff(&signal, false), expected);
        }
    }

    #[test]
    fn a_lone_class_gets_the_odds_of_its_rows() {
        let mut rows = Vec::new();
        for row in 0..5000 {
            rows.push(WeightedLabels {
                labels: if row % 20 < 9 { &[0] } else { &[] },
                weight: 1.0,
            });
        }
        let held_out = HeldOutLabels {
            classes: 1,
            is_multi_label: true,
            rows,
        };
        let blend = held_out.fit(&[&[0.0; 5000]], &[0.0], &JobContext::new());
        let expected = (9.0f64 / 11.0).ln();
        assert!((blend.unwrap().bias[0] - expected).abs() < 0.01);
    }

    #[test]
    fn a_misleading_signal_gets_no_weight() {
        for is_multi_label in [false, true] {
            let (held_out, signal) = right_four_times_in_five(is_multi_label);
            let contrary: Vec<f32> = signal.iter().map(|value| -value).collect();
            let blend = held_out.fit(&[&contrary], &[1.0], &JobContext::new());
            assert_eq!(blend.unwrap().weights, [0.0]);
        }
    }
}
