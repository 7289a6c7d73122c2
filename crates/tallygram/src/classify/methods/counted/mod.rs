//! Count-based classifiers. Their files hold only raw counts, which add and subtract exactly.

mod counts;

mod arithmetic;
mod strength;
mod tally;

mod bayes;
mod per_class;
mod weights;

pub(crate) use counts::Counts;

use super::engine::Engine;
use crate::Result;
use crate::classify::options::Method;
use crate::classify::recipe::Recipe;

/// `name` is the model's, for messages.
pub(crate) fn engine(counts: Counts, recipe: &Recipe, name: &str) -> Result<Box<dyn Engine>> {
    Ok(match recipe.method {
        Method::LanguageModel => Box::new(per_class::PerClass::new(counts, recipe, name)?),
        _ => Box::new(weights::NaiveBayes::new(counts, recipe, name)?),
    })
}
