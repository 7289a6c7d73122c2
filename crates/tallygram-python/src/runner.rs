//! Long calls: on our threads, without the GIL, and open to Ctrl-C.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::ThreadPool;
use tallygram::{Event, Monitor};

use crate::errors::Raise;

/// About how many bytes of text a thread takes at a time.
const CHUNK_BYTES: usize = 64 << 10;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A forked child has none of its parent's threads, so each process has pools of its own. The lock
/// is only ever held with the GIL, and so never across a fork.
fn pool(_: Python<'_>, threads: Option<usize>) -> PyResult<Arc<ThreadPool>> {
    static POOLS: Mutex<BTreeMap<(u32, usize), Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());
    let (mut pools, key) = (lock(&POOLS), (std::process::id(), threads.unwrap_or(0)));
    if let std::collections::btree_map::Entry::Vacant(place) = pools.entry(key) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(key.1).build();
        place.insert(
            pool.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?
                .into(),
        );
    }
    Ok(Arc::clone(&pools[&key]))
}

/// What the work and the waiting thread share.
#[derive(Default)]
struct Call {
    is_interrupted: AtomicBool,
    /// Each with whether it is a warning.
    messages: Mutex<Vec<(bool, String)>>,
}

impl Call {
    /// The library cleans up on unwinding, so that is how an interrupted call ends.
    fn check(&self) {
        if self.is_interrupted.load(Relaxed) {
            resume_unwind(Box::new(()));
        }
    }
}

fn run_call<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    work: impl FnOnce(Arc<Call>) -> T + Send,
) -> PyResult<T> {
    let (pool, call, mut interruption) = (pool(py, threads)?, Arc::new(Call::default()), None);
    let outcome = py.detach(|| {
        pool.in_place_scope(|scope| {
            let ((sender, receiver), own) = (mpsc::channel(), Arc::clone(&call));
            scope.spawn(move |_| drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(own))))));
            loop {
                if let Ok(outcome) = receiver.recv_timeout(Duration::from_millis(50)) {
                    return outcome;
                } else if let Err(error) = Python::attach(|py| py.check_signals()) {
                    call.is_interrupted.store(true, Relaxed);
                    interruption = Some(error);
                }
            }
        })
    });
    interruption.map_or(Ok(()), Err)?;
    for message in std::mem::take(&mut *lock(&call.messages)) {
        py.import("tallygram.errors")?
            .call_method1("_tell", message)?;
    }
    Ok(outcome.unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Runs `work`, and passes its notes and warnings on.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    work: impl FnOnce(&Monitor) -> tallygram::Result<T> + Send,
) -> PyResult<T> {
    let monitor = |call: Arc<Call>| {
        Monitor::new(move |event| match event {
            Event::Note(text) | Event::Warning(text) => {
                lock(&call.messages).push((matches!(event, Event::Warning(_)), text.to_owned()))
            }
            _ => call.check(),
        })
    };
    run_call(py, threads, |call| work(&monitor(call)))?.raise()
}

/// The results of `work` on runs of `texts`, in order. Each thread has a state made by `start`.
pub fn map<S, R: Send>(
    py: Python<'_>,
    texts: &[&str],
    threads: Option<usize>,
    start: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, &[&str]) -> R + Sync,
) -> PyResult<Vec<R>> {
    let mut bytes = 0;
    let chunks: Vec<&[&str]> = texts
        .split_inclusive(|text| {
            bytes = bytes % CHUNK_BYTES + text.len() + 32;
            bytes >= CHUNK_BYTES
        })
        .collect();
    if let [only] = chunks[..] {
        return Ok(py.detach(|| vec![work(&mut start(), only)]));
    }
    let next = AtomicUsize::new(0);
    let share = |call: &Call| {
        let (mut state, turns) = (
            start(),
            std::iter::repeat_with(|| next.fetch_add(1, Relaxed)),
        );
        turns
            .inspect(|_| call.check())
            .map_while(|turn| Some((turn, work(&mut state, chunks.get(turn)?))))
            .collect::<Vec<_>>()
    };
    let mut results: Vec<_> = run_call(py, threads, |call| rayon::broadcast(|_| share(&call)))?
        .into_iter()
        .flatten()
        .collect();
    results.sort_unstable_by_key(|result| result.0);
    Ok(results.into_iter().map(|result| result.1).collect())
}

/// Numbers as the bytes of a NumPy array, which needs no particular NumPy.
pub fn array<'py, T: bytemuck::Pod>(
    py: Python<'py>,
    values: &[T],
) -> Bound<'py, pyo3::types::PyByteArray> {
    pyo3::types::PyByteArray::new(py, bytemuck::cast_slice(values))
}
