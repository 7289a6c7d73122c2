//! What a long job runs with: threads, a memory budget, a temporary folder, a monitor and a way to cancel.
//!
//! [`JobContext`], in `context`, holds all five, and every long job takes one. `monitor` and
//! `cancellation` are its lines to the caller, and `ordered` spreads work over its threads.

mod cancellation;
mod monitor;

mod context;

mod ordered;

pub use cancellation::Cancellation;
pub use context::JobContext;
pub use monitor::{Event, Monitor};
