//! Little-endian values at any alignment, for other programs' files.

use bytemuck::Pod;

/// The value at a byte offset; zero if it lies out of bounds.
#[inline(always)]
pub(crate) fn value_at<T: Pod>(bytes: &[u8], offset: usize) -> T {
    let rest = bytes.get(offset..);
    match rest.and_then(|rest| rest.get(..size_of::<T>())) {
        Some(value) => bytemuck::pod_read_unaligned(value),
        None => T::zeroed(),
    }
}

/// Reads a file from front to back. `None` means that it ends too early.
pub(crate) struct ByteReader<'a> {
    pub file: &'a [u8],
    /// The offset of the next byte.
    pub at: usize,
}

impl<'a> ByteReader<'a> {
    /// The bytes of `count` items of `size` bytes each.
    pub fn take(&mut self, count: usize, size: usize) -> Option<&'a [u8]> {
        let length = count.checked_mul(size)?;
        let taken = self.file.get(self.at..)?.get(..length)?;
        self.at += length;
        Some(taken)
    }

    pub fn value<T: Pod>(&mut self) -> Option<T> {
        let bytes = self.take(1, size_of::<T>())?;
        Some(bytemuck::pod_read_unaligned(bytes))
    }

    /// The bytes up to the next NUL, which is passed over.
    pub fn string(&mut self) -> Option<&'a [u8]> {
        let length = memchr::memchr(0, self.file.get(self.at..)?)?;
        let with_nul = self.take(length + 1, 1)?;
        Some(&with_nul[..length])
    }
}
