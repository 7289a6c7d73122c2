//! Writing and opening the container.

use std::path::Path;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::section::Section;
use crate::file::{Signature, write_whole};
use crate::{Error, JobContext, Result};

/// What messages call a model that came from no file.
pub(crate) const UNNAMED: &str = "the model";
const FORMAT_VERSION: u32 = 1;
const ALIGNMENT: usize = 64;
/// Files up to this size are checked in full when they are opened.
const ALWAYS_VERIFIED: usize = 64 << 20;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u32,
    metadata_length: u32,
    metadata_checksum: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    LanguageModel,
    Classifier,
}

#[derive(Serialize, Deserialize)]
struct Metadata {
    kind: Kind,
    model: Value,
    sections: Vec<Listed>,
}

#[derive(Serialize, Deserialize)]
struct Listed {
    name: String,
    length: usize,
    checksum: String,
}

/// A model as it is stored. A trained model and an opened one are both views of this.
#[derive(Clone, Debug)]
pub(crate) struct Container {
    /// What messages call it.
    pub name: String,
    pub kind: Kind,
    /// The kind's own metadata.
    model: Value,
    sections: Vec<(String, Section)>,
    /// For an opened file: each section's checksum, and the padding before it.
    stored: Vec<(String, Section)>,
}

fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(bytes))
}

impl Container {
    pub fn new(kind: Kind) -> Self {
        let model = Value::Object(Default::default());
        Self {
            name: UNNAMED.into(),
            kind,
            model,
            sections: Vec::new(),
            stored: Vec::new(),
        }
    }

    /// Sets one part of the metadata.
    pub fn describe(&mut self, key: &str, value: &impl Serialize) {
        self.model[key] = serde_json::to_value(value).expect("metadata has only string keys");
    }

