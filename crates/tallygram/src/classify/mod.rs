//! Text classifiers. The [crate's front page](crate) has an example.

// From settings and rows, through the engines that score text, to the model and its training.
mod options;
mod recipe;

mod classes;
mod examples;
mod explanation;
mod extras;
mod prediction;
mod sampling;

mod blend;
mod engine;
mod head;

mod finished;

mod counted;
mod fasttext;
mod linear;

mod predictor;

mod model;

mod folds;
mod train;
mod update;

pub(crate) use examples::Document;
pub use explanation::{ClassScore, Explanation, Share};
pub(crate) use fasttext::SIGNATURE as FASTTEXT_SIGNATURE;
pub(crate) use folds::{HeldOutRow, for_each_fold};
pub use model::Classifier;
pub use options::{Balance, Feature, Method, PredictOptions, Prior, TrainOptions};
pub use prediction::{Prediction, ScoredLabel};
pub use predictor::Predictor;
