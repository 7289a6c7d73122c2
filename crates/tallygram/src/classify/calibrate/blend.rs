//! Turns raw scores into probabilities: the non-negative weights of a few signals, and a bias for
//! each class, with the least log loss on held-out rows.

/// What the summed loss is charged for the square of each bias.
const BIAS_PENALTY: f64 = 5.0;

pub(crate) struct HeldOut<'a> {
    pub classes: usize,
    /// Whether each class has a sigmoid of its own, and not a part of one softmax.
    pub independent: bool,
    /// Each row's labels and weight.
    pub rows: Vec<(&'a [u32], f32)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Blend {
    pub weights: Vec<f64>,
    pub bias: Vec<f64>,
    pub loss: f64,
}

/// The loss at one point, with its slopes and curvatures.
struct Slopes {
    loss: f64,
    /// For each weight: its row of the Hessian, and then its slope.
    weights: Vec<Vec<f64>>,
    /// For each bias: a bound on its curvature, and its slope.
    bias: Vec<[f64; 2]>,
}

impl HeldOut<'_> {
    /// Each signal has a score for each row and class. The search is Newton's, from `start`.
    pub fn fit(&self, signals: &[&[f32]], start: &[f64]) -> Blend {
        let (mut signals, mut weights) = (signals.to_vec(), start.to_vec());
        // Sigmoids share an intercept, which is not penalised and may be negative.
        let ones = vec![
            1.0;
            if self.independent {
                self.rows.len() * self.classes
            } else {
                0
            }
        ];
        if self.independent {
            signals.push(&ones);
            weights.push(0.0);
        }
        let mut bias = vec![0.0; self.classes];
        let mut here = self.slopes(&signals, &weights, &bias);
        for _ in 0..50 {
            let is_free = |at: usize| {
                at >= start.len() || weights[at] > 0.0 || here.weights[at][weights.len()] < 0.0
            };
            let step = solve(here.weights.clone(), is_free);
            let better = (0..12)
                .map(|halvings| 0.5f64.powi(halvings))
                .find_map(|length| {
                    let least = |at: usize| if at < start.len() { 0.0 } else { f64::MIN };
                    let weights: Vec<f64> = (0..step.len())
                        .map(|at| (weights[at] - length * step[at]).max(least(at)))
                        .collect();
                    let bias: Vec<f64> = bias
                        .iter()
                        .zip(&here.bias)
                        .map(|(own, [curve, slope])| own - length * slope / curve)
                        .collect();
                    let there = self.slopes(&signals, &weights, &bias);
                    (there.loss < here.loss).then_some((weights, bias, there))
                });
            let (Some(better), before) = (better, here.loss) else {
                break;
            };
            (weights, bias, here) = better;
            if before - here.loss < 1e-3 * before {
                break;
            }
        }
        let intercept = weights.drain(start.len()..).sum::<f64>();
        Blend {
            weights,
            bias: bias.iter().map(|own| own + intercept).collect(),
            loss: here.loss,
        }
    }

    fn slopes(&self, signals: &[&[f32]], weights: &[f64], bias: &[f64]) -> Slopes {
        let mut slopes = Slopes {
            loss: bias.iter().map(|own| BIAS_PENALTY * own * own).sum(),
            weights: vec![vec![0.0; weights.len() + 1]; weights.len()],
            bias: bias
                .iter()
                .map(|own| [2.0 * BIAS_PENALTY, 2.0 * BIAS_PENALTY * own])
                .collect(),
        };
        // The targets allow for one more mistake than was seen, or perfect rows would have no best fit.
        let doubt = 1.0 / ((self.rows.len() + 2) * self.classes) as f32;
        let [mut errors, mut curves] = [(); 2].map(|()| vec![0.0f32; self.classes]);
        let dot =
            |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum::<f64>();
        for (row, &(labels, weight)) in self.rows.iter().enumerate() {
            let (own, weight) = (
                |signal: usize| &signals[signal][row * self.classes..][..self.classes],
                f64::from(weight),
            );
            errors
                .iter_mut()
                .zip(bias)
                .for_each(|(score, &bias)| *score = bias as f32);
            for (signal, &factor) in weights.iter().enumerate() {
                errors
                    .iter_mut()
                    .zip(own(signal))
                    .for_each(|(score, value)| *score += factor as f32 * value);
            }
            let hit = 1.0 - doubt * self.classes as f32;
            let targeted = labels
                .iter()
                .map(|&label| hit * errors[label as usize])
                .sum::<f32>()
                + doubt * errors.iter().sum::<f32>();
            slopes.loss += weight * (self.link(&mut errors) - f64::from(targeted));
            for ((error, curve), bias) in errors.iter_mut().zip(&mut curves).zip(&mut slopes.bias) {
                let variance = *error * (1.0 - *error);
                bias[0] += weight
                    * f64::from(if self.independent {
                        variance
                    } else {
                        2.0 * variance
                    });
                (*curve, *error) = (
                    if self.independent { variance } else { *error },
                    *error - doubt,
                );
            }
            labels
                .iter()
                .for_each(|&label| errors[label as usize] -= hit);
            slopes
                .bias
                .iter_mut()
                .zip(&errors)
                .for_each(|(bias, &error)| bias[1] += weight * f64::from(error));
            let means: Vec<f64> = (0..weights.len())
                .map(|signal| {
                    if self.independent {
                        0.0
                    } else {
                        dot(&curves, own(signal))
                    }
                })
                .collect();
            for a in 0..weights.len() {
                slopes.weights[a][weights.len()] += weight * dot(&errors, own(a));
                for b in 0..=a {
                    let centred = |signal: usize| {
                        own(signal).iter().map({
                            let mean = means[signal] as f32;
                            move |value| value - mean
                        })
                    };
                    let curve = centred(a)
                        .zip(centred(b))
                        .zip(&curves)
                        .map(|((a, b), curve)| a * b * curve)
                        .sum::<f32>();
                    slopes.weights[a][b] += weight * f64::from(curve);
                    slopes.weights[b][a] = slopes.weights[a][b];
                }
            }
        }
        slopes
    }

    /// Turns scores into probabilities, and returns the logarithm of what they were divided by.
    fn link(&self, scores: &mut [f32]) -> f64 {
        if !self.independent {
            let best = scores.iter().copied().fold(f32::MIN, f32::max);
            scores
                .iter_mut()
                .for_each(|score| *score = (*score - best).max(-50.0).exp());
            let sum: f32 = scores.iter().sum();
            scores.iter_mut().for_each(|score| *score /= sum);
            return f64::from(best) + f64::from(sum).ln();
        }
        // No factor is over 2, so a thousand of them can share one logarithm.
        let chunk = |scores: &mut [f32]| {
            let (mut sum, mut product) = (0.0, 1.0);
            for score in scores {
                let small = (-score.abs()).max(-50.0).exp();
                (sum, product) = (
                    sum + f64::from(score.max(0.0)),
                    product * (1.0 + f64::from(small)),
                );
                *score = if *score > 0.0 { 1.0 } else { small } / (1.0 + small);
            }
            sum + f64::ln(product)
        };
        scores.chunks_mut(1000).map(chunk).sum()
    }

    /// Each row's and class's score under `blend`.
    pub fn scores(&self, signals: &[&[f32]], blend: &Blend) -> Vec<f32> {
        let score = |at: usize| {
            signals
                .iter()
                .zip(&blend.weights)
                .map(|(signal, weight)| f64::from(signal[at]) * weight)
                .sum::<f64>()
        };
        (0..signals[0].len())
            .zip(blend.bias.iter().cycle())
            .map(|(at, bias)| (score(at) + bias) as f32)
            .collect()
    }

    /// The weight of the rows whose best score is a true label's.
    pub fn right(&self, scores: &[f32]) -> f64 {
        let rows = self.rows.iter().zip(scores.chunks(self.classes));
        rows.filter(|((labels, _), scores)| labels.contains(&best(scores)))
            .map(|((_, weight), _)| f64::from(*weight))
            .sum()
    }

    /// The highest micro-F1 that one cut-off for all labels gives, and that cut-off.
    pub fn best_cutoff(&self, scores: &[f32], at_least_one: bool) -> (f64, f32) {
        let mut decisions = Vec::with_capacity(scores.len());
        for (&(labels, _), scores) in self.rows.iter().zip(scores.chunks(self.classes)) {
            let forced = at_least_one.then(|| best(scores));
            let decision = |(label, &score): (u32, &f32)| {
                (
                    if forced == Some(label) {
                        f32::MAX
                    } else {
                        score
                    },
                    labels.contains(&label),
                )
            };
            decisions.extend((0..).zip(scores).map(decision));
        }
        let (truths, falling) = (
            decisions.iter().filter(|decision| decision.1).count(),
            |a: &(f32, bool), b: &(f32, bool)| b.0.total_cmp(&a.0),
        );
        let considered = 4 * truths + self.rows.len();
        if considered < decisions.len() {
            decisions.select_nth_unstable_by(considered, falling);
            decisions.truncate(considered);
        }
        decisions.sort_unstable_by(falling);
        let (mut right, mut best) = (0, (0.0, 0.0));
        for (chosen, pair) in (1..).zip(decisions.windows(2)) {
            right += usize::from(pair[0].1);
            let f1 = 2.0 * right as f64 / (chosen + truths) as f64;
            if f1 > best.0 && pair[0].0 > pair[1].0 {
                best = (
                    f1,
                    pair[1].0.midpoint(if pair[0].0 == f32::MAX {
                        pair[1].0.max(0.0)
                    } else {
                        pair[0].0
                    }),
                );
            }
        }
        best
    }
}

