//! Text classifiers. The [crate's front page](crate) has an example.

mod bayes;
mod counts;
mod examples;
mod model;
mod options;
mod prediction;
mod predictor;
mod tally;
mod weights;

pub use model::Classifier;
pub use options::{Method, PredictOptions, TrainOptions};
pub use prediction::{Prediction, ScoredLabel};
pub use predictor::Predictor;
