//! Text classifiers. The [crate's front page](crate) has an example.

mod calibrate;
mod data;
mod features;
mod folds;
mod methods;
mod model;
mod options;
mod predict;
mod recipe;
mod train;
mod update;

pub(crate) use data::examples::Document;
pub(crate) use folds::{HeldOutRow, for_each_fold};
pub(crate) use methods::fasttext::SIGNATURE as FASTTEXT_SIGNATURE;
pub use model::Classifier;
pub use options::{Balance, Feature, Method, PredictOptions, Prior, TrainOptions};
pub use predict::explanation::{ClassScore, Explanation, Share};
pub use predict::prediction::{Prediction, ScoredLabel};
pub use predict::predictor::Predictor;
