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

/// What KenLM tells of a word: its log10 probability, the length of its match, and whether it is unknown.
type FullScore = (f32, usize, bool);

self_cell!(
    /// A decoder together with the model that it borrows.
    struct OwnedDecoder {
        owner: lm::LanguageModel,
        #[covariant]
        dependent: Decoder,
    }
);

/// The words so far, as far as a model can use them. A new one has none.
#[pyclass(module = "tallygram.compat.kenlm")]
pub struct State {
    context: lm::State<MAX_ORDER>,
}

#[pymethods]
impl State {
    #[new]
    #[pyo3(signature = (numbers = Vec::new()))]
    fn new(numbers: Vec<u32>) -> PyResult<Self> {
        match lm::State::of_numbers(&numbers) {
            Some(context) => Ok(Self { context }),
            None => Err(DataError::new_err("this is no state")),
        }
    }

    fn __richcmp__(&self, other: PyRef<'_, Self>, comparison: CompareOp) -> bool {
        comparison.matches(self.context.numbers().cmp(other.context.numbers()))
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.context.numbers().hash(&mut hasher);
        hasher.finish()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Vec<u32>,)) {
        (py.get_type::<Self>(), (self.context.numbers().to_vec(),))
    }
}

#[pyclass(frozen, subclass, module = "tallygram._native")]
pub struct KenlmModel {
    owned: OwnedDecoder,
}

impl KenlmModel {
    fn decoder(&self) -> &Decoder<'_> {
        self.owned.borrow_dependent()
    }
}

#[pymethods]
#[allow(non_snake_case)]
impl KenlmModel {
    #[new]
    fn new(model: &LanguageModel) -> PyResult<Self> {
        let owned = OwnedDecoder::try_new(model.model.clone(), |model| model.decoder()).raise()?;
        Ok(Self { owned })
    }

    /// Makes `state` that of a sentence's start.
    fn BeginSentenceWrite(&self, mut state: PyRefMut<'_, State>) {
        state.context = self.decoder().sentence_start();
    }

    /// Makes `state` one without any context.
    fn NullContextWrite(&self, mut state: PyRefMut<'_, State>) {
        state.context = self.decoder().no_context();
    }

    /// The log10 probability of `word` after `in_state`. `out_state` becomes the state after it.
    fn BaseScore(
        &self,
        in_state: &Bound<'_, State>,
        word: &Bound<'_, PyAny>,
        out_state: &Bound<'_, State>,
    ) -> PyResult<f32> {
        let (log10_probability, _, _) = self._full_step(in_state, word, out_state)?;
        Ok(log10_probability)
    }

    /// One state may be both `before` and `after`.
    fn _full_step(
        &self,
        before: &Bound<'_, State>,
        word: &Bound<'_, PyAny>,
        after: &Bound<'_, State>,
    ) -> PyResult<FullScore> {
        let word = self.decoder().word(&as_text(word)?);
        let step = self.decoder().step(before.try_borrow()?.context, word);
        after.try_borrow_mut()?.context = step.state;
        Ok(full_score(word, &step))
    }

    /// Each word of a sentence in turn, with `bos` and `eos` as for `score`.
    fn _steps(
        &self,
        sentence: &Bound<'_, PyAny>,
        bos: bool,
        eos: bool,
    ) -> PyResult<Vec<FullScore>> {
        let decoder = self.decoder();
        let tokenizer = self.owned.borrow_owner().tokenizer();
        let tokens = tokenizer.tokenize(&as_text(sentence)?);
        let words = tokens.iter().map(|token| decoder.word(token));
        let mut state = if bos {
            decoder.sentence_start()
        } else {
            decoder.no_context()
        };
        let mut scores = Vec::with_capacity(tokens.len() + 1);
        for word in words.chain(eos.then_some(Word::END)) {
            let step = decoder.step(state, word);
            scores.push(full_score(word, &step));
            state = step.state;
        }
        Ok(scores)
    }

    /// The log10 probability of a sentence, with `<s>` before it and `</s>` after it unless told otherwise.
    #[pyo3(signature = (sentence, bos = true, eos = true))]
    fn score(&self, sentence: &Bound<'_, PyAny>, bos: bool, eos: bool) -> PyResult<f64> {
        let steps = self._steps(sentence, bos, eos)?.into_iter();
        Ok(steps
            .map(|(log10_probability, _, _)| f64::from(log10_probability))
            .sum())
    }

    fn __contains__(&self, word: &Bound<'_, PyAny>) -> PyResult<bool> {
        Ok(self.decoder().word(&as_text(word)?) != Word::UNKNOWN)
    }
}

fn full_score(word: Word, step: &Step<MAX_ORDER>) -> FullScore {
    (
        step.log10_probability,
        step.ngram_length,
        word == Word::UNKNOWN,
    )
}

/// A `str` or `bytes`.
fn as_text<'a>(value: &'a Bound<'_, PyAny>) -> PyResult<Cow<'a, str>> {
    match value.cast::<PyBytes>() {
        Ok(bytes) => Ok(String::from_utf8_lossy(bytes.as_bytes())),
        Err(_) => value.extract::<&str>().map(Cow::Borrowed),
    }
}
