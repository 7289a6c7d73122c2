//! How large a model's file would be, without writing it.

use crate::lm::formats::arpa::{self, ArpaContents};
use crate::lm::formats::kenlm::shape::TrieSettings;
use crate::lm::formats::kenlm::write::{entry_counts, probing_size};
use crate::lm::model::LanguageModel;
use crate::lm::options::OutputFormat;
use crate::{JobContext, Result};

/// How a model is written.
#[derive(Clone, Copy)]
pub(in crate::lm) struct FileForm {
    pub format: OutputFormat,
    pub compact: bool,
}

impl FileForm {
    /// The bytes of the file, before any compression. `model` is native, and is compact if a native file is to be.
    pub fn size_of(self, model: &LanguageModel, job: &JobContext) -> Result<u64> {
        let tables = &model.tables();
        let vocabulary = model.vocabulary()?;
        match self.format {
            OutputFormat::Native => Ok(model.container().file_size()),
            OutputFormat::Arpa => {
                let contents = ArpaContents {
                    tables,
                    vocabulary,
                    ngram_counts: model.ngram_counts(),
                    model_name: model.name(),
                };
                arpa::file_size(&contents, job)
            }
            OutputFormat::Kenlm => Ok(probing_size(tables, vocabulary)),
            OutputFormat::KenlmTrie => {
                let settings = if self.compact {
                    TrieSettings::COMPACT
                } else {
                    TrieSettings::PLAIN
                };
                let word_bytes = vocabulary.iter().map(|word| word.len() as u64).sum();
                Ok(settings.file_bytes(&entry_counts(tables), word_bytes))
            }
        }
    }

    /// Roughly what an n-gram of `order`, which is above 1, adds to the file. It errs on the low side.
    pub fn bytes_per_ngram(self, order: usize, highest_order: usize, words: usize) -> f64 {
        let word_bits = words.next_power_of_two().ilog2() as usize;
        // Below the highest order, there are also a backoff and a way to the longer n-grams.
        let (bits, more_bits) = match (self.format, self.compact) {
            (OutputFormat::Native, false) => (64, 64),
            (OutputFormat::Native, true) => (word_bits + 8, 10),
            (OutputFormat::Arpa, _) => (88 + 24 * order, 48),
            (OutputFormat::Kenlm, _) => (144, 48),
            (OutputFormat::KenlmTrie, false) => (word_bits + 31, 50),
            (OutputFormat::KenlmTrie, true) => (word_bits + 8, 15),
        };
        let has_longer = order < highest_order;
        (bits + usize::from(has_longer) * more_bits) as f64 / 8.0
    }
}
