//! Where a document or a message stands in its file, so that it can be written again unchanged.

use std::path::Path;
use std::sync::Arc;

#[derive(Clone)]
pub(crate) struct Original {
    pub file: Arc<Path>,
    /// `None` for a document, which is all of its file.
    pub message: Option<OriginalMessage>,
}

#[derive(Clone)]
pub(crate) struct OriginalMessage {
    /// Where it starts in the decompressed file.
    pub offset: u64,
    pub bytes: Arc<[u8]>,
    /// Whether it starts with the separator line of an mbox file.
    pub has_separator: bool,
}
