//! The steps of training a language model on a cluster. Counts are arrays of 64-bit integers.

use std::path::PathBuf;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};
use tallygram::lm;

use crate::data::{Texts, number_array};
use crate::errors::{DataError, Raise};
use crate::keywords::Keywords;
use crate::language_model::{LanguageModel, phrases};
use crate::runner::{Runner, lock};

#[pyclass(frozen, module = "tallygram._native")]
pub struct CountStream {
    /// Absent once it is finished.
    stream: Mutex<Option<lm::CountStream>>,
}

/// A cluster runs a task on each core.
fn task_runner() -> Runner {
    Runner {
        threads: Some(1),
        ..Runner::default()
    }
}

fn already_finished() -> PyErr {
    DataError::new_err("this stream is finished")
}

#[pymethods]
impl CountStream {
    /// The words, and their counts.
    #[staticmethod]
    fn count_words(
        py: Python<'_>,
        texts: &Bound<'_, PyAny>,
        keywords: Keywords<'_>,
    ) -> PyResult<(Vec<String>, Vec<u64>)> {
        let texts = Texts::new(texts)?;
        let options = keywords.language_model_options()?;
        let texts = texts.borrowed()?;
        let runner = task_runner();
        let counted = runner.run(py, |job| {
            lm::CountStream::count_words_in(&texts, &options, job)
        })?;
        Ok(counted.into_iter().unzip())
    }

    #[new]
    fn new(py: Python<'_>, words: Vec<(String, u64)>, keywords: Keywords<'_>) -> PyResult<Self> {
        let mut options = keywords.language_model_options()?;
        options.phrases = phrases(&keywords)?;
        let stream =
            Runner::default().run(py, |job| lm::CountStream::new_in(words, &options, job))?;
        Ok(Self {
            stream: Mutex::new(Some(stream)),
        })
    }

    /// The keys, one after another, and their counts.
    fn count_ngrams<'py>(
        &self,
        py: Python<'py>,
        texts: &Bound<'py, PyAny>,
    ) -> PyResult<(Bound<'py, PyBytes>, Bound<'py, PyByteArray>)> {
        let texts = Texts::new(texts)?;
        let stream = lock(&self.stream);
        let stream = stream.as_ref().ok_or_else(already_finished)?;
        let mut keys = Vec::new();
        let mut counts = Vec::new();
        for (key, count) in stream.count_ngrams(&texts.borrowed()?) {
            keys.extend(key);
            counts.push(count);
        }
        Ok((PyBytes::new(py, &keys), number_array(py, &counts)))
    }

    /// Takes keys and counts in the form that `count_ngrams` gives.
    fn push(&self, keys: &[u8], counts: &[u8]) -> PyResult<()> {
        let mut stream = lock(&self.stream);
        let stream = stream.as_mut().ok_or_else(already_finished)?;
        let (counts, _) = counts.as_chunks();
        let key_bytes = keys.len() / counts.len().max(1);
        for (key, &count) in keys.chunks(key_bytes.max(1)).zip(counts) {
            stream.push(key, u64::from_le_bytes(count)).raise()?;
        }
        Ok(())
    }

    /// The part's sums.
    fn write_part<'py>(&self, py: Python<'py>, path: PathBuf) -> PyResult<Bound<'py, PyByteArray>> {
        let mut stream = lock(&self.stream);
        let stream = stream.as_mut().ok_or_else(already_finished)?;
        let sums = task_runner().run(py, |job| stream.write_part(path, job))?;
        Ok(number_array(py, &sums))
    }

    fn estimate_part(&self, py: Python<'_>, path: PathBuf, sums: &[u8]) -> PyResult<()> {
        let stream = lock(&self.stream);
        let stream = stream.as_ref().ok_or_else(already_finished)?;
        let sums = bytemuck::pod_collect_to_vec(sums);
        task_runner().run(py, |job| stream.estimate_part(path, &sums, job))
    }

    fn join_parts(
        &self,
        py: Python<'_>,
        paths: Vec<PathBuf>,
        sums: &[u8],
    ) -> PyResult<LanguageModel> {
        let stream = lock(&self.stream).take().ok_or_else(already_finished)?;
        let sums = bytemuck::pod_collect_to_vec(sums);
        let model = Runner::default().run(py, |job| stream.join_parts(&paths, &sums, job))?;
        Ok(LanguageModel { model })
    }

    fn finish(&self, py: Python<'_>) -> PyResult<LanguageModel> {
        let stream = lock(&self.stream).take().ok_or_else(already_finished)?;
        let model = Runner::default().run(py, |job| stream.finish_in(job))?;
        Ok(LanguageModel { model })
    }
}
