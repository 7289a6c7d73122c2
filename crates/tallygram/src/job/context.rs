//! The one value that every long job takes.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use rayon::{Scope, ThreadPool, ThreadPoolBuilder};

use super::cancellation::Cancellation;
use super::monitor::{Event, Monitor};
use super::watch::{WatchList, WatchedFile};
use crate::machine::budget::Budget;
use crate::{Error, Result};

/// How often [`JobContext::run_watched`] calls its watcher.
const WATCH_PERIOD: Duration = Duration::from_millis(50);

/// The threads, memory budget, temporary folder, monitor and cancellation of long jobs. None of them
/// changes a result, except that a linear classifier learns in batches from rows beyond the budget.
///
/// Every function whose name ends in `_in` takes one, and its form without that ending uses the
/// defaults. Clones are cheap, and share the threads and the budget.
///
/// ```
/// use tallygram::JobContext;
/// use tallygram::input::Dataset;
/// use tallygram::lm::{LanguageModel, TrainOptions};
///
/// let job = JobContext::new().with_threads(2)?.with_memory(500 << 20);
/// let text = Dataset::from_texts(["red fox runs", "red hen sits"]);
/// let model = LanguageModel::train_in(&text, &TrainOptions::default(), &job)?;
/// assert_eq!(model.training_sentences(), Some(2));
/// # Ok::<(), tallygram::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct JobContext {
    /// Without one, the current rayon pool serves.
    pool: Option<Arc<ThreadPool>>,
    memory: Option<u64>,
    temp_dir: Option<PathBuf>,
    /// Made on first use, because asking for the machine's memory takes longer than a small job.
    budget: Arc<OnceLock<Budget>>,
    monitor: Monitor,
    cancellation: Cancellation,
    watched: Option<WatchList>,
}

impl JobContext {
    /// The defaults: the current rayon pool, three quarters of the machine's memory or of the
    /// cgroup's limit, the system's temporary folder, no monitor, and no way to cancel.
    pub fn new() -> Self {
        Self::default()
    }

