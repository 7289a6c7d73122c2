//! The memory that making and writing a model takes besides the large buffers, and that never goes to a file.

use crate::JobContext;
use crate::machine::budget::Claim;

/// The program itself, and its buffers for reading, packing and writing.
const FIXED_BYTES: usize = 12 << 20;

/// The arrays that are indexed by word: those that all threads share, and those of each thread.
const SHARED_BYTES_PER_WORD: usize = 160;
const THREAD_BYTES_PER_WORD: usize = 16;

/// Sets that memory aside in the job's budget, for a vocabulary of so many words.
pub(super) fn claim_working_memory(words: usize, job: &JobContext) -> Claim {
    let bytes_per_word = SHARED_BYTES_PER_WORD + THREAD_BYTES_PER_WORD * job.threads();
    job.budget().claim(FIXED_BYTES + bytes_per_word * words)
}
