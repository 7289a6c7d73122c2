//! Finding texts that are nearly equal, in time that grows only with their number.
//!
//! A text is the set of its `shingles`, which are its runs of so many words, and two texts are as
//! similar as the share of their shingles that they have in common (Jaccard's measure). A `sketch`
//! gives each text a few keys, of which similar texts very likely share one. `originals` holds the
//! texts that were like none before them, with their keys in `buckets` and their words in a `shelf`,
//! and measures the true similarity to each that shares a key.
//! `twins` groups a classifier's rows, by the passages that they share.

mod buckets;
mod shelf;
mod shingles;

mod sketch;

mod originals;

mod twins;

pub(crate) use originals::Originals;
pub(crate) use shingles::{run_keys, word_key};
pub(crate) use sketch::{Likeness, Sketches};
pub(crate) use twins::twin_groups;
