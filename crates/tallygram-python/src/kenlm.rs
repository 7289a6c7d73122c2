//! The calls of KenLM's module that a decoder makes for every word, under their own names so that no
//! Python lies in between.

use std::hash::{DefaultHasher, Hash, Hasher};

use pyo3::basic::CompareOp;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use self_cell::self_cell;
use tallygram::lm::{self, MAX_ORDER, Step, Word};

use crate::data::one_text;
use crate::errors::{DataError, Raise};
use crate::language_model::LanguageModel;
use crate::runner::tell;

const NOT_UTF8: &str =
    "a word that is not UTF-8 counts as unknown; decode the bytes with their own encoding first";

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

    /// The number of a `str` or `bytes`.
    fn word(&self, word: &Bound<'_, PyAny>) -> PyResult<Word> {
        match word.cast::<PyBytes>() {
            Ok(bytes) => self.word_of_bytes(word.py(), bytes.as_bytes()),
            Err(_) => Ok(self.decoder().word(one_text(word.cast()?)?)),
        }
    }

    /// As in KenLM, bytes are looked up as they are, since its files may be in any encoding.
    fn word_of_bytes(&self, py: Python<'_>, bytes: &[u8]) -> PyResult<Word> {
        let word = self.decoder().word_of_bytes(bytes);
        if word == Word::UNKNOWN && str::from_utf8(bytes).is_err() {
            tell(py, true, NOT_UTF8)?;
        }
        Ok(word)
    }

    /// The numbers of the words of a `str` or `bytes`.
    fn words(&self, sentence: &Bound<'_, PyAny>) -> PyResult<Vec<Word>> {
        let Ok(bytes) = sentence.cast::<PyBytes>() else {
            return Ok(self.words_of_text(one_text(sentence.cast()?)?));
        };
        if let Ok(text) = str::from_utf8(bytes.as_bytes()) {
            return Ok(self.words_of_text(text));
        }
        let mut words = Vec::new();
        for piece in bytes.as_bytes().split(u8::is_ascii_whitespace) {
            match str::from_utf8(piece) {
                Ok(text) => words.extend(self.words_of_text(text)),
                Err(_) => words.push(self.word_of_bytes(sentence.py(), piece)?),
            }
        }
        Ok(words)
    }

    fn words_of_text(&self, text: &str) -> Vec<Word> {
        let tokens = self.owned.borrow_owner().tokenizer().tokenize(text);
        let word = |token: &String| self.decoder().word(token);
        tokens.iter().map(word).collect()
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
        let word = self.word(word)?;
        let step = self.decoder().step(before.try_borrow()?.context, word);
        after.try_borrow_mut()?.context = step.state;
        Ok(full_score(word, &step))
    }

    /// Each word of a sentence in turn, with `bos` and `eos` as for `score`.
    fn _steps(
        &self,
        sentence: &Bound<'_, PyAny>,
        #[pyo3(from_py_with = is_truthy)] bos: bool,
        #[pyo3(from_py_with = is_truthy)] eos: bool,
    ) -> PyResult<Vec<FullScore>> {
        let decoder = self.decoder();
        let words = self.words(sentence)?;
        let mut state = if bos {
            decoder.sentence_start()
        } else {
            decoder.no_context()
        };
        let mut scores = Vec::with_capacity(words.len() + 1);
        for word in words.into_iter().chain(eos.then_some(Word::END)) {
            let step = decoder.step(state, word);
            scores.push(full_score(word, &step));
            state = step.state;
        }
        Ok(scores)
    }

    /// The log10 probability of a sentence, with `<s>` before it and `</s>` after it unless told otherwise.
    #[pyo3(signature = (sentence, bos = true, eos = true))]
    fn score(
        &self,
        sentence: &Bound<'_, PyAny>,
        #[pyo3(from_py_with = is_truthy)] bos: bool,
        #[pyo3(from_py_with = is_truthy)] eos: bool,
    ) -> PyResult<f64> {
        let steps = self._steps(sentence, bos, eos)?.into_iter();
        Ok(steps
            .map(|(log10_probability, _, _)| f64::from(log10_probability))
            .sum())
    }

    fn __contains__(&self, word: &Bound<'_, PyAny>) -> PyResult<bool> {
        Ok(self.word(word)? != Word::UNKNOWN)
    }
}

fn full_score(word: Word, step: &Step<MAX_ORDER>) -> FullScore {
    (
        step.log10_probability,
        step.ngram_length,
        word == Word::UNKNOWN,
    )
}

/// KenLM takes any value for a flag, such as 0.
fn is_truthy(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    value.is_truthy()
}
