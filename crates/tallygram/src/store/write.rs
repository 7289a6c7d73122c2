//! Makes the bytes of a container's file.

use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::container::{Container, NamedSection};
use super::framing::{ALIGNMENT, Header, section_checksum};
use super::schema::container::{Metadata, SectionEntry};
use crate::file::Signature;
use crate::{Error, JobContext, Result};

/// How many bytes are written between two reports of progress.
const PIECE_BYTES: usize = 16 << 20;

impl Container {
    /// The bytes of its file.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut file = Vec::with_capacity(self.file_size() as usize);
        self.write(&JobContext::new(), |bytes| {
            file.extend_from_slice(bytes);
            Ok(())
        })?;
        Ok(file)
    }

    /// The size of its file, which is found without reading the sections.
    pub fn file_size(&self) -> u64 {
        // All checksums have the same length, so any will do.
        let stand_in = |section| entry(section, section_checksum(&[]));
        let metadata = self.metadata_json(self.sections.iter().map(stand_in).collect());
        let mut size = size_of::<Header>() + metadata.len();
        for section in &self.sections {
            size = size.next_multiple_of(ALIGNMENT) + section.bytes.len();
        }
        size as u64
    }

    /// A hash of all that it holds, which is the checksum in its file's header. Sections that came
    /// from a file are not read for it.
    pub fn fingerprint(&self) -> u64 {
        let mut entries = Vec::new();
        for section in &self.sections {
            let checksum = match &section.as_written {
                Some(written) => written.checksum.clone(),
                None => section_checksum(&section.bytes),
            };
            entries.push(entry(section, checksum));
        }
        xxh3_64(&self.metadata_json(entries))
    }

    /// Hands its file to `write`, piece by piece.
    pub(super) fn write(
        &self,
        job: &JobContext,
        mut write: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let lengths = self.sections.iter().map(|section| section.bytes.len());
        job.stage("writing", Some(lengths.sum::<usize>() as u64));
        // Otherwise fresh checksums would vouch for damaged data.
        self.verify()?;
        let metadata = self.metadata_json(self.checked_entries());
        write(bytemuck::bytes_of(&self.header(&metadata)?))?;
        write(&metadata)?;

        let mut written = size_of::<Header>() + metadata.len();
        for section in &self.sections {
            let padding = written.next_multiple_of(ALIGNMENT) - written;
            write(&[0; ALIGNMENT][..padding])?;
            for piece in section.bytes.chunks(PIECE_BYTES) {
                job.check_cancelled()?;
                write(piece)?;
                job.advance(piece.len());
            }
            written += padding + section.bytes.len();
        }
        Ok(())
    }

    fn header(&self, metadata: &[u8]) -> Result<Header> {
        let metadata_length = u32::try_from(metadata.len()).map_err(|_| Error::Limit {
            what: "bytes of labels and settings in a model",
            limit: u32::MAX.into(),
            remedy: "use fewer or shorter labels",
        })?;
        Ok(Header {
            signature: Signature::NATIVE,
            version: self.version,
            metadata_length,
            metadata_checksum: xxh3_64(metadata),
        })
    }

    /// The list of sections, with their checksums worked out afresh.
    fn checked_entries(&self) -> Vec<SectionEntry> {
        self.sections
            .par_iter()
            .map(|section| entry(section, section_checksum(&section.bytes)))
            .collect()
    }

    fn metadata_json(&self, sections: Vec<SectionEntry>) -> Vec<u8> {
        let metadata = Metadata {
            kind: self.kind,
            model: self.model.clone(),
            sections,
        };
        serde_json::to_vec(&metadata).expect("metadata has only string keys")
    }
}

fn entry(section: &NamedSection, checksum: String) -> SectionEntry {
    SectionEntry {
        name: section.name.clone(),
        length: section.bytes.len(),
        checksum,
    }
}
