//! The memory that making and writing a model takes besides the large buffers, and that never goes to a file.

use crate::machine::budget::Claim;
use crate::{JobContext, Result};

/// The program itself, and its buffers for reading, packing and writing.
const FIXED_BYTES: usize = 12 << 20;

/// The arrays that are indexed by word: those that all threads share, and those of each thread.
const SHARED_BYTES_PER_WORD: usize = 160;
const THREAD_BYTES_PER_WORD: usize = 16;

/// What a thread may need for the blocks that it reads and its own view of the vocabulary.
pub(super) const BYTES_PER_THREAD: usize = 96 << 20;

/// What a thread may need for the n-grams that it has listed, and that wait for their turn.
pub(super) const LISTING_BYTES_PER_THREAD: usize = 48 << 20;

/// `job`, with no more threads than its budget allows for.
pub(crate) fn with_affordable_threads(job: &JobContext) -> Result<JobContext> {
    job.with_at_most_threads(job.budget().bytes() / BYTES_PER_THREAD)
}

/// Sets that memory aside in the job's budget, for a vocabulary of so many words.
pub(crate) fn claim_working_memory(words: usize, job: &JobContext) -> Claim {
    let bytes_per_word = SHARED_BYTES_PER_WORD + THREAD_BYTES_PER_WORD * job.threads();
    job.budget().claim(FIXED_BYTES + bytes_per_word * words)
}

/// Runs `work` on a model of so many words, with that memory set aside and the threads that it allows for.
pub(super) fn run_within_budget<R: Send>(
    words: usize,
    job: &JobContext,
    work: impl FnOnce(&JobContext) -> Result<R> + Send,
) -> Result<R> {
    let job = with_affordable_threads(job)?;
    let _claim = claim_working_memory(words, &job);
    let _listing_claim = job.budget().claim(LISTING_BYTES_PER_THREAD * job.threads());
    job.run(|| work(&job))
}
