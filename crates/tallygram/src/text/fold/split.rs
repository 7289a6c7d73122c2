//! Folds and splits a text at the cost of one look-up for each character beyond ASCII.
//!
//! Most characters fold in the same way wherever they stand, so what becomes of each is worked out
//! once and remembered. Only a stretch of text with some other character goes through the full rules.

use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::{Pod, Zeroable};
use unicode_normalization::char::canonical_combining_class;
use unicode_normalization::{IsNormalized, is_nfc_quick};

use super::characters::{NON_JOINER, fold};
use super::syllables::{is_syllabic, push_syllables};
use crate::text::normalize::{for_each_stretch, push_for_words};
use crate::text::tokens::Tokens;

/// Unicode's first two planes, which have all but rare ideographs and tags.
const REMEMBERED_CHARS: usize = 0x2_0000;
/// Enough for any one character between spaces.
const MOST_BYTES: usize = 6;

/// Each character's [`Replacement`], or 0 before it is first met, with capitals kept and lowered.
/// Only the pages of the scripts in use ever take memory.
static REPLACEMENTS: [[AtomicU64; REMEMBERED_CHARS]; 2] =
    [const { [const { AtomicU64::new(0) }; REMEMBERED_CHARS] }; 2];

/// What is written for a character.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Replacement {
    bytes: [u8; MOST_BYTES],
    length: u8,
    /// Unicode's number for where a mark goes, by which NFC sorts marks. It is 0 for letters.
    combining_class: u8,
}

impl Replacement {
    /// For a character whose neighbours matter, or that becomes too many bytes.
    const NONE: Self = Self {
        bytes: [0; MOST_BYTES],
        length: u8::MAX,
        combining_class: 0,
    };

    #[inline(always)]
    fn of(c: char, lower: bool) -> Self {
        let Some(slot) = REPLACEMENTS[usize::from(lower)].get(c as usize) else {
            return Self::NONE;
        };
        // Threads that race here store the same value.
        let mut bits = slot.load(Ordering::Relaxed);
        if bits == 0 {
            bits = bytemuck::cast(Self::work_out(c, lower));
            slot.store(bits, Ordering::Relaxed);
        }
        bytemuck::cast(bits)
    }

    #[cold]
    fn work_out(c: char, lower: bool) -> Self {
        let folded = fold(c.encode_utf8(&mut [0; 4]), lower);
        let classes = folded.chars().map(canonical_combining_class);
        let combining_class = classes.max().unwrap_or(0);
        let mut written = Vec::new();
        let has_syllables = push_folded(&folded, &mut written);

        let may_compose = is_nfc_quick(folded.chars()) != IsNormalized::Yes;
        let has_inner_mark = combining_class > 0 && folded.chars().count() > 1;
        let needs_neighbours = c == NON_JOINER || has_syllables || may_compose || has_inner_mark;
        if needs_neighbours || written.len() > MOST_BYTES {
            return Self::NONE;
        }
        // The filling keeps even an empty replacement from being 0.
        let mut bytes = [b' '; MOST_BYTES];
        bytes[..written.len()].copy_from_slice(&written);
        Self {
            bytes,
            length: written.len() as u8,
            combining_class,
        }
    }
}

/// Adds the tokens of `text`.
pub(in crate::text) fn append_folded(text: &str, lower: bool, tokens: &mut Tokens) {
    let mut has_syllables = false;
    let from = tokens.write(|out| {
        for_each_stretch(text, lower, out, |stretch, out| {
            let start = out.len();
            if !push_replacements(stretch, lower, out) {
                out.truncate(start);
                has_syllables |= push_folded(&fold(stretch, lower), out);
            }
        });
    });
    tokens.split_words(from);
    if has_syllables {
        tokens.set_has_syllables();
    }
}

/// Returns whether replacing one character at a time was enough.
#[inline(always)]
fn push_replacements(stretch: &str, lower: bool, out: &mut Vec<u8>) -> bool {
    let mut last_class = 0;
    for c in stretch.chars() {
        let replacement = Replacement::of(c, lower);
        let length = usize::from(replacement.length);
        let class = replacement.combining_class;
        let is_out_of_order = class != 0 && class < last_class;
        if length > MOST_BYTES || is_out_of_order {
            return false;
        }
        if length > 0 {
            last_class = class;
        }
        // Copying a fixed number of bytes takes no call.
        let end = out.len() + length;
        out.extend_from_slice(&replacement.bytes);
        out.truncate(end);
    }
    true
}

