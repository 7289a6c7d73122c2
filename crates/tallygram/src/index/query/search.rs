//! How often and where phrases occur.

use std::ops::Range;

use serde::Serialize;

use super::batch::Searches;
use crate::index::layout::{Position, ROW_END, Shards};
use crate::index::model::Index;
use crate::index::options::SearchOptions;
use crate::index::phrases::{Phrases, push_anchored};
use crate::input::{Dataset, Role, RowRequest, Rows};
use crate::text::ABSENT;
use crate::{JobContext, Result};

/// What a search found. It is serialised as `tallygram search --json` prints it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Found {
    /// How often the phrase occurs. Occurrences may overlap.
    pub count: u64,
    /// The earliest of them, in the order of the corpus.
    pub matches: Vec<Match>,
}

/// One occurrence of a phrase. Its text is put together from tokens, so it is as the tokeniser left it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Match {
    /// The file, as it was named when the index was built.
    pub file: String,
    /// The row of data in that file, from 1.
    pub row: u64,
    /// What comes before it in the row.
    pub before: String,
    /// The phrase itself. It is serialised as `match`.
    #[serde(rename = "match")]
    pub matched: String,
    /// What comes after it in the row.
    pub after: String,
}

impl Index {
    /// How often and where `phrase` occurs. With `<s>` before it, it must start a row, and with
    /// `</s>` after it, end one. A phrase without tokens occurs nowhere.
    pub fn search(&self, phrase: &str, options: SearchOptions) -> Found {
        Searcher::new(self, options).search(&[phrase]).remove(0)
    }

    /// The count that [`search`](Self::search) gives.
    pub fn count(&self, phrase: &str) -> u64 {
        let options = SearchOptions { top: 0, context: 0 };
        self.search(phrase, options).count
    }

    /// Searches for each of `phrases` on all threads, which is several times faster than one by
    /// one, and hands what is found to `consume` in order, a block at a time.
    pub fn search_texts(
        &self,
        phrases: &[impl AsRef<str> + Sync],
        options: SearchOptions,
        mut consume: impl FnMut(&[Found]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        job.watching(self.mapped_files()).texts_in_order(
            phrases,
            || Searcher::new(self, options),
            |searcher, phrases| searcher.search(phrases),
            |found| consume(&found),
        )
    }

    /// [`search_texts`](Self::search_texts) for the rows of `dataset`, each of which is a phrase.
    pub fn search_rows(
        &self,
        dataset: &Dataset,
        options: SearchOptions,
        mut consume: impl FnMut(&[Found]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        let job = &*job.watching(self.mapped_files());
        let request = RowRequest {
            answers_each_row: true,
            ..RowRequest::new(&[Role::Text], None)
        };
        let start = |_| Searcher::new(self, options);
        let search = |searcher: &mut Searcher<'_>, rows: &Rows| {
            Ok(searcher.search(&rows.texts().collect::<Vec<_>>()))
        };
        job.run(|| dataset.read(job, request, start, search, |found| consume(&found)))?;
        Ok(())
    }
}

/// An index with one thread's buffers.
struct Searcher<'a> {
    index: &'a Index,
    shards: Shards<'a>,
    options: SearchOptions,
    phrases: Phrases,
    searches: Searches,
}

impl<'a> Searcher<'a> {
    fn new(index: &'a Index, options: SearchOptions) -> Self {
        Self {
            index,
            shards: index.shards(),
            options,
            phrases: Phrases::default(),
            searches: Searches::default(),
        }
    }

    fn search(&mut self, texts: &[impl AsRef<str>]) -> Vec<Found> {
        let tokenizer = self.index.tokenizer();
        self.phrases
            .tokenize(texts.iter().map(AsRef::as_ref), tokenizer);
        self.phrases.look_up(self.index.vocabulary());

        // Only a phrase of known words is searched for. `askers` has the index of each one's text.
        let mut all_words = Vec::with_capacity(self.phrases.words().len());
        let mut spans = Vec::with_capacity(texts.len());
        let mut askers = Vec::with_capacity(texts.len());
        for (asker, span) in self.phrases.spans().enumerate() {
            let words = &self.phrases.words()[span];
            if !words.is_empty() && !words.contains(&ABSENT) {
                let start = all_words.len();
                push_anchored(texts[asker].as_ref(), words, &mut all_words);
                spans.push(start..all_words.len());
                askers.push(asker);
            }
        }
        let phrases: Vec<&[u32]> = spans.into_iter().map(|span| &all_words[span]).collect();

        let mut results = vec![Found::default(); texts.len()];
        for shard in &self.shards.all {
            self.searches.ranks(shard, &phrases, |phrase, ranks| {
                let found = &mut results[askers[phrase]];
                found.count += ranks.len() as u64;
                let wanted = self.options.top - found.matches.len();
                if wanted == 0 || ranks.is_empty() {
                    return;
                }
                for offset in shard.least_positions(ranks, wanted) {
                    let position = Position { shard, offset };
                    let context = self.options.context;
                    let shown = self.index.match_at(position, phrases[phrase], context);
                    found.matches.push(shown);
                }
            });
        }
        results
    }
}

impl Index {
    /// The occurrence of `phrase` at `position`, with up to `context` tokens on each side.
    fn match_at(&self, position: Position<'_>, phrase: &[u32], context: usize) -> Match {
        let shard = position.shard;
        // The bounds of the row that a phrase is tied to are not shown.
        let start = position.offset + usize::from(phrase.first() == Some(&ROW_END));
        let end = position.offset + phrase.len() - usize::from(phrase.last() == Some(&ROW_END));
        let is_word = |offset: &usize| shard.tokens.get(*offset) != ROW_END;
        let before = (0..start).rev().take(context).take_while(is_word).count();
        let after = (end..shard.len).take(context).take_while(is_word).count();

        let vocabulary = self.vocabulary();
        let text = |offsets: Range<usize>| {
            let words = offsets.map(|offset| vocabulary.word(shard.tokens.get(offset)).to_owned());
            self.tokenizer().join(words.collect())
        };
        let (file, row) = self.locate(Position {
            shard,
            offset: start,
        });
        Match {
            file,
            row,
            before: text(start - before..start),
            matched: text(start..end),
            after: text(end..end + after),
        }
    }
}
