//! Files as rows: each is one text, and its folder is the label.

use crate::file::Stream;
use crate::input::cell::Cell;
use crate::input::chunks::{CHUNK_BYTES, Chunks, utf8};
use crate::input::reader::{Block, Layout, Reader};
use crate::input::rows::Plan;
use crate::input::sources::Entry;
use crate::{Error, JobContext, Place, Result};

pub(crate) struct Documents {
    pub entries: std::vec::IntoIter<Entry>,
    pub encoding: Option<String>,
    pub job: JobContext,
}

impl Reader for Documents {
    fn layout(&self) -> Layout {
        Layout::fixed(&["file", "text", "label"])
    }

    fn next_block(&mut self, _: &Plan) -> Result<Option<Block>> {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while bytes < CHUNK_BYTES as u64
            && let Some(entry) = self.entries.next()
        {
            // Opening a file costs as much as reading a kilobyte.
            bytes += entry.bytes.unwrap_or(0) + 1000;
            batch.push(entry);
        }
        let (encoding, job) = (self.encoding.clone(), self.job.clone());
        Ok((!batch.is_empty()).then(|| -> Block {
            Box::new(move |rows| {
                for entry in batch {
                    let file = entry.path.display().to_string();
                    let added = read(&entry, encoding.as_deref(), &job).and_then(|bytes| {
                        let text = utf8(&bytes, &file, 1)
                            .map_err(suggest_mail)?
                            .trim_end_matches(['\r', '\n']);
                        let label = entry.label.as_deref().map_or(Cell::Missing, Cell::Text);
                        rows.push(Place::Line(1), |column| {
                            [Cell::Text(&file[..]), Cell::Text(text), label][column]
                        });
                        Ok(())
                    });
                    rows.bad.extend(added.err());
                }
            })
        }))
    }
}

fn read(entry: &Entry, encoding: Option<&str>, job: &JobContext) -> Result<Vec<u8>> {
    let mut chunks = Chunks::new(Stream::open(&entry.path, job)?, encoding)?;
    let all = chunks.next(|bytes, ended| if ended { bytes.len() } else { 0 })?;
    Ok(all.map(|chunk| chunk.bytes).unwrap_or_default())
}

fn suggest_mail(mut error: Error) -> Error {
    if let Error::Malformed { problem, .. } = &mut error {
        problem.push_str(", or pass --format mail if the files are e-mail");
    }
    error
}