fn best(scores: &[f32]) -> u32 {
    (0..)
        .zip(scores)
        .fold((0, f32::MIN), |best, (label, &score)| {
            if score > best.1 { (label, score) } else { best }
        })
        .0
}

/// Solves the equations, each its coefficients and then its right side, with the unknowns that are
/// not free held at 0.
fn solve(mut rows: Vec<Vec<f64>>, is_free: impl Fn(usize) -> bool) -> Vec<f64> {
    let size = rows.len();
    (0..size).for_each(|at| {
        rows[at][at] = if is_free(at) {
            rows[at][at] * 1.0001 + 1e-3
        } else {
            1e100
        }
    });
    for pivot in 0..size {
        let row = rows[pivot].clone();
        for (_, other) in rows.iter_mut().enumerate().filter(|&(at, _)| at != pivot) {
            let factor = other[pivot] / row[pivot];
            other
                .iter_mut()
                .zip(&row)
                .for_each(|(value, own)| *value -= factor * own);
        }
    }
    (0..size).map(|at| rows[at][size] / rows[at][at]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_score_that_is_right_four_times_in_five_gets_those_odds() {
        for independent in [false, true] {
            let rows = (0..5000)
                .map(|row| {
                    (
                        if (row % 2 == 0) == (row % 5 > 0) {
                            &[0][..]
                        } else {
                            &[1]
                        },
                        1.0,
                    )
                })
                .collect();
            let signal = [1.0, -1.0, -1.0, 1.0].repeat(2500);
            let contrary: Vec<f32> = signal.iter().map(|value| -value).collect();
            let held = HeldOut {
                classes: 2,
                independent,
                rows,
            };
            let blend = held.fit(&[&signal], &[0.0]);
            assert!(
                (blend.weights[0] - 4f64.ln() / if independent { 1.0 } else { 2.0 }).abs() < 0.01,
                "{blend:?}"
            );
            assert_eq!(held.fit(&[&contrary], &[1.0]).weights, [0.0]);
            assert_eq!(
                (held.right(&signal), held.best_cutoff(&signal, false)),
                (4000.0, (0.8, 0.0))
            );
        }
    }
}
