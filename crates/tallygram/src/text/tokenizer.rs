//! The rules that split text into tokens.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use super::alphabet::{Alphabet, Losses};
use super::markers::lone_marker_at;
use super::subwords::Subwords;
use super::tokens::{SPACE_TOKEN, Tokens};
use super::{ccnet, fold, normalize, prose};
use crate::error::excerpt;
use crate::input::BreakTest;
use crate::named::named_enum;
use crate::{Error, Result, Setting};

/// NUL and ASCII white space, as inclusive ranges of bytes.
const SEPARATOR_RANGES: [(u8, u8); 3] = [(0, 0), (b'\t', b'\r'), (b' ', b' ')];
/// The same, as characters.
const SEPARATORS: [char; 7] = ['\0', '\t', '\n', '\x0B', '\x0C', '\r', ' '];

/// Where a text is split.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Splitting {
    /// After NFC: runs of letters, marks and digits; each other visible character, and each Han or
    /// kana character, alone.
    Words,
    /// Runs between ASCII white space and NUL. The text is not normalised.
    Whitespace,
    /// After NFC: code points, with a run of white space as the one token `▁`.
    Chars,
    /// The pieces of a trained tokeniser, with `▁` for any white space within one.
    Subwords(Subwords),
    /// As `Words`, after NFKC, with plain quotes and dashes, and without invisible characters. Thai,
    /// Lao, Khmer, Burmese and their kin are cut into syllables.
    ///
    /// ```
    /// use tallygram::{Case, Splitting, Tokenizer};
    ///
    /// let tokenizer = Tokenizer::new(Splitting::Folded, Case::Lower);
    /// assert_eq!(tokenizer.tokenize("Ｉ’m ﬁne"), ["i", "'", "m", "fine"]);
    /// ```
    Folded,
}

impl Splitting {
    /// The rule called `words`, `folded`, `whitespace` or `chars`, or else the [`Subwords`] in that file.
    pub fn named(name: &str) -> Result<Self> {
        for rule in [Self::Words, Self::Folded, Self::Whitespace, Self::Chars] {
            if rule.to_string().eq_ignore_ascii_case(name) {
                return Ok(rule);
            }
        }
        let is_path = name.contains(['.', '/']) || Path::new(name).exists();
        if is_path {
            return Subwords::open(name).map(Self::Subwords);
        }
        Err(Error::Setting(format!(
            "unknown tokenizer {name:?}; choose words, folded, whitespace or chars, or name a SentencePiece model or a tokenizer.json"
        )))
    }
}

impl fmt::Display for Splitting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Words => f.write_str("words"),
            Self::Folded => f.write_str("folded"),
            Self::Whitespace => f.write_str("whitespace"),
            Self::Chars => f.write_str("chars"),
            Self::Subwords(subwords) => subwords.fmt(f),
        }
    }
}

named_enum! {
    /// What happens to capital letters.
    pub enum Case ("case") {
        /// They become small letters.
        Lower = "lower",
        /// They stay.
        Keep = "keep",
    }
}

named_enum! {
    /// What is done to a text before anything else.
    pub enum Normalization ("normalisation") {
        /// As for CCNet's models: lower case, no accents, 0 for every digit, plain punctuation, and no
        /// control characters, so that a document becomes one line.
        Ccnet = "ccnet",
        /// For comparing texts: lower case, no accents and no punctuation. Digits and lines stay.
        Plain = "plain",
    }
}

/// How text is prepared. A model stores its tokeniser, so it always sees text as in training.
///
/// ```
/// use tallygram::{Case, Splitting, Tokenizer};
///
/// let tokenizer = Tokenizer::new(Splitting::Words, Case::Lower);
/// assert_eq!(tokenizer.tokenize("Don't wait"), ["don", "'", "t", "wait"]);
/// ```
#[derive(Clone, Debug, Eq)]
pub struct Tokenizer {
    splitting: Splitting,
    /// Whether nobody chose the splitting, so that a classifier's method may choose another.
    has_default_splitting: bool,
    case: Case,
    normalization: Option<Normalization>,
    splits_sentences: bool,
    alphabet: Option<Alphabet>,
}

