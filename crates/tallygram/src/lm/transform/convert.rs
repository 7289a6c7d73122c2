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
use crate::{Error, JobContext, Monitor, Result};

impl LanguageModel {
    /// The model in a layout of our own, without which it cannot be `what`.
    pub(crate) fn listable(&self, what: &str, job: &JobContext) -> Result<Self> {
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
        job.stage("listing", Some(file.counts.iter().sum()));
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
            tables.list(job, list.order, forwards, |part| {
                job.advance(part.len());
                list.append(part);
                if list.len() as u64 > count {
                    Err(self.container.damaged("its ranges overlap"))
                } else {
                    Ok(())
                }
            })?;
        }
        self.with_tables(assemble(lists, job)?, words)
    }

    /// The same n-grams in under a third of the room, for shipping. Probabilities and backoffs are
    /// rounded, and scoring is slower.
    pub fn to_compact(&self, monitor: &Monitor) -> Result<Self> {
        self.to_compact_in(&JobContext::of_monitor(monitor))
            .map_err(Error::plain)
    }

    /// [`to_compact`](Self::to_compact) in a job's context.
    pub fn to_compact_in(&self, job: &JobContext) -> Result<Self> {
        job.run(|| {
            self.listable("converted", job)?
                .compacted(job.budget(), job)
        })
    }

    pub(crate) fn compacted(&self, budget: &Budget, job: &JobContext) -> Result<Self> {
        self.verify()?;
        if self.is_compact() {
            return Ok(self.clone());
        }
        let mut settings = self.settings.clone();
        settings.layout = Layout::Compact;
        let mut container = settings.container(self.vocabulary()?, self.tokenizer());
        let levels = compact(&self.tables(), budget, job)?;
        container.describe(
            "shapes",
            &levels.iter().map(|level| level.shape).collect::<Vec<_>>(),
        );
        (1..)
            .zip(levels)
            .for_each(|(order, level)| level.store(order, &mut container));
        Self::of_container(container)
    }

    /// The bytes of its file, which `Model::from_bytes` opens. A KenLM model
    /// gives those of KenLM's file, which does not say how text is prepared.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        match self.kenlm_file() {
            Some(file) => Ok(file.bytes.to_vec()),
            None => self.container.to_bytes(),
        }
    }

    /// Writes the model, whole or not at all, in the format and compression that the name implies.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_with(path, &SaveOptions::default())
    }

    /// [`save`](Self::save) with settings.
    pub fn save_with(&self, path: impl AsRef<Path>, options: &SaveOptions) -> Result<()> {
        self.save_in(path, options, &JobContext::of_monitor(&options.monitor))
            .map_err(Error::plain)
    }

    /// [`save_with`](Self::save_with) in a job's context.
    pub fn save_in(
        &self,
        path: impl AsRef<Path>,
        options: &SaveOptions,
        job: &JobContext,
    ) -> Result<()> {
        let path = path.as_ref();
        job.run(|| self.write(path, options, job))
    }

    fn write(&self, path: &Path, options: &SaveOptions, job: &JobContext) -> Result<()> {
        let (model, format) = (
            self.listable("converted", job)?,
            options
                .format
                .unwrap_or_else(|| OutputFormat::of_name(path)),
        );
        if format == OutputFormat::Native {
            return model.container.save(path, job);
        }
        if *self.tokenizer() != default_tokenizer() || !self.boundaries() {
            job.note(format!(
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
            OutputFormat::Kenlm => write_probing(path, &model.tables(), model.vocabulary()?, job),
            _ => arpa::write(
                path,
                &model.tables(),
                model.vocabulary()?,
                model.ngram_counts(),
                damaged,
                job,
            ),
        }
    }
}
