//! A tokeniser inside a container.

use serde::{Deserialize, Serialize};

use super::container::Container;
use super::section::Section;
use crate::Result;
use crate::text::{Case, Normalization, Splitting, Subwords, Tokenizer};

#[derive(Serialize, Deserialize)]
struct Described {
    splitting: Rule,
    case: Case,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    normalization: Option<Normalization>,
}

/// A change to one of the rules adds a variant with a new number, and keeps the old one.
#[derive(Serialize, Deserialize)]
enum Rule {
    #[serde(rename = "words-1")]
    Words,
    #[serde(rename = "whitespace-1")]
    Whitespace,
    #[serde(rename = "chars-1")]
    Chars,
    #[serde(rename = "subwords-1")]
    Subwords,
}

impl Container {
    pub fn add_tokenizer(&mut self, tokenizer: &Tokenizer) {
        let splitting = match tokenizer.splitting() {
            Splitting::Words => Rule::Words,
            Splitting::Whitespace => Rule::Whitespace,
            Splitting::Chars => Rule::Chars,
            Splitting::Subwords(subwords) => {
                self.add("tokenizer", Section::new(subwords.bytes().to_vec()));
                Rule::Subwords
            }
        };
        self.describe(
            "tokenizer",
            &Described {
                splitting,
                case: tokenizer.case(),
                normalization: tokenizer.normalization(),
            },
        );
    }

    pub fn tokenizer(&self) -> Result<Tokenizer> {
        let Described {
            splitting,
            case,
            normalization,
        } = self.description("tokenizer")?;
        let splitting = match splitting {
            Rule::Words => Splitting::Words,
            Rule::Whitespace => Splitting::Whitespace,
            Rule::Chars => Splitting::Chars,
            Rule::Subwords => Splitting::Subwords(Subwords::of_bytes(
                self.section("tokenizer")?.to_vec(),
                &self.name,
            )?),
        };
        Ok(Tokenizer::new(splitting, case).with_normalization(normalization))
    }
}
