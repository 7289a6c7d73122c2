//! What the hot paths ask of the hardware: threads, large buffers and vector instructions.
//!
//! All of the crate's `unsafe` is in `memory` and `vector`.

pub(crate) mod budget;
pub(crate) mod memory;
pub(crate) mod parallel;
pub(crate) mod probes;
pub(crate) mod vector;

#[cfg(target_endian = "big")]
compile_error!("model files are little-endian and are used in place");
