//! The progress bar of the current stage.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// How long a stage runs before its bar appears.
const DELAY: Duration = Duration::from_millis(300);

/// Clones share one bar.
#[derive(Clone)]
pub(super) struct Progress {
    bar: Arc<Mutex<ProgressBar>>,
}

impl Progress {
    pub fn new() -> Self {
        Self {
            bar: Arc::new(Mutex::new(ProgressBar::hidden())),
        }
    }

    fn bar(&self) -> MutexGuard<'_, ProgressBar> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn start_stage(&self, name: &str, total: Option<u64>) {
        let template = if total.is_some() {
            "{msg:11} {bar:40} {percent:>3}% {elapsed}"
        } else {
            "{msg:11} {bytes} {elapsed}"
        };
        let style = ProgressStyle::with_template(template).expect("both templates are valid");
        let mut bar = self.bar();
        bar.finish_and_clear();
        *bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
            .with_style(style)
            .with_message(name.to_owned());
    }

    pub fn advance(&self, amount: u64) {
        let bar = self.bar();
        if bar.is_hidden() && bar.elapsed() > DELAY {
            bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        bar.inc(amount);
    }

    pub fn clear(&self) {
        self.bar().finish_and_clear();
    }

    /// Takes the bar off the screen while `write` runs.
    pub fn suspend(&self, write: impl FnOnce()) {
        self.bar().suspend(write);
    }
}
