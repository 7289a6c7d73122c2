//! A way to stop a job from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Stops the jobs whose [context](super::JobContext::with_cancellation) has a clone of it. Each
/// ends soon after with [`Error::Cancelled`](crate::Error::Cancelled), and leaves no unfinished file.
///
/// ```
/// use tallygram::input::Dataset;
/// use tallygram::{Cancellation, ErrorKind, JobContext};
///
/// let cancellation = Cancellation::new();
/// let job = JobContext::new().with_cancellation(cancellation.clone());
/// cancellation.cancel();
/// let outcome = Dataset::from_texts(["red fox"]).texts_in(&job);
/// assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Cancelled);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// One that has not been used.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the jobs to stop. It cannot be undone.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called on this or a clone.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
