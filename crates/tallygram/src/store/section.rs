//! A shared, immutable array, in a mapped file or in memory.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::file::Stream;
use crate::machine::memory::map;
use crate::{Error, Result};

type Owner = dyn AsRef<[u8]> + Send + Sync;

/// Dereferencing costs an indirect call, so hot loops take the slice once.
#[derive(Clone)]
pub(crate) struct Section<T = u8> {
    owner: Arc<Owner>,
    range: Range<usize>,
    values: PhantomData<T>,
}

struct AsBytes<O>(O);

impl<T: Pod, O: Deref<Target = [T]>> AsRef<[u8]> for AsBytes<O> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: Pod> Section<T> {
    /// `values` is a vector, a buffer or a mapped file.
    pub fn new(values: impl Deref<Target = [T]> + Send + Sync + 'static) -> Self {
        let range = 0..size_of_val::<[T]>(&values);
        Self {
            owner: Arc::new(AsBytes(values)),
            range,
            values: PhantomData,
        }
    }

    pub fn into_bytes(self) -> Section {
        Section {
            owner: self.owner,
            range: self.range,
            values: PhantomData,
        }
    }
}

/// The unit of an aligned copy, so that the sections in it start on cache lines as in a mapped file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

impl AsRef<[u8]> for Section {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl Section {
    /// A copy that is aligned for values of any type.
    pub fn aligned_copy(bytes: &[u8]) -> Result<Self> {
        let line_count = bytes.len().div_ceil(size_of::<CacheLine>());
        let mut lines: Vec<CacheLine> = bytemuck::try_zeroed_vec(line_count)
            .map_err(|()| Error::Memory { bytes: bytes.len() })?;
        bytemuck::cast_slice_mut(&mut lines)[..bytes.len()].copy_from_slice(bytes);
        let mut copy = Section::new(lines).into_bytes();
        copy.range = 0..bytes.len();
        Ok(copy)
    }

    /// A stream's whole content, mapped.
    pub fn map(stream: Stream) -> Result<Self> {
        let name = stream.name.clone();
        map(&stream.into_file()?)
            .map(Self::new)
            .map_err(|cause| Error::read(&name, cause))
    }

    pub(super) fn part(&self, range: Range<usize>) -> Option<Self> {
        self.get(range.clone())?;
        Some(Self {
            range: self.range.start + range.start..self.range.start + range.end,
            ..self.clone()
        })
    }

    /// The same bytes as values, if their number and alignment allow it.
    pub(super) fn cast<T: Pod>(&self) -> Option<Section<T>> {
        let fits = self.is_empty() || bytemuck::try_cast_slice::<u8, T>(self).is_ok();
        fits.then(|| Section {
            owner: Arc::clone(&self.owner),
            range: self.range.clone(),
            values: PhantomData,
        })
    }
}

impl<T: Pod> Deref for Section<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        if self.range.is_empty() {
            &[]
        } else {
            bytemuck::cast_slice(&(*self.owner).as_ref()[self.range.clone()])
        }
    }
}

impl<T> fmt::Debug for Section<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Section({} bytes)", self.range.len())
    }
}
