//! Makes a container of a file's bytes, which its sections go on using in place.

use std::ops::Range;

use xxhash_rust::xxh3::xxh3_64;

use super::container::{AsWritten, Container, NamedSection, unknown_settings};
use super::framing::{ALIGNMENT, FIRST_VERSION, Header, NEWEST_VERSION};
use super::schema::container::{Metadata, SectionEntry};
use super::section::Section;
use crate::file::Signature;
use crate::{Error, Result};

/// Files up to this size are checked in full when they are opened. Checking a larger one would take
/// far longer than mapping it.
const ALWAYS_VERIFIED_BYTES: usize = 64 << 20;

impl Container {
    /// `file` must be aligned, as a mapped file is. `name` is what messages call it.
    pub fn parse(name: String, file: &Section) -> Result<Self> {
        let mut parser = ContainerParser {
            name: &name,
            file,
            offset: 0,
        };
        let header = parser.header()?;
        let metadata = parser.metadata(&header)?;
        let mut sections = Vec::new();
        for entry in metadata.sections {
            sections.push(parser.section(entry)?);
        }
        parser.check_end()?;

        let container = Self {
            name,
            kind: metadata.kind,
            version: header.version,
            model: metadata.model,
            sections,
        };
        if file.len() <= ALWAYS_VERIFIED_BYTES {
            container.verify()?;
        }
        Ok(container)
    }
}

/// Takes the parts of a file in their order.
struct ContainerParser<'a> {
    name: &'a str,
    file: &'a Section,
    /// Where the last part that was taken ends.
    offset: usize,
}

impl ContainerParser<'_> {
    fn header(&mut self) -> Result<Header> {
        let bytes = self.take(0, size_of::<Header>())?;
        let header: Header = bytemuck::pod_read_unaligned(&bytes);
        if header.signature != Signature::NATIVE {
            let problem = "its first bytes are altered, as by a transfer in text mode";
            return Err(Error::damaged(self.name, problem));
        }
        if header.version > NEWEST_VERSION {
            return Err(Error::Newer {
                file: self.name.to_owned(),
                found: format!("format version {}", header.version),
                supported: format!("up to version {NEWEST_VERSION}"),
            });
        }
        Ok(header)
    }

    fn metadata(&mut self, header: &Header) -> Result<Metadata> {
        let json = self.take(self.offset, header.metadata_length as usize)?;
        if header.version < FIRST_VERSION || xxh3_64(&json) != header.metadata_checksum {
            return Err(Error::damaged(self.name, "its metadata fails its checksum"));
        }
        Metadata::from_json(&json).map_err(|cause| unknown_settings(self.name, cause))
    }

    fn section(&mut self, entry: SectionEntry) -> Result<NamedSection> {
        let padding = self.offset..self.offset.next_multiple_of(ALIGNMENT);
        let bytes = self.take(padding.end, entry.length)?;
        Ok(NamedSection {
            name: entry.name,
            bytes,
            as_written: Some(AsWritten {
                checksum: entry.checksum,
                padding: self.part(padding)?,
            }),
        })
    }

    fn check_end(&self) -> Result<()> {
        let length = self.file.len();
        if length != self.offset {
            let problem = format!("it has {length} bytes where {} were written", self.offset);
            return Err(Error::damaged(self.name, problem));
        }
        Ok(())
    }

    fn take(&mut self, start: usize, length: usize) -> Result<Section> {
        self.offset = start.saturating_add(length);
        self.part(start..self.offset)
    }

    fn part(&self, range: Range<usize>) -> Result<Section> {
        let needed = range.end;
        self.file.part(range).ok_or_else(|| {
            let length = self.file.len();
            let problem = format!("it is cut off: it has {length} bytes of at least {needed}");
            Error::damaged(self.name, problem)
        })
    }
}
