//! Whether the text files in a folder are documents or shards of lines.

use std::path::Path;

use super::folder::means_folder;
use crate::input::{Dataset, Format, RowRequest};
use crate::output::RowFormat;
use crate::{JobContext, Result, Setting};

/// Text files that are larger than this on average are taken for shards of lines, not for documents.
const MOST_DOCUMENT_BYTES: u64 = 100_000;

/// A `request` for documents stands, unless the files are shards or the `output` is lines. Either
/// way the user is told.
pub(crate) fn takes_documents(
    dataset: &Dataset,
    request: &RowRequest<'_>,
    output: Option<&Path>,
    job: &JobContext,
) -> Result<bool> {
    let is_open = request.documents && dataset.options().format.is_none();
    if !is_open || dataset.folders().next().is_none() {
        return Ok(request.documents);
    }
    let formats = dataset.document_formats(request)?;
    if !formats.contains(&Some(Format::Folder)) {
        return Ok(true);
    }
    let is_small = dataset
        .mean_file_bytes()
        .is_some_and(|bytes| bytes <= MOST_DOCUMENT_BYTES);
    let holds_documents = match output {
        Some(output) => means_folder(output, dataset) || RowFormat::of_name(output)?.is_some(),
        None => true,
    };
    let documents = is_small && holds_documents;
    let flag = Setting::Format;
    let note = if documents {
        format!("keeping or dropping whole files; to filter their lines pass {flag} text")
    } else if holds_documents {
        format!(
            "filtering lines, as the files are large; to keep or drop whole files pass {flag} folder"
        )
    } else {
        "filtering lines; whole files are kept or dropped only if the output is a folder".into()
    };
    job.note(format!("{}: {note}", dataset.name()));
    Ok(documents)
}
