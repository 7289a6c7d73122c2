//! Leaves no temporary file behind when the process is told to stop.

#[cfg(unix)]
pub use unix::clean_up_on_interrupt;

#[cfg(unix)]
#[allow(
    unsafe_code,
    reason = "no safe call tells or resets how a signal is handled"
)]
mod unix {
    use std::io::{self, Write};

    use libc::{
        SIGALRM, SIGBUS, SIGHUP, SIGINT, SIGPROF, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGVTALRM,
        SIGXCPU, SIGXFSZ, c_int,
    };
    use signal_hook::iterator::Signals;
    use signal_hook::low_level::{emulate_default_handler, exit};

    /// The signals from outside that end a process on every Unix, and can be caught.
    const ENDING: [c_int; 10] = [
        SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU, SIGVTALRM, SIGPROF,
    ];

    pub fn clean_up_on_interrupt() -> io::Result<()> {
        // A shell's background jobs ignore SIGINT, and those of `nohup` ignore SIGHUP.
        let heeded = ENDING.into_iter().filter(|&signal| !is_ignored(signal));
        // Rust's own handler would be called before ours, and would make the fault fatal.
        // SAFETY: the default action runs no code of ours, and no other thread has started yet.
        unsafe { libc::signal(SIGBUS, libc::SIG_DFL) };
        let mut signals = Signals::new(heeded.chain([SIGBUS, SIGXFSZ]))?;
        let watch = move || {
            // With SIGXFSZ caught, a write past the file size limit fails like one to a full disk.
            for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
                tallygram::discard_unfinished_outputs();
                if signal == SIGBUS {
                    report_lost_pages();
                }
                let _ = emulate_default_handler(signal);
            }
        };
        std::thread::Builder::new().spawn(watch)?;
        Ok(())
    }

    fn is_ignored(signal: c_int) -> bool {
        // SAFETY: zeros are a valid `sigaction`, and without a new action the call only fills it in.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut current);
            current.sa_sigaction == libc::SIG_IGN
        }
    }

    /// A thread has touched a part of a mapped file that is gone, and tries again until we exit.
    fn report_lost_pages() -> ! {
        let _ = writeln!(
            io::stderr(),
            "error: a mapped file has changed while it was in use, or its disk failed; replace a model by renaming the new file over it, or open it with {} memory",
            tallygram::Setting::Load
        );
        exit(1)
    }
}

#[cfg(not(unix))]
pub fn clean_up_on_interrupt() -> std::io::Result<()> {
    /// What a shell reports for a program that Ctrl-C ended.
    const INTERRUPTED: i32 = 130;

    let clean_up = || {
        tallygram::discard_unfinished_outputs();
        std::process::exit(INTERRUPTED);
    };
    ctrlc::set_handler(clean_up).map_err(std::io::Error::other)
}
