//! How texts are prepared to be compared with each other.

use std::path::Path;

use clap::Args;
use clap::builder::PossibleValuesParser;
use tallygram::{Case, Normalization, Result, Splitting, Tokenizer};

use super::values::one_of;

/// The value of `--normalize` that turns its default off.
const NO_NORMALIZATION: &str = "none";

/// The flags that prepare text, where `--normalize plain` may be the default.
#[derive(Args, Default)]
pub struct Comparing {
    /// Compare the tokens of words, folded, whitespace, chars, or a SentencePiece model or tokenizer.json [default: folded for plain text, else whitespace]
    #[arg(long, value_name = "NAME|FILE")]
    pub tokenizer: Option<String>,
    /// What to do with capitals; keep also turns the default --normalize off
    #[arg(long, ignore_case = true, value_parser = one_of::<Case>(Case::NAMES))]
    pub case: Option<Case>,
    /// Normalise the text first; plain folds capitals and accents, and drops punctuation [default: plain with --similarity, else none]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = normalizations())]
    pub normalize: Option<String>,
}

fn normalizations() -> PossibleValuesParser {
    PossibleValuesParser::new(Normalization::NAMES.iter().chain([&NO_NORMALIZATION]))
}

impl Comparing {
    /// The tokeniser that these choose, unless none of them is given.
    pub fn tokenizer(&self, is_plain_by_default: bool) -> Result<Option<Tokenizer>> {
        if self.tokenizer.is_none() && self.case.is_none() && self.normalize.is_none() {
            return Ok(None);
        }
        let normalization = match &self.normalize {
            Some(name) if name.eq_ignore_ascii_case(NO_NORMALIZATION) => None,
            Some(name) => Some(name.parse()?),
            None if is_plain_by_default && self.case != Some(Case::Keep) => {
                Some(Normalization::Plain)
            }
            None => None,
        };
        let splitting = match &self.tokenizer {
            Some(name) => Splitting::named(name)?,
            None if normalization == Some(Normalization::Plain) => Splitting::Folded,
            None => Splitting::Whitespace,
        };
        let tokenizer = Tokenizer::new(splitting, self.case.unwrap_or(Case::Keep));
        Ok(Some(tokenizer.with_normalization(normalization)))
    }

    /// What may be the tokeniser's file, which no output may replace.
    pub fn file(&self) -> Option<&Path> {
        self.tokenizer.as_deref().map(Path::new)
    }
}
