//! Training, using and converting language models.

mod arpa;
mod counts;
mod decoding;
mod kenlm;
mod language_models;
mod lists;
mod lm_toolkit;
mod prose;
mod sizes;
