//! Writes a classifier to a file.

use std::path::Path;

use super::classifier::Classifier;
use crate::{Error, JobContext, Result};

impl Classifier {
    /// Writes the classifier, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_in(path, &JobContext::new()).map_err(Error::plain)
    }

    /// [`save`](Self::save) in a job's context.
    pub fn save_in(&self, path: impl AsRef<Path>, job: &JobContext) -> Result<()> {
        let path = path.as_ref();
        let container = self.container_to_be("saved")?;
        job.run(|| container.save(path, job))
    }
}
