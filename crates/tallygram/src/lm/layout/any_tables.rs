//! The tables of any model, native or KenLM's.
//!
//! This is the one place that says which way a model's trie runs. Each query is written once for
//! [`Tables`] and once for [`ReversedTables`], as methods of the same name, and [`with_tables`] picks one.

use super::kenlm::{ProbingLevel, ReversedTables, TrieLevel};
use super::tables::{Conditional, Tables};

#[derive(Clone, Debug)]
pub(crate) enum AnyTables<'a> {
    Native(Tables<'a>),
    Probing(ReversedTables<ProbingLevel<'a>>),
    Trie(ReversedTables<TrieLevel<'a>>),
}

/// Evaluates `$body` with `$tables` as the tables of their own type.
macro_rules! with_tables {
    ($any:expr, $tables:ident => $body:expr) => {
        match $any {
            $crate::lm::layout::any_tables::AnyTables::Native($tables) => $body,
            $crate::lm::layout::any_tables::AnyTables::Probing($tables) => $body,
            $crate::lm::layout::any_tables::AnyTables::Trie($tables) => $body,
        }
    };
}

pub(crate) use with_tables;

impl AnyTables<'_> {
    /// As [`Tables::words`].
    pub fn words(&self) -> usize {
        with_tables!(self, tables => tables.words())
    }

    /// As [`Tables::lists`].
    pub fn lists(&self, word: u32) -> bool {
        with_tables!(self, tables => tables.lists(word))
    }

    /// As [`Tables::conditional`].
    pub fn conditional(&self, words: &[u32]) -> Conditional {
        with_tables!(self, tables => tables.conditional(words))
    }
}
