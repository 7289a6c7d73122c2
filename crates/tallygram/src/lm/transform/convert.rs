//! The same n-grams in another layout.

use crate::lm::layout::assemble::Assembly;
use crate::lm::layout::blocks::Node;
use crate::lm::layout::level::Entry;
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::pack::pack_levels;
use crate::lm::memory::run_within_budget;
use crate::lm::model::LanguageModel;
use crate::text::Interner;
use crate::{Error, ErrorKind, JobContext, Monitor, Result};

impl LanguageModel {
    /// The same n-grams in under a third of the room, for shipping. Probabilities and backoffs are
    /// rounded, and scoring is slower.
    pub fn to_compact(&self, monitor: &Monitor) -> Result<Self> {
        self.to_compact_in(&JobContext::of_monitor(monitor))
            .map_err(Error::plain)
    }

    /// [`to_compact`](Self::to_compact) in a job's context.
    pub fn to_compact_in(&self, job: &JobContext) -> Result<Self> {
        run_within_budget(self.vocabulary_size(), job, |job| {
            let model = self.to_native("converted", job)?;
            model.verify()?;
            if model.is_compact() {
                return Ok(model);
            }
            model.with_compact_levels(pack_levels(&model.tables(), job)?)
        })
    }

    /// The model in a layout of our own, which every transformation needs. `purpose`, such as
    /// "pruned", tells the user what cannot be done with a model that has none.
    pub(super) fn to_native(&self, purpose: &str, job: &JobContext) -> Result<Self> {
        let Some(file) = self.kenlm_file() else {
            return Ok(self.clone());
        };
        let Some(trie) = file.trie() else {
            let problem = format!(
                "a KenLM probing file keeps only hashes of its n-grams, so it cannot be {purpose}; use its ARPA file, or a trie"
            );
            return Err(Error::in_file(ErrorKind::Unsupported, self.name(), problem));
        };
        let vocabulary = self.vocabulary()?;
        let unused = file.unused_words()?;
        job.stage("listing", Some(self.ngram_counts().iter().sum()));
        let check_count = |order: usize, listed: usize| {
            if listed as u64 > self.ngram_counts()[order - 1] {
                return Err(self.damaged("its ranges overlap"));
            }
            Ok(())
        };
        let convert = |reversed: Ngrams<Entry>| {
            job.advance(reversed.len());
            without_words(in_reading_order(reversed), unused)
        };
        let mut unigrams = Vec::new();
        trie.list(job, 1, convert, |piece| {
            unigrams.extend(piece.nodes);
            check_count(1, unigrams.len())
        })?;
        let mut assembly = Assembly::new(self.order(), &unigrams, job)?;
        for order in 2..=self.order() {
            let mut next = assembly.next_order();
            let lower = assembly.lower_orders();
            let locate = |reversed| lower.locate_shorter_forms(convert(reversed));
            trie.list(job, order, locate, |located| {
                next.add(located)?;
                check_count(order, next.len())
            })?;
            assembly.add(next)?;
        }
        let built = assembly.finish();

        if unused.is_empty() {
            return self.with_tables(built, vocabulary);
        }
        let used = (0..vocabulary.len() as u32).filter(|word| unused.binary_search(word).is_err());
        let words = Interner::stored(used.map(|word| vocabulary.spelling(word)));
        self.with_tables(built, words.view())
    }
}

/// The n-grams that have none of the sorted `dropped` words, with the gaps in the numbers closed.
fn without_words(ngrams: Ngrams, dropped: &[u32]) -> Ngrams {
    if dropped.is_empty() {
        return ngrams;
    }
    let renumber = |word: &u32| {
        let dropped_before = dropped.binary_search(word).err()?;
        Some(word - dropped_before as u32)
    };
    let mut kept = Ngrams::new(ngrams.order);
    for (words, node) in ngrams.iter() {
        if let Some(words) = words.iter().map(renumber).collect::<Option<Vec<u32>>>() {
            let last = words[words.len() - 1];
            let node = Node::new(last, node.log10_probability, node.log10_backoff);
            kept.push(&words, node);
        }
    }
    kept
}

/// A KenLM trie lists each n-gram's words from the last to the first. This turns them round.
fn in_reading_order(reversed: Ngrams<Entry>) -> Ngrams {
    let order = reversed.order;
    let mut words = reversed.words;
    let mut nodes = Vec::with_capacity(reversed.nodes.len());
    for (ngram, entry) in words.chunks_mut(order).zip(reversed.nodes) {
        ngram.reverse();
        // KenLM keeps a flag in the sign of a zero backoff, and adding zero clears it.
        let log10_backoff = entry.log10_backoff + 0.0;
        nodes.push(Node::new(
            ngram[order - 1],
            entry.log10_probability,
            log10_backoff,
        ));
    }
    Ngrams {
        order,
        words,
        nodes,
    }
}
