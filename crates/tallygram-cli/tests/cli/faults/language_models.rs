//! Language models whose figures could mislead.
