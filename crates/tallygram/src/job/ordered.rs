//! Tasks spread over a job's threads, with their results in order.
//!
//! Rayon's own iterators serve for slices. This is for streams, which must be read in order, and
//! whose results must be written in order without piling up.
//!
//! There is a worker for each thread, and each takes turns at three roles: it takes the next task,
//! works on it, and consumes whatever results are due. So one thread means one thread. When too many
//! results wait, a worker leaves its state with them and gives its thread back to the pool, and
//! whoever makes room starts it again. If it blocked instead, a task that itself uses the pool
//! could end up waiting beneath a worker that waits for that task.

use std::collections::BTreeMap;
use std::iter::Enumerate;
use std::sync::Mutex;

use rayon::Scope;

use super::context::JobContext;
use crate::machine::lock;
use crate::{Error, Result};

/// How many results for each thread may wait for an earlier one, or for the consumer.
const WAITING_PER_THREAD: usize = 4;

/// About how many bytes of text in memory make one task.
const TEXT_BYTES_PER_TASK: usize = 64 << 10;

/// What a text counts for beyond its bytes, so that empty ones fill a task too.
const BYTES_PER_TEXT: usize = 32;

impl JobContext {
    /// Runs `work` on each of `tasks`, and hands the results to `consume` in the tasks' order.
    ///
    /// Each worker owns a state that `start` makes from its number, and the states are returned in
    /// that order. Of several errors, the earliest task's is returned. `work` and `consume` may use
    /// the pool; `tasks` may not, since it is advanced under a lock.
    pub(crate) fn in_order<T, S: Send, R: Send>(
        &self,
        tasks: impl Iterator<Item = Result<T>> + Send,
        start: impl Fn(usize) -> S + Sync,
        work: impl Fn(&mut S, T) -> Result<R> + Sync,
        consume: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<Vec<S>> {
        let most_waiting = WAITING_PER_THREAD * self.threads();
        self.run_workers(tasks, most_waiting, start, work, consume)
    }

    /// Runs `work` on each of `tasks`, first come first served. Returns the results in order, and
    /// the workers' states. It fails only if the job is cancelled, or a watched model changes.
    pub(crate) fn map<T, S: Send, R: Send>(
        &self,
        tasks: impl Iterator<Item = T> + Send,
        start: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, T) -> R + Sync,
    ) -> Result<(Vec<R>, Vec<S>)> {
        let mut results = Vec::new();
        let keep = |result| {
            results.push(result);
            Ok(())
        };
        let work = |state: &mut S, task| Ok(work(state, task));
        let states = self.run_workers(tasks.map(Ok), usize::MAX, |_| start(), work, keep)?;
        Ok((results, states))
    }

    /// [`in_order`](Self::in_order) over runs of texts that the caller holds. A few texts are done
    /// on this thread, since waking another would take longer.
    pub(crate) fn texts_in_order<T: AsRef<str> + Sync, S: Send, R: Send>(
        &self,
        texts: &[T],
        start: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, &[T]) -> R + Sync,
        mut consume: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<()> {
        let mut bytes = 0;
        let ends_task = |text: &T| {
            bytes = bytes % TEXT_BYTES_PER_TASK + text.as_ref().len() + BYTES_PER_TEXT;
            bytes >= TEXT_BYTES_PER_TASK
        };
        let tasks: Vec<&[T]> = texts.split_inclusive(ends_task).collect();
        if let [only] = tasks[..] {
            self.check_cancelled()?;
            return consume(self.with_models_checked(|| Ok(work(&mut start(), only)))?);
        }
        let work = |state: &mut S, texts| Ok(work(state, texts));
        self.in_order(tasks.into_iter().map(Ok), |_| start(), work, consume)?;
        Ok(())
    }

    fn run_workers<T, S: Send, R: Send>(
        &self,
        tasks: impl Iterator<Item = Result<T>> + Send,
        most_waiting: usize,
        start: impl Fn(usize) -> S + Sync,
        work: impl Fn(&mut S, T) -> Result<R> + Sync,
        consume: impl FnMut(R) -> Result<()> + Send,
    ) -> Result<Vec<S>> {
        // Only the worker with its number uses a state. Apart, the states share no cache line.
        let states: Vec<Mutex<Option<Box<S>>>> =
            (0..self.threads()).map(|_| Mutex::new(None)).collect();
        let start = |worker| *lock(&states[worker]) = Some(Box::new(start(worker)));
        let (states_in_use, work, consume) = (&states, &work, &Mutex::new(consume));
        let boxed = |task: T| -> Task<'_> {
            Box::new(move |worker| {
                let mut state = lock(&states_in_use[worker]);
                let result = work(state.as_mut().expect("the worker has started"), task)?;
                Ok(Box::new(move || lock(consume)(result)))
            })
        };
        self.run_pipeline(&mut tasks.map(|task| task.map(boxed)), most_waiting, &start)?;
        let states = states.iter().filter_map(|state| lock(state).take());
        Ok(states.map(|state| *state).collect())
    }

    fn run_pipeline<'a>(
        &self,
        tasks: &mut (dyn Iterator<Item = Result<Task<'a>>> + Send),
        most_waiting: usize,
        start: &(dyn Fn(usize) + Sync),
    ) -> Result<()> {
        let pipeline = &Pipeline {
            job: self,
            tasks: Mutex::new(Some(tasks.enumerate())),
            most_waiting,
            results: Mutex::default(),
        };
        self.run(|| {
            self.scope(|scope| {
                for worker in 1..self.threads() {
                    scope.spawn(move |scope| {
                        start(worker);
                        pipeline.run_worker(scope, worker);
                    });
                }
                start(0);
                pipeline.run_worker(scope, 0);
            });
        });
        lock(&pipeline.results).error.take().map_or(Ok(()), Err)
    }
}

