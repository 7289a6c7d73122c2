//! Training, using and measuring classifiers.

mod bayes;
mod classifiers;
mod default_method;
mod metrics;
