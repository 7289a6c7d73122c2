//! `lm`: one n-gram language model for each class.
//!
//! `training` has the settings, and counts each token with its history as one feature. The file holds
//! only those counts, so `models` estimates the language models whenever a classifier is opened.
//! `scoring` weighs a text by its log probability under each.

mod training;

mod models;

mod scoring;

pub(super) use models::PerClassModels;
pub(super) use training::{Windows, check, rules};
