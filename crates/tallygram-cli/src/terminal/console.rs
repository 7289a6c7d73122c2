//! Everything that reaches the terminal: results on stdout; notes, warnings and bars on stderr.

use std::borrow::Cow;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;
use tallygram::{Error, Event, Monitor, Result};

#[derive(Clone)]
pub struct Console {
    pub json: bool,
    pub quiet: bool,
    /// The current stage's bar, if stderr is a terminal.
    bar: Option<Arc<Mutex<ProgressBar>>>,
}

/// How long a stage runs before its bar appears.
const PATIENCE: Duration = Duration::from_millis(300);

impl Console {
    pub fn new(json: bool, quiet: bool) -> Self {
        let bar = (!quiet && io::stderr().is_terminal())
            .then(|| Arc::new(Mutex::new(ProgressBar::hidden())));
        Self { json, quiet, bar }
    }

    /// The same without bars, for results that stream to the terminal.
    pub fn for_streaming(&self) -> Self {
        self.clear_progress();
        Self {
            bar: self.bar.clone().filter(|_| !io::stdout().is_terminal()),
            ..self.clone()
        }
    }

    pub fn monitor(&self) -> Monitor {
        let console = self.clone();
        Monitor::new(move |event| match event {
            Event::Note(text) => console.note(text),
            Event::Warning(text) => console.warn(text),
            Event::Stage { name, total, .. } => console.with_bar(|bar| {
                bar.finish_and_clear();
                let layout = if total.is_some() {
                    "{msg:11} {bar:40} {percent:>3}% {elapsed}"
                } else {
                    "{msg:11} {bytes} {elapsed}"
                };
                let style = ProgressStyle::with_template(layout)
                    .unwrap_or_else(|_| ProgressStyle::default_bar());
                *bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden())
                    .with_style(style)
                    .with_message(name.to_owned());
            }),
            Event::Advance(amount) => console.with_bar(|bar| {
                if bar.is_hidden() && bar.elapsed() > PATIENCE {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                }
                bar.inc(amount);
            }),
            _ => {}
        })
    }

    fn with_bar(&self, change: impl FnOnce(&mut ProgressBar)) {
        if let Some(bar) = &self.bar {
            change(&mut bar.lock().unwrap_or_else(PoisonError::into_inner));
        }
    }

    pub fn clear_progress(&self) {
        self.with_bar(|bar| bar.finish_and_clear());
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

    /// Ends stderr with a line of its own, for scripts that look for it.
    pub fn last_word(&self, word: &str) {
        self.clear_progress();
        let _ = writeln!(io::stderr(), "{word}");
    }

    fn say(&self, kind: &str, text: &str) {
        let lines: Vec<_> = text.split('\n').map(printable).collect();
        // If stderr is gone, there is nobody left to tell.
        let write = || drop(writeln!(io::stderr(), "{kind}: {}", lines.join("\n")));
        if self.bar.is_some() {
            self.with_bar(|bar| bar.suspend(write))
        } else {
            write()
        }
    }

    /// Prints a command's one result: `value` as JSON, or else what `describe` writes.
    pub fn result(
        &self,
        value: &impl Serialize,
        describe: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        self.clear_progress();
        print(|out| {
            if self.json {
                json_line(out, value)
            } else {
                describe(out)
            }
        })
    }
}

pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    let written = write(&mut out).and_then(|()| out.flush());
    written.map_err(|cause| Error::Write {
        path: "/dev/stdout".into(),
        cause,
    })
}

/// Whether a terminal could act on a character, or reorder the text around it.
fn is_unsafe(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// Users' text with its control characters spelled out.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|c| {
            if is_unsafe(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

pub fn json_line(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    /// Also escapes the control characters that JSON allows raw.
    struct Safe;
    impl serde_json::ser::Formatter for Safe {
        fn write_string_fragment<W: Write + ?Sized>(
            &mut self,
            out: &mut W,
            text: &str,
        ) -> io::Result<()> {
            if !text.contains(is_unsafe) {
                return out.write_all(text.as_bytes());
            }
            text.chars().try_for_each(|c| {
                if is_unsafe(c) {
                    write!(out, "\\u{:04x}", u32::from(c))
                } else {
                    write!(out, "{c}")
                }
            })
        }
    }
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut *out, Safe))?;
    out.write_all(b"\n")
}
