//! How strongly two words go together, and how far an n-gram sets a group apart.

use super::options::Rank;
use crate::count::{Listing, Tally};
use crate::{JobContext, Result};

/// A score, with the sums over all n-grams that it needs.
pub(super) enum Scoring {
    None,
    Collocations(Rank, PairMargins),
    Groups(GroupSizes),
}

impl Scoring {
    /// 0 if there is none.
    #[inline]
    pub fn score(&self, tally: Tally, listing: &Listing) -> f64 {
        match self {
            Self::None => 0.0,
            Self::Collocations(Rank::Pmi, margins) => margins.table(tally, listing).pmi(),
            Self::Collocations(Rank::Llr, margins) => margins.table(tally, listing).llr(),
            Self::Groups(sizes) => sizes.log_odds_z_score(tally),
        }
    }
}

/// How many pairs start with each word, and how many end with it. The words' own counts will not
/// do: with those of `ha ha ha ha`, a cell of the table would be negative.
pub(super) struct PairMargins {
    as_first: Vec<u64>,
    as_second: Vec<u64>,
    pairs: u64,
}

impl PairMargins {
    /// `listing` has only pairs.
    pub fn of(listing: &Listing, job: &JobContext) -> Result<Self> {
        let mut margins = Self {
            as_first: vec![0; listing.vocabulary_size()],
            as_second: vec![0; listing.vocabulary_size()],
            pairs: 0,
        };
        listing.for_each(job, |pair| {
            margins.as_first[listing.word(pair.position, 0) as usize] += pair.count;
            margins.as_second[listing.word(pair.position, 1) as usize] += pair.count;
            margins.pairs += pair.count;
        })?;
        Ok(margins)
    }

    fn table(&self, pair: Tally, listing: &Listing) -> PairTable {
        PairTable {
            both: pair.count,
            first: self.as_first[listing.word(pair.position, 0) as usize],
            second: self.as_second[listing.word(pair.position, 1) as usize],
            all: self.pairs,
        }
    }
}

/// How many pairs have both of two words, the first in its place, and the second in its place.
struct PairTable {
    both: u64,
    first: u64,
    second: u64,
    all: u64,
}

impl PairTable {
    /// A cell's count over what it would be if the words were independent, given the sums of its row and column.
    fn observed_over_expected(&self, observed: u64, row: u64, column: u64) -> f64 {
        (observed as f64 * self.all as f64) / (row as f64 * column as f64)
    }

    fn pmi(&self) -> f64 {
        self.observed_over_expected(self.both, self.first, self.second)
            .log2()
    }

    /// G² = 2 Σ O ln(O / E), over the four cells.
    fn llr(&self) -> f64 {
        let term = |observed: u64, row, column| match observed {
            0 => 0.0,
            _ => observed as f64 * self.observed_over_expected(observed, row, column).ln(),
        };
        let not_first = self.all - self.first;
        let not_second = self.all - self.second;
        let only_first = term(self.first - self.both, self.first, not_second);
        let only_second = term(self.second - self.both, not_first, self.second);
        let neither = term(not_first - (self.second - self.both), not_first, not_second);
        // In this grouping, tables that mirror each other get the very same score.
        let sum = term(self.both, self.first, self.second) + neither + (only_first + only_second);
        2.0 * sum.max(0.0)
    }
}

/// How many n-grams of each order there are, with their repeats.
pub(super) struct GroupSizes {
    /// By order from 1, and then by group.
    in_group: Vec<Vec<u64>>,
    in_all_groups: Vec<u64>,
}

impl GroupSizes {
    pub fn of(listing: &Listing, order: usize, groups: usize, job: &JobContext) -> Result<Self> {
        let mut sizes = Self {
            in_group: vec![vec![0; groups]; order],
            in_all_groups: vec![0; order],
        };
        listing.for_each(job, |tally| {
            sizes.in_group[tally.len - 1][tally.group as usize] += tally.count;
            sizes.in_all_groups[tally.len - 1] += tally.count;
        })?;
        Ok(sizes)
    }

    /// Monroe, Colaresi and Quinn's z-score for a group against the rest, with the counts of all
    /// groups together as the prior.
    fn log_odds_z_score(&self, tally: Tally) -> f64 {
        let prior = tally.count_in_all_groups as f64;
        let prior_size = self.in_all_groups[tally.len - 1] as f64;
        if prior == prior_size {
            // There is no other n-gram for it to have odds against.
            return 0.0;
        }
        let size = self.in_group[tally.len - 1][tally.group as usize] as f64;
        let own = tally.count as f64 + prior;
        let rest = (prior - tally.count as f64) + prior;
        let own_odds = own / (size + prior_size - own);
        let rest_odds = rest / ((prior_size - size) + prior_size - rest);
        (own_odds / rest_odds).ln() / (1.0 / own + 1.0 / rest).sqrt()
    }
}
