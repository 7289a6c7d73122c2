//! Naive Bayes as a linear model over the counts.

use super::counts::Counts;
use super::weights::Weights;

/// `rows` is how many rows each label has, of `all_rows`.
///
/// With one label to a text, a class's score is ln P(c) + Σ ln P(w|c). With any number, it is that
/// less the same for all other rows: the log odds of a binary classifier. Either way a word's
/// weight is split so that only the part for the classes that saw it needs a cell.
pub(super) fn multinomial(counts: &Counts, rows: &[u64], all_rows: u64, alpha: f64, binary: bool) -> Weights {
    let totals = &*counts.totals;
    let mut tokens = vec![0.0; rows.len()];
    counts.cells.iter().for_each(|cell| tokens[cell.label as usize] += cell.count as f64);
    let all_tokens: f64 = totals.iter().map(|&total| total as f64).sum();
    let smoothing = alpha * totals.len().max(1) as f64;
    // ln((count + α) / α), from a table for the small counts that nearly all are.
    let small: Vec<f64> = (0..256).map(|count| (f64::from(count) / alpha).ln_1p()).collect();
    let lift =
        |count: u64| small.get(count as usize).copied().unwrap_or_else(|| (count as f64 / alpha).ln_1p());
    let rest = |value: f64| if binary { value } else { 0.0 };

    let bias =
        rows.iter().map(|&rows| (rows as f64).ln() - rest((all_rows.saturating_sub(rows) as f64).ln()));
    let per_token = tokens
        .iter()
        .map(|&tokens| rest(((all_tokens - tokens).max(0.0) + smoothing).ln()) - (tokens + smoothing).ln());
    let cells = counts.cells.iter().map(|cell| {
        let total = totals[cell.feature as usize];
        let others = if binary { lift(total) - lift(total - cell.count) } else { 0.0 };
        (cell.feature, cell.label, lift(cell.count) + others)
    });
    let shared = totals.iter().filter(|_| binary).map(|&total| -lift(total));
    Weights::new(bias.collect(), per_token.collect(), shared.collect(), totals.len(), cells)
}
