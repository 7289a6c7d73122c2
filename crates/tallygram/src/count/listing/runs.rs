//! Counts n-grams in sorted keys. An n-gram's occurrences are the run of keys that start with it.

use std::ops::{Range, RangeInclusive};

use super::packing::ListingPacking;
use crate::count::key::SortKey;
use crate::machine::memory::Buffer;

/// How often one n-gram occurs in one group.
#[derive(Clone, Copy)]
pub(crate) struct Tally {
    /// That of the first key that starts with the n-gram. By this, and then by their lengths,
    /// n-grams are in alphabetical order.
    pub position: u32,
    pub len: usize,
    pub group: u32,
    pub count: u64,
    pub count_in_all_groups: u64,
}

/// Sorted keys of any width.
pub(super) trait KeyRuns: Send + Sync {
    /// Calls `each` for every n-gram that starts in a partition, in each group that has it.
    fn tally(&self, partition: Range<usize>, each: &mut dyn FnMut(Tally));
    /// The field of the `index`th word of the key at `position`.
    fn field(&self, position: u32, index: usize) -> u32;
}

pub(super) struct SortedKeys<K> {
    pub keys: Buffer<K>,
    pub packing: ListingPacking,
    pub orders: RangeInclusive<usize>,
    pub group_count: usize,
}

impl<K: SortKey> KeyRuns for SortedKeys<K> {
    fn tally(&self, partition: Range<usize>, each: &mut dyn FnMut(Tally)) {
        let packing = self.packing;
        let new_run = |len| Run::new(len, self.group_count);
        let mut runs: Vec<Run> = self.orders.clone().map(new_run).collect();
        let mut previous_key = K::zeroed();
        let mut previous_len = 0;
        for (position, &key) in partition.clone().zip(&self.keys[partition]) {
            let shared_len = packing.shared_fields(key, previous_key).min(previous_len);
            let len = packing.len(key, shared_len);
            let tag = packing.tags.tag_of(key);
            for run in &mut runs {
                if run.len > shared_len {
                    run.finish(each);
                    run.position = position as u32;
                }
                if run.len <= len {
                    run.add(tag.group, tag.weight);
                }
            }
            previous_key = key;
            previous_len = len;
        }
        for run in &mut runs {
            run.finish(each);
        }
    }

    fn field(&self, position: u32, index: usize) -> u32 {
        self.packing.field(self.keys[position as usize], index)
    }
}

/// The n-gram of one length that is being counted.
struct Run {
    len: usize,
    position: u32,
    total: u64,
    counts_by_group: Vec<u64>,
    /// Those whose count is not 0.
    groups: Vec<u32>,
}

impl Run {
    fn new(len: usize, group_count: usize) -> Self {
        Self {
            len,
            position: 0,
            total: 0,
            counts_by_group: vec![0; group_count],
            groups: Vec::new(),
        }
    }

    #[inline(always)]
    fn add(&mut self, group: u32, weight: u64) {
        let count = &mut self.counts_by_group[group as usize];
        if *count == 0 {
            self.groups.push(group);
        }
        *count += weight;
        self.total += weight;
    }

    #[inline(always)]
    fn finish(&mut self, each: &mut dyn FnMut(Tally)) {
        while let Some(group) = self.groups.pop() {
            each(Tally {
                position: self.position,
                len: self.len,
                group,
                count: std::mem::take(&mut self.counts_by_group[group as usize]),
                count_in_all_groups: self.total,
            });
        }
        self.total = 0;
    }
}
