//! The best Kneser-Ney model of a given size, after Siivola, Hirsimäki and Virpioja (2007).
//!
//! Kneser-Ney estimates each order on the assumption that the one above is there, so pruning a
//! finished model leaves lower orders that suit it badly. Here the counts are pruned, in rounds: all
//! n-grams are smoothed and ranked, the least useful go, and their suffixes take over their counts.
//!
//! `candidates` are the n-grams that are still in the running, and is the file to read first. `gather`
//! makes them of a text's or a file's counts. `smooth` gives them probabilities and gains, `rank`
//! chooses among them, and `cut` drops the others. `build` makes tables of them, and `rounds` puts
//! the steps together.

mod candidates;

mod gather;

mod build;
mod rank;
mod smooth;

mod cut;

mod rounds;

pub(super) use rounds::{Counted, estimate_within};
