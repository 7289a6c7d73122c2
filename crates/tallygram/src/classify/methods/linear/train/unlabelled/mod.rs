//! Learning from rows without a label, after Nigam, McCallum, Thrun and Mitchell (2000).
//!
//! Each such row is given the class that the model so far thinks likeliest, its *guess*. Naive Bayes
//! counts the guesses with the true labels, and so learns words that no labelled row has. Its scores
//! are only further signals of the blend, whose weights are fitted to held-out true labels. Where
//! the texts cluster by something other than their labels, those weights are small.
//!
//! `views` sorts the features into the kinds that have a signal each, and `tally` is naive Bayes on
//! those. A `fold` guesses without the rows that it holds out. `rounds` improves the guesses and the
//! blend in turn, and `weights` turns the outcome into weights that are added to the SVM's.

mod views;

mod tally;

mod fold;

mod weights;

mod rounds;

pub(super) use rounds::learn_from_unlabelled;
pub(super) use weights::GuessedWeights;
