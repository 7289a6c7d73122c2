//! SentencePiece models, cut as Google's library cuts them.
//!
//! The `sentencepiece-rust` crate does that for plain `unigram` and `bpe` models. It lacks the types
//! `char` and `word`, and the rule that a *user-defined symbol*, such as `<url>`, is neither
//! normalised nor split. For those we run its two steps apart, normalising and segmenting, and add
//! the rest between them. The crate has no call for either step, so each is a copy of the model with
//! other settings appended: in a protocol buffer, the later of two values holds.

use aho_corasick::{AhoCorasick, MatchKind};
use sentencepiece_rust::{ModelType, PieceType, SentencePieceProcessor, Vocab};

use super::tokens::SPACE_TOKEN;

/// Why another library refused a file or a text.
pub(super) type ForeignError = Box<dyn std::error::Error + Send + Sync>;

/// A `trainer_spec` (field 2) with `model_type` (3) unigram and `byte_fallback` (35) false. The pieces
/// of such a model, joined, are the normalised text.
const ONLY_NORMALIZING: &[u8] = b"\x12\x05\x18\x01\x98\x02\x00";
/// A `normalizer_spec` (field 3) with no table (2), and with `add_dummy_prefix` (3),
/// `remove_extra_whitespaces` (4) and `escape_whitespaces` (5) false.
const ONLY_SEGMENTING: &[u8] = b"\x1A\x08\x12\x00\x18\x00\x20\x00\x28\x00";

/// Stands for a symbol while a text is normalised. No table touches this noncharacter.
const PLACEHOLDER: &str = "\u{10FFFF}";

pub(super) struct SentencePiece {
    /// The crate's whole work, or with `additions` only its segmenting.
    processor: SentencePieceProcessor,
    additions: Option<Additions>,
}

struct Additions {
    normalizer: SentencePieceProcessor,
    /// Whether normalising drops the spaces at the end of a text.
    trims_end: bool,
    /// The user-defined symbols, and the placeholder in case a text has that itself.
    protected: AhoCorasick,
    symbols: AhoCorasick,
}

impl SentencePiece {
    /// Without `is_exact`, the pieces are the crate's, with which some stored models were trained.
    pub fn parse(bytes: &[u8], is_exact: bool) -> Result<Self, ForeignError> {
        let processor = SentencePieceProcessor::from_bytes(bytes)?;
        let symbols = user_symbols(processor.vocab());
        let mut model = Self {
            processor,
            additions: None,
        };
        let is_plain = symbols.is_empty()
            && matches!(
                model.processor.model_type(),
                ModelType::Unigram | ModelType::Bpe
            );
        if is_exact && !is_plain {
            let additions = Additions::new(bytes, &symbols)?;
            if !additions.are_needless(model.processor.model_type(), &symbols) {
                model.processor =
                    SentencePieceProcessor::from_bytes(&[bytes, ONLY_SEGMENTING].concat())?;
                model.additions = Some(additions);
            }
        }
        // A file that parses may still be of no use, which shows only when it is tried.
        model.pieces("a")?;
        Ok(model)
    }

    /// Whether the crate alone would give other pieces.
    pub fn has_additions(&self) -> bool {
        self.additions.is_some()
    }

    pub fn pieces(&self, text: &str) -> Result<Vec<String>, ForeignError> {
        let Some(additions) = &self.additions else {
            return Ok(self.processor.encode_pieces(text)?);
        };
        let text = additions.normalize(text)?;
        Ok(match self.processor.model_type() {
            // The crate favours symbols here as Google does.
            ModelType::Unigram => self.processor.encode_pieces(&text)?,
            ModelType::Bpe => around_symbols(&text, &additions.symbols, |run| {
                Ok(self.processor.encode_pieces(run)?)
            })?,
            ModelType::Char => around_symbols(&text, &additions.symbols, |run| {
                Ok(self.resolve_unknown(run.split_inclusive(|_| true)))
            })?,
            ModelType::Word => self.resolve_unknown(words(&text)),
        })
    }

