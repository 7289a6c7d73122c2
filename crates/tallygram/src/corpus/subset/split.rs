//! An output for the rows that are kept, and perhaps another for the rest.

use std::path::Path;

use super::folder::resolved;
use super::output::{SubsetBlock, SubsetOutput};
use crate::corpus::writing::WriteOptions;
use crate::file::cut_short;
use crate::input::{Dataset, RowRequest, Rows};
use crate::output::{OutputColumn, RowResults};
use crate::{Error, JobContext, Result};

/// Where the two kinds of rows go: both into files, or both into folders.
#[derive(Clone, Copy)]
pub(crate) struct SplitPaths<'a> {
    pub kept: &'a Path,
    pub rejected: Option<&'a Path>,
}

impl<'a> SplitPaths<'a> {
    pub fn new(kept: &'a Path, rejected: Option<&'a Path>) -> Result<Self> {
        if rejected.is_some_and(|rejected| resolved(rejected) == resolved(kept)) {
            return Err(Error::Setting(
                "the rejected rows need an output of their own".into(),
            ));
        }
        Ok(Self { kept, rejected })
    }

    pub fn iter(self) -> impl Iterator<Item = &'a Path> {
        std::iter::once(self.kept).chain(self.rejected)
    }
}

/// The columns that are added to the rows on each side.
pub(crate) struct SplitColumns {
    pub kept: Vec<OutputColumn>,
    pub rejected: Vec<OutputColumn>,
}

/// The results of a block's rows. Each row has them on one side, and `None` on the other.
pub(crate) struct SplitResults {
    pub kept: Vec<RowResults>,
    pub rejected: Vec<RowResults>,
}

pub(crate) struct SplitBlock {
    kept: SubsetBlock,
    rejected: Option<SubsetBlock>,
}

/// Takes the blocks in their order.
pub(crate) type SplitSink<'a> = dyn FnMut(SplitBlock) -> Result<()> + Send + 'a;

pub(crate) struct SplitOutput<'a> {
    pub kept: SubsetOutput<'a>,
    rejected: Option<SubsetOutput<'a>>,
}

impl<'a> SplitOutput<'a> {
    /// A file for each side. Checks them, and writes nothing yet.
    pub fn files(
        dataset: &Dataset,
        request: &RowRequest<'_>,
        paths: SplitPaths<'a>,
        columns: SplitColumns,
        options: &WriteOptions,
    ) -> Result<Self> {
        let kept = SubsetOutput::file(dataset, request, paths.kept, columns.kept, options)?;
        let mut rejected = None;
        if let Some(path) = paths.rejected {
            let output = SubsetOutput::file(dataset, request, path, columns.rejected, options)?;
            if output.row_format() != kept.row_format() {
                let problem = "the rejected rows must have the format of the kept ones; give both names the same extension";
                return Err(Error::Setting(problem.into()));
            }
            rejected = Some(output);
        }
        Ok(Self { kept, rejected })
    }

    /// For documents or mail, in folders that have been checked.
    pub fn folders(dataset: &'a Dataset, paths: SplitPaths<'a>) -> Self {
        let files = |folder| SubsetOutput::Files { dataset, folder };
        Self {
            kept: files(paths.kept),
            rejected: paths.rejected.map(files),
        }
    }

    pub fn prepare(&self, rows: &Rows, results: &SplitResults) -> Result<SplitBlock> {
        let kept = self.kept.prepare(rows, &results.kept)?;
        let rejected = match &self.rejected {
            Some(output) => Some(output.prepare(rows, &results.rejected)?),
            None => None,
        };
        Ok(SplitBlock { kept, rejected })
    }

    /// Writes the blocks that `fill` adds. Neither file gets its name before both are whole.
    pub fn write<T>(
        &self,
        job: &JobContext,
        fill: impl FnOnce(&mut SplitSink<'_>) -> Result<T>,
    ) -> Result<T> {
        let written = self.kept.stage(job, |kept| match &self.rejected {
            Some(output) => output.stage(job, |rejected| {
                fill(&mut |block| {
                    kept(block.kept)?;
                    block.rejected.map_or(Ok(()), &mut *rejected)
                })
            }),
            None => Ok((fill(&mut |block| kept(block.kept))?, None)),
        });
        // The last of the kept rows are written after all the rejected ones.
        let ((filled, rejected), kept) = written.map_err(|error| match &self.rejected {
            Some(SubsetOutput::Rows(rejected)) => cut_short(rejected.path, error),
            _ => error,
        })?;
        for staged in kept.into_iter().chain(rejected) {
            staged.publish()?;
        }
        Ok(filled)
    }
}
