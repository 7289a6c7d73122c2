//! Makes names and terms likelier in a finished model.
//!
//! `tokens` prepares the phrases as the model does any text. `weighted` multiplies the probabilities
//! of their first words, in every context, and `continuations` lets the rest of each phrase follow.
//! `rebuild` lists the n-grams with the probabilities that result, and makes a model of them, of
//! which `notes` tells the user.

mod tokens;

mod weighted;

mod continuations;

mod notes;

mod rebuild;

pub(in crate::lm) use tokens::PreparedPhrases;
