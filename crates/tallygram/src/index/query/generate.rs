//! Random sentences, drawn by the counts after the longest history that occurs.

use std::collections::HashMap;
use std::sync::Arc;

use super::chain::History;
use super::followers::followers;
use crate::index::layout::{ROW_END, Shards};
use crate::index::model::Index;
use crate::index::options::ChainOptions;
use crate::lm::{GenerateOptions, Sampler};
use crate::machine::vector::log10;
use crate::{JobContext, Result};

/// A history with so many occurrences takes long to list, and is likely to come again.
const LEAST_COUNT_REMEMBERED: u64 = 1000;
/// The most followers that are remembered, for all histories together.
const MOST_REMEMBERED: usize = 1 << 22;

impl Index {
    /// An endless run of random sentences, each starting with the prompt. Without an order, the
    /// history soon occurs only once, and the rest of a sentence is a copy of that row.
    pub fn generate(
        &self,
        options: &GenerateOptions,
        chain: ChainOptions,
        job: &JobContext,
    ) -> Result<impl Iterator<Item = Result<String>> + use<'_>> {
        chain.longest_history()?;
        let job = job.clone();
        let mut sampler = Sampler::new(options)?;
        let prompt = self.tokenized(&options.prompt);
        let max_tokens = options.max_tokens;
        let shards = self.shards();
        let mut distributions = Distributions {
            most_words: options.top_k.unwrap_or(usize::MAX),
            remembered: HashMap::new(),
            remembered_words: 0,
        };
        Ok(std::iter::repeat_with(move || {
            job.check_cancelled()?;
            let mut history = History::new(&shards, &prompt.words, chain)?;
            let mut tokens = prompt.spellings.clone();
            for _ in 0..max_tokens {
                job.check_cancelled()?;
                let next = distributions.after(&history, &shards);
                let drawn = sampler.draw(&next.log10_counts);
                let word = drawn.map_or(ROW_END, |drawn| next.words[drawn as usize]);
                if word == ROW_END {
                    break;
                }
                history.push(word);
                tokens.push(self.vocabulary().word(word).to_owned());
            }
            Ok(self.tokenizer().join(tokens))
        }))
    }
}

/// The words that may follow one history.
#[derive(Default)]
struct Distribution {
    words: Vec<u32>,
    log10_counts: Vec<f32>,
}

struct Distributions {
    most_words: usize,
    remembered: HashMap<Vec<u32>, Arc<Distribution>>,
    /// How many words those have in all, with their histories.
    remembered_words: usize,
}

impl Distributions {
    fn after(&mut self, history: &History<'_>, shards: &Shards<'_>) -> Arc<Distribution> {
        let is_common = history.used.count() >= LEAST_COUNT_REMEMBERED;
        if is_common && let Some(known) = self.remembered.get(history.used_words()) {
            return Arc::clone(known);
        }
        let mut distribution = Distribution::default();
        for follower in followers(shards, &history.used, self.most_words) {
            distribution.words.push(follower.word);
            distribution.log10_counts.push(log10(follower.count as f32));
        }
        let distribution = Arc::new(distribution);
        if is_common && self.remembered_words < MOST_REMEMBERED {
            let key = history.used_words().to_vec();
            self.remembered_words += key.len() + distribution.words.len();
            self.remembered.insert(key, Arc::clone(&distribution));
        }
        distribution
    }
}