/// Writes text that is folded already as `words` would, and returns whether it has any syllables.
#[inline(never)]
fn push_folded(folded: &str, out: &mut Vec<u8>) -> bool {
    let mut has_syllables = false;
    let mut letters = Vec::new();
    let mut chars = folded.chars().peekable();
    while let Some(c) = chars.next() {
        if is_syllabic(c) {
            letters.push(c);
            if !chars.peek().is_some_and(|&next| is_syllabic(next)) {
                push_syllables(&letters, out);
                letters.clear();
                has_syllables = true;
            }
        } else if c.is_ascii() {
            out.push(c as u8);
        } else {
            push_for_words(c, out);
        }
    }
    has_syllables
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn tokens(text: &str, lower: bool) -> Vec<String> {
        let mut tokens = Tokens::default();
        append_folded(text, lower, &mut tokens);
        tokens.strings()
    }

    /// The full rules on the whole text, with nothing remembered.
    fn plain(text: &str, lower: bool) -> Vec<String> {
        let mut tokens = Tokens::default();
        let from = tokens.write(|out| {
            push_folded(&fold(text, lower), out);
        });
        tokens.split_words(from);
        tokens.strings()
    }

    #[test]
    fn variants_become_plain_text() {
        for (text, expected) in [
            (
                "Don’t “go” — l´eau… 5′ 3″",
                "don ' t \" go \" - l ' eau . . . 5 ' 3 \"",
            ),
            ("ＦＵＬＬ１２！ ﬁne 𝐁𝐨𝐥𝐝 ⓗⓘ m²", "full12 ! fine bold hi m2"),
            ("Brand™ 1½", "brand tm 1 1 / 2"),
            ("ｶﾞｷﾞ，好", "ガ ギ , 好"),
            ("re\u{AD}fu\u{200B}n\u{200C}d\u{FEFF}e\u{202E}d", "refunded"),
            ("a\u{A0}b\u{202F}c\u{3000}d\u{FFFC}e", "a b c d e"),
            ("❤\u{FE0F} 👩\u{200D}💻", "❤ 👩 💻"),
            ("İptal I\u{307}PTAL i\u{307}ptal", "iptal iptal iptal"),
            ("KAPI kapı", "kapi kapi"),
            ("ΟΔΟΣ οδος Straße STRAẞE", "οδοσ οδοσ strasse strasse"),
            ("Cafe\u{301} cafｅ\u{AD}\u{301}", "café café"),
            ("كتـــاب \u{FEDB}\u{FE98}\u{FE8E}\u{FE8F}", "كتاب كتاب"),
            ("می\u{200C}روم", "می روم"),
            ("क्\u{200D}ष क्\u{200C}ष", "क्ष क्ष"),
        ] {
            assert_eq!(tokens(text, true).join(" "), expected);
        }
        assert_eq!(tokens("İＡßς", false), ["İAßς"]);
    }

    #[test]
    fn scripts_without_spaces_become_syllables() {
        for expected in [
            "ฉัน ต้อง การ คืน เงิน ค่า สิน ค้า",
            "มี ความ สุข ไม่ พอ",
            "เปลี่ยน เบอร์ ใหม่ ๆ",
            "ຂອບ ໃຈ ຫຼາຍ",
            "ខ្ញុំ ចង់ បាន លុយ",
            "မြန် မာ စ ကား ကျော်",
        ] {
            for between in ["", "\u{200B}"] {
                let text = expected.replace(' ', between);
                assert_eq!(tokens(&text, true).join(" "), expected);
            }
        }
        assert_eq!(tokens("ซื้อiPhone๑๕", true), ["ซื้อ", "iphone๑๕"]);
        assert_eq!(tokens("བོད་སྐད།", true), ["བོད", "སྐད", "།"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn remembered_replacements_match_the_full_rules(
            text in "([ -~]{1,9}|[=iIİｅéｶㄱㅏب…´]|[\u{AD}\u{200C}\u{301}\u{307}\u{316}\u{334}\u{338}\u{5B0}\u{64E}\u{651}\u{FF9E}]{1,3}|[\u{E01}-\u{E4E}]{1,5}|\\PC{1,3}){0,40}",
            lower: bool,
        ) {
            prop_assert_eq!(tokens(&text, lower), plain(&text, lower));
        }
    }
}
