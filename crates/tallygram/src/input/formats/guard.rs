//! Keeps a panic in a library that reads files from ending the program.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// What to say of a file on which a library has panicked.
pub(super) const INCONSISTENT: &str = "its data is inconsistent";

/// Runs a call that may panic on a damaged file; `None` if it did.
pub(super) fn unless_panic<T>(call: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(call)).ok()
}
