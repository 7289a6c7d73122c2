//! Cuts Thai, Lao, Khmer, Burmese and their kin into something close to syllables.
//!
//! These scripts put no spaces between words, and finding the words takes a dictionary. Spelling
//! alone shows the *clusters*: a letter with the vowels and marks that cannot stand without it. A
//! cluster that is only a final consonant then joins the one before it.

use unicode_general_category::{GeneralCategory, get_general_category};

use crate::text::tokens::Tokens;

/// Burmese marks: the one that takes a consonant's vowel away, and a tone that may come before it.
const ASAT: char = '\u{103A}';
const DOT_BELOW: char = '\u{1037}';
/// The Khmer mark on a final consonant that shortens the vowel before it.
const BANTOC: char = '\u{17CB}';
/// The Thai, Lao and Khmer marks that only the last consonant of a syllable has.
const CLOSING_MARKS: [char; 4] = ['\u{E4C}', '\u{ECC}', BANTOC, '\u{17CD}'];
/// The marks that put the next letter under the last one.
const STACKERS: [char; 5] = ['\u{1039}', '\u{17D2}', '\u{1A60}', '\u{1B44}', '\u{A9C0}'];
/// The Thai and Lao consonant that is the vowel "o" after another one.
const LETTER_O: [char; 2] = ['อ', 'ອ'];
/// The Thai and Lao consonants that also spell vowels, so that a final consonant may follow.
const SEMIVOWELS: [char; 6] = ['อ', 'ว', 'ย', 'ອ', 'ວ', 'ຍ'];

/// Whether `c` is a letter or mark of these scripts.
pub(crate) fn is_syllabic(c: char) -> bool {
    use GeneralCategory::*;
    let is_in_script = matches!(u32::from(c),
        0x0E00..=0x0EFF // Thai and Lao
        | 0x1000..=0x109F | 0xA9E0..=0xA9FF | 0xAA60..=0xAA7F // Myanmar
        | 0x1780..=0x17FF // Khmer
        | 0x1950..=0x19DF | 0x1A20..=0x1AAF | 0xAA80..=0xAADF // Tai Le, Lue, Tham and Viet
        | 0x1B00..=0x1B7F | 0xA980..=0xA9DF // Balinese and Javanese
    );
    is_in_script
        && matches!(
            get_general_category(c),
            OtherLetter | ModifierLetter | NonspacingMark | SpacingMark
        )
}

/// The vowels that are written before their consonant.
fn is_leading_vowel(c: char) -> bool {
    matches!(u32::from(c),
        0x0E40..=0x0E44 | 0x0EC0..=0x0EC4 | 0x19B5..=0x19B7 | 0x19BA
        | 0xAAB5..=0xAAB6 | 0xAAB9 | 0xAABB..=0xAABC
    )
}

/// Marks, and the Thai and Lao vowels that are written after their consonant.
fn is_dependent(c: char) -> bool {
    use GeneralCategory::*;
    matches!(c, 'ะ' | 'า' | 'ๅ' | 'ະ' | 'າ' | 'ຽ')
        || matches!(get_general_category(c), NonspacingMark | SpacingMark)
}

/// The Thai, Lao and Khmer consonants, which can end a syllable without any mark.
fn is_consonant(c: char) -> bool {
    matches!(u32::from(c), 0x0E01..=0x0E2E | 0x0E81..=0x0EAE | 0x1780..=0x17A2)
}

/// Whether `letters` start with two Thai or Lao consonants that begin a syllable together.
fn has_double_onset(letters: &[char]) -> bool {
    match *letters {
        ['ห', 'น' | 'ม', ..] | ['ຫ', 'ນ' | 'ມ', ..] => true,
        [first, 'ร' | 'ล' | 'ว', next, ..] => {
            "กขคตปผพห".contains(first) && is_dependent(next)
        }
        [first, 'ລ' | 'ວ', next, ..] => "ກຂຄຫ".contains(first) && is_dependent(next),
        _ => false,
    }
}

/// The length of the cluster that `letters` start with; 0 only if there are none.
fn cluster_length(letters: &[char]) -> usize {
    let has_leading_vowel = letters.first().is_some_and(|&c| is_leading_vowel(c));
    let mut length = usize::from(has_leading_vowel);
    length += if has_double_onset(&letters[length..]) {
        2
    } else {
        1
    };
    while let Some(&next) = letters.get(length)
        && (is_dependent(next) || STACKERS.contains(&letters[length - 1]))
    {
        length += 1;
    }
    length.min(letters.len())
}

/// Whether a mark shows that `cluster` ends a syllable.
fn is_marked_final(cluster: &[char]) -> bool {
    matches!(cluster, [_, ASAT, ..] | [_, DOT_BELOW, ASAT, ..])
        || cluster.iter().any(|c| CLOSING_MARKS.contains(c))
}

/// Whether `cluster` is a lone consonant that makes no syllable with the `following` letters.
fn is_bare_consonant(cluster: &[char], following: &[char]) -> bool {
    let &[letter] = cluster else {
        return false;
    };
    let starts_syllable = match following[..cluster_length(following)] {
        [next] => LETTER_O.contains(&next) && !LETTER_O.contains(&letter),
        [_, BANTOC] => true,
        _ => false,
    };
    is_consonant(letter) && !starts_syllable
}

/// Writes a run of [syllabic](is_syllabic) letters, with a space around each syllable.
pub(super) fn push_syllables(mut letters: &[char], out: &mut Vec<u8>) {
    let mut is_first = true;
    // Whether the syllable that was written last can still take a final consonant.
    let mut is_open = false;
    while !letters.is_empty() {
        let (cluster, following) = letters.split_at(cluster_length(letters));
        if !is_first && is_marked_final(cluster) {
            is_open = false;
        } else if is_open && is_bare_consonant(cluster, following) {
            is_open = SEMIVOWELS.contains(&cluster[0]);
        } else {
            out.push(b' ');
            is_open = cluster.iter().any(|&c| is_consonant(c));
        }
        for c in cluster {
            out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
        }
        is_first = false;
        letters = following;
    }
    out.push(b' ');
}

impl Tokens {
    /// Among the first `words` tokens, replaces each run of several syllables by its overlapping
    /// pairs, so that the runs of characters within a token also reach across syllables. Returns the
    /// new number of words.
    #[cold]
    pub fn pair_syllables(&mut self, words: usize) -> usize {
        let tokens = self.strings();
        let (words, others) = tokens.split_at(words);
        self.clear();
        let are_syllables =
            |a: &String, b: &String| a.starts_with(is_syllabic) && b.starts_with(is_syllabic);
        for run in words.chunk_by(are_syllables) {
            if let [word] = run {
                self.push(word.as_bytes());
            }
            for pair in run.windows(2) {
                self.push(pair.concat().as_bytes());
            }
        }
        let paired_words = self.len();
        for other in others {
            self.push(other.as_bytes());
        }
        paired_words
    }

    /// The tokens with a space around each, in which to search for phrases. Where a syllable ends
    /// is a guess that depends on its neighbours, so syllables are taken apart into their letters.
    pub fn searchable(&self) -> Vec<u8> {
        let mut spaced = vec![b' '];
        for token in self.iter() {
            if self.has_syllables() {
                push_letters(&String::from_utf8_lossy(token), &mut spaced);
            } else {
                spaced.extend_from_slice(token);
            }
            spaced.push(b' ');
        }
        spaced
    }
}

fn push_letters(token: &str, out: &mut Vec<u8>) {
    for (offset, c) in token.char_indices() {
        if offset > 0 && is_syllabic(c) && !is_dependent(c) {
            out.push(b' ');
        }
        out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
    }
}
