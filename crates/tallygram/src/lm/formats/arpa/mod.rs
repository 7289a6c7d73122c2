//! ARPA files, the text format that all n-gram toolkits share.
//!
//! A file has a header, `\data\`, with the count of each order. Then comes a section for each order,
//! such as `\2-grams:`, with a line for each n-gram: its log10 probability, its words, and perhaps its
//! log10 backoff. `\end\` closes it.
//!
//! `header` parses the counts and `entries` the lines of a section; `read` takes a file through both
//! into tables, with `intermediate` for IRSTLM's variant. `write` does the reverse, with the digits that `numbers` gives.

mod entries;
mod header;
mod intermediate;

mod read;

mod numbers;

mod write;

pub(in crate::lm) use read::read;
pub(in crate::lm) use write::{ArpaContents, file_size, write};
