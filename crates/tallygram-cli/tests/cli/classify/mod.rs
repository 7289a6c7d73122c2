//! Training, using and measuring classifiers.

mod adjusting;
mod bayes;
mod classifiers;
mod comparing;
mod default_method;
mod metrics;
mod unlabelled;
mod validation;
