//! Work spread over threads, with the results in order.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// How many threads to use: as many as the current rayon pool has.
pub(crate) fn threads() -> usize {
    rayon::current_num_threads()
}

/// Runs `work` with no more than `most` threads, and at least one.
pub(crate) fn with_at_most<R: Send>(most: usize, work: impl FnOnce() -> R + Send) -> R {
    let fewer = (most < threads()).then(|| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(most.max(1))
            .build()
    });
    match fewer {
        Some(Ok(pool)) => pool.install(work),
        _ => work(),
    }
}

/// Runs `work` on each of `jobs` and hands the results to `consume` in the jobs' order.
///
/// Each thread takes turns at all three roles, so one thread means one thread. A thread owns a
/// state made by `start` from its number; the states are returned in that order. Only a few
/// results wait at a time, and of several errors the earliest job's is returned.
pub(crate) fn in_order<J, S: Send, R: Send, E: Send>(
    jobs: impl Iterator<Item = Result<J, E>> + Send,
    start: impl Fn(usize) -> S + Sync,
    work: impl Fn(&mut S, J) -> Result<R, E> + Sync,
    consume: impl FnMut(R) -> Result<(), E> + Send,
) -> Result<Vec<S>, E> {
    run(jobs, 4 * threads(), start, work, consume)
}

/// Runs `work` on each of `jobs`, first come first served, and returns the results in order with
/// the threads' states.
pub(crate) fn map<J, S: Send, R: Send>(
    jobs: impl Iterator<Item = J> + Send,
    start: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, J) -> R + Sync,
) -> (Vec<R>, Vec<S>) {
    let mut results = Vec::new();
    let keep = |result| {
        results.push(result);
        Ok::<(), Infallible>(())
    };
    let Ok(states) = run(
        jobs.map(Ok),
        usize::MAX,
        |_| start(),
        |s, job| Ok(work(s, job)),
        keep,
    );
    (results, states)
}

struct Outbox<R, E, C> {
    next: usize,
    waiting: BTreeMap<usize, Result<R, E>>,
    /// Absent while a thread is using it. The others then leave their results to that one, and go on.
    consume: Option<C>,
    error: Option<E>,
    stopped: bool,
}

fn run<J, S: Send, R: Send, E: Send>(
    jobs: impl Iterator<Item = Result<J, E>> + Send,
    most_waiting: usize,
    start: impl Fn(usize) -> S + Sync,
    work: impl Fn(&mut S, J) -> Result<R, E> + Sync,
    consume: impl FnMut(R) -> Result<(), E> + Send,
) -> Result<Vec<S>, E> {
    let inbox = Mutex::new(Some(jobs.enumerate()));
    let waiting = BTreeMap::new();
    let outbox = Mutex::new(Outbox {
        next: 0,
        waiting,
        consume: Some(consume),
        error: None,
        stopped: false,
    });
    let room = Condvar::new();

    let take = || {
        let mut inbox = lock(&inbox);
        let job = inbox.as_mut()?.next();
        if !matches!(job, Some((_, Ok(_)))) {
            *inbox = None;
        }
        job
    };
    let worker = |thread: usize| {
        // Without this, a panic would leave the other threads waiting for its result for ever.
        let _guard = OnPanic(|| {
            lock(&outbox).stopped = true;
            room.notify_all();
        });
        let mut state = start(thread);
        while let Some((number, job)) = take() {
            let result = job.and_then(|job| work(&mut state, job));
            let mut out = lock(&outbox);
            out.waiting.insert(number, result);
            if let Some(mut consume) = out.consume.take() {
                while let (false, next) = (out.stopped, out.next)
                    && let Some(result) = out.waiting.remove(&next)
                {
                    drop(out);
                    room.notify_all();
                    let error = result.and_then(&mut consume).err();
                    out = lock(&outbox);
                    (out.next, out.stopped) = (next + 1, out.stopped || error.is_some());
                    out.error = error;
                }
                out.consume = Some(consume);
                room.notify_all();
            }
            let full = room.wait_while(out, |out| !out.stopped && out.waiting.len() > most_waiting);
            if full.unwrap_or_else(PoisonError::into_inner).stopped {
                break;
            }
        }
        state
    };

    let states = std::thread::scope(|scope| {
        let worker = &worker;
        // If the system refuses a thread, those that did start do its share.
        let spawn = |n| {
            std::thread::Builder::new()
                .spawn_scoped(scope, move || worker(n))
                .ok()
        };
        let others: Vec<_> = (1..threads()).map_while(spawn).collect();
        let mut states = vec![worker(0)];
        for other in others {
            states.push(
                other
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        states
    });
    lock(&outbox).error.take().map_or(Ok(states), Err)
}

/// Locks a mutex. A poisoned one is fine: the panic that poisoned it is passed on anyway.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            (self.0)();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_up_to_the_earliest_error() {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(5)
            .build()
            .unwrap();
        let mut seen = Vec::new();
        let work = |_: &mut (), job: u64| {
            std::thread::sleep(std::time::Duration::from_micros(job * 37 % 200));
            if job >= 300 { Err(job) } else { Ok(job) }
        };
        let keep = |job| {
            seen.push(job);
            Ok(())
        };
        let outcome = pool.install(|| in_order((0..).map(Ok), |_| (), work, keep));
        assert_eq!(outcome, Err(300));
        assert_eq!(seen, (0..300).collect::<Vec<_>>());
    }
}