    /// One part of the metadata. Its checksum held, so what cannot be understood is from a later release.
    pub fn description<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        T::deserialize(&self.model[key]).map_err(|cause| unknown_settings(&self.name, cause))
    }

    pub fn add<T: Pod>(&mut self, name: impl Into<String>, section: Section<T>) {
        self.sections.push((name.into(), section.into_bytes()));
    }

    pub fn section<T: Pod>(&self, name: &str) -> Result<Section<T>> {
        let found = self
            .sections
            .iter()
            .find(|(other, _)| other == name)
            .and_then(|(_, section)| section.cast());
        found.ok_or_else(|| {
            self.damaged(format!(
                "its section {name:?} is missing or has the wrong size"
            ))
        })
    }

    pub fn damaged(&self, problem: impl std::fmt::Display) -> Error {
        Error::damaged(&self.name, problem)
    }

    /// The size of the sections in bytes.
    pub fn size(&self) -> u64 {
        self.sections
            .iter()
            .map(|(_, section)| section.len() as u64)
            .sum()
    }

    /// The size of the file that [`save`](Self::save) writes.
    pub fn file_size(&self) -> u64 {
        let start = size_of::<Header>() + self.metadata(|_| checksum(&[])).len();
        self.sections.iter().fold(start, |at, (_, section)| {
            at.next_multiple_of(ALIGNMENT) + section.len()
        }) as u64
    }

    /// A hash of all that it holds.
    pub fn fingerprint(&self) -> u64 {
        xxh3_64(&self.metadata(checksum))
    }

    fn metadata(&self, checksum: fn(&[u8]) -> String) -> Vec<u8> {
        let list = |(name, section): &(String, Section)| Listed {
            name: name.clone(),
            length: section.len(),
            checksum: checksum(section),
        };
        let metadata = Metadata {
            kind: self.kind,
            model: self.model.clone(),
            sections: self.sections.par_iter().map(list).collect(),
        };
        serde_json::to_vec(&metadata).expect("metadata has only string keys")
    }

    pub fn save(&self, path: &Path, job: &JobContext) -> Result<()> {
        write_whole(path, |out| {
            self.write(job, |bytes| {
                out.write_all(bytes)
                    .map_err(|cause| Error::write(path, cause))
            })
        })
    }

    /// The bytes of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut file = Vec::with_capacity(self.file_size() as usize);
        self.write(&JobContext::new(), |bytes| {
            file.extend_from_slice(bytes);
            Ok(())
        })?;
        Ok(file)
    }

    /// Hands its file to `write`, piece by piece.
    fn write(&self, job: &JobContext, mut write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        job.stage("writing", Some(self.size()));
        // Otherwise fresh checksums would vouch for damaged data.
        self.verify()?;
        let metadata = self.metadata(checksum);
        let metadata_length = u32::try_from(metadata.len()).map_err(|_| Error::Limit {
            what: "bytes of labels and settings in a model",
            limit: u32::MAX.into(),
            remedy: "use fewer or shorter labels",
        })?;
        let header = Header {
            magic: Signature::NATIVE,
            version: FORMAT_VERSION,
            metadata_length,
            metadata_checksum: xxh3_64(&metadata),
        };
        write(bytemuck::bytes_of(&header))?;
        write(&metadata)?;
        let mut written = size_of::<Header>() + metadata.len();
        for (_, section) in &self.sections {
            write(&[0; ALIGNMENT][..written.next_multiple_of(ALIGNMENT) - written])?;
            written = written.next_multiple_of(ALIGNMENT) + section.len();
            for piece in section.chunks(16 << 20) {
                job.check_cancelled()?;
                write(piece)?;
                job.advance(piece.len());
            }
        }
        Ok(())
    }

    pub fn parse(name: String, file: &Section) -> Result<Self> {
        let cut_off = |needed: usize| {
            Error::damaged(
                &name,
                format!(
                    "it is cut off: it has {} bytes of at least {needed}",
                    file.len()
                ),
            )
        };
        let mut at = size_of::<Header>();
        let header: Header =
            bytemuck::pod_read_unaligned(file.get(..at).ok_or_else(|| cut_off(at))?);
        if header.magic != Signature::NATIVE {
            return Err(Error::damaged(
                &name,
                "its first bytes are altered, as by a transfer in text mode",
            ));
        } else if header.version > FORMAT_VERSION {
            let (found, supported) = (
                format!("format version {}", header.version),
                format!("up to version {FORMAT_VERSION}"),
            );
            return Err(Error::Newer {
                file: name,
                found,
                supported,
            });
        }
        let end = at.saturating_add(header.metadata_length as usize);
        let metadata = file.get(at..end).ok_or_else(|| cut_off(end))?;
        if header.version == 0 || xxh3_64(metadata) != header.metadata_checksum {
            return Err(Error::damaged(&name, "its metadata fails its checksum"));
        }
        let metadata: Metadata =
            serde_json::from_slice(metadata).map_err(|cause| unknown_settings(&name, cause))?;
        at = end;

        let (mut sections, mut stored) = (Vec::new(), Vec::new());
        for listed in metadata.sections {
            let start = at.next_multiple_of(ALIGNMENT);
            let end = start.saturating_add(listed.length);
            let (padding, section) = file
                .part(at..start)
                .zip(file.part(start..end))
                .ok_or_else(|| cut_off(end))?;
            sections.push((listed.name, section));
            stored.push((listed.checksum, padding));
            at = end;
        }
        if at != file.len() {
            return Err(Error::damaged(
                &name,
                format!("it has {} bytes where {at} were written", file.len()),
            ));
        }
        let container = Self {
            name,
            kind: metadata.kind,
            model: metadata.model,
            sections,
            stored,
        };
        if file.len() <= ALWAYS_VERIFIED {
            container.verify()?;
        }
        Ok(container)
    }

    /// Checks every byte of an opened file.
    pub fn verify(&self) -> Result<()> {
        let mut sections = self.sections.iter().zip(&self.stored);
        let altered = sections.find(|((_, section), (expected, padding))| {
            checksum(section) != *expected || padding.iter().any(|&byte| byte != 0)
        });
        altered.map_or(Ok(()), |((name, _), _)| {
            Err(self.damaged(format!("its section {name:?} fails its checksum")))
        })
    }
}

fn unknown_settings(file: &str, cause: serde_json::Error) -> Error {
    Error::Newer {
        file: file.to_owned(),
        found: format!("settings that are unknown here ({cause})"),
        supported: "only earlier ones".into(),
    }
}
