//! The runs of tokens in a benchmark, and how much of another text lies in them.

use std::path::PathBuf;

use hashbrown::HashTable;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::error::counted;
use crate::input::{Dataset, Role, RowRequest, Rows};
use crate::random::scramble;
use crate::similar::run_keys;
use crate::text::{ABSENT, Interner, Sentences, Tokenizer};
use crate::{Error, JobContext, Result};

/// No run crosses a row's end, and any may cross a line's.
#[derive(Debug)]
pub(super) struct BenchmarkRuns {
    /// How many tokens make a run.
    length: usize,
    tokenizer: Tokenizer,
    vocabulary: Interner,
    /// The tokens of all rows that have a run, as numbers.
    words: Vec<u32>,
    /// Where each different run starts in `words`. Runs are compared there, so a match is certain.
    starts: HashTable<usize>,
    /// A hash of all that decides which texts overlap.
    pub fingerprint: u64,
    /// The files that it was read from.
    pub files: Vec<PathBuf>,
}

impl BenchmarkRuns {
    pub fn read(
        benchmark: &Dataset,
        length: usize,
        tokenizer: &Tokenizer,
        job: &JobContext,
    ) -> Result<Self> {
        if length == 0 {
            return Err(Error::Setting(
                "a run that rows may not share needs at least 1 token".into(),
            ));
        }
        let mut runs = Self {
            length,
            tokenizer: tokenizer.clone(),
            vocabulary: Interner::new(&[]),
            words: Vec::new(),
            starts: HashTable::new(),
            fingerprint: xxh3_64_with_seed(tokenizer.flags().as_bytes(), length as u64),
            files: benchmark.files().map(PathBuf::from).collect(),
        };
        let row_lengths = runs.read_words(benchmark, job)?;
        runs.find_runs(&row_lengths, job)?;
        runs.warn_of_short_rows(&benchmark.name(), &row_lengths, job);
        Ok(runs)
    }

    /// Returns how many tokens each row has.
    fn read_words(&mut self, benchmark: &Dataset, job: &JobContext) -> Result<Vec<usize>> {
        let tokenize = |(): &mut (), rows: &Rows| {
            let mut sentences = Sentences::default();
            let mut ends = Vec::new();
            for text in rows.texts() {
                sentences.add(text, &self.tokenizer, false);
                ends.push(sentences.tokens.len());
            }
            Ok((sentences.tokens, ends))
        };
        let mut row_lengths = Vec::new();
        let mut numbers = Vec::new();
        let request = RowRequest::new(&[Role::Text], None);
        benchmark.read(
            job,
            request,
            |_| (),
            tokenize,
            |(tokens, ends)| {
                self.vocabulary.intern_all(&tokens, &mut numbers)?;
                let mut start = 0;
                for end in ends {
                    if end - start >= self.length {
                        self.words.extend_from_slice(&numbers[start..end]);
                    }
                    row_lengths.push(end - start);
                    start = end;
                }
                Ok(())
            },
        )?;

        let numbered = [
            bytemuck::cast_slice(&self.words),
            bytemuck::cast_slice(&row_lengths),
        ];
        for bytes in self.vocabulary.view().iter().chain(numbered) {
            self.fingerprint = xxh3_64_with_seed(bytes, self.fingerprint);
        }
        Ok(row_lengths)
    }

    fn find_runs(&mut self, row_lengths: &[usize], job: &JobContext) -> Result<()> {
        let long_rows = row_lengths.iter().filter(|&&tokens| tokens >= self.length);
        let run_count = long_rows
            .clone()
            .map(|tokens| tokens - self.length + 1)
            .sum();
        self.starts = HashTable::with_capacity(run_count);
        let run_at = |start: usize| &self.words[start..][..self.length];
        let mut row_start = 0;
        for tokens in long_rows {
            job.check_cancelled()?;
            let row = &self.words[row_start..][..*tokens];
            for (start, hash) in (row_start..).zip(run_hashes(row, self.length)) {
                let is_same = |&other: &usize| run_at(other) == run_at(start);
                let rehash = |&other: &usize| run_hashes(run_at(other), self.length).sum();
                self.starts.entry(hash, is_same, rehash).or_insert(start);
            }
            row_start += tokens;
        }
        Ok(())
    }