    /// With so many threads of its own, which start now. Zero means one for each core.
    pub fn with_threads(mut self, threads: usize) -> Result<Self> {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|cause| {
            Error::Setting(format!("cannot start the threads ({cause}); ask for fewer"))
        })?;
        self.pool = Some(Arc::new(pool));
        Ok(self)
    }

    /// With a budget of so many bytes. Large buffers that do not fit go to temporary files.
    #[must_use]
    pub fn with_memory(mut self, bytes: u64) -> Self {
        self.memory = Some(bytes);
        self.budget = Arc::default();
        self
    }

    /// With this folder for temporary files.
    #[must_use]
    pub fn with_temp_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.temp_dir = Some(folder.into());
        self.budget = Arc::default();
        self
    }

    /// With a monitor that gets the notes, warnings and progress.
    #[must_use]
    pub fn with_monitor(mut self, monitor: Monitor) -> Self {
        self.monitor = monitor;
        self
    }

    /// With a way to stop its jobs.
    #[must_use]
    pub fn with_cancellation(mut self, cancellation: Cancellation) -> Self {
        self.cancellation = cancellation;
        self
    }

    /// A context with the same settings and threads, whose budget nothing has drawn on yet.
    #[must_use]
    pub fn with_own_budget(mut self) -> Self {
        self.budget = Arc::default();
        self
    }

    /// A context that remembers each model that is opened in it and mapped. Once the file of one is
    /// altered in place, its long jobs fail, and so does [`check_models`](Self::check_models).
    /// It suits a program that opens its models once.
    #[must_use]
    pub fn with_watched_models(mut self) -> Self {
        self.watched = Some(WatchList::default());
        self
    }

    /// Fails if the file of a [watched](Self::with_watched_models) model has been altered in place.
    pub fn check_models(&self) -> Result<()> {
        self.watched.as_ref().map_or(Ok(()), WatchList::check)
    }

    /// How many threads its jobs use.
    pub fn threads(&self) -> usize {
        match &self.pool {
            Some(pool) => pool.current_num_threads(),
            None => rayon::current_num_threads(),
        }
    }

    /// Runs `work` on one of its threads, so that all that `work` spreads over threads stays on these.
    /// Functions that take a context do this themselves.
    pub fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        let mut work = Some(work);
        let mut result = None;
        self.run_once(&mut || result = work.take().map(|work| work()));
        result.expect("the work has run")
    }

    /// Without type parameters, the pool's machinery is compiled once for all jobs.
    fn run_once(&self, work: &mut (dyn FnMut() + Send)) {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// [`run`](Self::run), while the calling thread calls `watch` about twenty times a second: to look
    /// for signals, say, and cancel the job. It must not be called from one of the job's threads.
    pub fn run_watched<R: Send>(
        &self,
        work: impl FnOnce() -> R + Send,
        mut watch: impl FnMut(),
    ) -> R {
        let (sender, receiver) = mpsc::channel();
        let result = self.scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work())));
            loop {
                match receiver.recv_timeout(WATCH_PERIOD) {
                    Err(RecvTimeoutError::Timeout) => watch(),
                    ended => return ended,
                }
            }
        });
        result.expect("the scope passes on the panic of work that sent no result")
    }

    /// Runs `body` on this thread, and then waits for the tasks that it spawned on the job's threads.
    pub(super) fn scope<'a, R>(&self, body: impl FnOnce(&Scope<'a>) -> R) -> R {
        match &self.pool {
            Some(pool) => pool.in_place_scope(body),
            None => rayon::in_place_scope(body),
        }
    }

    /// The context of a function that takes only a monitor.
    pub(crate) fn of_monitor(monitor: &Monitor) -> Self {
        Self::new().with_monitor(monitor.clone())
    }

    /// Tells it of a model that was opened in it and mapped.
    pub(crate) fn remember_mapped(&self, file: &Arc<WatchedFile>) {
        if let Some(watched) = &self.watched {
            watched.add(Arc::clone(file));
        }
    }

    /// For a job that uses models with these mapped files, wherever they were opened.
    pub(crate) fn watching(&self, files: Vec<Arc<WatchedFile>>) -> Cow<'_, Self> {
        if files.is_empty() {
            return Cow::Borrowed(self);
        }
        let job = self.clone().with_watched_models();
        for file in &files {
            job.remember_mapped(file);
        }
        Cow::Owned(job)
    }

    /// Runs `work`, which uses the watched models. The check before it keeps us from reading past the
    /// end of a shortened file, and the one after it holds back results of the wrong content.
    pub(super) fn with_models_checked<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<R> {
        self.check_models()?;
        let result = work();
        self.check_models()?;
        result
    }

    /// With no more than `most` threads, and at least one.
    pub(crate) fn with_at_most_threads(&self, most: usize) -> Result<Self> {
        let most = most.max(1);
        if most < self.threads() {
            self.clone().with_threads(most)
        } else {
            Ok(self.clone())
        }
    }

    /// For an inner job that the user need not hear of.
    pub(crate) fn silent(&self) -> Self {
        self.clone().with_monitor(Monitor::default())
    }

    /// For a further pass over the same data, which shows its progress and repeats no notes.
    pub(crate) fn progress_only(&self) -> Self {
        self.clone().with_monitor(self.monitor.progress_only())
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.budget
            .get_or_init(|| Budget::new(self.memory, self.temp_dir.as_deref()))
    }

    /// The budget, if one was chosen. Unlike the default, that takes no time to find.
    pub(crate) fn chosen_budget(&self) -> Option<&Budget> {
        self.memory.map(|_| self.budget())
    }

    /// The folder for temporary files, if one was chosen.
    pub(crate) fn chosen_temp_dir(&self) -> Option<&Path> {
        self.temp_dir.as_deref()
    }

    /// Fails if the job was cancelled. [`in_order`](Self::in_order) and [`map`](Self::map) do this
    /// before each task; any other loop that can run for long must.
    pub(crate) fn check_cancelled(&self) -> Result<()> {
        if self.cancellation.is_cancelled() {
            Err(Error::Cancelled)
        } else {
            Ok(())
        }
    }

    /// Tells of a choice made on the user's behalf.
    pub(crate) fn note(&self, text: impl AsRef<str>) {
        self.monitor.send(Event::Note(text.as_ref()));
    }

    /// Tells of something that the user should look at.
    pub(crate) fn warn(&self, text: impl AsRef<str>) {
        self.monitor.send(Event::Warning(text.as_ref()));
    }

    /// Begins a stage of the work, of which there is `total` in any unit.
    pub(crate) fn stage(&self, name: &str, total: Option<u64>) {
        self.monitor.send(Event::Stage { name, total });
    }

    /// Tells that so much more of the stage is done.
    pub(crate) fn advance(&self, amount: usize) {
        self.monitor.send(Event::Advance(amount as u64));
    }
}
