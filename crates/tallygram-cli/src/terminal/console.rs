//! Results, notes, warnings and errors, as `--json` and `--quiet` want them.

use std::io::{self, BufWriter, IsTerminal, Write};

use serde::Serialize;
use tallygram::{Error, Event, Monitor, Result};

use super::escaping::{printable, write_json_line};
use super::progress::Progress;

/// The path by which the library knows standard output.
pub const STANDARD_OUTPUT: &str = "/dev/stdout";

const OUTPUT_BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Console {
    pub json: bool,
    quiet: bool,
    /// Present if stderr is a terminal, and bars are wanted.
    progress: Option<Progress>,
}

impl Console {
    pub fn new(json: bool, quiet: bool) -> Self {
        let shows_bars = !quiet && io::stderr().is_terminal();
        Self {
            json,
            quiet,
            progress: shows_bars.then(Progress::new),
        }
    }

    /// Whether to print the summary of a command whose real result is a file.
    pub fn wants_summaries(&self) -> bool {
        self.json || !self.quiet
    }

    /// Shows the library's notes, warnings and progress.
    pub fn monitor(&self) -> Monitor {
        let console = self.clone();
        Monitor::new(move |event| console.show(event))
    }

    /// The monitor for a job that prints results as they come. If those go to the terminal, it draws
    /// no bar among them.
    pub fn streaming_monitor(&self) -> Monitor {
        self.clear_progress();
        let mut console = self.clone();
        if io::stdout().is_terminal() {
            console.progress = None;
        }
        console.monitor()
    }

    fn show(&self, event: Event<'_>) {
        match (event, &self.progress) {
            (Event::Note(text), _) => self.note(text),
            (Event::Warning(text), _) => self.warn(text),
            (Event::Stage { name, total, .. }, Some(progress)) => progress.start_stage(name, total),
            (Event::Advance(amount), Some(progress)) => progress.advance(amount),
            _ => {}
        }
    }

    pub fn clear_progress(&self) {
        if let Some(progress) = &self.progress {
            progress.clear();
        }
    }

    pub fn note(&self, text: &str) {
        if !self.quiet {
            self.say("note", text);
        }
    }

    pub fn warn(&self, text: &str) {
        self.say("warning", text);
    }

    pub fn error(&self, text: &str) {
        self.say("error", text);
    }

    /// Writes a bare line to stderr, for scripts that look for it.
    pub fn status_line(&self, line: &str) {
        self.clear_progress();
        write_to_stderr(line);
    }

    fn say(&self, kind: &str, text: &str) {
        let lines: Vec<_> = text.split('\n').map(printable).collect();
        let message = format!("{kind}: {}", lines.join("\n"));
        match &self.progress {
            Some(progress) => progress.suspend(|| write_to_stderr(&message)),
            None => write_to_stderr(&message),
        }
    }

    /// Prints a command's one result: `value` as JSON, or else what `write_text` writes.
    pub fn result(
        &self,
        value: &impl Serialize,
        write_text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.clear_progress();
        if self.json {
            print(|out| write_json_line(out, value))
        } else {
            print(write_text)
        }
    }

    /// The same for a list of results, which in JSON get a line each.
    pub fn results(
        &self,
        values: &[impl Serialize],
        write_text: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.clear_progress();
        if self.json {
            print(|out| {
                values
                    .iter()
                    .try_for_each(|value| write_json_line(out, value))
            })
        } else {
            print(write_text)
        }
    }
}

fn write_to_stderr(line: &str) {
    // If stderr is gone, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{line}");
}

/// Lets `write` write to standard output, and flushes it.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(OUTPUT_BUFFER_BYTES, io::stdout().lock());
    let written = write(&mut out).and_then(|()| out.flush());
    written.map_err(|cause| Error::Write {
        path: STANDARD_OUTPUT.into(),
        cause,
    })
}
