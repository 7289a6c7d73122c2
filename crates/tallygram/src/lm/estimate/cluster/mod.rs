//! Training on many machines. `stream` counts there, and estimates from the summed counts on one.
//! `parts` spreads the estimation too.

mod stream;

mod parts;

pub use stream::CountStream;
