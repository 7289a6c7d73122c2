//! A finished index: a view of its container, whether it was built or opened.

use std::path::Path;
use std::sync::Arc;

use super::layout::{MOST_SHARD_TOKENS, Packed, Position, Shard, ShardShape, Shards, Sources};
use crate::job::WatchedFile;
use crate::store::schema::index::{SHARDS_KEY, StoredShard};
use crate::store::{Container, Section, StoredWords};
use crate::text::{Tokenizer, Vocabulary};
use crate::{JobContext, Result};

/// A corpus with its suffix arrays. It never changes, clones are cheap, and threads can share it.
#[derive(Clone, Debug)]
pub struct Index {
    container: Container,
    tokenizer: Tokenizer,
    words: StoredWords,
    shards: Vec<StoredShard>,
    arrays: Arrays,
    sources: Sources,
}

/// Each of these has that part of every [`Shard`] in turn.
#[derive(Clone, Debug)]
pub(super) struct Arrays {
    pub tokens: Section,
    pub suffixes: Section,
    pub word_starts: Section<u32>,
    pub first_positions: Section<u32>,
    pub row_counts: Section<u32>,
}

impl Arrays {
    pub fn store(self, container: &mut Container) {
        container.add("tokens", self.tokens);
        container.add("suffixes", self.suffixes);
        container.add("word_starts", self.word_starts);
        container.add("first_positions", self.first_positions);
        container.add("row_counts", self.row_counts);
    }

    fn load(container: &Container) -> Result<Self> {
        Ok(Self {
            tokens: container.section("tokens")?,
            suffixes: container.section("suffixes")?,
            word_starts: container.section("word_starts")?,
            first_positions: container.section("first_positions")?,
            row_counts: container.section("row_counts")?,
        })
    }

    /// Cuts them into these shards, unless they are too short or too long for that.
    fn split(&self, stored: &[StoredShard], words: usize) -> Option<Shards<'_>> {
        let mut tokens = &self.tokens[..];
        let mut suffixes = &self.suffixes[..];
        let mut word_starts = &self.word_starts[..];
        let mut first_positions = &self.first_positions[..];
        let mut row_counts = &self.row_counts[..];
        let mut all = Vec::with_capacity(stored.len());
        let mut rows_before = 0;
        for shard in stored {
            if shard.positions() > MOST_SHARD_TOKENS as u64 {
                return None;
            }
            let shape = ShardShape::new(shard.positions() as usize, words);
            all.push(Shard {
                len: shape.len,
                rows_before,
                tokens: Packed {
                    bytes: tokens.split_off(..shape.token_bytes)?,
                    bits: shape.word_bits,
                },
                suffixes: Packed {
                    bytes: suffixes.split_off(..shape.suffix_bytes)?,
                    bits: shape.position_bits,
                },
                word_starts: word_starts.split_off(..shape.starts)?,
                first_positions: first_positions.split_off(..shape.blocks)?,
                row_counts: row_counts.split_off(..shape.blocks)?,
            });
            rows_before += u64::from(shard.rows);
        }
        (tokens.is_empty() && suffixes.is_empty()).then_some(Shards { all })
    }
}

impl Index {
    pub(crate) fn of_container(container: Container) -> Result<Self> {
        let index = Self {
            tokenizer: container.tokenizer()?,
            words: StoredWords::load(&container)?,
            shards: container.metadata(SHARDS_KEY)?,
            arrays: Arrays::load(&container)?,
            sources: Sources::load(&container)?,
            container,
        };
        let words = index.vocabulary().len();
        let are_words_sound = (1..=u32::MAX as usize).contains(&words);
        if !are_words_sound
            || index.shards.is_empty()
            || index.arrays.split(&index.shards, words).is_none()
        {
            return Err(index.container.damaged("its shards are inconsistent"));
        }
        Ok(index)
    }

    /// How it prepares text: the corpus, and every query.
    pub fn tokenizer(&self) -> &Tokenizer {
        &self.tokenizer
    }

    /// A hash of its content, in 16 hexadecimal digits.
    pub fn id(&self) -> String {
        format!("{:016x}", self.container.fingerprint())
    }

    /// How many rows the corpus has, blank ones too.
    pub fn rows(&self) -> u64 {
        self.shards.iter().map(|shard| u64::from(shard.rows)).sum()
    }

    /// How many tokens the corpus has.
    pub fn tokens(&self) -> u64 {
        let shards = self.shards.iter();
        shards.map(|shard| u64::from(shard.tokens)).sum()
    }

    /// Into how many shards the corpus is cut.
    pub fn shard_count(&self) -> usize {
        self.shards.len()
    }

    /// The corpus's different words, the commonest first.
    pub fn words(&self) -> impl ExactSizeIterator<Item = &str> {
        let vocabulary = self.vocabulary();
        // The first word is the rows' end.
        (1..vocabulary.len() as u32).map(move |number| vocabulary.word(number))
    }

    /// Checks every byte of its file against the checksums. Opening does so only up to 64 MB.
    pub fn verify(&self) -> Result<()> {
        self.container.verify()
    }

    /// Writes its file, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>, job: &JobContext) -> Result<()> {
        let path = path.as_ref();
        job.run(|| self.container.save(path, job))
    }

    /// The bytes of its file, which [`from_bytes`](Self::from_bytes) opens.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        self.container.to_bytes()
    }

    pub(crate) fn mapped_files(&self) -> Vec<Arc<WatchedFile>> {
        self.container.mapped_files()
    }

    pub(super) fn vocabulary(&self) -> Vocabulary<'_> {
        self.words.view()
    }

    pub(super) fn shards(&self) -> Shards<'_> {
        let shards = self.arrays.split(&self.shards, self.vocabulary().len());
        shards.expect("the sizes were checked when it was opened")
    }

    /// The file and row that have the word at `position`.
    pub(super) fn locate(&self, position: Position<'_>) -> (String, u64) {
        self.sources.locate(position.shard.row_of(position.offset))
    }
}
