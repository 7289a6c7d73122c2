//! Language models with limits on their words and their size.

mod sizes;
mod unknown_words;
