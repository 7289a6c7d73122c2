//! `auto` and `svm`: a linear SVM over word and character n-grams, steered by and blended with naive
//! Bayes (after Wang and Manning, 2012). `docs/methods.md` states the recipe.

mod matrix;
mod table;

mod extract;
mod learned;
mod scorer;
mod svm;

mod select;

pub(crate) use learned::Learned;
pub(crate) use scorer::Linear;
pub(crate) use select::Learner;
