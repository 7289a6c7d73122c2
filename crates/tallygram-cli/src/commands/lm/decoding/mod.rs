//! The commands that improve a decoder's results: `boost` before it runs, and `rescore` after.

mod boost;
mod rescore;

pub use boost::Boost;
pub use rescore::Rescore;
