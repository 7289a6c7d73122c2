//! Subword tokenisers that other libraries trained.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use sentencepiece_rust::SentencePieceProcessor;

use crate::{Error, ErrorKind, Result};

/// The largest tokeniser file. Real ones take a few dozen megabytes at most.
const SIZE_LIMIT: u64 = 256 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{FEFF}".as_bytes();

/// Why another library refused a file.
type ParseError = Box<dyn std::error::Error + Send + Sync>;

/// A SentencePiece model or a Hugging Face `tokenizer.json`. A model that is trained with one holds
/// a copy of it.
///
/// ```no_run
/// use tallygram::{Case, Splitting, Subwords, Tokenizer};
///
/// let subwords = Subwords::open("sentencepiece.model")?;
/// let pieces = Tokenizer::new(Splitting::Subwords(subwords), Case::Keep).tokenize("red foxes");
/// # Ok::<(), tallygram::Error>(())
/// ```
#[derive(Clone)]
pub struct Subwords {
    shared: Arc<SubwordFile>,
}

struct SubwordFile {
    bytes: Vec<u8>,
    encoder: SubwordEncoder,
}

enum SubwordEncoder {
    SentencePiece(Box<SentencePieceProcessor>),
    #[cfg(feature = "tokenizer-json")]
    Json(Box<tokenizers::Tokenizer>),
}

impl SubwordEncoder {
    /// SentencePiece is tried first, since its files may happen to start like JSON.
    fn parse(bytes: &[u8]) -> Result<Self, ParseError> {
        let json = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
        match Self::parse_sentencepiece(bytes) {
            Err(_) if json.trim_ascii_start().starts_with(b"{") => Self::parse_json(json),
            outcome => outcome,
        }
    }

    fn parse_sentencepiece(bytes: &[u8]) -> Result<Self, ParseError> {
        let model = SentencePieceProcessor::from_bytes(bytes)?;
        // A file that parses may still be of no use, which shows only when it is tried.
        model.encode_pieces("a")?;
        Ok(Self::SentencePiece(model.into()))
    }

    #[cfg(feature = "tokenizer-json")]
    fn parse_json(json: &[u8]) -> Result<Self, ParseError> {
        let mut tokenizer = tokenizers::Tokenizer::from_bytes(json)?;
        // These suit a neural network's fixed window, and would drop or invent tokens.
        tokenizer.with_padding(None).with_truncation(None)?;
        Ok(Self::Json(tokenizer.into()))
    }

    #[cfg(not(feature = "tokenizer-json"))]
    fn parse_json(_: &[u8]) -> Result<Self, ParseError> {
        Err("it needs the tallygram crate's `tokenizer-json` feature".into())
    }

    fn pieces(&self, text: &str) -> Option<Vec<String>> {
        match self {
            Self::SentencePiece(model) => model.encode_pieces(text).ok(),
            #[cfg(feature = "tokenizer-json")]
            Self::Json(tokenizer) => {
                let add_special_tokens = false;
                let encoding = tokenizer.encode(text, add_special_tokens).ok()?;
                Some(encoding.get_tokens().to_vec())
            }
        }
    }
}

impl Subwords {
    /// Reads a file of either kind, recognised by its content.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref()).map_err(Error::plain)
    }

    fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let failed = |cause| Error::read(&name, cause);
        let mut file = File::open(path).map_err(failed)?.take(SIZE_LIMIT + 1);
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(failed)?;
        if bytes.len() as u64 > SIZE_LIMIT {
            let problem = format!("a tokeniser may take at most {} MB", SIZE_LIMIT >> 20);
            return Err(Error::in_file(ErrorKind::Limit, name, problem));
        }
        Self::of_bytes(bytes, &name)
    }

    /// `name` is what a message calls the file that held them.
    pub(crate) fn of_bytes(bytes: Vec<u8>, name: &str) -> Result<Self> {
        // Both libraries may panic on a damaged file.
        let parsed = catch_unwind(|| SubwordEncoder::parse(&bytes));
        let parsed = parsed.unwrap_or_else(|_| Err("it is inconsistent".into()));
        let encoder = parsed.map_err(|cause| {
            let problem =
                format!("this is no usable SentencePiece model or tokenizer.json ({cause})");
            Error::in_file(ErrorKind::WrongFormat, name, problem).caused_by(cause)
        })?;
        Ok(Self {
            shared: Arc::new(SubwordFile { bytes, encoder }),
        })
    }

    /// The file that it was read from.
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.shared.bytes
    }

    /// The pieces of `text`, without a neural model's special tokens; `None` if it cannot be encoded.
    pub(super) fn pieces(&self, text: &str) -> Option<Vec<String>> {
        let encode = AssertUnwindSafe(|| self.shared.encoder.pieces(text));
        catch_unwind(encode).ok()?
    }

    /// The text of `pieces`; `None` where they only need joining, with a space for each `▁`.
    #[cfg_attr(not(feature = "tokenizer-json"), allow(unused_variables))]
    pub(super) fn decode(&self, pieces: &[String]) -> Option<String> {
        match &self.shared.encoder {
            SubwordEncoder::SentencePiece(_) => None,
            #[cfg(feature = "tokenizer-json")]
            SubwordEncoder::Json(tokenizer) => {
                let decode = |decoder| tokenizers::Decoder::decode(decoder, pieces.to_vec()).ok();
                let decoded = tokenizer.get_decoder().and_then(decode);
                Some(decoded.unwrap_or_else(|| pieces.join(" ")))
            }
        }
    }
}

impl fmt::Display for Subwords {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.shared.encoder {
            SubwordEncoder::SentencePiece(_) => "sentencepiece",
            #[cfg(feature = "tokenizer-json")]
            SubwordEncoder::Json(_) => "tokenizer.json",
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
