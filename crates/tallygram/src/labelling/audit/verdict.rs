//! What the other rows say of one row's labels.

use super::conflict::Conflict;
use super::findings::Reason;
use crate::classify::UnseenRow;

/// With several labels to a row, one is missing above the first probability, and is out of place
/// below the second. That is low, since a rare label is seldom likely even where it is right.
const LEAST_TO_ADD: f64 = 0.5;
const LEAST_TO_KEEP: f64 = 0.05;

#[derive(Clone)]
pub(super) struct Verdict {
    pub label_probability: f64,
    /// The classes that it should rather have, if any.
    pub better: Option<Vec<u32>>,
    pub reason: Reason,
    /// Whether it is worth a look.
    pub is_doubted: bool,
}

/// How the rows are labelled.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LabelsPerRow {
    One,
    AtLeastOne,
    Any,
}

impl Verdict {
    /// For a row with the classes `own`. `None` if no other text has any of them, unless it is in conflict.
    pub fn of(
        own: &[u32],
        unseen: &UnseenRow<'_>,
        conflict: Option<&Conflict<'_>>,
        per_row: LabelsPerRow,
    ) -> Option<Self> {
        let is_multi_label = per_row != LabelsPerRow::One;
        let is_judged = |class: u32| conflict.is_some() || unseen.is_learned[class as usize];
        if !own.is_empty() && !own.iter().any(|&class| is_judged(class)) {
            return None;
        }
        let weighed = conflict.map(|rows| rows.weigh(own, unseen.probabilities, is_multi_label));
        let probabilities = weighed.as_deref().unwrap_or(unseen.probabilities);

        let (label_probability, likeliest) = if is_multi_label {
            judge_each_label(own, probabilities, is_judged, per_row)
        } else {
            let best = likeliest_beside(own[0], probabilities);
            (probabilities[own[0] as usize], vec![best])
        };
        let better = (likeliest != own).then_some(likeliest);
        Some(Self {
            label_probability,
            is_doubted: better.is_some() || conflict.is_some_and(|rows| !rows.is_won_by(own)),
            better,
            reason: conflict.map_or(Reason::Unlikely, |_| Reason::Conflict),
        })
    }
}

/// The likeliest class, which in a tie is `favoured`.
fn likeliest_beside(favoured: u32, probabilities: &[f64]) -> u32 {
    let mut best = favoured;
    for (class, &probability) in (0..).zip(probabilities) {
        if probability > probabilities[best as usize] {
            best = class;
        }
    }
    best
}

/// The probability of the least likely choice, and the classes that the row should have.
fn judge_each_label(
    own: &[u32],
    probabilities: &[f64],
    is_judged: impl Fn(u32) -> bool,
    per_row: LabelsPerRow,
) -> (f64, Vec<u32>) {
    let mut least: f64 = 1.0;
    let mut classes = Vec::new();
    for (class, &probability) in (0..).zip(probabilities) {
        let belongs = if !own.contains(&class) {
            least = least.min(1.0 - probability);
            probability > LEAST_TO_ADD
        } else if is_judged(class) {
            least = least.min(probability);
            probability >= LEAST_TO_KEEP
        } else {
            true
        };
        if belongs {
            classes.push(class);
        }
    }
    if classes.is_empty() && per_row == LabelsPerRow::AtLeastOne {
        classes.push(likeliest_beside(own[0], probabilities));
    }
    (least, classes)
}
