//! Scoring one word at a time, for decoders that extend many hypotheses.

use crate::lm::layout::level::Level;
use crate::lm::layout::lexicon::Lexicon;
use crate::lm::layout::tables::{Tables, listed};
use crate::lm::model::LanguageModel;
use crate::text::{BEGIN, END, UNKNOWN};
use crate::{Error, Result};

/// A word's number in one model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Word(u32);

impl Word {
    /// `<unk>`, which stands for every word that the model lacks.
    pub const UNKNOWN: Self = Self(UNKNOWN);
    /// `</s>`, the end of a sentence.
    pub const END: Self = Self(END);
}

/// All that a model can use of the words so far. Histories with equal states give every
/// continuation the same probability, so a decoder can merge them.
///
/// It serves models up to order `N + 1`, and takes `4 * (N + 1)` bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct State<const N: usize = 5> {
    /// The slots of the last word, the last two and so on; zeros after `len`. For a KenLM file, the
    /// words themselves, the newest first.
    slots: [u32; N],
    len: u8,
}

impl<const N: usize> State<N> {
    /// What it consists of, for storing it. The numbers mean something only to their own model.
    pub fn numbers(&self) -> &[u32] {
        &self.slots[..self.len.into()]
    }

    /// The state with those [`numbers`](Self::numbers), unless they are too many.
    pub fn of_numbers(numbers: &[u32]) -> Option<Self> {
        let mut state = Self {
            slots: [0; N],
            len: numbers.len().try_into().ok()?,
        };
        state
            .slots
            .get_mut(..numbers.len())?
            .copy_from_slice(numbers);
        Some(state)
    }
}

/// The outcome of [`Decoder::step`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step<const N: usize = 5> {
    /// Of the word, after the state's words.
    pub log10_probability: f32,
    /// The length of the longest n-gram that matched.
    pub ngram_length: usize,
    /// The state after the word.
    pub state: State<N>,
}

/// A view of a model for one word at a time. Threads can share it.
///
/// ```
/// use tallygram::input::Dataset;
/// use tallygram::lm::{Decoder, LanguageModel, TrainOptions, Word};
///
/// let model = LanguageModel::train(&Dataset::from_texts(["hot tea", "hot soup"]), &TrainOptions::default())?;
/// let decoder: Decoder = model.decoder()?;
/// let (mut state, mut sum) = (decoder.sentence_start(), 0.0);
/// for word in [decoder.word("hot"), decoder.word("tea"), Word::END] {
///     let step = decoder.step(state, word);
///     (state, sum) = (step.state, sum + f64::from(step.log10_probability));
/// }
/// assert!((sum - model.score("hot tea").log10_probability).abs() < 1e-6);
/// # Ok::<(), tallygram::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Decoder<'a, const N: usize = 5> {
    tables: Tables<'a>,
    lexicon: Lexicon<'a>,
}

impl LanguageModel {
    /// A [`Decoder`] whose states hold up to `N` words, which must be at least the order less one.
    pub fn decoder<const N: usize>(&self) -> Result<Decoder<'_, N>> {
        if self.order() > N + 1 {
            let order = self.order();
            return Err(Error::Setting(format!(
                "a model of order {order} needs a state of {} words, not {N}",
                order - 1
            )));
        }
        Ok(Decoder {
            tables: self.tables(),
            lexicon: self.lexicon(),
        })
    }
}

impl<const N: usize> Decoder<'_, N> {
    /// The number of a token, spelled as in [`LanguageModel::words`].
    pub fn word(&self, token: &str) -> Word {
        Word(self.lexicon.find(token.as_bytes()).unwrap_or(UNKNOWN))
    }

    /// The number that a word has in the model's file.
    pub fn number(&self, word: Word) -> u32 {
        self.lexicon.stored_number(word.0)
    }

    /// The state in which nothing is known of what came before.
    pub fn no_context(&self) -> State<N> {
        State {
            slots: [0; N],
            len: 0,
        }
    }

    /// The state after `<s>`.
    pub fn sentence_start(&self) -> State<N> {
        self.step(self.no_context(), Word(BEGIN)).state
    }

    /// Scores `word` after `state`. Both must come from this model.
    pub fn step(&self, state: State<N>, word: Word) -> Step<N> {
        let is_listed = (word.0 as usize) < self.tables.words()
            && (word.0 == BEGIN || self.tables.lists(word.0));
        let word = if is_listed { word.0 } else { UNKNOWN };
        if self.tables.is_reversed() {
            return self.step_leftwards(state, word);
        }
        let (levels, mut found) = (&self.tables.levels, Some(self.tables.unigram(word)));
        let mut step = Step {
            log10_probability: listed(self.tables.unigram(word)),
            ngram_length: 1,
            state: self.no_context(),
        };
        for length in 1..levels.len() {
            if let Some(entry) = found {
                step.state.slots[length - 1] = entry.slot;
                // An n-gram without continuations or a backoff cannot affect the next word.
                if entry.block.capacity > 0 || entry.log10_backoff != 0.0 {
                    step.state.len = length as u8;
                }
            }
            let slot = state.slots[..state.len.into()].get(length - 1);
            let Some(context) = slot.and_then(|&slot| levels[length - 1].entry(slot as usize))
            else {
                break;
            };
            found = found.and_then(|_| levels[length].find(context.block, word));
            match found.filter(|entry| !entry.log10_probability.is_nan()) {
                Some(entry) => {
                    (step.log10_probability, step.ngram_length) =
                        (entry.log10_probability, length + 1)
                }
                None => step.log10_probability += context.log10_backoff,
            }
        }
        step.state.slots[step.state.len.into()..].fill(0);
        step
    }

    fn step_leftwards(&self, state: State<N>, word: u32) -> Step<N> {
        let history = &state.slots[..state.len.into()];
        let mut step = Step {
            log10_probability: 0.0,
            ngram_length: 0,
            state: self.no_context(),
        };
        for (length, entry) in (1..).zip(self.tables.path(word, history.iter().copied())) {
            (step.log10_probability, step.ngram_length) = (listed(entry), length);
            if length < self.tables.order() && entry.log10_backoff.to_bits() != (-0.0f32).to_bits()
            {
                step.state.len = length as u8;
            }
        }
        if let Some((&newest, older)) = history
            .split_first()
            .filter(|_| step.ngram_length <= history.len())
        {
            let contexts = self
                .tables
                .path(newest, older.iter().copied())
                .skip(step.ngram_length - 1);
            contexts.for_each(|context| step.log10_probability += context.log10_backoff);
        }
        let kept = step.state.slots.iter_mut().take(step.state.len.into());
        kept.zip([word].iter().chain(history))
            .for_each(|(slot, &word)| *slot = word);
        step
    }
}
