//! Ends the command with advice, where Rust would abort, when the system refuses memory.
#![allow(unsafe_code, reason = "an allocator is an unsafe interface")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{self, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tallygram::Error;

/// So much is held back for saying goodbye.
const RESERVE_BYTES: usize = 256 << 10;

/// How long a second failure waits for the first to end the process.
const CLEAN_UP_TIME: Duration = Duration::from_secs(2);

/// Whether the process is the command's. In a Python program, a refusal is left to the caller.
static IS_COMMAND: AtomicBool = AtomicBool::new(false);
static HAS_FAILED: AtomicBool = AtomicBool::new(false);
static RESERVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// The system's allocator. A program that calls [`main`](crate::main) makes it the global one.
pub struct Allocator;

/// From now on, a refusal ends the process.
pub(crate) fn exit_on_refusal() {
    let reserve = Vec::with_capacity(RESERVE_BYTES);
    if let Ok(mut held) = RESERVE.lock() {
        *held = reserve;
    }
    IS_COMMAND.store(true, Ordering::Relaxed);
}

// SAFETY: each call goes to the system's allocator as it is, and its answer is passed on unless the
// process ends. Nothing here unwinds.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: the caller keeps the same contract.
        granted(unsafe { System.realloc(block, layout, bytes) }, bytes)
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller keeps the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8, bytes: usize) -> *mut u8 {
    if block.is_null() && IS_COMMAND.load(Ordering::Relaxed) {
        give_up(bytes);
    }
    block
}

#[cold]
fn give_up(bytes: usize) -> ! {
    if HAS_FAILED.swap(true, Ordering::Relaxed) {
        // Another thread is ending the process, or this one is and has failed again.
        std::thread::sleep(CLEAN_UP_TIME);
    } else {
        if let Ok(mut reserve) = RESERVE.try_lock() {
            *reserve = Vec::new();
        }
        let _ = writeln!(io::stderr(), "error: {}", Error::Memory { bytes });
        tallygram::discard_unfinished_outputs();
    }
    std::process::exit(1)
}
