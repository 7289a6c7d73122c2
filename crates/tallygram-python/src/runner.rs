//! Long jobs: on the library's threads, without the GIL, and open to Ctrl-C.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use tallygram::{Cancellation, Event, JobContext, Monitor};

use crate::errors::Raise;
use crate::spelling::respell;

/// What [`JobContext::with_threads`] takes for a thread on each core.
const ALL_CORES: usize = 0;

/// A batch of less text than this is over before Ctrl-C could matter, and the library does it on the
/// calling thread.
const SMALL_BATCH_BYTES: usize = 64 << 10;

/// What a text counts for beyond its bytes, since even an empty one takes time.
const BYTES_PER_TEXT: usize = 32;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// How to run the job of one call from Python.
#[derive(Clone, Default)]
pub struct Runner {
    /// One for each core by default.
    pub threads: Option<usize>,
    pub memory: Option<u64>,
    pub temp_dir: Option<PathBuf>,
}

impl Runner {
    /// Runs `work`, and then passes its notes and warnings on. If a signal's handler raises an
    /// exception meanwhile, as that of Ctrl-C does, the job is cancelled and the exception returned.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&JobContext) -> tallygram::Result<T> + Send,
    ) -> PyResult<T> {
        let messages = Messages::default();
        let cancellation = Cancellation::new();
        let shared = self.shared_context(py)?.with_own_budget();
        let job = tallygram_cli::with_limits(&shared, self.memory, self.temp_dir.as_deref())
            .with_monitor(messages.monitor())
            .with_cancellation(cancellation.clone());

        let mut interruption = None;
        let watch_signals = || {
            if let Err(error) = Python::attach(|py| py.check_signals()) {
                cancellation.cancel();
                interruption = Some(error);
            }
        };
        let outcome = py.detach(|| job.run_watched(|| work(&job), watch_signals));
        if let Some(error) = interruption {
            return Err(error);
        }
        messages.pass_on(py)?;
        outcome.raise()
    }

    /// [`run`](Self::run) for work on `texts`. A small batch stays on this thread,
    /// since waking another would take longer than the work.
    pub fn run_batch(
        &self,
        py: Python<'_>,
        texts: &[&str],
        work: impl FnOnce(&JobContext) -> tallygram::Result<()> + Send,
    ) -> PyResult<()> {
        if !is_small(texts) {
            return self.run(py, work);
        }
        let messages = Messages::default();
        let job = self.shared_context(py)?.with_monitor(messages.monitor());
        let outcome = py.detach(|| work(&job));
        messages.pass_on(py)?;
        outcome.raise()
    }

    /// The context whose threads all calls with this many threads share.
    ///
    /// A forked child has none of its parent's threads, so each process has contexts of its own. The
    /// lock is only ever held with the GIL, and so never across a fork.
    fn shared_context(&self, _: Python<'_>) -> PyResult<JobContext> {
        static CONTEXTS: Mutex<BTreeMap<(u32, usize), JobContext>> = Mutex::new(BTreeMap::new());
        let threads = self.threads.unwrap_or(ALL_CORES);
        match lock(&CONTEXTS).entry((std::process::id(), threads)) {
            Entry::Occupied(known) => Ok(known.get().clone()),
            Entry::Vacant(place) => match JobContext::new().with_threads(threads) {
                Ok(job) => Ok(place.insert(job).clone()),
                // That is what Python raises when it cannot start a thread.
                Err(error) => Err(PyRuntimeError::new_err(error.to_string())),
            },
        }
    }
}

fn is_small(texts: &[&str]) -> bool {
    let mut bytes = 0;
    for text in texts {
        bytes += text.len() + BYTES_PER_TEXT;
        if bytes >= SMALL_BATCH_BYTES {
            return false;
        }
    }
    true
}

struct Message {
    is_warning: bool,
    text: String,
}

/// A job's notes and warnings. They wait for its end, so that they come from the caller's thread and line.
#[derive(Default)]
struct Messages {
    waiting: Arc<Mutex<Vec<Message>>>,
}

impl Messages {
    fn monitor(&self) -> Monitor {
        let waiting = Arc::clone(&self.waiting);
        Monitor::new(move |event| {
            if let Event::Note(text) | Event::Warning(text) = event {
                lock(&waiting).push(Message {
                    is_warning: matches!(event, Event::Warning(_)),
                    text: text.to_owned(),
                });
            }
        })
    }

    fn pass_on(self, py: Python<'_>) -> PyResult<()> {
        let messages = std::mem::take(&mut *lock(&self.waiting));
        for message in messages {
            tell(py, message.is_warning, &message.text)?;
        }
        Ok(())
    }
}

/// Passes on a warning or a note.
pub fn tell(py: Python<'_>, is_warning: bool, text: &str) -> PyResult<()> {
    py.import("tallygram.errors")?
        .call_method1("_tell", (is_warning, respell(text)))?;
    Ok(())
}
