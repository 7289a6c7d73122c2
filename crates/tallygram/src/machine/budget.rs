//! A bound on memory. Buffers that do not fit within it go to files.

use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::memory::Buffer;
use crate::{Error, Result};

/// A buffer this small is not worth a file, whatever the budget.
const TRIFLE: usize = 64 << 10;

#[derive(Clone, Debug)]
pub(crate) struct Budget(Arc<Account>);

#[derive(Debug)]
struct Account {
    bytes: usize,
    used: AtomicUsize,
    folder: PathBuf,
}

/// A part of a budget, which is given back when this is dropped.
pub(crate) struct Claim(Budget, usize);

impl Drop for Claim {
    fn drop(&mut self) {
        self.0.0.used.fetch_sub(self.1, Relaxed);
    }
}

/// The machine's memory, or the limit of this process's cgroup if that is lower.
fn memory_limit() -> Option<u64> {
    let (mut system, own) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[own]),
        false,
        ProcessRefreshKind::nothing(),
    );
    let cgroups = [
        system.cgroup_limits(),
        system.process(own).and_then(|own| own.cgroup_limits()),
    ];
    let limits = cgroups
        .into_iter()
        .flatten()
        .map(|limits| limits.total_memory);
    limits
        .chain([system.total_memory()])
        .filter(|&bytes| bytes > 0)
        .min()
}

impl Budget {
    /// By default three quarters of the memory, and the system's folder for temporary files.
    pub fn new(bytes: Option<u64>, folder: Option<&Path>) -> Self {
        let bytes = bytes
            .or_else(|| Some(memory_limit()? / 4 * 3))
            .and_then(|bytes| bytes.try_into().ok());
        let folder = folder.map_or_else(std::env::temp_dir, Path::to_owned);
        Self(Arc::new(Account {
            bytes: bytes.unwrap_or(usize::MAX),
            used: AtomicUsize::new(0),
            folder,
        }))
    }

    pub fn unlimited() -> Self {
        Self::new(Some(u64::MAX), None)
    }

    pub fn bytes(&self) -> usize {
        self.0.bytes
    }

    /// Accounts for memory that cannot go to a file.
    pub fn claim(&self, bytes: usize) -> Claim {
        self.0.used.fetch_add(bytes, Relaxed);
        Claim(self.clone(), bytes)
    }

    /// A buffer stays in memory if it takes at most half of what is left. So the large ones, which
    /// are passed through in order, go to files first, and leave room for the small and busy ones.
    pub fn buffer<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let Account {
            bytes: all,
            used,
            folder,
        } = &*self.0;
        let bytes = len.saturating_mul(size_of::<T>());
        let fits =
            |used: usize| (bytes <= TRIFLE.max(all.saturating_sub(used) / 2)).then(|| used + bytes);
        if used.fetch_update(Relaxed, Relaxed, fits).is_err() {
            return Buffer::in_file(len, folder).map_err(|cause| Error::Spill {
                folder: folder.clone(),
                cause,
            });
        }
        let claim = Claim(self.clone(), bytes);
        Ok(Buffer::zeroed(len)?.holding(claim))
    }
}

/// A vector that grows within a budget.
pub(crate) struct Spool<T> {
    buffer: Option<Buffer<T>>,
    len: usize,
    budget: Budget,
}

impl<T: Pod> Spool<T> {
    pub fn new(budget: &Budget) -> Self {
        Self {
            buffer: None,
            len: 0,
            budget: budget.clone(),
        }
    }

    /// Sets the length. New values are zeros, or left over from an earlier, greater length.
    #[inline]
    pub fn set_len(&mut self, len: usize) -> Result<&mut [T]> {
        if len > self.buffer.as_ref().map_or(0, |buffer| buffer.len()) {
            self.grow(len)?;
        }
        self.len = len;
        Ok(self)
    }

    #[cold]
    fn grow(&mut self, len: usize) -> Result<()> {
        let mut larger = self.budget.buffer(len.max(2 * self.len).max(1024))?;
        larger[..self.len].copy_from_slice(self);
        self.buffer = Some(larger);
        Ok(())
    }

    /// [`set_len`](Self::set_len) for a caller that needs none of the old values.
    pub fn reuse(&mut self, len: usize) -> Result<&mut [T]> {
        if len > self.buffer.as_ref().map_or(0, |buffer| buffer.len()) {
            (self.buffer, self.len) = (None, 0);
        }
        self.set_len(len)
    }

    #[inline]
    pub fn extend_from_slice(&mut self, values: &[T]) -> Result<()> {
        let len = self.len;
        self.set_len(len + values.len())?[len..].copy_from_slice(values);
        Ok(())
    }
}

impl<T: Pod> Deref for Spool<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.buffer
            .as_ref()
            .map_or(&[], |buffer| &buffer[..self.len])
    }
}

impl<T: Pod> DerefMut for Spool<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.buffer
            .as_mut()
            .map_or(&mut [], |buffer| &mut buffer[..self.len])
    }
}
