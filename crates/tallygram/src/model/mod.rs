//! A model of any kind, and how one is opened.
//!
//! `any` has [`Model`] itself, `description` the facts that front ends show of one, and `options` the
//! settings for opening. `decode` recognises a model's format and hands it to that format's reader.
//! It is reached from `bytes`, for a model held in memory, and from `files`, which alone knows of paths.

mod any;
mod description;
mod options;

mod decode;

mod bytes;
mod files;

pub use any::Model;
pub use description::{
    ClassifierDescription, Description, IndexDescription, LanguageModelDescription,
};
pub use options::{Loading, OpenOptions};
