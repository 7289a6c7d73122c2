//! Text to tokens, and tokens to numbers.
//!
//! A `tokenizer` rewrites a text by the rules in `ccnet`, `normalize` and `fold`, or has `subwords`
//! and `sentencepiece` cut it up, and leaves the result in a buffer of `tokens`. A `vocabulary` gives
//! each token its number. An `interner` is a vocabulary that grows, and `merge` joins those of
//! several threads. `sentences` adds what only language models need: lines, and the three special
//! words, which are the `markers`. Before all that, `prose` may cut paragraphs into sentences, and
//! an `alphabet` may respell them. `unspaced` notices when whole phrases have become words.

mod ccnet;
mod markers;
mod normalize;
mod sentencepiece;
mod subwords;
mod tokens;

mod fold;
mod prose;

mod alphabet;

mod tokenizer;
mod vocabulary;

mod interner;
mod merge;
mod sentences;
mod unspaced;

pub use alphabet::{Alphabet, Losses};
pub(crate) use fold::{is_syllabic, is_typographic};
pub(crate) use interner::Interner;
pub(crate) use markers::MARKERS;
pub(crate) use merge::merge;
pub(crate) use normalize::stands_alone;
pub(crate) use sentences::{BEGIN, END, Sentences, UNKNOWN};
pub(crate) use subwords::SubwordRule;
pub use subwords::Subwords;
pub use tokenizer::{Case, Normalization, Splitting, Tokenizer};
pub(crate) use tokens::Tokens;
pub(crate) use unspaced::note_if_unspaced;
pub(crate) use vocabulary::{ABSENT, Vocabulary, WordSlot};