/// Does a task with the state of the worker whose number it gets. Tasks and results are closures, so
/// that all below is compiled once, and not for each of the many jobs.
type Task<'a> = Box<dyn FnOnce(usize) -> Result<Delivery<'a>> + 'a>;

/// Hands a result to the consumer.
type Delivery<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;

/// What the workers share.
struct Pipeline<'a, 'j, I> {
    job: &'j JobContext,
    /// Absent once they have ended or failed.
    tasks: Mutex<Option<Enumerate<I>>>,
    most_waiting: usize,
    results: Mutex<Results<'a>>,
}

#[derive(Default)]
struct Results<'a> {
    /// The number of the task whose result is due.
    next: usize,
    waiting: BTreeMap<usize, Result<Delivery<'a>>>,
    /// While one worker delivers, the others leave their results to it, and go on.
    is_delivering: bool,
    error: Option<Error>,
    /// The workers that wait for room. After a panic they are never started again, so the scope
    /// ends and passes the panic on.
    paused: Vec<usize>,
}

impl<'a> Results<'a> {
    fn take_due(&mut self) -> Option<Result<Delivery<'a>>> {
        if self.error.is_some() {
            return None;
        }
        let due = self.waiting.remove(&self.next)?;
        self.next += 1;
        Some(due)
    }
}

impl<'a, I: Iterator<Item = Result<Task<'a>>> + Send> Pipeline<'a, '_, I> {
    fn run_worker<'s>(&'s self, scope: &Scope<'s>, worker: usize) {
        while let Some((number, task)) = self.take_task() {
            let task = self.job.check_cancelled().and(task);
            let result = self.job.with_models_checked(|| task?(worker));
            self.hand_in(scope, number, result);
            let mut results = lock(&self.results);
            if results.error.is_some() {
                return;
            }
            if results.waiting.len() > self.most_waiting {
                results.paused.push(worker);
                return;
            }
        }
    }

    fn take_task(&self) -> Option<(usize, Result<Task<'a>>)> {
        // After a panic in the iterator, nothing more is asked of it.
        let mut tasks = self.tasks.lock().ok()?;
        let task = tasks.as_mut()?.next();
        if !matches!(task, Some((_, Ok(_)))) {
            *tasks = None;
        }
        task
    }

    /// Adds a result, and delivers all that are due unless another worker is doing so.
    fn hand_in<'s>(&'s self, scope: &Scope<'s>, number: usize, result: Result<Delivery<'a>>) {
        let mut results = lock(&self.results);
        results.waiting.insert(number, result);
        if std::mem::replace(&mut results.is_delivering, true) {
            return;
        }
        while let Some(due) = results.take_due() {
            if results.waiting.len() <= self.most_waiting {
                for worker in results.paused.drain(..) {
                    scope.spawn(move |scope| self.run_worker(scope, worker));
                }
            }
            drop(results);
            let delivered = due.and_then(|deliver| deliver());
            results = lock(&self.results);
            results.error = delivered.err();
        }
        results.is_delivering = false;
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    use std::time::Duration;

    use rayon::prelude::*;

    use super::*;
    use crate::Cancellation;

    fn five_threads() -> JobContext {
        JobContext::new().with_threads(5).unwrap()
    }

    #[test]
    fn results_come_in_order_up_to_the_earliest_error() {
        let mut seen = Vec::new();
        let work = |_: &mut (), task: usize| {
            std::thread::sleep(Duration::from_micros(task as u64 * 37 % 200));
            if task >= 300 {
                Err(Error::Memory { bytes: task })
            } else {
                Ok(task)
            }
        };
        let keep = |task| {
            seen.push(task);
            Ok(())
        };
        let outcome = five_threads().in_order((0..).map(Ok), |_| (), work, keep);
        assert!(matches!(outcome, Err(Error::Memory { bytes: 300 })));
        assert_eq!(seen, (0..300).collect::<Vec<_>>());
    }

    #[test]
    fn tasks_may_use_the_pool_while_a_slow_consumer_pauses_the_workers() {
        let work = |_: &mut usize, task: u64| Ok((0..=task).into_par_iter().sum::<u64>());
        let mut sums = Vec::new();
        let keep = |sum| {
            std::thread::sleep(Duration::from_micros(100));
            sums.push(sum);
            Ok(())
        };
        let states = five_threads().in_order((0..500).map(Ok), |number| number, work, keep);
        assert_eq!(states.unwrap(), [0, 1, 2, 3, 4]);
        assert_eq!(sums, (0..500).map(|n| n * (n + 1) / 2).collect::<Vec<_>>());
    }

    #[test]
    fn cancelling_ends_an_endless_stream() {
        let cancellation = Cancellation::new();
        let job = five_threads().with_cancellation(cancellation.clone());
        let outcome = job.run_watched(
            || job.map(0u64.., || (), |(), _| ()),
            || cancellation.cancel(),
        );
        assert!(matches!(outcome, Err(Error::Cancelled)));
    }

    #[test]
    fn a_panic_in_one_task_is_passed_on() {
        let work = |_: &mut (), task: u64| {
            assert_ne!(task, 7);
            Ok(())
        };
        let run = || five_threads().in_order((0..).map(Ok), |_| (), work, Ok);
        assert!(catch_unwind(AssertUnwindSafe(run)).is_err());
    }
}
