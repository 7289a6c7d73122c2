//! The weights under which the best candidates have the fewest errors (after Och, 2003).
//!
//! Along a straight path through the weights, each candidate's total is a line, and a group's best
//! changes only where two lines cross. So the errors along the whole path can be counted exactly.

use super::candidate::{Candidate, LN_IMPOSSIBLE, Weights};

/// The language model's weights from which the search starts. With 0, it cannot end with more errors
/// than the candidates' own scores make.
const STARTING_LM_WEIGHTS: [f64; 4] = [1.0, 0.3, 0.1, 0.0];

/// The fewest and most significant digits that learned weights are rounded to.
const DIGITS: std::ops::RangeInclusive<usize> = 3..=12;

/// Learns those of the weights that are not given.
pub(super) fn tuned(
    groups: &[&[Candidate]],
    lm_weight: Option<f64>,
    word_bonus: Option<f64>,
) -> Weights {
    let direction = |lm_weight, word_bonus| Weights {
        lm_weight,
        word_bonus,
    };
    let mut directions = Vec::new();
    if lm_weight.is_none() {
        directions.push(direction(1.0, 0.0));
    }
    if word_bonus.is_none() {
        directions.push(direction(0.0, 1.0));
    }
    if directions.len() == 2 {
        // More of the model favours short texts, unless the bonus rises to match.
        directions.push(direction(1.0, mean_cost_of_word(groups)));
    }

    let from_start = |starting_lm_weight: f64| {
        let start = Weights {
            lm_weight: lm_weight.unwrap_or(starting_lm_weight),
            word_bonus: word_bonus.unwrap_or(0.0),
        };
        descend(groups, start, &directions)
    };
    let found = STARTING_LM_WEIGHTS.into_iter().map(from_start);
    let best = found.min_by_key(|weights| weights.errors(groups));
    let best = best.unwrap_or_default();

    // People will type these in, so they get no more digits than matter.
    let rounded_to = |digits| Weights {
        lm_weight: lm_weight.unwrap_or_else(|| rounded(best.lm_weight, digits)),
        word_bonus: word_bonus.unwrap_or_else(|| rounded(best.word_bonus, digits)),
    };
    let least_errors = best.errors(groups);
    let is_as_good = |weights: &Weights| weights.errors(groups) <= least_errors;
    DIGITS.map(rounded_to).find(is_as_good).unwrap_or(best)
}

fn rounded(value: f64, digits: usize) -> f64 {
    let decimals = digits - 1;
    format!("{value:.decimals$e}").parse().unwrap_or(value)
}

fn mean_cost_of_word(groups: &[&[Candidate]]) -> f64 {
    let mut cost = 0.0;
    let mut words = 0.0;
    for candidate in groups.iter().copied().flatten() {
        if candidate.ln_probability > LN_IMPOSSIBLE {
            cost -= candidate.ln_probability;
            words += candidate.words;
        }
    }
    cost / f64::max(words, 1.0)
}

/// Goes to the best point in each direction in turn, until none has fewer errors.
fn descend(groups: &[&[Candidate]], mut weights: Weights, directions: &[Weights]) -> Weights {
    let mut errors = weights.errors(groups);
    loop {
        let errors_before = errors;
        for &direction in directions {
            let step = best_step(groups, weights, direction);
            let moved = Weights {
                lm_weight: weights.lm_weight + step * direction.lm_weight,
                word_bonus: weights.word_bonus + step * direction.word_bonus,
            };
            let moved_errors = moved.errors(groups);
            if moved_errors < errors {
                weights = moved;
                errors = moved_errors;
            }
        }
        if errors == errors_before {
            return weights;
        }
    }
}

/// A candidate's total as a function of the step.
#[derive(Clone, Copy)]
struct Line {
    height: f64,
    slope: f64,
    errors: u64,
    /// The step from which it is above all lines that are less steep.
    leads_from: f64,
}

/// A step at which some group's best changes.
struct Crossing {
    step: f64,
    added_errors: i64,
}

/// A step in the middle of the stretch with the fewest errors. The model's weight stays above 0.
fn best_step(groups: &[&[Candidate]], from: Weights, direction: Weights) -> f64 {
    let least_step = if direction.lm_weight > 0.0 {
        -from.lm_weight / direction.lm_weight
    } else {
        f64::NEG_INFINITY
    };
    let mut crossings = Vec::new();
    for group in groups {
        for pair in leading_lines(group, from, direction).windows(2) {
            if pair[1].leads_from > least_step {
                crossings.push(Crossing {
                    step: pair[1].leads_from,
                    added_errors: pair[1].errors as i64 - pair[0].errors as i64,
                });
            }
        }
    }
    crossings.sort_by(|a, b| a.step.total_cmp(&b.step));
    crossings.push(Crossing {
        step: f64::INFINITY,
        added_errors: 0,
    });

    // Errors are counted from those of the first stretch.
    let mut errors = 0;
    let mut least_errors = i64::MAX;
    let mut best = 0.0;
    let mut start = least_step;
    for crossing in crossings {
        if crossing.step > start && errors < least_errors {
            least_errors = errors;
            best = point_within(start, crossing.step);
        }
        errors += crossing.added_errors;
        start = crossing.step;
    }
    best
}

fn point_within(start: f64, end: f64) -> f64 {
    match (start.is_finite(), end.is_finite()) {
        (true, true) => start.midpoint(end),
        (true, false) => start + start.abs().max(1.0),
        (false, true) => end - end.abs().max(1.0),
        (false, false) => 0.0,
    }
}

/// The lines of the candidates that are the best at some step, in that order.
fn leading_lines(group: &[Candidate], from: Weights, direction: Weights) -> Vec<Line> {
    let line_of = |candidate: &Candidate| Line {
        height: from.total(candidate),
        slope: direction.addition(candidate),
        errors: candidate.errors,
        leads_from: f64::NEG_INFINITY,
    };
    let mut lines: Vec<Line> = group.iter().map(line_of).collect();
    lines.sort_by(|a, b| {
        let by_slope = a.slope.total_cmp(&b.slope);
        by_slope.then(b.height.total_cmp(&a.height))
    });
    lines.dedup_by_key(|line| line.slope);

    let mut leading: Vec<Line> = Vec::new();
    for mut line in lines {
        while let Some(last) = leading.last() {
            let crossing = (last.height - line.height) / (line.slope - last.slope);
            if crossing > last.leads_from {
                line.leads_from = crossing;
                break;
            }
            leading.pop();
        }
        leading.push(line);
    }
    leading
}