/// Tokenisers are equal if they give the same tokens, whoever chose their rules.
impl PartialEq for Tokenizer {
    fn eq(&self, other: &Self) -> bool {
        self.splitting == other.splitting
            && self.case == other.case
            && self.normalization == other.normalization
            && self.splits_sentences == other.splits_sentences
            && self.alphabet == other.alphabet
    }
}

impl Tokenizer {
    /// A tokeniser with these rules.
    pub fn new(splitting: Splitting, case: Case) -> Self {
        Self {
            splitting,
            has_default_splitting: false,
            case,
            normalization: None,
            splits_sentences: false,
            alphabet: None,
        }
    }

    /// How texts are compared by default: as [plain](Normalization::Plain) words, with the scripts
    /// that have no spaces cut into characters or syllables.
    ///
    /// ```
    /// let tokens = tallygram::Tokenizer::plain().tokenize("Don’t pay 5, Zoë! 你好");
    /// assert_eq!(tokens, ["dont", "pay", "5", "zoe", "你", "好"]);
    /// ```
    pub fn plain() -> Self {
        Self::new(Splitting::Folded, Case::Keep).with_normalization(Some(Normalization::Plain))
    }

    /// `words` in small letters, unless a classifier's method prefers another splitting.
    pub(crate) fn classifier_default() -> Self {
        Self {
            has_default_splitting: true,
            ..Self::new(Splitting::Words, Case::Lower)
        }
    }

    pub(crate) fn has_default_splitting(&self) -> bool {
        self.has_default_splitting
    }

    pub(crate) fn with_splitting(self, splitting: Splitting) -> Self {
        Self {
            splitting,
            has_default_splitting: false,
            ..self
        }
    }

    pub(crate) fn with_case(self, case: Case) -> Self {
        Self { case, ..self }
    }

    /// The same, after `normalization`.
    #[must_use]
    pub fn with_normalization(self, normalization: Option<Normalization>) -> Self {
        Self {
            normalization,
            ..self
        }
    }

    /// The same for prose: a language model then takes a text as paragraphs whose lines may be wrapped,
    /// and not as a sentence on each line.
    #[must_use]
    pub fn with_sentence_splitting(self, splits_sentences: bool) -> Self {
        Self {
            splits_sentences,
            ..self
        }
    }

    /// The same, with words spelled in `alphabet`, which also has the last word on their case.
    #[must_use]
    pub fn with_alphabet(self, alphabet: Option<Alphabet>) -> Self {
        Self { alphabet, ..self }
    }

    /// Whether it splits paragraphs into sentences.
    pub fn splits_sentences(&self) -> bool {
        self.splits_sentences
    }

    /// The characters that its words may have.
    pub fn alphabet(&self) -> Option<&Alphabet> {
        self.alphabet.as_ref()
    }

    /// If a text file is to be read by paragraphs, where a long one may be cut.
    pub(crate) fn break_test(&self) -> Option<BreakTest> {
        self.splits_sentences.then_some(prose::is_sure_break)
    }

