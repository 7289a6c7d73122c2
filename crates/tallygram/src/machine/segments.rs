//! A list that grows within a budget by adding buffers, and so never copies what it has.

use bytemuck::Pod;

use super::budget::Budget;
use super::memory::Buffer;
use crate::Result;

/// A new segment has room for this share of the values so far, and at least so many.
const GROWTH_DIVISOR: usize = 4;
const LEAST_SEGMENT_LEN: usize = 1024;

/// Two lists that get equally many values in each step have segments of the same lengths.
pub(crate) struct Segments<T> {
    segments: Vec<Buffer<T>>,
    len: usize,
    /// The segment that is being filled, and how much of it is.
    current: usize,
    used: usize,
    budget: Budget,
}

impl<T: Pod> Segments<T> {
    pub fn new(budget: &Budget) -> Self {
        Self {
            segments: Vec::new(),
            len: 0,
            current: 0,
            used: 0,
            budget: budget.clone(),
        }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// It keeps its buffers, since fresh pages take longer to get than to fill.
    pub fn clear(&mut self) {
        self.len = 0;
        self.current = 0;
        self.used = 0;
    }

    pub fn extend_from_slice(&mut self, mut values: &[T]) -> Result<()> {
        while !values.is_empty() {
            if self.current == self.segments.len() {
                let len = (self.len / GROWTH_DIVISOR)
                    .max(values.len())
                    .max(LEAST_SEGMENT_LEN);
                self.segments.push(self.budget.buffer(len)?);
            }
            let room = &mut self.segments[self.current][self.used..];
            let (fitting, rest) = values.split_at(values.len().min(room.len()));
            room[..fitting.len()].copy_from_slice(fitting);
            self.len += fitting.len();
            self.used += fitting.len();
            if fitting.len() == room.len() {
                self.current += 1;
                self.used = 0;
            }
            values = rest;
        }
        Ok(())
    }

    /// The values, segment by segment.
    pub fn slices(&self) -> impl Iterator<Item = &[T]> {
        let mut left = self.len;
        self.segments.iter().map(move |segment| {
            let used = segment.len().min(left);
            left -= used;
            &segment[..used]
        })
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        let all = self
            .segments
            .iter_mut()
            .flat_map(|segment| segment.iter_mut());
        all.take(self.len)
    }
}
