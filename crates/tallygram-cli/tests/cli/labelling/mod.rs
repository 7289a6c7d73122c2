//! Choosing rows to label, checking labels, and the tables in which both are done.

mod audit;
mod forms;
mod suggest;
