//! Little-endian values at any alignment, for other programs' files.

use bytemuck::Pod;

/// The value at a byte offset; zero if it lies out of bounds.
#[inline(always)]
pub(crate) fn value_at<T: Pod>(bytes: &[u8], offset: usize) -> T {
    let own = bytes
        .get(offset..)
        .and_then(|rest| rest.get(..size_of::<T>()));
    own.map_or(T::zeroed(), bytemuck::pod_read_unaligned)
}

/// What remains of a file that is read from front to back. `None` means that it ends too early.
pub(crate) struct Cursor<'a> {
    pub file: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    /// The bytes of `count` items of `size` bytes each.
    pub fn take(&mut self, count: usize, size: usize) -> Option<&'a [u8]> {
        let taken = self.file.get(self.at..)?.get(..count.checked_mul(size)?)?;
        self.at += taken.len();
        Some(taken)
    }

    pub fn value<T: Pod>(&mut self) -> Option<T> {
        self.take(1, size_of::<T>())
            .map(bytemuck::pod_read_unaligned)
    }

    /// The bytes up to the next NUL, which is passed over.
    pub fn string(&mut self) -> Option<&'a [u8]> {
        let length = memchr::memchr(0, self.file.get(self.at..)?)?;
        Some(&self.take(length + 1, 1)?[..length])
    }
}
