//! What each method takes from a count, estimated from how many n-grams have each count.

/// How many n-grams of one order have the count 0 (not used), 1, 2 and so on to 6, and more.
pub(crate) type CountsOfCounts = [u64; 8];

/// What is subtracted from a count of 0, 1, 2, and 3 or more.
pub(crate) type Subtracted = [f64; 4];

pub(crate) const KNESER_NEY_FALLBACK: Subtracted = [0.0, 0.5, 1.0, 1.5];
pub(crate) const ABSOLUTE_FALLBACK: Subtracted = [0.0, 0.75, 0.75, 0.75];

/// The largest count that Katz discounts.
pub(crate) const KATZ_LIMIT: usize = 5;

fn ney(t: &CountsOfCounts) -> f64 {
    t[1] as f64 / (t[1] + 2 * t[2]) as f64
}

/// Equation 26 of Chen and Goodman (1998), unless the counts are too few or too regular for it.
pub(crate) fn kneser_ney(t: &CountsOfCounts) -> Option<Subtracted> {
    let discount = |k: usize| k as f64 - (k + 1) as f64 * ney(t) * t[k + 1] as f64 / t[k] as f64;
    // A discount of zero could leave a context nothing for unseen words.
    let usable = (1..=3).all(|k| t[k] > 0 && discount(k) > 1e-6 && discount(k) <= k as f64);
    usable.then(|| [0.0, discount(1), discount(2), discount(3)])
}

/// One discount for all counts (Ney, Essen and Kneser, 1994).
pub(crate) fn absolute(t: &CountsOfCounts) -> Option<Subtracted> {
    (t[1] > 0 && t[2] > 0).then(|| [0.0, ney(t), ney(t), ney(t)])
}

/// What Good-Turing (as in Katz, 1987) subtracts from each count up to [`KATZ_LIMIT`], and 0 for
/// the higher ones.
pub(crate) fn good_turing(t: &CountsOfCounts) -> Option<[f64; KATZ_LIMIT + 2]> {
    let t = t.map(|count| count as f64);
    let above = (KATZ_LIMIT + 1) as f64 * t[KATZ_LIMIT + 1] / t[1];
    let ratio = |c: usize| match c {
        1..=KATZ_LIMIT => ((c + 1) as f64 * t[c + 1] / (c as f64 * t[c]) - above) / (1.0 - above),
        _ => 1.0,
    };
    let usable = (1..=KATZ_LIMIT).all(|c| ratio(c) > 0.0 && ratio(c) <= 1.0);
    usable.then(|| std::array::from_fn(|c| c as f64 * (1.0 - ratio(c))))
}
