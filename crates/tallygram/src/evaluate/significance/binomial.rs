//! The lower tail of the binomial distribution.

/// The probability of at most `events` in so many `trials`, each with this `chance`, which lies
/// strictly between 0 and 1. `events` must be no more than the expected number.
pub(super) fn lower_tail(events: u64, trials: u64, chance: f64) -> f64 {
    let ln_factorial = |number: u64| libm::lgamma(number as f64 + 1.0);
    let ln_choices = ln_factorial(trials) - ln_factorial(events) - ln_factorial(trials - events);
    let ln_last_term =
        ln_choices + events as f64 * chance.ln() + (trials - events) as f64 * (-chance).ln_1p();

    // Below the expected number the terms fall ever faster, so only about √trials of them count.
    // They are taken relative to the last, which itself may be too small for a float.
    let odds_against = (1.0 - chance) / chance;
    let mut term = 1.0;
    let mut sum = 1.0;
    for count in (1..=events).rev() {
        term *= odds_against * count as f64 / (trials - count + 1) as f64;
        sum += term;
        if term < sum * f64::EPSILON {
            break;
        }
    }
    (ln_last_term + sum.ln()).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_tails_are_the_sums_of_their_terms() {
        let cases = [
            (lower_tail(0, 59, 0.05), 0.95f64.powi(59)),
            (lower_tail(2, 10, 0.5), (1.0 + 10.0 + 45.0) / 1024.0),
            (lower_tail(1, 4, 0.25), (81.0 + 4.0 * 27.0) / 256.0),
            // By symmetry.
            (lower_tail(50_000, 100_001, 0.5), 0.5),
        ];
        for (found, expected) in cases {
            assert!(
                (found / expected - 1.0).abs() < 1e-9,
                "{found} is not {expected}"
            );
        }
    }
}
