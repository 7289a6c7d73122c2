//! The steps of training a language model on a cluster. Counts are arrays of 64-bit integers.

use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};
use tallygram::lm;

use crate::errors::{DataError, Raise};
use crate::keywords::Keywords;
use crate::language_model::LanguageModel;
use crate::runner::{self, array, lock};
use crate::texts::Texts;

#[pyclass(frozen, module = "tallygram._native")]
pub struct CountStream(Mutex<Option<lm::CountStream>>);

fn finished() -> PyErr {
    DataError::new_err("this stream is finished")
}

#[pymethods]
impl CountStream {
    #[staticmethod]
    fn count_words(
        texts: &Bound<'_, PyAny>,
        keywords: Keywords<'_>,
    ) -> PyResult<(Vec<String>, Vec<u64>)> {
        let (source, options) = (Texts::new(texts)?, keywords.modelling()?);
        let borrowed = source.borrowed()?;
        Ok(runner::run(texts.py(), Some(1), |_| {
            lm::CountStream::count_words(&borrowed, &options)
        })?
        .into_iter()
        .unzip())
    }

    #[new]
    fn new(py: Python<'_>, words: Vec<(String, u64)>, keywords: Keywords<'_>) -> PyResult<Self> {
        let options = keywords.modelling()?;
        Ok(Self(Mutex::new(Some(runner::run(py, None, |_| {
            lm::CountStream::new(words, &options)
        })?))))
    }

    /// The keys, one after another, and their counts.
    fn count_ngrams<'py>(
        &self,
        texts: &Bound<'py, PyAny>,
    ) -> PyResult<(Bound<'py, PyBytes>, Bound<'py, PyByteArray>)> {
        let counted = lock(&self.0)
            .as_ref()
            .ok_or_else(finished)?
            .count_ngrams(&Texts::new(texts)?.borrowed()?);
        let (keys, counts): (Vec<_>, Vec<_>) = counted.into_iter().unzip();
        Ok((
            PyBytes::new(texts.py(), &keys.concat()),
            array(texts.py(), &counts),
        ))
    }

    fn push(&self, keys: &[u8], counts: &[u8]) -> PyResult<()> {
        let (mut stream, counts) = (lock(&self.0), counts.as_chunks().0);
        let (stream, keys) = (
            stream.as_mut().ok_or_else(finished)?,
            keys.chunks((keys.len() / counts.len().max(1)).max(1)),
        );
        keys.zip(counts)
            .try_for_each(|(key, &count)| stream.push(key, u64::from_le_bytes(count)))
            .raise()
    }

    fn finish(&self, py: Python<'_>) -> PyResult<LanguageModel> {
        let stream = lock(&self.0).take().ok_or_else(finished)?;
        runner::run(py, None, |monitor| stream.finish(monitor)).map(LanguageModel)
    }
}
