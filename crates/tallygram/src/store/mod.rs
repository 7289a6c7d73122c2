//! The model file: one container of checked, aligned sections for every kind of model.
//!
//! `docs/model-format.md` specifies it.

pub(crate) mod schema;

mod bytes;
mod container;
mod section;
mod tokenizer;
mod words;

pub(crate) use bytes::{Cursor, value_at};
pub(crate) use container::{Container, Kind, UNNAMED};
pub(crate) use section::Section;
pub(crate) use words::StoredWords;
