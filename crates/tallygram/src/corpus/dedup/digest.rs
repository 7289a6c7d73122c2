//! What is worked out of a block's texts before their turn comes, which is nearly all the work.

use xxhash_rust::xxh3::xxh3_128;

use super::fingerprints::Fingerprint;
use super::lines::filled_lines;
use super::options::DedupOptions;
use crate::input::Rows;
use crate::similar::{Likeness, Sketches, word_key};
use crate::text::{Sentences, Tokenizer};
use crate::{Error, Result};

const SHINGLE_LENGTH: usize = 5;
/// As many as leave a kept row under 300 bytes.
const BANDS: usize = 16;

/// How texts are compared. A *unit* is what is compared: a row's text, or one of its lines.
pub(super) struct Comparison {
    pub by_lines: bool,
    /// Without one, units are equal only byte for byte.
    tokenizer: Option<Tokenizer>,
    /// Without one, only equal units are duplicates.
    pub likeness: Option<Likeness>,
}

/// Either `fingerprints` or `sketches` has an entry for each unit of a block.
#[derive(Default)]
pub(super) struct Digest {
    pub fingerprints: Vec<Fingerprint>,
    pub sketches: Sketches,
    /// How many units each row has.
    pub unit_counts: Vec<usize>,
}

/// What each thread keeps from block to block.
#[derive(Default)]
pub(super) struct DigestBuffers {
    sentences: Sentences,
    words: Vec<u64>,
}

impl Comparison {
    pub fn new(options: &DedupOptions) -> Result<Self> {
        let mut comparison = Self {
            by_lines: options.lines,
            tokenizer: options.tokenizer.clone(),
            likeness: None,
        };
        if let Some(similarity) = options.similarity {
            let is_share = similarity > 0.0 && similarity <= 1.0;
            if !is_share {
                return Err(Error::Setting(format!(
                    "the similarity must be above 0 and at most 1, such as 0.8, not {similarity}"
                )));
            }
            comparison.likeness = Some(Likeness::new(SHINGLE_LENGTH, similarity, BANDS));
            comparison.tokenizer.get_or_insert_with(Tokenizer::plain);
        }
        Ok(comparison)
    }

    pub fn digest(&self, rows: &Rows, buffers: &mut DigestBuffers) -> Digest {
        let mut digest = Digest::default();
        for text in rows.texts() {
            let mut unit_count = 0;
            if self.by_lines {
                for line in filled_lines(text) {
                    self.add_unit(line, &mut digest, buffers);
                    unit_count += 1;
                }
            } else {
                self.add_unit(text, &mut digest, buffers);
                unit_count = 1;
            }
            digest.unit_counts.push(unit_count);
        }
        digest
    }

    fn add_unit(&self, text: &str, digest: &mut Digest, buffers: &mut DigestBuffers) {
        let Some(tokenizer) = &self.tokenizer else {
            digest.fingerprints.push(fingerprint(text.as_bytes()));
            return;
        };
        buffers.sentences.clear();
        buffers.sentences.add(text, tokenizer, false);
        let tokens = buffers.sentences.tokens.padded_from(0);
        let words = tokens.map(|(padded, len)| word_key(padded, len));
        if let Some(likeness) = &self.likeness {
            digest.sketches.push(likeness, text, words);
            return;
        }
        buffers.words.clear();
        buffers.words.extend(words);
        // Texts of nothing but punctuation are not all one.
        let bytes = if buffers.words.is_empty() {
            text.trim().as_bytes()
        } else {
            bytemuck::cast_slice(&buffers.words)
        };
        digest.fingerprints.push(fingerprint(bytes));
    }
}

fn fingerprint(bytes: &[u8]) -> Fingerprint {
    bytemuck::cast(xxh3_128(bytes))
}
