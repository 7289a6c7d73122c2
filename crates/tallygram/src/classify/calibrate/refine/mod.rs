//! What a linear classifier does to its calibrated scores, because a blend alone is wrong for some texts.
//!
//! `familiarity` shrinks the scores of a text whose words are mostly new. `gate` decides whether a text
//! belongs to any class, in a model with a none-label. `curve` makes log odds of a multi-label
//! classifier's scores. Each is fitted to the held-out `rows`, and `refinement` applies them.

mod familiarity;

mod rows;

mod curve;
mod gate;

mod refinement;

pub(crate) use familiarity::WordCounts;
pub(crate) use refinement::Refinement;
pub(crate) use rows::HeldOutScores;
