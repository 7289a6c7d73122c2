//! Subword tokenisers that other libraries trained.

use std::fmt;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use sentencepiece_rust::SentencePieceProcessor;

use crate::{Error, Result};

/// The largest tokeniser file. Real ones take a few dozen megabytes at most.
const SIZE_LIMIT: u64 = 256 << 20;

/// A SentencePiece model or a Hugging Face `tokenizer.json`. A model that is trained with one holds
/// a copy of it.
#[derive(Clone)]
pub struct Subwords(Arc<(Vec<u8>, Encoder)>);

enum Encoder {
    SentencePiece(Box<SentencePieceProcessor>),
    #[cfg(feature = "tokenizer-json")]
    Json(Box<tokenizers::Tokenizer>),
}

impl Encoder {
    fn parse(bytes: &[u8]) -> Result<Self, String> {
        let json = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
        let pieces = SentencePieceProcessor::from_bytes(bytes).map_err(|cause| cause.to_string());
        match pieces.and_then(|model| {
            model
                .encode_pieces("a")
                .map(|_| model)
                .map_err(|c| c.to_string())
        }) {
            Ok(model) => Ok(Self::SentencePiece(model.into())),
            Err(_) if json.trim_ascii_start().starts_with(b"{") => Self::parse_json(json),
            Err(cause) => Err(cause),
        }
    }

    #[cfg(feature = "tokenizer-json")]
    fn parse_json(json: &[u8]) -> Result<Self, String> {
        let mut tokenizer =
            tokenizers::Tokenizer::from_bytes(json).map_err(|cause| cause.to_string())?;
        // These suit a neural network's fixed window, and would drop or invent tokens.
        tokenizer
            .with_padding(None)
            .with_truncation(None)
            .map_err(|cause| cause.to_string())?;
        Ok(Self::Json(tokenizer.into()))
    }

    #[cfg(not(feature = "tokenizer-json"))]
    fn parse_json(_: &[u8]) -> Result<Self, String> {
        Err("it needs the tallygram crate's `tokenizer-json` feature".into())
    }
}

impl Subwords {
    /// Reads a file of either kind, recognised by its content.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (name, mut bytes) = (path.as_ref().display().to_string(), Vec::new());
        let read = std::fs::File::open(&path)
            .and_then(|file| file.take(SIZE_LIMIT + 1).read_to_end(&mut bytes));
        if read.map_err(|cause| Error::read(&name, cause))? as u64 > SIZE_LIMIT {
            return Err(Error::unusable(name, "a tokeniser may take at most 256 MB"));
        }
        Self::of_bytes(bytes, &name)
    }

    pub(crate) fn of_bytes(bytes: Vec<u8>, name: &str) -> Result<Self> {
        // Both libraries may panic on a damaged file.
        match catch_unwind(|| Encoder::parse(&bytes))
            .unwrap_or_else(|_| Err("it is inconsistent".into()))
        {
            Ok(encoder) => Ok(Self(Arc::new((bytes, encoder)))),
            Err(cause) => Err(Error::unusable(
                name,
                format!("this is no usable SentencePiece model or tokenizer.json ({cause})"),
            )),
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0.0
    }

    /// The pieces of `text`, without a neural model's special tokens; `None` if it cannot be encoded.
    pub(super) fn pieces(&self, text: &str) -> Option<Vec<String>> {
        let encode = || match &self.0.1 {
            Encoder::SentencePiece(model) => model.encode_pieces(text).ok(),
            #[cfg(feature = "tokenizer-json")]
            Encoder::Json(tokenizer) => {
                Some(tokenizer.encode(text, false).ok()?.get_tokens().to_vec())
            }
        };
        catch_unwind(AssertUnwindSafe(encode)).ok().flatten()
    }

    /// The text of `pieces`; `None` where they only need joining, with a space for each `▁`.
    #[cfg_attr(not(feature = "tokenizer-json"), allow(unused_variables))]
    pub(super) fn decode(&self, pieces: &[String]) -> Option<String> {
        match &self.0.1 {
            Encoder::SentencePiece(_) => None,
            #[cfg(feature = "tokenizer-json")]
            Encoder::Json(tokenizer) => {
                let decode = |decoder| tokenizers::Decoder::decode(decoder, pieces.to_vec()).ok();
                Some(
                    tokenizer
                        .get_decoder()
                        .and_then(decode)
                        .unwrap_or_else(|| pieces.join(" ")),
                )
            }
        }
    }
}

impl fmt::Display for Subwords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0.1 {
            Encoder::SentencePiece(_) => "sentencepiece",
            #[cfg(feature = "tokenizer-json")]
            Encoder::Json(_) => "tokenizer.json",
        })
    }
}

impl fmt::Debug for Subwords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Subwords({self})")
    }
}

impl PartialEq for Subwords {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

impl Eq for Subwords {}
