//! The memory and the temporary folder, for which `lm train` and `lmplz` have different flags.

use std::path::Path;

use tallygram::JobContext;

/// `job`, with whichever of the two is given.
pub fn with_limits(job: &JobContext, memory: Option<u64>, temp_dir: Option<&Path>) -> JobContext {
    let mut job = job.clone();
    if let Some(bytes) = memory {
        job = job.with_memory(bytes);
    }
    if let Some(folder) = temp_dir {
        job = job.with_temp_dir(folder);
    }
    job
}
