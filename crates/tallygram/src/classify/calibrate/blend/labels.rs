//! The true labels of held-out rows, and how well scores agree with them.

/// The search for a cut-off tries choosing up to so many labels for each true one. Beyond that the
/// precision is too low for the best F1, and most scores need not be sorted.
const MOST_CHOSEN_PER_TRUTH: usize = 4;

/// The score of a label that is chosen whatever the cut-off.
const FORCED: f32 = f32::MAX;

/// A row's labels, and how much the row counts.
#[derive(Clone, Copy)]
pub(crate) struct WeightedLabels<'a> {
    pub labels: &'a [u32],
    pub weight: f32,
}

pub(crate) struct HeldOutLabels<'a> {
    pub classes: usize,
    /// Whether each class has a sigmoid of its own, and not a part of one softmax.
    pub is_multi_label: bool,
    pub rows: Vec<WeightedLabels<'a>>,
}

/// The score above which labels are chosen, and the micro-F1 that this gives.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cutoff {
    pub score: f32,
    pub f1: f64,
}

/// One label that one row might be given.
struct Decision {
    score: f32,
    is_true: bool,
}

impl HeldOutLabels<'_> {
    /// The weight of the rows whose best score is a true label's.
    pub fn weight_right(&self, scores: &[f32]) -> f64 {
        let mut right = 0.0;
        for (row, scores) in self.rows.iter().zip(scores.chunks(self.classes)) {
            if row.labels.contains(&best_label(scores)) {
                right += f64::from(row.weight);
            }
        }
        right
    }

    /// The one cut-off for all labels that gives the highest micro-F1. With `at_least_one`, each
    /// row's best label is chosen whatever its score.
    pub fn best_cutoff(&self, scores: &[f32], at_least_one: bool) -> Cutoff {
        let mut decisions = self.decisions(scores, at_least_one);
        let truths = decisions.iter().filter(|decision| decision.is_true).count();
        keep_highest(
            &mut decisions,
            MOST_CHOSEN_PER_TRUTH * truths + self.rows.len(),
        );

        let mut best = Cutoff::default();
        let mut right = 0;
        for chosen in 1..decisions.len() {
            let last_chosen = &decisions[chosen - 1];
            let first_refused = &decisions[chosen];
            right += usize::from(last_chosen.is_true);
            let f1 = 2.0 * right as f64 / (chosen + truths) as f64;
            // No cut-off can part equal scores.
            if f1 > best.f1 && last_chosen.score > first_refused.score {
                let score = score_between(first_refused.score, last_chosen.score);
                best = Cutoff { score, f1 };
            }
        }
        best
    }

    fn decisions(&self, scores: &[f32], at_least_one: bool) -> Vec<Decision> {
        let mut decisions = Vec::with_capacity(scores.len());
        for (row, scores) in self.rows.iter().zip(scores.chunks(self.classes)) {
            let forced = at_least_one.then(|| best_label(scores));
            for (label, &score) in (0..).zip(scores) {
                decisions.push(Decision {
                    score: if forced == Some(label) { FORCED } else { score },
                    is_true: row.labels.contains(&label),
                });
            }
        }
        decisions
    }
}

/// Keeps the `most` decisions with the highest scores, the highest first.
fn keep_highest(decisions: &mut Vec<Decision>, most: usize) {
    let falling = |a: &Decision, b: &Decision| b.score.total_cmp(&a.score);
    if most < decisions.len() {
        decisions.select_nth_unstable_by(most, falling);
        decisions.truncate(most);
    }
    decisions.sort_unstable_by(falling);
}

fn score_between(refused: f32, chosen: f32) -> f32 {
    if chosen == FORCED {
        // That is no real score, so even odds stand in for it.
        refused.midpoint(refused.max(0.0))
    } else {
        refused.midpoint(chosen)
    }
}

/// The first label with the highest score.
fn best_label(scores: &[f32]) -> u32 {
    let mut best_label = 0;
    let mut best_score = f32::MIN;
    for (label, &score) in (0..).zip(scores) {
        if score > best_score {
            best_label = label;
            best_score = score;
        }
    }
    best_label
}
