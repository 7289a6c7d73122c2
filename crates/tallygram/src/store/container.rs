//! A model as it is stored: metadata and named sections.

use std::fmt;

use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::framing::{FIRST_VERSION, section_checksum};
use super::schema::container::{ModelKind, NOTE};
use super::section::Section;
use crate::{Error, Result};

/// What messages call a model that came from no file.
pub(crate) const UNNAMED: &str = "the model";

/// A trained model and an opened one are both views of this.
#[derive(Clone, Debug)]
pub(crate) struct Container {
    /// What messages call it.
    pub name: String,
    pub kind: ModelKind,
    /// The lowest format version that its content needs, with which it is written, so that as many
    /// releases as possible can open it. [`require_version`](Self::require_version) raises it.
    pub(super) version: u32,
    /// The file's `model` object, in the order in which its keys were set.
    pub(super) model: Map<String, Value>,
    pub(super) sections: Vec<NamedSection>,
}

#[derive(Clone, Debug)]
pub(super) struct NamedSection {
    pub name: String,
    pub bytes: Section,
    /// Absent unless the section came from a file.
    pub as_written: Option<AsWritten>,
}

/// What shows whether a section of an opened file is still as it was written.
#[derive(Clone, Debug)]
pub(super) struct AsWritten {
    pub checksum: String,
    /// The bytes before the section, which were written as zeros.
    pub padding: Section,
}

impl NamedSection {
    fn is_altered(&self) -> bool {
        let Some(written) = &self.as_written else {
            return false;
        };
        section_checksum(&self.bytes) != written.checksum
            || written.padding.iter().any(|&byte| byte != 0)
    }
}

impl Container {
    pub fn new(kind: ModelKind) -> Self {
        Self {
            name: UNNAMED.into(),
            kind,
            version: FIRST_VERSION,
            model: Map::new(),
            sections: Vec::new(),
        }
    }

    /// Whatever stores a setting that releases of an earlier version would ignore must call this, so
    /// that they refuse the model instead.
    pub fn require_version(&mut self, version: u32) {
        self.version = self.version.max(version);
    }

    /// Sets one part of the metadata. If the container is to be opened again, `key` must be among
    /// its kind's [`keys`](ModelKind::keys).
    pub fn set_metadata(&mut self, key: &str, value: &impl Serialize) {
        let value = serde_json::to_value(value).expect("metadata has only string keys");
        self.model.insert(key.to_owned(), value);
    }

    pub fn remove_metadata(&mut self, key: &str) {
        self.model.shift_remove(key);
    }

    /// An empty note is none.
    pub fn set_note(&mut self, note: &str) {
        self.remove_metadata(NOTE);
        if !note.is_empty() {
            self.set_metadata(NOTE, &note);
        }
    }

    pub fn note(&self) -> Option<String> {
        self.metadata(NOTE).ok()
    }

    /// One part of the metadata. A part that is absent reads as `null`.
    pub fn metadata<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        let value = self.model.get(key).unwrap_or(&Value::Null);
        T::deserialize(value).map_err(|cause| unknown_settings(&self.name, cause))
    }

    /// Adds a section after those that it has.
    pub fn add<T: Pod>(&mut self, name: impl Into<String>, section: Section<T>) {
        self.sections.push(NamedSection {
            name: name.into(),
            bytes: section.into_bytes(),
            as_written: None,
        });
    }

    /// A section as values of a type.
    pub fn section<T: Pod>(&self, name: &str) -> Result<Section<T>> {
        let found = self.sections.iter().find(|section| section.name == name);
        let values = found.and_then(|section| section.bytes.cast());
        values.ok_or_else(|| {
            self.damaged(format!(
                "its section {name:?} is missing or has the wrong size"
            ))
        })
    }

    pub fn damaged(&self, problem: impl fmt::Display) -> Error {
        Error::damaged(&self.name, problem)
    }

    /// Checks every byte of an opened file.
    pub fn verify(&self) -> Result<()> {
        for section in &self.sections {
            if section.is_altered() {
                let name = &section.name;
                return Err(self.damaged(format!("its section {name:?} fails its checksum")));
            }
        }
        Ok(())
    }
}

/// The metadata's checksum held, so whatever in it cannot be understood is from a later release.
pub(super) fn unknown_settings(file: &str, cause: serde_json::Error) -> Error {
    Error::Newer {
        file: file.to_owned(),
        found: format!("settings that are unknown here ({cause})"),
        supported: "only earlier ones".into(),
    }
}
