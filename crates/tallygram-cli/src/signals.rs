//! Leaves no temporary file behind when the process is told to stop.

#[cfg(unix)]
pub fn clean_up_on_interrupt() -> std::io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    let watch = move || {
        // With SIGXFSZ caught, a write past the file size limit fails like one to a full disk.
        for signal in signals.forever().filter(|&signal| signal != SIGXFSZ) {
            tallygram::discard_unfinished_outputs();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().spawn(watch)?;
    Ok(())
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
