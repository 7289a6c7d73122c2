//! Other programs' tokenisers and classifiers.