    fn warn_of_short_rows(&self, name: &str, row_lengths: &[usize], job: &JobContext) {
        let tokens = counted(self.length as u64, "token");
        let is_short = |tokens: &&usize| (1..self.length).contains(*tokens);
        let short_rows = row_lengths.iter().filter(is_short).count();
        if self.words.is_empty() {
            job.warn(format!(
                "{name}: no row has {tokens}, so nothing overlaps it"
            ));
        } else if short_rows > 0 {
            job.warn(format!(
                "{name}: nothing can overlap {} with fewer than {tokens}; a shorter run finds such rows too",
                counted(short_rows as u64, "row")
            ));
        }
    }

    fn has(&self, run: &[u32], hash: u64) -> bool {
        let is_same = |&start: &usize| self.words[start..][..self.length] == *run;
        self.starts.find(hash, is_same).is_some()
    }
}

fn run_hashes(words: &[u32], length: usize) -> impl Iterator<Item = u64> {
    run_keys(words, length).map(scramble)
}

/// One thread's means of looking for a benchmark's runs.
pub(super) struct OverlapScorer<'a> {
    runs: &'a BenchmarkRuns,
    sentences: Sentences,
    words: Vec<u32>,
}

impl<'a> OverlapScorer<'a> {
    pub fn new(runs: &'a BenchmarkRuns) -> Self {
        Self {
            runs,
            sentences: Sentences::default(),
            words: Vec::new(),
        }
    }

    /// The share of the tokens of `text` that lie in a run of the benchmark.
    pub fn covered(&mut self, text: &str) -> f64 {
        let length = self.runs.length;
        self.sentences.clear();
        self.sentences.add(text, &self.runs.tokenizer, false);
        let vocabulary = self.runs.vocabulary.view();
        vocabulary.find_all(&self.sentences.tokens, &mut self.words);

        let mut covered = 0;
        let known_stretches = self.words.split(|&word| word == ABSENT);
        for stretch in known_stretches.filter(|stretch| stretch.len() >= length) {
            let mut covered_to = 0;
            for (start, hash) in run_hashes(stretch, length).enumerate() {
                let end = start + length;
                if self.runs.has(&stretch[start..end], hash) {
                    covered += end - start.max(covered_to);
                    covered_to = end;
                }
            }
        }
        covered as f64 / self.words.len().max(1) as f64
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn scanned(text: &str, benchmark: &[String], length: usize) -> f64 {
        let words: Vec<&str> = text.split_whitespace().collect();
        let mut is_covered = vec![false; words.len()];
        for row in benchmark {
            let row: Vec<&str> = row.split_whitespace().collect();
            for (start, run) in words.windows(length).enumerate() {
                if row.windows(length).any(|other| other == run) {
                    is_covered[start..start + length].fill(true);
                }
            }
        }
        is_covered.iter().filter(|&&is| is).count() as f64 / words.len().max(1) as f64
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_covered_share_is_that_of_a_plain_scan(
            benchmark in prop::collection::vec("([abc][ \n]){0,12}", 0..6),
            texts in prop::collection::vec("([abc][ \n]|[abc] [abcd] ){0,12}", 8),
            length in 1usize..6,
        ) {
            let dataset = Dataset::from_texts(&benchmark);
            let job = JobContext::new();
            let runs = BenchmarkRuns::read(&dataset, length, &Tokenizer::plain(), &job).unwrap();
            let mut scorer = OverlapScorer::new(&runs);
            for text in &texts {
                prop_assert_eq!(scorer.covered(text), scanned(text, &benchmark, length));
            }
        }
    }
}
