//! A document's features, spelled out.

use super::extras::{CHARACTERS_PREFIX, Extras};
use crate::Result;
use crate::classify::data::document::Document;
use crate::classify::settings::{ClassifierSettings, Lengths};
use crate::text::{Sentences, Tokenizer, Tokens};

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct FeatureBuffers {
    /// The latest document's features, with repeats.
    pub features: Tokens,
    /// Its tokens, if they are not the features themselves.
    pub sentences: Sentences,
    /// Where each character of one token starts, and where the last one ends.
    character_edges: Vec<usize>,
}

/// Lists a document's n-grams of words and of characters, and then its extras.
#[derive(Debug)]
pub(crate) struct Featurizer {
    ngrams: Lengths,
    char_ngrams: Lengths,
    extras: Extras,
}

impl Featurizer {
    pub fn new(settings: &ClassifierSettings) -> Result<Self> {
        Ok(Self {
            ngrams: settings.ngrams,
            char_ngrams: settings.char_ngrams,
            extras: Extras::new(settings)?,
        })
    }

    /// Replaces the features in `buffers` by those of `document`.
    pub fn extract(
        &self,
        document: Document<'_>,
        tokenizer: &Tokenizer,
        buffers: &mut FeatureBuffers,
    ) {
        let features = &mut buffers.features;
        features.clear();
        if self.ngrams == Lengths::UNIGRAMS && self.char_ngrams == Lengths::NONE {
            // The tokens are the features, so nothing needs to be copied.
            tokenizer.append(document.text, features);
            self.extras.append(document, tokenizer, features);
            return;
        }

        buffers.sentences.clear();
        let tokens = &mut buffers.sentences.tokens;
        tokenizer.append(document.text, tokens);
        let words = tokens.len();
        self.extras.append(document, tokenizer, tokens);
        for first in 0..words {
            let longest = self.ngrams.longest().min(words - first);
            for length in self.ngrams.shortest().max(1)..=longest {
                features.push_joined((first..first + length).map(|word| tokens.get(word)));
            }
            if self.char_ngrams != Lengths::NONE {
                self.push_char_ngrams(tokens.get(first), &mut buffers.character_edges, features);
            }
        }
        for extra in words..tokens.len() {
            features.push(tokens.get(extra));
        }
    }

    /// The token gets a space at both ends, so that prefixes and suffixes are features apart.
    fn push_char_ngrams(&self, token: &[u8], edges: &mut Vec<usize>, features: &mut Tokens) {
        let padded = [b" ", token, b" "].concat();
        edges.clear();
        edges.extend((0..padded.len()).filter(|&offset| starts_character(padded[offset])));
        edges.push(padded.len());
        for length in self.char_ngrams.shortest()..=self.char_ngrams.longest() {
            for run in edges.windows(length + 1) {
                features.push_with(|spelling| {
                    spelling.extend_from_slice(CHARACTERS_PREFIX.as_bytes());
                    spelling.extend_from_slice(&padded[run[0]..run[length]]);
                });
            }
        }
    }
}

/// In UTF-8, all bytes of a character but the first start with the bits 10.
fn starts_character(byte: u8) -> bool {
    byte >> 6 != 0b10
}
