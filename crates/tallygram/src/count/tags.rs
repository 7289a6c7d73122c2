//! What a sentence has from its row: how many copies it stands for, and its group.

use bytemuck::{Pod, Zeroable};

use super::key::SortKey;
use crate::error::counted;
use crate::input::Rows;
use crate::machine::budget::{Budget, GrowingBuffer};
use crate::text::{END, Interner, merge};
use crate::{Error, JobContext, Result};

const MOST_GROUPS: usize = 50_000;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct SentenceTag {
    /// At least 1.
    pub weight: u64,
    pub group: u32,
}

impl SentenceTag {
    /// That of every sentence in a text without weights and groups.
    pub const PLAIN: Self = Self {
        weight: 1,
        group: 0,
    };
}

/// Tags the sentences that one thread reads, with its own numbers for the groups.
pub(super) struct Tagger {
    tags: GrowingBuffer<SentenceTag>,
    groups: Interner,
    rows_without_group: u64,
}

impl Tagger {
    pub fn new(budget: &Budget) -> Self {
        Self {
            tags: GrowingBuffer::new(budget),
            groups: Interner::new(&[]),
            rows_without_group: 0,
        }
    }

    /// Hands each row's text to `add_text`, once for each of its groups, and returns the tags of the
    /// sentences. `add_text` says how many of those there are so far.
    pub fn tag(
        &mut self,
        rows: &Rows,
        has_groups: bool,
        mut add_text: impl FnMut(&str) -> usize,
    ) -> Result<&[SentenceTag]> {
        let first = self.tags.len();
        for (row, text) in rows.texts().enumerate() {
            let weight = rows.weight(row) as u64;
            if weight == 0 {
                continue;
            }
            let mut add_to_group = |group| -> Result<()> {
                let tagged = self.tags.len();
                let tags = self.tags.set_len(first + add_text(text))?;
                tags[tagged..].fill(SentenceTag { weight, group });
                Ok(())
            };
            if !has_groups {
                add_to_group(0)?;
                continue;
            }
            match rows.labels(row, 0) {
                Some(names) if names.iter().len() > 0 => {
                    for name in names.iter() {
                        add_to_group(self.groups.intern(name.as_bytes())?)?;
                    }
                }
                _ => self.rows_without_group += u64::from(!text.is_empty()),
            }
        }
        check_group_count(&self.groups)?;
        Ok(&self.tags[first..])
    }

    /// Each thread's tags, and the names of the groups whose numbers they have.
    pub fn join(
        taggers: Vec<Self>,
        input_name: &str,
        job: &JobContext,
    ) -> Result<(Vec<GrowingBuffer<SentenceTag>>, Vec<String>)> {
        let mut tags_by_thread = Vec::new();
        let mut groups_by_thread = Vec::new();
        let mut rows_without_group = 0;
        for tagger in taggers {
            tags_by_thread.push(tagger.tags);
            groups_by_thread.push((tagger.groups, Vec::new()));
            rows_without_group += tagger.rows_without_group;
        }
        if rows_without_group > 0 {
            let rows = counted(rows_without_group, "row");
            job.note(format!("{input_name}: passing over {rows} without a group"));
        }
        // Without counts, the names are ranked by their bytes alone.
        let merged = merge(groups_by_thread, 0)?;
        check_group_count(&merged.vocabulary)?;
        let names = merged.vocabulary.view();
        if names.len() > 0 {
            for (tags, new_numbers) in tags_by_thread.iter_mut().zip(&merged.renumbering) {
                for tag in tags.iter_mut() {
                    tag.group = new_numbers[tag.group as usize];
                }
            }
        }
        let groups = (0..names.len() as u32).map(|group| names.word(group).to_owned());
        Ok((tags_by_thread, groups.collect()))
    }
}

fn check_group_count(groups: &Interner) -> Result<()> {
    if groups.len() <= MOST_GROUPS {
        return Ok(());
    }
    Err(Error::Limit {
        what: "groups",
        limit: MOST_GROUPS as u64,
        remedy: "choose a column whose values repeat",
    })
}

/// A run of whole sentences.
#[derive(Clone, Copy)]
pub(super) struct TaggedBlock<'a> {
    pub tokens: &'a [u32],
    /// One for each sentence, or none if all are plain.
    pub tags: &'a [SentenceTag],
}

impl<'a> TaggedBlock<'a> {
    /// Each sentence, with its `</s>`.
    #[inline(always)]
    pub fn sentences(self) -> impl Iterator<Item = (&'a [u32], SentenceTag)> {
        let tags = self.tags.iter().copied();
        let sentences = self.tokens.split_inclusive(|&word| word == END);
        sentences.zip(tags.chain(std::iter::repeat(SentenceTag::PLAIN)))
    }
}

/// How a tag rides through the sort in a key's lowest bits: the group, and then the weight less 1.
/// Each has only the bits that its greatest value needs, so a plain text's keys have none.
#[derive(Clone, Copy)]
pub(super) struct TagPacking {
    group_bits: u32,
    weight_bits: u32,
}

impl TagPacking {
    pub fn new(blocks: &[TaggedBlock<'_>]) -> Self {
        let mut all_groups = 0;
        let mut all_weights = 0;
        for tag in blocks.iter().flat_map(|block| block.tags) {
            all_groups |= tag.group;
            all_weights |= tag.weight - 1;
        }
        Self {
            group_bits: u32::BITS - all_groups.leading_zeros(),
            weight_bits: u64::BITS - u64::leading_zeros(all_weights),
        }
    }

    pub fn bits(self) -> u32 {
        self.group_bits + self.weight_bits
    }

    #[inline(always)]
    pub fn tagged<K: SortKey>(self, key: K, tag: SentenceTag) -> K {
        let with_group = key.shift_up(self.bits()).flip(tag.group, self.weight_bits);
        let weight = tag.weight - 1;
        with_group
            .flip(weight as u32, 0)
            .flip((weight >> u32::BITS) as u32, u32::BITS)
    }

    #[inline(always)]
    pub fn tag_of<K: SortKey>(self, key: K) -> SentenceTag {
        let low = key.field(0, self.weight_bits.min(u32::BITS));
        let high = key.field(u32::BITS, self.weight_bits.saturating_sub(u32::BITS));
        SentenceTag {
            weight: (u64::from(high) << u32::BITS | u64::from(low)) + 1,
            group: key.field(self.weight_bits, self.group_bits),
        }
    }
}
