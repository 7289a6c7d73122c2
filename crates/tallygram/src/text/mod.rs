//! Text to tokens, and tokens to numbers.

mod ccnet;
mod interner;
mod normalize;
mod sentences;
mod subwords;
mod tokenizer;
mod tokens;
mod vocabulary;

pub(crate) use interner::{Interner, merge};
pub(crate) use normalize::stands_alone;
pub(crate) use sentences::{BEGIN, END, MARKERS, Sentences, UNKNOWN};
pub use subwords::Subwords;
pub use tokenizer::{Case, Normalization, Splitting, Tokenizer};
pub(crate) use tokens::Tokens;
pub(crate) use vocabulary::{ABSENT, Vocabulary, WordSlot};
