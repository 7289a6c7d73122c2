//! Complement naive Bayes: the class whose other rows fit the text worst (Rennie and others, 2003).
//!
//! Complements are closer in size than classes are, so small classes suffer less from smoothing.

use super::multinomial;
use super::variant::{BayesVariant, Sides};

pub(crate) const VARIANT: BayesVariant = BayesVariant {
    sides: Sides::Complement,
    has_prior: false,
    ..multinomial::VARIANT
};
