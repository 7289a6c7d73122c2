//! A text as a model sees it.

use std::path::Path;

use serde::Serialize;

use crate::file::{check_output, write_whole};
use crate::input::{Columns, Dataset, Role, RowRequest, Rows};
use crate::lm::default_tokenizer;
use crate::model::Model;
use crate::text::{Losses, Sentences, Tokenizer};
use crate::{Error, JobContext, Result};

/// Settings for [`prepare`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PrepareOptions {
    /// By default, that of language models.
    pub tokenizer: Tokenizer,
    /// The columns that a model was trained on.
    remembered: Option<Columns>,
}

impl Default for PrepareOptions {
    fn default() -> Self {
        Self {
            tokenizer: default_tokenizer(),
            remembered: None,
        }
    }
}

impl PrepareOptions {
    /// To read and prepare text as `model` does.
    pub fn of_model(model: &Model) -> Self {
        let remembered = model.by_kind(
            |model| model.request().remembered,
            |classifier| Some(classifier.columns()),
            |_| None,
        );
        Self {
            tokenizer: model.tokenizer().clone(),
            remembered: remembered.cloned(),
        }
    }
}

/// What [`prepare`] made of a text.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PrepareSummary {
    /// How many sentences it has.
    pub sentences: u64,
    /// How many tokens those have.
    pub tokens: u64,
    /// What an alphabet could not keep.
    pub losses: Losses,
}

/// Hands the sentences of `dataset` to `consume` in order, some whole lines at a time. Each line has
/// one sentence's tokens, with a space between them. A note says what an alphabet could not keep.
///
/// ```
/// use tallygram::corpus::{PrepareOptions, prepare};
/// use tallygram::{JobContext, input::Dataset};
///
/// let mut options = PrepareOptions::default();
/// options.tokenizer = options.tokenizer.with_sentence_splitting(true);
/// let prose = Dataset::from_texts(["Dr. Fox is\nout. Call later."]);
/// let mut lines = String::new();
/// let keep = |block: &str| Ok(lines += block);
/// prepare(&prose, &options, keep, &JobContext::new())?;
/// assert_eq!(lines, "Dr. Fox is out.\nCall later.\n");
/// # Ok::<(), tallygram::Error>(())
/// ```
pub fn prepare(
    dataset: &Dataset,
    options: &PrepareOptions,
    mut consume: impl FnMut(&str) -> Result<()> + Send,
    job: &JobContext,
) -> Result<PrepareSummary> {
    let request = RowRequest {
        paragraphs: options.tokenizer.break_test(),
        ..RowRequest::new(&[Role::Text], options.remembered.as_ref())
    };
    let start = |_| Sentences::default();
    let work = |sentences: &mut Sentences, rows: &Rows| {
        sentences.clear();
        for text in rows.texts() {
            sentences.add(text, &options.tokenizer, false);
        }
        Ok(PreparedBlock::of(sentences))
    };
    let mut summary = PrepareSummary::default();
    let add = |block: PreparedBlock| {
        summary.sentences += block.sentences as u64;
        summary.tokens += block.tokens as u64;
        consume(&block.lines)
    };
    let (buffers, _) = job.run(|| dataset.read(job, request, start, work, add))?;
    for buffer in buffers {
        summary.losses.add(&buffer.losses);
    }
    summary.losses.report(job);
    Ok(summary)
}

/// Writes the lines of [`prepare`] to `path`, whole or not at all, compressed as its extension says.
pub fn write_prepared(
    dataset: &Dataset,
    options: &PrepareOptions,
    path: impl AsRef<Path>,
    job: &JobContext,
) -> Result<PrepareSummary> {
    let path = path.as_ref();
    check_output(path, dataset.files())?;
    write_whole(path, |out| {
        let write = |lines: &str| {
            let written = out.write_all(lines.as_bytes());
            written.map_err(|cause| Error::write(path, cause))
        };
        prepare(dataset, options, write, job)
    })
}

struct PreparedBlock {
    lines: String,
    sentences: usize,
    tokens: usize,
}

impl PreparedBlock {
    fn of(sentences: &Sentences) -> Self {
        let mut bytes = Vec::new();
        for span in sentences.spans() {
            for token in span.clone() {
                bytes.extend_from_slice(sentences.tokens.get(token));
                bytes.push(if token + 1 == span.end { b'\n' } else { b' ' });
            }
        }
        Self {
            lines: String::from_utf8_lossy(&bytes).into_owned(),
            sentences: sentences.len(),
            tokens: sentences.tokens.len(),
        }
    }
}
