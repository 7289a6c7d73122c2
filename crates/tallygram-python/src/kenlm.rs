//! The calls of KenLM's module that a decoder makes for every word, under their own names so that no
//! Python lies in between.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::basic::CompareOp;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use self_cell::self_cell;
use tallygram::lm::{self, MAX_ORDER, Step, Word};

use crate::errors::{DataError, Raise};
use crate::language_model::LanguageModel;

type Decoder<'a> = lm::Decoder<'a, MAX_ORDER>;

self_cell!(
    struct Owned {
        owner: lm::LanguageModel,
        #[covariant]
        dependent: Decoder,
    }
);

/// The words so far, as far as a model can use them. A new one has none.
#[pyclass(module = "tallygram.compat.kenlm")]
pub struct State(lm::State<MAX_ORDER>);

#[pymethods]
impl State {
    #[new]
    #[pyo3(signature = (numbers = Vec::new()))]
    fn new(numbers: Vec<u32>) -> PyResult<Self> {
        lm::State::of_numbers(&numbers)
            .map(Self)
            .ok_or_else(|| DataError::new_err("this is no state"))
    }

    fn __richcmp__(&self, other: PyRef<'_, Self>, comparison: CompareOp) -> bool {
        comparison.matches(self.0.numbers().cmp(other.0.numbers()))
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.numbers().hash(&mut hasher);
        hasher.finish()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Vec<u32>,)) {
        (py.get_type::<Self>(), (self.0.numbers().to_vec(),))
    }
}

#[pyclass(frozen, subclass, module = "tallygram._native")]
pub struct KenlmModel(Owned);

/// A `str` or `bytes`.
fn text<'a>(value: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, str>> {
    value.cast::<PyBytes>().map_or_else(
        |_| value.extract::<&str>().map(Cow::Borrowed),
        |bytes| Ok(String::from_utf8_lossy(bytes.as_bytes())),
    )
}

impl KenlmModel {
    /// One state may be both `before` and `after`.
    fn step(
        &self,
        before: &Bound<'_, State>,
        word: &Bound<'_, PyAny>,
        after: &Bound<'_, State>,
    ) -> PyResult<(Step<MAX_ORDER>, Word)> {
        let decoder = self.0.borrow_dependent();
        let word = decoder.word(&text(word)?);
        let step = decoder.step(before.try_borrow()?.0, word);
        after.try_borrow_mut()?.0 = step.state;
        Ok((step, word))
    }
}

#[pymethods]
#[allow(non_snake_case)]
impl KenlmModel {
    #[new]
    fn new(model: &LanguageModel) -> PyResult<Self> {
        Owned::try_new(model.0.clone(), |model| model.decoder())
            .raise()
            .map(Self)
    }

    /// Makes `state` that of a sentence's start.
    fn BeginSentenceWrite(&self, mut state: PyRefMut<'_, State>) {
        state.0 = self.0.borrow_dependent().sentence_start();
    }

    /// Makes `state` one without any context.
    fn NullContextWrite(&self, mut state: PyRefMut<'_, State>) {
        state.0 = self.0.borrow_dependent().no_context();
    }

    /// The log10 probability of `word` after `in_state`. `out_state` becomes the state after it.
    fn BaseScore(
        &self,
        in_state: &Bound<'_, State>,
        word: &Bound<'_, PyAny>,
        out_state: &Bound<'_, State>,
    ) -> PyResult<f32> {
        Ok(self.step(in_state, word, out_state)?.0.log10_probability)
    }

    fn _full_step(
        &self,
        before: &Bound<'_, State>,
        word: &Bound<'_, PyAny>,
        after: &Bound<'_, State>,
    ) -> PyResult<(f32, usize, bool)> {
        self.step(before, word, after).map(|(step, word)| {
            (
                step.log10_probability,
                step.ngram_length,
                word == Word::UNKNOWN,
            )
        })
    }

    fn _steps(
        &self,
        sentence: &Bound<'_, PyAny>,
        bos: bool,
        eos: bool,
    ) -> PyResult<Vec<(f32, usize, bool)>> {
        let (decoder, tokens) = (
            self.0.borrow_dependent(),
            self.0.borrow_owner().tokenizer().tokenize(&text(sentence)?),
        );
        let mut state = if bos {
            decoder.sentence_start()
        } else {
            decoder.no_context()
        };
        let words = tokens
            .iter()
            .map(|token| decoder.word(token))
            .chain(eos.then_some(Word::END));
        let step = |word| {
            let step = decoder.step(state, word);
            state = step.state;
            (
                step.log10_probability,
                step.ngram_length,
                word == Word::UNKNOWN,
            )
        };
        Ok(words.map(step).collect())
    }

    /// The log10 probability of a sentence, with `<s>` before it and `</s>` after it unless told otherwise.
    #[pyo3(signature = (sentence, bos = true, eos = true))]
    fn score(&self, sentence: &Bound<'_, PyAny>, bos: bool, eos: bool) -> PyResult<f64> {
        Ok(self
            ._steps(sentence, bos, eos)?
            .iter()
            .map(|step| f64::from(step.0))
            .sum())
    }

    fn __contains__(&self, word: &Bound<'_, PyAny>) -> PyResult<bool> {
        Ok(self.0.borrow_dependent().word(&text(word)?) != Word::UNKNOWN)
    }
}
