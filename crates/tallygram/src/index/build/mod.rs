//! From text to an index.
//!
//! `reading` turns the rows into one stream of word numbers. `suffixes` sorts the suffixes of any
//! such text in linear time. `assemble` cuts the stream into shards, and sorts and packs as many of
//! them at once as the budget allows. The cuts do not depend on the budget or the threads, so
//! neither do the bytes.

mod reading;
mod suffixes;

mod assemble;
