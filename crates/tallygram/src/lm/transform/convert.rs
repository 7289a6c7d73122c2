//! A model in another layout or file format.

use std::path::Path;

use crate::lm::formats::arpa;
use crate::lm::formats::kenlm::write::write_probing;
use crate::lm::layout::assemble::assemble;
use crate::lm::layout::blocks::Node;
use crate::lm::layout::level::Entry;
use crate::lm::layout::listing::Ngrams;
use crate::lm::layout::pack::compact;
use crate::lm::model::{LanguageModel, Layout};
use crate::lm::options::{OutputFormat, SaveOptions, default_tokenizer};
use crate::machine::budget::Budget;
use crate::{Error, Monitor, Result};

impl LanguageModel {
    /// The model in a layout of our own, without which it cannot be `what`.
    pub(crate) fn listable(&self, what: &str, monitor: &Monitor) -> Result<Self> {
        let Some(file) = self.kenlm_file() else {
            return Ok(self.clone());
        };
        if !file.is_trie() {
            let problem = format!(
                "a KenLM probing file keeps only hashes of its n-grams, so it cannot be {what}; use its ARPA file, or a trie"
            );
            return Err(Error::unusable(self.name(), problem));
        }
        let (tables, words) = (self.tables(), self.vocabulary()?);
        monitor.stage("listing", Some(file.counts.iter().sum()));
        let forwards = |ngrams: Ngrams<Entry>| {
            let Ngrams {
                order,
                mut words,
                nodes,
            } = ngrams;
            let nodes = words.chunks_mut(order).zip(nodes).map(|(words, entry)| {
                words.reverse();
                Node::new(
                    words[order - 1],
                    entry.log10_probability,
                    entry.log10_backoff + 0.0,
                )
            });
            Ngrams {
                order,
                nodes: nodes.collect(),
                words,
            }
        };
        let mut lists: Vec<Ngrams> = (1..=self.order()).map(Ngrams::new).collect();
        for (list, &count) in lists.iter_mut().zip(&file.counts) {
            tables.list(list.order, forwards, |part| {
                monitor.advance(part.len());
                list.append(part);
                if list.len() as u64 > count {
                    Err(self.container.damaged("its ranges overlap"))
                } else {
                    Ok(())
                }
            })?;
        }
        self.with_tables(assemble(lists, monitor)?, words)
    }

    /// The same n-grams in under a third of the room, for shipping. Probabilities and backoffs are
    /// rounded, and scoring is slower.
    pub fn to_compact(&self, monitor: &Monitor) -> Result<Self> {
        self.listable("converted", monitor)?
            .compacted(&Budget::new(None, None), monitor)
    }

    pub(crate) fn compacted(&self, budget: &Budget, monitor: &Monitor) -> Result<Self> {
        self.verify()?;
        if self.is_compact() {
            return Ok(self.clone());
        }
        let mut settings = self.settings.clone();
        settings.layout = Layout::Compact;
        let mut container = settings.container(self.vocabulary()?, self.tokenizer());
        let levels = compact(&self.tables(), budget, monitor)?;
        container.describe(
            "shapes",
            &levels.iter().map(|level| level.shape).collect::<Vec<_>>(),
        );
        (1..)
            .zip(levels)
            .for_each(|(order, level)| level.store(order, &mut container));
        Self::of_container(container)
    }

    /// Writes the model, whole or not at all, in the format and compression that the name implies.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path, &SaveOptions::default())
    }

    /// [`save`](Self::save) with settings.
    pub fn save_with(&self, path: impl AsRef<Path>, options: &SaveOptions) -> Result<()> {
        let (path, monitor) = (path.as_ref(), &options.monitor);
        let (model, format) = (
            self.listable("converted", monitor)?,
            options
                .format
                .unwrap_or_else(|| OutputFormat::of_name(path)),
        );
        if format == OutputFormat::Native {
            return model.container.save(path, monitor);
        }
        if *self.tokenizer() != default_tokenizer() || !self.boundaries() {
            monitor.note(format!(
                "this format cannot store how text is prepared; score with {}",
                self.preparation()
            ));
        }
        model.verify()?;
        let damaged = || {
            self.container
                .damaged("its tables do not hold the n-grams that its metadata lists")
        };
        match format {
            OutputFormat::Kenlm => {
                write_probing(path, &model.tables(), model.vocabulary()?, monitor)
            }
            _ => arpa::write(
                path,
                &model.tables(),
                model.vocabulary()?,
                model.ngram_counts(),
                damaged,
                monitor,
            ),
        }
    }
}
