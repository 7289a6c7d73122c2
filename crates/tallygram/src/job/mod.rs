//! What a long job runs with: threads, a memory budget, a temporary folder, a monitor and a way to cancel.
//!
//! [`JobContext`], in `context`, holds all five, and every long job takes one. `monitor` and
//! `cancellation` are its lines to the caller, `watch` notices a model that is overwritten, and
//! `ordered` spreads work over its threads.

mod cancellation;
mod monitor;
mod watch;

mod context;

mod ordered;

pub use cancellation::Cancellation;
pub use context::JobContext;
pub use monitor::{Event, Monitor};
pub(crate) use watch::{FileStamp, WatchedFile};
