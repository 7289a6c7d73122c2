//! Tests through the real binary, in one program so that they link once.

mod arpa;
mod classifiers;
mod formats;
mod language_models;
mod lm_toolkit;
mod metrics;
mod outputs;
#[cfg(target_os = "linux")]
mod safety;
mod support;
mod tables;