    /// The end of `text` that a next word would continue.
    pub(crate) fn last_sentence<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if !self.splits_sentences {
            return text.lines().last().unwrap_or_default().into();
        }
        let mut last = String::new();
        prose::for_each_sentence(text, |sentence| sentence.clone_into(&mut last));
        // To a model of characters, the space after the last word is a token.
        if text.ends_with(' ') {
            last.push(' ');
        }
        last.into()
    }

    /// What it does first.
    pub fn normalization(&self) -> Option<Normalization> {
        self.normalization
    }

    /// Where it splits.
    pub fn splitting(&self) -> &Splitting {
        &self.splitting
    }

    /// What it does with capitals.
    pub fn case(&self) -> Case {
        self.case
    }

    /// The tokens of `text`.
    pub fn tokenize(&self, text: &str) -> Vec<String> {
        let mut tokens = Tokens::default();
        self.append(text, &mut tokens);
        tokens.strings()
    }

    /// A text that has these tokens.
    pub(crate) fn join(&self, tokens: Vec<String>) -> String {
        let decoded = match &self.splitting {
            Splitting::Words | Splitting::Folded | Splitting::Whitespace => {
                return tokens.join(" ");
            }
            Splitting::Chars => None,
            Splitting::Subwords(subwords) => subwords.decode(&tokens),
        };
        let text = decoded.unwrap_or_else(|| tokens.concat().replace(SPACE_TOKEN, " "));
        text.trim_start().to_owned()
    }

    /// Adds the tokens of `text`.
    pub(crate) fn append(&self, text: &str, tokens: &mut Tokens) {
        if self.alphabet.is_none() {
            return self.split(&self.normalized(text), tokens);
        }
        self.split_around_markers(&self.spelled(text, &mut Losses::default()), tokens);
    }

    /// `text` as it is ready to be split: normalised, and then in any alphabet.
    #[inline]
    pub(crate) fn spelled<'a>(&self, text: &'a str, losses: &mut Losses) -> Cow<'a, str> {
        let text = self.normalized(text);
        match (&self.alphabet, self.case) {
            (None, _) => text,
            (Some(alphabet), Case::Keep) => alphabet.spell(&text, losses).into(),
            (Some(alphabet), Case::Lower) => alphabet.spell(&text.to_lowercase(), losses).into(),
        }
    }

    /// Splits a text in which a marker that stands between spaces must stay whole.
    pub(super) fn split_around_markers(&self, text: &str, tokens: &mut Tokens) {
        let mut rest_start = 0;
        for offset in memchr::memchr_iter(b'<', text.as_bytes()) {
            if let Some(marker) = lone_marker_at(text, offset) {
                self.split(&text[rest_start..offset], tokens);
                tokens.push(marker.as_bytes());
                rest_start = offset + marker.len();
            }
        }
        self.split(&text[rest_start..], tokens);
    }

    fn normalized<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.normalization {
            Some(Normalization::Ccnet) => Cow::Owned(ccnet::normalize(text)),
            Some(Normalization::Plain) => Cow::Owned(fold::plain(text)),
            None => Cow::Borrowed(text),
        }
    }

    /// The text in which to look for links, which folding reveals as it does words.
    pub(crate) fn text_with_links<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let is_folded = matches!(self.splitting, Splitting::Folded);
        // Every link has a dot or a slash.
        if is_folded && !text.is_ascii() && text.contains(['.', '/', '．', '／']) {
            return Cow::Owned(fold::fold(text, false));
        }
        Cow::Borrowed(text)
    }

    /// Adds the tokens of a text that is normalised already.
    pub(super) fn split(&self, text: &str, tokens: &mut Tokens) {
        let lower = self.case == Case::Lower && self.alphabet.is_none();
        match &self.splitting {
            Splitting::Whitespace => {
                let from = tokens.write(|out| normalize::case_only(text, lower, out));
                tokens.split_between(from, SEPARATOR_RANGES);
            }
            Splitting::Words => {
                let from = tokens.write(|out| normalize::for_words(text, lower, out));
                tokens.split_words(from);
            }
            Splitting::Folded => fold::append_folded(text, lower, tokens),
            Splitting::Chars => {
                let from = tokens.write(|out| normalize::for_chars(text, lower, out));
                tokens.split_chars(from);
            }
            Splitting::Subwords(subwords) if lower => {
                push_pieces(subwords, &text.to_lowercase(), tokens);
            }
            Splitting::Subwords(subwords) => push_pieces(subwords, text, tokens),
        }
    }

    /// The flags that choose this tokeniser, for messages.
    pub(crate) fn flags(&self) -> String {
        let splitting = match &self.splitting {
            Splitting::Subwords(kind) => format!("FILE (its {kind} file)"),
            rule => rule.to_string(),
        };
        let mut flags = vec![
            format!("{} {splitting}", Setting::Tokenizer),
            format!("{} {}", Setting::Case, self.case),
        ];
        if let Some(normalization) = self.normalization {
            flags.push(format!("{} {normalization}", Setting::Normalize));
        }
        if self.splits_sentences {
            flags.push(Setting::SplitSentences.to_string());
        }
        if let Some(alphabet) = &self.alphabet {
            let characters = excerpt(&alphabet.characters());
            flags.push(format!("{} FILE (of {characters})", Setting::Alphabet));
        }
        flags.join(" ")
    }
}

