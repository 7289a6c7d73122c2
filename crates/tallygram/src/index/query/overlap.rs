//! How much of a text is in the corpus.

use std::ops::Range;

use serde::Serialize;

use super::batch::Searches;
use super::longest::longer_run;
use crate::index::layout::Shards;
use crate::index::model::Index;
use crate::index::options::OverlapOptions;
use crate::index::phrases::Phrases;
use crate::input::{Dataset, Role, RowRequest, Rows};
use crate::text::ABSENT;
use crate::{JobContext, Result};

/// What a text shares with the corpus. It is serialised as `tallygram overlap --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Overlap {
    /// How many tokens the text has.
    pub tokens: u64,
    /// How many its longest run has that occurs in the corpus, whatever the order.
    pub longest_match: u64,
    /// The share of its tokens that lie in a run which occurs, and is at least as long as the order.
    pub covered: f64,
    /// The file in which that longest run first occurs, unless no token does. Of several equally
    /// long runs, the text's first counts.
    pub match_file: Option<String>,
    /// The row of data in that file, from 1.
    pub match_row: Option<u64>,
}

impl Index {
    /// How much of `text` is in the corpus.
    ///
    /// ```
    /// use tallygram::JobContext;
    /// use tallygram::index::{Index, IndexOptions, OverlapOptions};
    /// use tallygram::input::Dataset;
    ///
    /// let text = Dataset::from_texts(["red fox runs", "old hen sits"]);
    /// let index = Index::build(&text, &IndexOptions::default(), &JobContext::new())?;
    /// let mut options = OverlapOptions::default();
    /// options.order = 2;
    /// let overlap = index.overlap("an old hen sits", options)?;
    /// assert_eq!((overlap.longest_match, overlap.covered, overlap.match_row), (3, 0.75, Some(2)));
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn overlap(&self, text: &str, options: OverlapOptions) -> Result<Overlap> {
        options.check()?;
        let mut meter = OverlapMeter::new(self, options);
        Ok(meter.measure([text].into_iter()).remove(0))
    }

    /// Measures every row of `dataset` on all threads, and hands the results to `consume` in order,
    /// a block at a time.
    pub fn overlap_rows(
        &self,
        dataset: &Dataset,
        options: OverlapOptions,
        mut consume: impl FnMut(&[Overlap]) -> Result<()> + Send,
        job: &JobContext,
    ) -> Result<()> {
        options.check()?;
        let job = &*job.watching(self.mapped_files());
        let request = RowRequest {
            answers_each_row: true,
            ..RowRequest::new(&[Role::Text], None)
        };
        let start = |_| OverlapMeter::new(self, options);
        let measure = |meter: &mut OverlapMeter<'_>, rows: &Rows| Ok(meter.measure(rows.texts()));
        job.run(|| dataset.read(job, request, start, measure, |block| consume(&block)))?;
        Ok(())
    }
}

/// An index with one thread's buffers.
pub(crate) struct OverlapMeter<'a> {
    index: &'a Index,
    shards: Shards<'a>,
    order: usize,
    phrases: Phrases,
    searches: Searches,
}

impl<'a> OverlapMeter<'a> {
    /// The options have been checked.
    pub fn new(index: &'a Index, options: OverlapOptions) -> Self {
        Self {
            index,
            shards: index.shards(),
            order: options.order,
            phrases: Phrases::default(),
            searches: Searches::default(),
        }
    }

    pub fn measure<'t>(&mut self, texts: impl Iterator<Item = &'t str>) -> Vec<Overlap> {
        self.phrases.tokenize(texts, self.index.tokenizer());
        self.phrases.look_up(self.index.vocabulary());
        let matched = self.match_lengths();
        let words = self.phrases.words();
        let spans = self.phrases.spans();
        let overlaps = spans.map(|span| self.overlap(&words[span.clone()], &matched[span]));
        overlaps.collect()
    }

    /// For each token, how long a run from it on occurs, up to the order.
    fn match_lengths(&mut self) -> Vec<usize> {
        let words = self.phrases.words();
        let mut ngrams = Vec::with_capacity(words.len());
        let mut starts = Vec::with_capacity(words.len());
        for span in self.phrases.spans() {
            // An n-gram stops short at the end of its text, and at a word that the corpus lacks.
            let mut known_end = span.end;
            for start in span.rev() {
                if words[start] == ABSENT {
                    known_end = start;
                } else {
                    ngrams.push(&words[start..known_end.min(start.saturating_add(self.order))]);
                    starts.push(start);
                }
            }
        }
        let mut lengths = vec![0; words.len()];
        for shard in &self.shards.all {
            self.searches
                .longest_prefixes(shard, &ngrams, |ngram, len| {
                    let longest = &mut lengths[starts[ngram]];
                    *longest = len.max(*longest);
                });
        }
        lengths
    }

    /// That of one text, given its [`match_lengths`](Self::match_lengths).
    fn overlap(&self, words: &[u32], matched: &[usize]) -> Overlap {
        let mut longest = 0..0;
        let mut covered_tokens = 0;
        let mut covered_end = 0;
        let mut start = 0;
        // A run that is longer than the order lies where n-grams that occur follow one another.
        for alike in matched.chunk_by(|a, b| a == b) {
            if alike[0] > longest.len() {
                longest = start..start + alike[0];
            }
            if alike[0] == self.order {
                let end = start + alike.len() - 1 + self.order;
                covered_tokens += end - start.max(covered_end);
                covered_end = end;
                if let Some(run) = longer_run(&self.shards, &words[start..end], longest.len()) {
                    longest = start + run.start..start + run.end;
                }
            }
            start += alike.len();
        }
        let (match_file, match_row) = self.first_place(words, longest.clone()).unzip();
        Overlap {
            tokens: words.len() as u64,
            longest_match: longest.len() as u64,
            covered: covered_tokens as f64 / words.len().max(1) as f64,
            match_file,
            match_row,
        }
    }

    fn first_place(&self, words: &[u32], run: Range<usize>) -> Option<(String, u64)> {
        if run.is_empty() {
            return None;
        }
        let occurrences = self.shards.occurrences(&words[run]);
        let first = self.shards.earliest(&occurrences, 1).pop()?;
        Some(self.index.locate(first))
    }
}
