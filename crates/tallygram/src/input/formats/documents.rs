//! Files as rows: each is one text, and its folder is the label.

use super::reader::{BoxedReader, FormatReader, ReaderSetup, UnparsedBlock};
use crate::file::Stream;
use crate::input::columns::InputColumns;
use crate::input::files::{CHUNK_BYTES, Chunks, SourceFile, utf8};
use crate::input::rows::{Cell, Original, RowPlan, Rows};
use crate::{Error, JobContext, Place, Result, Setting};

/// Opening a file costs as much as reading so many bytes.
const OPENING_COST_BYTES: u64 = 1000;

struct DocumentsReader {
    files: std::vec::IntoIter<SourceFile>,
    encoding: Option<String>,
    job: JobContext,
}

/// No name or signature stands for this format, so no file has been opened to find one.
pub(super) fn open(
    files: Vec<SourceFile>,
    _: Option<Stream>,
    setup: &ReaderSetup<'_>,
) -> Result<BoxedReader> {
    Ok(Box::new(DocumentsReader {
        files: files.into_iter(),
        encoding: setup.options.encoding.clone(),
        job: setup.job.clone(),
    }))
}

impl FormatReader for DocumentsReader {
    fn columns(&self) -> InputColumns {
        InputColumns::fixed(&["file", "text", "label"])
    }

    fn next_block(&mut self, _: &RowPlan) -> Result<Option<UnparsedBlock>> {
        let mut files = Vec::new();
        let mut bytes = 0;
        while bytes < CHUNK_BYTES as u64
            && let Some(file) = self.files.next()
        {
            bytes += file.bytes.unwrap_or(0) + OPENING_COST_BYTES;
            files.push(file);
        }
        if files.is_empty() {
            return Ok(None);
        }
        let encoding = self.encoding.clone();
        let job = self.job.clone();
        Ok(Some(Box::new(move |rows| {
            for file in &files {
                if let Err(error) = add_document(rows, file, encoding.as_deref(), &job) {
                    rows.reject_with(error);
                }
            }
        })))
    }
}

fn add_document(
    rows: &mut Rows,
    file: &SourceFile,
    encoding: Option<&str>,
    job: &JobContext,
) -> Result<()> {
    let mut chunks = Chunks::new(Stream::open(&file.path, job)?, encoding)?;
    let length = chunks.look(|bytes, ended| ended.then_some(bytes.len()))?;
    let content = chunks.take(length);

    let path = file.path.display().to_string();
    let text = utf8(&content.bytes, &path, 1).map_err(suggest_mail)?;
    let cells = [
        Cell::Text(path.as_str()),
        Cell::Text(text.trim_end_matches(['\r', '\n'])),
        Cell::of_optional_text(file.label.as_deref()),
    ];
    rows.push(Place::Line(1), |column| cells[column]);
    rows.keep_original(|| Original {
        file: file.path.as_path().into(),
        message: None,
    });
    Ok(())
}

fn suggest_mail(mut error: Error) -> Error {
    if let Error::Malformed { problem, .. } = &mut error {
        *problem += &format!(", or pass {} mail if the files are e-mail", Setting::Format);
    }
    error
}
