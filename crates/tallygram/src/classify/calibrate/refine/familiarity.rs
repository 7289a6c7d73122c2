//! How much of a text a model knows.
//!
//! A text is normalised by its known features alone, so a few stray character n-grams in a foreign
//! text weigh as much as a whole familiar one. Its scores are therefore shrunk in proportion, once it
//! is less familiar than nearly all held-out rows. That leaves the order of the labels as it is.

/// So much of the held-out rows is less familiar than the least familiarity that is not shrunk.
const SHRUNK_SHARE: f64 = 0.02;

/// A text's distinct words.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct WordCounts {
    pub all: u32,
    pub known: u32,
}

impl WordCounts {
    pub fn unknown_share(self) -> f64 {
        f64::from(self.all - self.known) / f64::from(self.all.max(1))
    }

    /// The share that is known, with one known word added, so that a single slip is no foreign text.
    fn familiarity(self) -> f64 {
        f64::from(self.known + 1) / f64::from(self.all + 1)
    }
}

/// `None` if no row has a known word, as in a model whose features are not words.
pub(super) fn least_familiarity(held_out: &[WordCounts]) -> Option<f64> {
    if held_out.iter().all(|words| words.known == 0) {
        return None;
    }
    let mut familiarities: Vec<f64> = held_out.iter().map(|words| words.familiarity()).collect();
    let rank = (SHRUNK_SHARE * held_out.len() as f64) as usize;
    let (_, &mut least, _) = familiarities.select_nth_unstable_by(rank, f64::total_cmp);
    Some(least)
}

pub(super) fn shrink(scores: &mut [f64], words: WordCounts, least_familiarity: f64) {
    let factor = words.familiarity() / least_familiarity;
    if factor < 1.0 {
        for score in scores {
            *score *= factor;
        }
    }
}
