//! The model file: one container of checked, aligned sections for every kind of model.
//!
//! `docs/model-format.md` specifies it. A `section` is one array, and a `container` is named sections
//! with metadata in JSON, whose shapes are in `schema`. `framing` has what surrounds them in a file.
//! `parse` makes a container of bytes, with no files or threads, and `write` does the reverse; only
//! `files` maps and saves. `tokenizer` and `words` store the two parts that both kinds of model have.
//! `bytes` serves the readers of other programs' models.

mod bytes;
pub(crate) mod schema;
mod section;

mod framing;

mod container;

mod parse;
mod write;

mod files;
mod tokenizer;
mod words;

pub(crate) use bytes::{ByteReader, value_at};
pub(crate) use container::{Container, UNNAMED};
pub(crate) use schema::container::ModelKind;
pub(crate) use section::Section;
pub(crate) use words::StoredWords;