/// Adds the pieces of `text`. A text that cannot be encoded is one unknown word.
fn push_pieces(subwords: &Subwords, text: &str, tokens: &mut Tokens) {
    let Some(pieces) = subwords.pieces(text) else {
        tokens.push(b"<unk>");
        return;
    };
    for piece in pieces {
        if !piece.is_empty() {
            // ARPA files and n-gram features keep their tokens apart by white space.
            tokens.push(piece.replace(SEPARATORS, SPACE_TOKEN).as_bytes());
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use unicode_normalization::UnicodeNormalization;

    use super::*;
    use crate::text::normalize::{CharClass, class_of};

    fn tokens(splitting: Splitting, text: &str) -> String {
        Tokenizer::new(splitting, Case::Lower)
            .tokenize(text)
            .join(" ")
    }

    #[test]
    fn no_token_is_lost_or_cut_apart() {
        assert_eq!(
            tokens(Splitting::Words, "I don't like C++ :( 😡 5/5"),
            "i don ' t like c + + : ( 😡 5 / 5"
        );
        assert_eq!(tokens(Splitting::Words, "किताब МИР C"), "किताब мир c");
        assert_eq!(
            tokens(Splitting::Words, "我爱Rustです。한국어"),
            "我 爱 rust で す 。 한국어"
        );
        assert_eq!(
            tokens(Splitting::Words, "Cafe\u{301}\u{A0}ΟΔΟΣ ΣΟΦΟΣ\u{200B}x"),
            "café οδος σοφος x"
        );
        assert_eq!(tokens(Splitting::Chars, "Ne\u{301} \t\u{3000}a"), "n é ▁ a");
        assert_eq!(
            tokens(Splitting::Whitespace, "É\u{A0}b\0c\x0Bd, e\u{301}"),
            "é\u{A0}b c d, e\u{301}"
        );
    }

    #[test]
    fn ccnet_text_is_plain() {
        let tokenizer = Tokenizer::new(Splitting::Whitespace, Case::Keep)
            .with_normalization(Some(Normalization::Ccnet));
        assert_eq!(
            tokenizer.tokenize(" «Café»—19４\nÉté… 好。").join(" "),
            "\"cafe\" - 000ete... 好."
        );
    }

    /// The rules, stated plainly, without vector instructions.
    fn plain(splitting: Splitting, text: &str) -> Vec<String> {
        let mut spaced = String::new();
        match splitting {
            Splitting::Whitespace => {
                spaced = text.replace(['\0', '\t', '\n', '\x0B', '\x0C', '\r'], " ")
            }
            Splitting::Words => {
                for c in text.nfc() {
                    match class_of(c) {
                        CharClass::Word => spaced.push(c),
                        CharClass::Alone => spaced.extend([' ', c, ' ']),
                        CharClass::Invisible => spaced.push(' '),
                    }
                }
            }
            _ => {
                let mut chars: Vec<char> = text
                    .nfc()
                    .map(|c| if c.is_whitespace() { ' ' } else { c })
                    .collect();
                chars.dedup_by(|a, b| (*a, *b) == (' ', ' '));
                return chars
                    .iter()
                    .map(|c| c.to_string().replace(' ', "▁"))
                    .collect();
            }
        }
        spaced
            .split(' ')
            .filter(|token| !token.is_empty())
            .map(str::to_owned)
            .collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn vector_scanning_matches_the_plain_rules(
            text in "([a-zA-Z0-9]{1,70}|[\\x00-\\x7F]{1,9}| |[=<eA][\u{301}\u{323}\u{338}]{1,2}|\\PC{1,3}){0,40}",
        ) {
            for splitting in [Splitting::Words, Splitting::Whitespace, Splitting::Chars] {
                prop_assert_eq!(Tokenizer::new(splitting.clone(), Case::Keep).tokenize(&text), plain(splitting, &text));
            }
        }
    }
}
