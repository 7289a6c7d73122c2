//! Tests of the public API, in one program so that they link once.

mod cancelling;
mod counts;
mod damage;
mod decoding;
mod estimation;
mod fasttext;
mod index;
mod kenlm;
mod limits;
mod models;
mod operations;
mod stored_formats;
mod subwords;
mod support;
mod tables;
