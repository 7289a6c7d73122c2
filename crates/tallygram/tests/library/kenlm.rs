//! KenLM's own files.
