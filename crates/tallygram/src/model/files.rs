//! Opens models from files.

use std::path::Path;

use super::any::Model;
use super::decode::{NOT_A_MODEL, decode};
use super::options::{Loading, OpenOptions};
use crate::classify::Classifier;
use crate::file::Stream;
use crate::index::Index;
use crate::job::WatchedFile;
use crate::lm::LanguageModel;
use crate::store::Section;
use crate::{Error, ErrorKind, JobContext, Result};

/// Files up to this size are read unless the options say otherwise, which takes only milliseconds.
const MOST_BYTES_READ: u64 = 64 << 20;

impl Model {
    /// Opens a native, ARPA, KenLM or fastText file, which may be compressed.
    ///
    /// A binary file over 64 MB is [mapped](Loading::Map), not read. While the model is in use that
    /// file may be deleted or replaced, as `save` does, but it must not be altered in place.
    ///
    /// ```no_run
    /// let model = tallygram::Model::open("model.tgm")?;
    /// println!("a {} from a {} file", model.describe().kind, model.format());
    /// # Ok::<(), tallygram::Error>(())
    /// ```
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenOptions::default())
    }

    /// [`open`](Self::open) with settings.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        Self::open_in(path, options, &JobContext::of_monitor(&options.monitor))
            .map_err(Error::plain)
    }

    /// [`open_with`](Self::open_with) in a job's context. A binary model that is compressed or comes
    /// from a pipe is copied to the job's temporary folder.
    pub fn open_in(
        path: impl AsRef<Path>,
        options: &OpenOptions,
        job: &JobContext,
    ) -> Result<Self> {
        let path = path.as_ref();
        job.run(|| decode_file(path, options, job))
    }
}

impl LanguageModel {
    /// [`Model::open`] for a file that must be a language model.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_with(path, &OpenOptions::default())
    }

    /// [`open`](Self::open) with settings.
    pub fn open_with(path: impl AsRef<Path>, options: &OpenOptions) -> Result<Self> {
        Self::open_in(path, options, &JobContext::of_monitor(&options.monitor))
            .map_err(Error::plain)
    }

    /// [`open_with`](Self::open_with) in a job's context.
    pub fn open_in(
        path: impl AsRef<Path>,
        options: &OpenOptions,
        job: &JobContext,
    ) -> Result<Self> {
        let path = path.as_ref();
        Model::open_in(path, options, job)?.into_language_model(&path.to_string_lossy())
    }
}

impl Classifier {
    /// [`Model::open`] for a file that must be a classifier.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_in(path, &OpenOptions::default(), &JobContext::new()).map_err(Error::plain)
    }

    /// [`open`](Self::open) with settings, in a job's context.
    pub fn open_in(
        path: impl AsRef<Path>,
        options: &OpenOptions,
        job: &JobContext,
    ) -> Result<Self> {
        let path = path.as_ref();
        Model::open_in(path, options, job)?.into_classifier(&path.to_string_lossy())
    }
}

impl Index {
    /// [`Model::open`] for a file that must be an index.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_in(path, &OpenOptions::default(), &JobContext::new())
    }

    /// [`open`](Self::open) with settings, in a job's context.
    pub fn open_in(
        path: impl AsRef<Path>,
        options: &OpenOptions,
        job: &JobContext,
    ) -> Result<Self> {
        let path = path.as_ref();
        let name = path.to_string_lossy();
        match Model::open_in(path, options, job) {
            Err(error) if error.kind() == ErrorKind::WrongFormat => {
                let problem = "this is not an index; `index` makes one of a corpus";
                Err(Error::in_file(ErrorKind::WrongFormat, name, problem))
            }
            opened => opened?.into_index(&name),
        }
    }
}

/// The whole content of a binary model.
fn load(stream: Stream, chosen: Option<Loading>, job: &JobContext) -> Result<Section> {
    let name = stream.name.clone();
    let file = WatchedFile::new(&name, stream.into_file()?);
    let file = file.map_err(|cause| Error::read(&name, cause))?;
    match chosen {
        Some(Loading::Memory) => Section::read(&file, job),
        None if file.stamp.bytes <= MOST_BYTES_READ => Section::read(&file, job),
        Some(Loading::Map) | None => Section::map(file, job),
    }
}

fn decode_file(path: &Path, options: &OpenOptions, job: &JobContext) -> Result<Model> {
    if path.is_dir() {
        let problem = "this is a folder, where a model was expected";
        return Err(Error::in_file(
            ErrorKind::WrongFormat,
            path.display(),
            problem,
        ));
    }
    let file_size = path.metadata().ok().map(|metadata| metadata.len());
    job.stage("opening", file_size);
    let stream = Stream::open(path, job)?;
    let name = stream.name.clone();
    let load = |stream| load(stream, options.load, job);
    decode(stream, load, options, job)?.ok_or_else(|| {
        let problem = format!("{NOT_A_MODEL}; the model comes before the data");
        Error::in_file(ErrorKind::WrongFormat, name, problem)
    })
}
