//! What a classifier stores of itself.
