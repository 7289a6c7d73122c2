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
        let pipeline = Pipeline {
            job: self,
            tasks: Mutex::new(Some(tasks.enumerate())),
            work,
            most_waiting,
            results: Mutex::new(Results {
                next: 0,
                waiting: BTreeMap::new(),
                consume: Some(consume),
                error: None,
                paused: Vec::new(),
                finished: Vec::new(),
            }),
        };
        let new_worker = &|number| Worker {
            number,
            state: start(number),
        };
        self.run(|| {
            self.scope(|scope| {
                let pipeline = &pipeline;
                for number in 1..self.threads() {
                    scope.spawn(move |scope| pipeline.run_worker(scope, new_worker(number)));
                }
                pipeline.run_worker(scope, new_worker(0));
            });
        });
        lock(&pipeline.results).outcome()
    }
}

struct Worker<S> {
    number: usize,
    state: S,
}

/// What the workers share.
struct Pipeline<'a, I, W, S, R, C> {
    job: &'a JobContext,
    /// Absent once they have ended or failed.
    tasks: Mutex<Option<Enumerate<I>>>,
    work: W,
    most_waiting: usize,
    results: Mutex<Results<S, R, C>>,
}

struct Results<S, R, C> {
    /// The number of the task whose result is due.
    next: usize,
    waiting: BTreeMap<usize, Result<R>>,
    /// Absent while a worker is using it. The others then leave their results to that one, and go on.
    consume: Option<C>,
    error: Option<Error>,
    /// The workers that wait for room. After a panic they are never started again, so the scope
    /// ends and passes the panic on.
    paused: Vec<Worker<S>>,
    finished: Vec<Worker<S>>,
}

impl<S, R, C> Results<S, R, C> {
    fn take_due(&mut self) -> Option<Result<R>> {
        if self.error.is_some() {
            return None;
        }
        let due = self.waiting.remove(&self.next)?;
        self.next += 1;
        Some(due)
    }

    /// The first error, or else the workers' states by their numbers.
    fn outcome(&mut self) -> Result<Vec<S>> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        let mut workers = std::mem::take(&mut self.finished);
        workers.sort_by_key(|worker| worker.number);
        Ok(workers.into_iter().map(|worker| worker.state).collect())
    }
}

impl<I, T, W, S, R, C> Pipeline<'_, I, W, S, R, C>
where
    I: Iterator<Item = Result<T>> + Send,
    W: Fn(&mut S, T) -> Result<R> + Sync,
    S: Send,
    R: Send,
    C: FnMut(R) -> Result<()> + Send,
{
    fn run_worker<'a>(&'a self, scope: &Scope<'a>, mut worker: Worker<S>) {
        while let Some((number, task)) = self.take_task() {
            let task = self.job.check_cancelled().and(task);
            let work = || (self.work)(&mut worker.state, task?);
            let result = self.job.with_models_checked(work);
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
        lock(&self.results).finished.push(worker);
    }

    fn take_task(&self) -> Option<(usize, Result<T>)> {
        // After a panic in the iterator, nothing more is asked of it.
        let mut tasks = self.tasks.lock().ok()?;
        let task = tasks.as_mut()?.next();
        if !matches!(task, Some((_, Ok(_)))) {
            *tasks = None;
        }
        task
    }

    /// Adds a result, and consumes all that are due unless another worker is doing so.
    fn hand_in<'a>(&'a self, scope: &Scope<'a>, number: usize, result: Result<R>) {
        let mut results = lock(&self.results);
        results.waiting.insert(number, result);
        let Some(mut consume) = results.consume.take() else {
            return;
        };
        while let Some(due) = results.take_due() {
            if results.waiting.len() <= self.most_waiting {
                for worker in results.paused.drain(..) {
                    scope.spawn(move |scope| self.run_worker(scope, worker));
                }
            }
            drop(results);
            let consumed = due.and_then(&mut consume);
            results = lock(&self.results);
            results.error = consumed.err();
        }
        results.consume = Some(consume);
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
