//! The ways of learning from rows, and of weighing a text as evidence for each class.
//!
//! `engine` has the two traits through which the rest of the classifier sees a method, and `shares`
//! the form in which a method explains its evidence. Then each method has a folder, with its settings,
//! training, loading and scoring. `bayes` and `per_class` store nothing but the shared `counts`;
//! `finished` and `fasttext` use models that were trained elsewhere. `family` comes last, and is the one
//! place that tells which folder serves which [`Method`](super::Method).

pub(super) mod shares;

pub(super) mod engine;

pub(super) mod counts;

mod bayes;

pub(super) mod finished;

mod per_class;

pub(super) mod linear;

pub(super) mod fasttext;

pub(super) mod family;