    /// The pieces for these units. Unknown ones become bytes if the model has pieces for those, and
    /// otherwise a run of them is one piece.
    fn resolve_unknown<'a>(&self, units: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        let vocabulary = self.processor.vocab();
        let mut pieces: Vec<String> = Vec::new();
        let mut follows_unknown = false;
        for unit in units {
            let number = vocabulary.piece_to_id(unit.as_bytes());
            let kind = number.and_then(|number| vocabulary.kind(number));
            // A text that spells a control piece, such as `</s>`, does not get it.
            let is_unknown = !matches!(kind, Some(PieceType::Normal | PieceType::UserDefined));
            if is_unknown && vocabulary.byte_fallback {
                pieces.extend(unit.bytes().map(|byte| format!("<0x{byte:02X}>")));
            } else if is_unknown
                && follows_unknown
                && let Some(run) = pieces.last_mut()
            {
                run.push_str(unit);
            } else {
                pieces.push(unit.to_owned());
            }
            follows_unknown = is_unknown;
        }
        pieces
    }

    /// The text of `pieces`, with U+FFFD where byte pieces make no character.
    pub fn decode(&self, pieces: &[String]) -> String {
        let mut text = Vec::new();
        for piece in pieces {
            match self.byte_of(piece) {
                Some(byte) => text.push(byte),
                None => text.extend(piece.bytes()),
            }
        }
        // A sentence is one line, even if a byte piece in it is a line feed.
        String::from_utf8_lossy(&text)
            .replace(SPACE_TOKEN, " ")
            .replace(['\n', '\r'], " ")
    }

    /// The byte that a piece such as `<0xC3>` stands for.
    fn byte_of(&self, piece: &str) -> Option<u8> {
        let digits = piece.strip_prefix("<0x")?.strip_suffix('>')?;
        let byte = u8::from_str_radix(digits, 16).ok()?;
        self.processor.vocab().byte_fallback.then_some(byte)
    }
}

impl Additions {
    fn new(model: &[u8], symbols: &[String]) -> Result<Self, ForeignError> {
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest);
        let normalizer = SentencePieceProcessor::from_bytes(&[model, ONLY_NORMALIZING].concat())?;
        Ok(Self {
            trims_end: normalizer.encode_pieces("x ")? == normalizer.encode_pieces("x")?,
            normalizer,
            protected: builder.build(symbols.iter().map(String::as_str).chain([PLACEHOLDER]))?,
            symbols: builder.build(symbols)?,
        })
    }

    /// They are for a `unigram` model whose symbols all come through normalising as they are.
    fn are_needless(&self, model_type: ModelType, symbols: &[String]) -> bool {
        let survives = |symbol: &String| {
            // Between letters, no space at either end of the symbol is trimmed.
            let text = format!("x{symbol}x");
            let pieces = self.normalizer.encode_pieces(&text);
            pieces.is_ok_and(|pieces| pieces.concat().contains(&text))
        };
        model_type == ModelType::Unigram && symbols.iter().all(survives)
    }

    /// The normalised text, with its symbols as they were.
    fn normalize(&self, text: &str) -> Result<String, ForeignError> {
        let mut masked = String::new();
        let mut originals = Vec::new();
        self.protected
            .replace_all_with(text, &mut masked, |_, symbol, masked| {
                originals.push(symbol.replace(' ', SPACE_TOKEN));
                masked.push_str(PLACEHOLDER);
                true
            });
        let normalized = self.normalizer.encode_pieces(&masked)?.concat();
        let mut originals = originals.into_iter();
        let mut restored = String::new();
        for run in normalized.split(PLACEHOLDER) {
            restored.push_str(run);
            restored.extend(originals.next());
        }
        if self.trims_end {
            // Even a symbol loses its spaces there. Any that is left is one that the model adds.
            restored.truncate(restored.trim_end_matches(SPACE_TOKEN).len());
            if normalized.ends_with(SPACE_TOKEN) {
                restored.push_str(SPACE_TOKEN);
            }
        }
        Ok(restored)
    }
}

fn user_symbols(vocabulary: &Vocab) -> Vec<String> {
    let mut symbols = Vec::new();
    for number in 0..vocabulary.len() as i32 {
        let piece = vocabulary.id_to_piece(number).unwrap_or_default();
        if vocabulary.kind(number) == Some(PieceType::UserDefined) && !piece.is_empty() {
            symbols.push(piece.to_owned());
        }
    }
    symbols
}

/// Each symbol in `text` as a piece, and what `segment` makes of the runs between them.
fn around_symbols(
    text: &str,
    symbols: &AhoCorasick,
    segment: impl Fn(&str) -> Result<Vec<String>, ForeignError>,
) -> Result<Vec<String>, ForeignError> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for symbol in symbols.find_iter(text) {
        pieces.extend(segment(&text[start..symbol.start()])?);
        pieces.push(text[symbol.range()].to_owned());
        start = symbol.end();
    }
    pieces.extend(segment(&text[start..])?);
    Ok(pieces)
}

/// A normalised text, cut before each `▁`.
fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut start = 0;
    let spaces = text.match_indices(SPACE_TOKEN).map(|(at, _)| at);
    for end in spaces.chain([text.len()]) {
        if end > start {
            words.push(&text[start..end]);
        }
        start = end;
    }
    words
}
