//! Tests through the real binary, in one program so that they link once.

mod arpa;
mod bayes;
mod classifiers;
mod default_method;
mod filtering;
mod formats;
mod kenlm;
mod language_models;
mod lm_toolkit;
mod metrics;
mod outputs;
#[cfg(target_os = "linux")]
mod safety;
mod support;
mod tables;
