//! Why a command failed, and the exit status that says so.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{fmt, io};

use tallygram::{Error, ErrorKind};

const FAILED: u8 = 1;

/// The status of a mistake in the arguments, which clap gives too.
const MISUSED: u8 = 2;

/// How the library's advice begins for a model that is not UTF-8. Only `lm convert` can follow it:
/// the other commands have no `--encoding`, or one that is for their data.
const ARPA_ENCODING_REMEDY: &str = "name the ARPA file's encoding";

pub enum Failure {
    Library(Error),
    /// The signal handlers could not be installed.
    Signals(io::Error),
    /// The message of a panic.
    Bug(String),
}

impl Failure {
    /// Whether the reader of the results, such as `head`, has seen enough and gone.
    pub fn is_broken_pipe(&self) -> bool {
        match self {
            Self::Library(Error::Write { cause, .. }) => cause.kind() == io::ErrorKind::BrokenPipe,
            _ => false,
        }
    }

    pub fn exit_status(&self) -> u8 {
        match self {
            // The arguments are sound in themselves if only a file shows that a setting does not fit.
            Self::Library(Error::Refused { file: Some(_), .. }) => FAILED,
            Self::Library(error) if error.kind() == ErrorKind::BadSetting => MISUSED,
            _ => FAILED,
        }
    }
}

impl From<Error> for Failure {
    fn from(mut error: Error) -> Self {
        if let Error::Malformed { file, problem, .. } = &mut error
            && let Some((cause, _)) = problem.split_once(ARPA_ENCODING_REMEDY)
        {
            let command = conversion_command(file);
            *problem = format!(
                "{cause}use a copy in UTF-8, made with the file's encoding, such as: {command}"
            );
        }
        Self::Library(error)
    }
}

/// The command that writes the ARPA file called `name` again in UTF-8, beside it.
fn conversion_command(name: &str) -> String {
    let is_plain_file = Path::new(name).is_file() && !name.starts_with("/dev/");
    let model = if is_plain_file { name } else { "MODEL" };
    let copy = Path::new(model).with_extension("utf8.arpa");
    format!(
        "tallygram lm convert {} --encoding windows-1252 -o {}",
        shell_word(model),
        shell_word(&copy.to_string_lossy())
    )
}

fn shell_word(text: &str) -> String {
    if text
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-".contains(c))
    {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Library(error) => error.fmt(f),
            Self::Signals(error) => error.fmt(f),
            Self::Bug(message) => write!(f, "a bug in tallygram, please report it: {message}"),
        }
    }
}

/// Runs `work`, and turns a panic into a failure.
///
/// The library turns its dependencies' panics on bad files into errors. So the hook only records a
/// panic, which is reported once it has come all the way up.
pub fn catch_panics(work: impl FnOnce() -> Result<(), Failure>) -> Result<(), Failure> {
    static LATEST_PANIC: Mutex<String> = Mutex::new(String::new());
    let latest_panic = || LATEST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);
    panic::set_hook(Box::new(move |panic| *latest_panic() = panic.to_string()));
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome,
        Err(_) => Err(Failure::Bug(latest_panic().clone())),
    }
}
