//! Settings for building an index, and for asking it.

use super::layout::MOST_SHARD_TOKENS;
use crate::lm::default_tokenizer;
use crate::text::Tokenizer;
use crate::{Error, Result, Setting};

/// Settings for [`Index::build`](super::Index::build).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IndexOptions {
    /// How text is prepared. By default it is split at white space and keeps its capitals.
    pub tokenizer: Tokenizer,
    /// The corpus is cut into the fewest equal shards of about this many tokens at most, counting
    /// one for each row's end; by default 2²⁵. Sorting a shard takes 12 bytes a token, and a search
    /// looks in every shard. No answer depends on it.
    pub shard_tokens: usize,
}

impl Default for IndexOptions {
    fn default() -> Self {
        Self {
            tokenizer: default_tokenizer(),
            shard_tokens: 1 << 25,
        }
    }
}

impl IndexOptions {
    pub(super) fn check(&self) -> Result<()> {
        if self.tokenizer.splits_sentences() {
            return Err(Error::Setting(format!(
                "an index keeps each row whole; index the sentences that `prepare {}` writes",
                Setting::SplitSentences
            )));
        }
        if (1..=MOST_SHARD_TOKENS).contains(&self.shard_tokens) {
            return Ok(());
        }
        Err(Error::Setting(format!(
            "{} must be from 1 to {MOST_SHARD_TOKENS}",
            Setting::ShardTokens
        )))
    }
}

/// Settings for [`Index::search`](super::Index::search).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct SearchOptions {
    /// How many places to give, from the corpus's start; by default 10. With 0 it only counts.
    pub top: usize,
    /// The most tokens to give on each side of a match; by default 8.
    pub context: usize,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            top: 10,
            context: 8,
        }
    }
}

/// Settings for using an index as a language model.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ChainOptions {
    /// With an order of N, a history has at most N - 1 tokens. By default it has no bound.
    pub order: Option<usize>,
    /// Whether a text is taken to start a row, and in an explanation to end it, as by default.
    pub boundaries: bool,
}

impl Default for ChainOptions {
    fn default() -> Self {
        Self {
            order: None,
            boundaries: true,
        }
    }
}

impl ChainOptions {
    /// The most tokens that a history may have.
    pub(super) fn longest_history(self) -> Result<usize> {
        let order = self.order.unwrap_or(usize::MAX);
        check_order(order)?;
        Ok(order - 1)
    }
}

/// Settings for [`Index::overlap`](super::Index::overlap).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OverlapOptions {
    /// How many tokens a shared run needs to count as covered; by default 8.
    pub order: usize,
}

impl Default for OverlapOptions {
    fn default() -> Self {
        Self { order: 8 }
    }
}

impl OverlapOptions {
    pub(crate) fn check(self) -> Result<()> {
        check_order(self.order)
    }
}

fn check_order(order: usize) -> Result<()> {
    if order == 0 {
        let problem = format!("{} must be at least 1", Setting::Order);
        return Err(Error::Setting(problem));
    }
    Ok(())
}
