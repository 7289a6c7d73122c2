//! What a text is to a classifier.
//!
//! Its features are n-grams of words, n-grams of characters, and the `extras`: hits in dictionaries,
//! links, and the row's further columns. Count-based methods keep them `spelled` out, so that models
//! can be added and read. The linear method keeps only their `keys`, which are hashes.

pub(super) mod extras;

pub(super) mod spelled;

pub(super) mod keys;
