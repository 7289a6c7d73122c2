//! Finds the k-th lowest of many scores by radix selection: half of its bits at a time. That only
//! reads the scores in order, which matters because they may be in a file.

/// How many bits of the score each pass finds.
const DIGIT_BITS: u32 = 16;
const DIGIT_VALUES: usize = 1 << DIGIT_BITS;

const SIGN_BIT: u32 = 1 << 31;

/// The last row to be kept, when rows are sorted by their scores and then by their numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct ScoreCutoff {
    pub score: f32,
    row: usize,
}

impl ScoreCutoff {
    /// The cut-off that admits `wanted` of the `scores`, unless that is none of them.
    pub fn find(scores: &[f32], wanted: usize) -> Option<Self> {
        // The digits of the cut-off's key that are known, and how many keys begin with lower ones.
        let mut prefix = 0;
        let mut lower = 0;
        for shift in [DIGIT_BITS, 0] {
            let counts = count_digits(scores, prefix, shift);
            let mut digit = 0;
            while digit < DIGIT_VALUES && lower + counts[digit] < wanted {
                lower += counts[digit];
                digit += 1;
            }
            prefix = (prefix << DIGIT_BITS) | digit as u64;
        }
        let numbered = scores.iter().enumerate();
        let ties = numbered.filter(|&(_, &score)| u64::from(sort_key(score)) == prefix);
        let (row, &score) = ties.take(wanted - lower).last()?;
        Some(Self { score, row })
    }

    pub fn admits(self, score: f32, row: usize) -> bool {
        (sort_key(score), row) <= (sort_key(self.score), self.row)
    }
}

/// Among the keys whose higher digits are `prefix`, how many have each digit at `shift`.
fn count_digits(scores: &[f32], prefix: u64, shift: u32) -> Vec<usize> {
    let mut counts = vec![0; DIGIT_VALUES];
    for &score in scores {
        let digits = u64::from(sort_key(score)) >> shift;
        if digits >> DIGIT_BITS == prefix {
            counts[digits as usize % DIGIT_VALUES] += 1;
        }
    }
    counts
}

/// A whole number that sorts as `score` does. A float's bits are its sign and then its magnitude, so
/// those of negative floats are inverted, and the others are put above them.
fn sort_key(score: f32) -> u32 {
    if score.is_sign_negative() {
        !score.to_bits()
    } else {
        score.to_bits() | SIGN_BIT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lowest_scores_are_admitted_and_ties_in_order() {
        let scores = [0.5, -2.0, f32::INFINITY, 0.5, -1.0, 0.500_001];
        let rows_by_rank = [1, 4, 0, 3, 5, 2];
        assert_eq!(ScoreCutoff::find(&scores, 0), None);
        for wanted in 1..=scores.len() {
            let cutoff = ScoreCutoff::find(&scores, wanted).unwrap();
            for (rank, &row) in rows_by_rank.iter().enumerate() {
                assert_eq!(cutoff.admits(scores[row], row), rank < wanted);
            }
        }
    }
}
