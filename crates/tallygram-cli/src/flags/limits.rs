//! The memory and the temporary folder.

use std::path::{Path, PathBuf};

use clap::Args;
use tallygram::JobContext;

use super::values::parse_size;

#[derive(Args)]
pub struct Limits {
    /// The memory to stay within, such as 500M [default: three quarters of what there is]
    #[arg(long, value_name = "SIZE", value_parser = parse_size)]
    memory: Option<u64>,
    /// Where to put what does not fit in memory [default: the system's folder for temporary files]
    #[arg(long, value_name = "DIR")]
    temp_dir: Option<PathBuf>,
}

impl Limits {
    pub fn applied_to(&self, job: &JobContext) -> JobContext {
        with_limits(job, self.memory, self.temp_dir.as_deref())
    }
}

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
