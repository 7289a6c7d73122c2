//! What decoders and keyboards need: boosted phrases, completed words, and rescored lists.

mod boosting;
mod completing;
mod rescoring;
