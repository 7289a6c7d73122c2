//! How raw prose is prepared for a language model.

use std::path::PathBuf;

use clap::Args;
use tallygram::{Alphabet, OpenOptions, Result, Tokenizer};

/// What is done to prose before it is split into tokens.
#[derive(Args, Default)]
pub struct Prose {
    /// Join wrapped lines, and split paragraphs into sentences
    #[arg(long)]
    pub(super) split_sentences: bool,
    /// Keep only what a decoder can spell, and take other words as <unk>; FILE lists characters, or is a CTC model's vocab.json
    #[arg(long, value_name = "FILE")]
    pub alphabet: Option<PathBuf>,
}

impl Prose {
    /// `tokenizer`, with whatever these flags say of it.
    pub fn applied_to(&self, tokenizer: &Tokenizer) -> Result<Tokenizer> {
        Ok(self.added_to(OpenOptions::default())?.applied_to(tokenizer))
    }

    pub(super) fn added_to(&self, mut options: OpenOptions) -> Result<OpenOptions> {
        options.split_sentences = self.split_sentences;
        options.alphabet = self.alphabet.as_ref().map(Alphabet::open).transpose()?;
        Ok(options)
    }
}
