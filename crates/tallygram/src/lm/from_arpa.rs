//! A model from an ARPA file. Unlike the other formats, this is read and not mapped, on all threads.

use super::formats::arpa;
use super::formats::native::Provenance;
use super::model::LanguageModel;
use crate::input::Chunks;
use crate::text::Tokenizer;
use crate::{JobContext, Result};

impl LanguageModel {
    /// `None` if the stream is no ARPA file.
    pub(crate) fn of_arpa(
        chunks: Chunks,
        tokenizer: &Tokenizer,
        job: &JobContext,
    ) -> Result<Option<Self>> {
        let name = chunks.name.clone();
        let Some((words, built)) = arpa::read(chunks, job)? else {
            return Ok(None);
        };
        let description = Provenance {
            tokenizer: tokenizer.clone(),
            boundaries: true,
            training: None,
        };
        let mut container = description.store_blocks(built, words.view());
        container.name = name;
        let mut model = Self::of_container(container)?;
        model.format = "arpa";
        Ok(Some(model))
    }
}
