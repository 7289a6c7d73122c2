//! The numbers by which one candidate is chosen over another.

/// Stands for the logarithm of zero, which a weight of 0 could not cancel. Among candidates that are
/// all impossible, the other terms then still decide.
pub(super) const LN_IMPOSSIBLE: f64 = -1e9;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Candidate {
    /// Its own, from the input.
    pub score: f64,
    pub ln_probability: f64,
    pub words: f64,
    /// Its word errors, if its group has a truth.
    pub errors: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Weights {
    pub lm_weight: f64,
    pub word_bonus: f64,
}

impl Weights {
    /// What they add to the candidate's own score.
    pub fn addition(self, candidate: &Candidate) -> f64 {
        self.lm_weight * candidate.ln_probability + self.word_bonus * candidate.words
    }

    pub fn total(self, candidate: &Candidate) -> f64 {
        candidate.score + self.addition(candidate)
    }

    /// The index of the best in a group, which is never empty. Of equals, it is the first.
    pub fn best(self, group: &[Candidate]) -> usize {
        let mut best = 0;
        for (index, candidate) in group.iter().enumerate() {
            if self.total(candidate) > self.total(&group[best]) {
                best = index;
            }
        }
        best
    }

    /// The errors of every group's best.
    pub fn errors(self, groups: &[&[Candidate]]) -> u64 {
        let of_best = |group: &&[Candidate]| group[self.best(group)].errors;
        groups.iter().map(of_best).sum()
    }
}
