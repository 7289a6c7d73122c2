//! `auto` and `svm`: a linear SVM over word and character n-grams, steered by and blended with naive
//! Bayes (after Wang and Manning, 2012). `docs/methods.md` states the recipe.

mod keys;

mod matrix;
mod table;

mod extract;
mod learned;
mod scorer;
mod svm;

mod select;

pub(super) use learned::Learned;
pub(super) use scorer::Linear;
pub(super) use select::Learner;
