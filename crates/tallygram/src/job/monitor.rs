//! How the library tells its caller what it is doing, since it never prints.

use std::fmt;
use std::sync::Arc;

/// Something that happened during a long call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A choice made on the user's behalf, such as which column holds the text.
    Note(&'a str),
    /// Something in the data that the user should look at.
    Warning(&'a str),
    /// A new stage of the work begins.
    #[non_exhaustive]
    Stage {
        /// What is being done, such as `"reading"`.
        name: &'a str,
        /// The stage's amount of work, where it is known.
        total: Option<u64>,
    },
    /// So much more of the current stage is done.
    Advance(u64),
}

/// Receives [`Event`]s, from any thread. The default one drops them.
///
/// ```
/// use tallygram::{Event, Monitor};
///
/// let monitor = Monitor::new(|event| {
///     if let Event::Warning(text) = event {
///         eprintln!("warning: {text}");
///     }
/// });
/// ```
#[derive(Clone, Default)]
pub struct Monitor(Option<Arc<Listener>>);

type Listener = dyn Fn(Event<'_>) + Send + Sync;

impl Monitor {
    /// A monitor that hands every event to `listener`.
    pub fn new(listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub(super) fn progress_only(&self) -> Self {
        let monitor = self.clone();
        Self::new(move |event| {
            if !matches!(event, Event::Note(_) | Event::Warning(_)) {
                monitor.send(event);
            }
        })
    }

    pub(super) fn send(&self, event: Event<'_>) {
        if let Some(listener) = &self.0 {
            listener(event);
        }
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor").finish_non_exhaustive()
    }
}
