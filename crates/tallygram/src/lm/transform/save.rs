//! A model as a file of any format, or as bytes.

use std::path::Path;

use super::names::misleading_name;
use crate::lm::formats::arpa;
use crate::lm::formats::kenlm::shape::TrieSettings;
use crate::lm::formats::kenlm::write::write_probing;
use crate::lm::formats::kenlm::write_trie::{TrieContents, write_trie};
use crate::lm::memory::{LISTING_BYTES_PER_THREAD, claim_working_memory};
use crate::lm::model::LanguageModel;
use crate::lm::options::{OutputFormat, SaveOptions, default_tokenizer};
use crate::{Error, JobContext, Result};

impl LanguageModel {
    /// The bytes of its file, which [`Model::from_bytes`](crate::Model::from_bytes) opens. A KenLM
    /// model gives those of KenLM's file, which does not say how text is prepared.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        match self.kenlm_file() {
            Some(file) => Ok(file.bytes.to_vec()),
            None => self.container().to_bytes(),
        }
    }

    /// Writes the model, whole or not at all, in the format and compression that the name implies.
    ///
    /// ```no_run
    /// use tallygram::lm::LanguageModel;
    ///
    /// LanguageModel::open("news.tg")?.save("news.arpa.gz")?;
    /// # Ok::<(), tallygram::Error>(())
    /// ```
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
        options.check(path)?;
        let format = options.format_for(path);
        let mut job = job.clone();
        let mut _claim = None;
        if format != OutputFormat::Native {
            job = job.with_at_most_threads(job.budget().bytes() / LISTING_BYTES_PER_THREAD)?;
            _claim = Some(claim_working_memory(self.vocabulary_size(), &job));
        }
        job.run(|| self.save_as(path, options, &job))?;
        if let Some(warning) = misleading_name(self, path, options.format) {
            job.warn(warning);
        }
        Ok(())
    }

    fn save_as(&self, path: &Path, options: &SaveOptions, job: &JobContext) -> Result<()> {
        job.check_cancelled()?;
        let model = self.to_native("converted", job)?;
        match options.format_for(path) {
            OutputFormat::Native if options.compact => {
                model.to_compact_in(job)?.container().save(path, job)
            }
            OutputFormat::Native => model.container().save(path, job),
            OutputFormat::Arpa => {
                model.prepare_export(job)?;
                if model.vocabulary()?.find(b"<UNK>").is_some() {
                    job.warn("the model has both <unk> and <UNK>, which KenLM and other readers of ARPA take for one word; write <unk> for <UNK> in the text and the vocabulary");
                }
                let contents = arpa::ArpaContents {
                    tables: &model.tables(),
                    vocabulary: model.vocabulary()?,
                    ngram_counts: model.ngram_counts(),
                    model_name: self.name(),
                };
                arpa::write(path, &contents, job)
            }
            OutputFormat::Kenlm => {
                model.tables().require_narrow()?;
                model.prepare_export(job)?;
                let has_spellings = !options.kenlm.omit_words;
                write_probing(
                    path,
                    &model.tables(),
                    model.vocabulary()?,
                    has_spellings,
                    job,
                )
            }
            OutputFormat::KenlmTrie => {
                model.tables().require_narrow()?;
                model.prepare_export(job)?;
                let contents = TrieContents {
                    tables: &model.tables(),
                    vocabulary: model.vocabulary()?,
                    model_name: self.name(),
                    settings: TrieSettings::of(options),
                };
                write_trie(path, &contents, job)
            }
        }
    }

    /// Other toolkits' formats hold neither the tokeniser nor checksums. So this tells the user what
    /// is lost, and keeps damage from passing unseen into the new file.
    fn prepare_export(&self, job: &JobContext) -> Result<()> {
        if *self.tokenizer() != default_tokenizer() || !self.boundaries() {
            job.note(format!(
                "this format cannot store how text is prepared; score with {}",
                self.preparation()
            ));
        }
        self.verify()
    }
}
