//! Chooses the form of a subset's output, and leads blocks of rows to it.

use std::path::Path;

use super::files::FilesWriter;
use super::mailbox::MailboxWriter;
use crate::corpus::writing::{WriteOptions, subset_destination};
use crate::file::{StagedOutput, check_output, extension, write_staged};
use crate::input::{Dataset, Format, Original, RowRequest, Rows};
use crate::output::{Destination, OutputColumn, PreparedBlock, RowFormat, RowResults, RowSink};
use crate::{Error, ErrorKind, JobContext, Result};

pub(crate) enum SubsetOutput<'a> {
    Rows(Destination<'a>),
    /// Messages in one file.
    Mailbox {
        path: &'a Path,
        is_single_message: bool,
    },
    /// Documents or mail in a folder.
    Files {
        dataset: &'a Dataset,
        folder: &'a Path,
    },
}

/// One block of rows, ready to be added to its output. Only one of its parts is filled.
#[derive(Default)]
pub(crate) struct SubsetBlock {
    rows: Option<PreparedBlock>,
    /// Each document or message, and whether it is in the subset.
    originals: Vec<(Original, bool)>,
}

/// Takes the blocks in their order.
pub(crate) type SubsetSink<'a> = dyn FnMut(SubsetBlock) -> Result<()> + Send + 'a;

impl<'a> SubsetOutput<'a> {
    /// One file for rows of `dataset`, which is read for `request`. Only rows get the `new_columns`.
    pub fn file(
        dataset: &Dataset,
        request: &RowRequest<'_>,
        path: &'a Path,
        new_columns: Vec<OutputColumn>,
        options: &WriteOptions,
    ) -> Result<Self> {
        if RowFormat::of_name(path)?.is_some() || !is_mail(dataset, request, path)? {
            return subset_destination(dataset, path, new_columns, options).map(Self::Rows);
        }
        check_output(path, dataset.files())?;
        let has_one_file = dataset.files().count() == 1;
        let extension = extension(path);
        if matches!(extension.as_str(), "eml" | "emlx") && !has_one_file {
            let problem = "such a file holds one message; end the name in .mbox, or name a folder";
            return Err(Error::in_file(
                ErrorKind::WrongFormat,
                path.display(),
                problem,
            ));
        }
        Ok(Self::Mailbox {
            path,
            is_single_message: has_one_file && extension != "mbox",
        })
    }

    /// `None` for documents and messages, which are written as they stand.
    pub fn row_format(&self) -> Option<RowFormat> {
        match self {
            Self::Rows(destination) => Some(destination.format),
            Self::Mailbox { .. } | Self::Files { .. } => None,
        }
    }

    /// Fails unless scores can be added to what it holds.
    pub fn check_takes_scores(&self) -> Result<()> {
        let (Self::Mailbox { path, .. } | Self::Files { folder: path, .. }) = self else {
            return Ok(());
        };
        let problem = "messages and documents are written unchanged, which leaves no room for \
                       scores; for those, end the output's name in .jsonl, .csv or .parquet";
        Err(Error::in_file(
            ErrorKind::WrongFormat,
            path.display(),
            problem,
        ))
    }

    /// `request`, with what this output needs of each row besides.
    pub fn request<'r>(&self, request: RowRequest<'r>) -> RowRequest<'r> {
        match self.row_format() {
            Some(format) => RowRequest {
                whole: true,
                verbatim: format.verbatim_input(),
                ..request
            },
            None => RowRequest {
                originals: true,
                ..request
            },
        }
    }

    /// `results` has an entry for each of `rows`.
    pub fn prepare(&self, rows: &Rows, results: &[RowResults]) -> Result<SubsetBlock> {
        let mut block = SubsetBlock::default();
        if let Self::Rows(destination) = self {
            block.rows = Some(destination.prepare(rows, results)?);
            return Ok(block);
        }
        if rows.originals().len() != rows.len() {
            let problem = "this is not e-mail, so its rows cannot go into a mailbox";
            return Err(Error::in_file(ErrorKind::WrongFormat, rows.file(), problem));
        }
        for (original, result) in rows.originals().iter().zip(results) {
            block.originals.push((original.clone(), result.is_some()));
        }
        Ok(block)
    }

    /// Writes the blocks that `fill` adds. An output that is one file is yet to be published.
    pub fn stage<T>(
        &self,
        job: &JobContext,
        fill: impl FnOnce(&mut SubsetSink<'_>) -> Result<T>,
    ) -> Result<(T, Option<StagedOutput>)> {
        let (filled, staged) = match self {
            Self::Rows(destination) => {
                destination.stage(job, |sink| fill(&mut |block| add_rows(sink, block)))?
            }
            Self::Mailbox {
                path,
                is_single_message,
            } => write_staged(path, |out| {
                let mut writer = MailboxWriter::new(out, *is_single_message);
                fill(&mut |block| {
                    add_messages(&mut writer, block).map_err(|cause| Error::write(path, cause))
                })
            })?,
            Self::Files { dataset, folder } => {
                let mut writer = FilesWriter::new(dataset, folder, job)?;
                let filled = fill(&mut |block| add_files(&mut writer, block))?;
                writer.finish()?;
                return Ok((filled, None));
            }
        };
        Ok((filled, Some(staged)))
    }
}

/// Whether all of `dataset` is mail. A pipe cannot be looked at beforehand, so for one the name of
/// the `output` may tell.
fn is_mail(dataset: &Dataset, request: &RowRequest<'_>, output: &Path) -> Result<bool> {
    if !dataset.is_repeatable() {
        return Ok(dataset.options().format.or(Format::of_input(output)) == Some(Format::Mail));
    }
    let formats = dataset.document_formats(request)?;
    Ok(!formats.is_empty() && formats.iter().all(|&format| format == Some(Format::Mail)))
}

fn add_rows(sink: &mut RowSink<'_>, block: SubsetBlock) -> Result<()> {
    block.rows.map_or(Ok(()), |rows| sink.add(rows))
}

fn add_messages(writer: &mut MailboxWriter<'_>, block: SubsetBlock) -> std::io::Result<()> {
    for (original, is_chosen) in block.originals {
        if is_chosen && let Some(message) = original.message {
            writer.add(original.file, &message)?;
        }
    }
    Ok(())
}

fn add_files(writer: &mut FilesWriter<'_>, block: SubsetBlock) -> Result<()> {
    for (original, is_chosen) in block.originals {
        writer.add(original, is_chosen)?;
    }
    Ok(())
}
