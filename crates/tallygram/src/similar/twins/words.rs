//! Texts as the keys of their words, without what a retry or a form changes: case, punctuation,
//! numbers and codes.

use std::ops::RangeInclusive;

use xxhash_rust::xxh3::xxh3_64;

use crate::similar::shingles::word_key;
use crate::text::{Case, Splitting, Tokenizer, Tokens};
use crate::{JobContext, Result};

// Keys that no word is likely to have: digits of pi.
const START: u64 = 0x243F_6A88_85A3_08D3;
const END: u64 = 0x1319_8A2E_0370_7344;
/// Every number, every code such as `A1234` or `AB-12`, and every run of those.
const NUMBER: u64 = 0xA409_3822_299F_31D1;

/// What mail programs put before a subject.
const PREFIXES: [&[u8]; 3] = [b"re", b"fw", b"fwd"];

/// Where a text has so many numbers for each other word, they are what it says, and are kept.
const NUMBERS_PER_WORD: usize = 4;

/// In UTF-8, the characters from U+3000 to U+9FFF start with these.
const HAN_AND_KANA_FIRST_BYTES: RangeInclusive<u8> = 0xE3..=0xE9;

/// The words of some texts. Each text's lie between a mark for its start and one for its end.
pub(super) struct FoldedTexts {
    words: Vec<u64>,
    ends: Vec<usize>,
    are_of_characters: Vec<bool>,
    /// One for each text, of all its words.
    pub keys: Vec<u64>,
}

pub(super) struct FoldedText<'a> {
    pub words: &'a [u64],
    /// Whether most of its words are single characters of Chinese or Japanese.
    pub is_of_characters: bool,
}

impl FoldedTexts {
    /// In several runs, one after another.
    pub fn of(texts: &[&str], job: &JobContext) -> Result<Vec<Self>> {
        let tokenizer = Tokenizer::new(Splitting::Folded, Case::Lower);
        let fold = |(tokens, words): &mut (Tokens, Vec<u64>), texts: &[&str]| {
            let mut ends = Vec::with_capacity(texts.len());
            let mut keys = Vec::with_capacity(texts.len());
            let mut are_of_characters = Vec::with_capacity(texts.len());
            words.clear();
            for text in texts {
                tokens.clear();
                tokenizer.append(text, tokens);
                let start = words.len();
                push_text(text, tokens, words);
                ends.push(words.len());
                are_of_characters.push(is_of_characters(text, tokens));
                keys.push(xxh3_64(bytemuck::cast_slice(&words[start..])));
            }
            let words = words.clone();
            Self {
                words,
                ends,
                are_of_characters,
                keys,
            }
        };
        let mut runs = Vec::new();
        job.texts_in_order(texts, Default::default, fold, |run| {
            runs.push(run);
            Ok(())
        })?;
        Ok(runs)
    }

    pub fn text(&self, text: usize) -> FoldedText<'_> {
        let start = text.checked_sub(1).map_or(0, |before| self.ends[before]);
        FoldedText {
            words: &self.words[start..self.ends[text]],
            is_of_characters: self.are_of_characters[text],
        }
    }
}

fn is_of_characters(text: &str, tokens: &Tokens) -> bool {
    let is_han_or_kana = |byte: &u8| HAN_AND_KANA_FIRST_BYTES.contains(byte);
    !text.is_ascii() && 2 * text.bytes().filter(is_han_or_kana).count() > tokens.len()
}

fn push_text(text: &str, tokens: &Tokens, words: &mut Vec<u64>) {
    let is_prefix = |token: &&[u8]| PREFIXES.contains(token) || *token == b":";
    let first_token = tokens.iter().take_while(is_prefix).count();
    words.push(START);
    let start = words.len();
    let mut numbers = 0;
    let mut plain_words = 0;
    let mut follows_number = false;
    for (padded, len) in tokens.padded_from(first_token) {
        if padded[0].is_ascii_punctuation() {
            continue;
        }
        let is_number = is_number(padded, len);
        if !is_number {
            plain_words += 1;
            words.push(word_key(padded, len));
        } else if !follows_number {
            words.push(NUMBER);
        }
        numbers += usize::from(is_number);
        follows_number = is_number;
    }
    if numbers > NUMBERS_PER_WORD * plain_words {
        words.truncate(start);
        let tokens = tokens.padded_from(first_token);
        words.extend(tokens.map(|(padded, len)| word_key(padded, len)));
    }
    if words.len() == start {
        words.push(xxh3_64(text.trim().as_bytes()));
    }
    words.push(END);
}

/// Of the token that is the first `len` of `padded`.
#[inline(always)]
fn is_number(padded: &[u8], len: usize) -> bool {
    let has_digit = padded[0].is_ascii_digit() | padded[len - 1].is_ascii_digit();
    has_digit | matches!(padded[len..], [b'-', b'0'..=b'9', ..])
}
