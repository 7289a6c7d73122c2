//! Count-based classifiers. Their files hold only raw counts, which add and subtract exactly.

mod counts;
mod features;

mod arithmetic;
mod strength;
mod tally;

mod bayes;
mod per_class;
mod weights;

pub(super) use counts::Counts;
pub(super) use features::Featurizer;

use super::engine::Engine;
use super::options::Method;
use super::recipe::Recipe;
use crate::Result;

/// `name` is the model's, for messages.
pub(super) fn engine(counts: Counts, recipe: &Recipe, name: &str) -> Result<Box<dyn Engine>> {
    Ok(match recipe.method {
        Method::LanguageModel => Box::new(per_class::PerClass::new(counts, recipe, name)?),
        _ => Box::new(weights::NaiveBayes::new(counts, recipe, name)?),
    })
}
