//! What to count, and how to rank it.

use std::ops::RangeInclusive;

use crate::lm::{MAX_ORDER, default_tokenizer};
use crate::named::named_enum;
use crate::{Error, Result, Setting, Tokenizer};

named_enum! {
    /// How strongly two words go together.
    pub enum Rank ("ranking") {
        /// Pointwise mutual information, in bits. It favours rare pairs, so it needs a
        /// [`min_count`](CountOptions::min_count).
        Pmi = "pmi",
        /// The log-likelihood ratio G² (Dunning, 1993).
        Llr = "llr",
    }
}

/// Settings for [`count`](super::count()).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CountOptions {
    /// The lengths of the n-grams, from 1 to [`MAX_ORDER`]. The default is 1, or 2 with a `rank`.
    pub orders: Option<RangeInclusive<usize>>,
    /// List only the n-grams that occur at least so often. The others still bear on the scores.
    pub min_count: u64,
    /// List only the first so many, of each group if there are groups.
    pub top: Option<usize>,
    /// Whether each line starts with `<s>` and ends with `</s>`, as it does by default. Collocations
    /// are of words alone.
    pub boundaries: bool,
    /// List pairs of words by this score.
    pub rank: Option<Rank>,
    /// The column of each row's group. Each group's n-grams are listed by how far they set it apart
    /// from the others: the z-score of the log-odds ratio (Monroe, Colaresi and Quinn, 2008).
    pub by: Option<String>,
    /// The column that says how many times each row counts, in whole numbers.
    pub weight: Option<String>,
    /// The default splits at white space and keeps capitals.
    pub tokenizer: Tokenizer,
}

impl Default for CountOptions {
    fn default() -> Self {
        Self {
            orders: None,
            min_count: 1,
            top: None,
            boundaries: true,
            rank: None,
            by: None,
            weight: None,
            tokenizer: default_tokenizer(),
        }
    }
}

impl CountOptions {
    /// The orders to count, unless the settings contradict each other.
    pub(super) fn checked_orders(&self) -> Result<RangeInclusive<usize>> {
        let default_order = if self.rank.is_some() { 2 } else { 1 };
        let orders = self.orders.clone().unwrap_or(default_order..=default_order);
        let problem = if orders.is_empty() || *orders.start() == 0 || *orders.end() > MAX_ORDER {
            format!(
                "the orders must rise, and be from 1 to {MAX_ORDER}, not {}-{}",
                orders.start(),
                orders.end()
            )
        } else if self.rank.is_some() && self.by.is_some() {
            let [rank, by] = [Setting::Rank, Setting::By];
            format!("{rank} and {by} each give a score of their own; choose one")
        } else if self.rank.is_some() && orders != (2..=2) {
            format!(
                "collocations are pairs of words; pass {} 2",
                Setting::Orders
            )
        } else {
            return Ok(orders);
        };
        Err(Error::Setting(problem))
    }
}
