//! Naive Bayes: a class's evidence is a sum over the text's features, each weighed by its counts.
//!
//! `variant` says what a variant must define, and each one has a short file. `formula` applies a
//! variant to a model's counts, `weights` lays the results out for adding, and `scoring` adds them up
//! for a text. `training` has the settings and says what is counted.

mod variant;

pub(super) mod bernoulli;
pub(super) mod complement;
pub(super) mod multinomial;

mod formula;

mod weights;

mod scoring;

mod training;

pub(super) use scoring::NaiveBayes;
pub(super) use training::{counting_rule, rules};
pub(super) use variant::BayesVariant;
