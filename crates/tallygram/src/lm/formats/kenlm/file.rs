//! A KenLM file that has been opened, and is used in place.

use std::sync::OnceLock;

use super::header::{KenlmHeader, Structure};
use super::parts::KenlmParts;
use super::repeats::distinct_hashes;
use crate::lm::layout::any_tables::AnyTables;
use crate::lm::layout::kenlm::{HashedWords, Numbering, ReversedTables, TrieLevel, WordIndex};
use crate::lm::options::MAX_ORDER;
use crate::store::{ByteReader, Section};
use crate::text::{BEGIN, END, Interner, MARKERS, UNKNOWN, Vocabulary};
use crate::{Error, ErrorKind, Result};

/// The spellings are in the order of the words' numbers, and each ends in a NUL.
const FIRST_SPELLING: &[u8] = b"<unk>\0";
const LEAST_BYTES_PER_SPELLING: usize = 2;

/// A file that has one word more often than this is taken as damaged.
const MOST_COPIES: u8 = 32;

#[derive(Debug)]
pub(crate) struct KenlmFile {
    /// What messages call it.
    pub name: String,
    pub bytes: Section,
    /// How many n-grams each order has.
    pub counts: Vec<u64>,
    header: KenlmHeader,
    numbering: Numbering,
    /// What stands in for a trie's own hashes, if some of those are [repeated](super::repeats).
    distinct_hashes: Option<Vec<u64>>,
    /// Read when they are first needed, which scoring never does. `None` if they are damaged.
    spellings: OnceLock<Option<Spellings>>,
}

#[derive(Debug)]
struct Spellings {
    words: Interner,
    /// The numbers of the unused copies of [repeated](super::repeats) words, in order.
    unused: Vec<u32>,
}

impl KenlmFile {
    pub fn open(bytes: Section, name: String) -> Result<Self> {
        let header = KenlmHeader::parse(&bytes, &name)?;
        let Some(parts) = checked_parts(&bytes, &header) else {
            let problem = "it is cut off, or its parts do not fit its header";
            return Err(Error::damaged(&name, problem));
        };
        let distinct_hashes = distinct_hashes(&parts);
        let words = with_hashes(parts.words, distinct_hashes.as_deref());
        let Some(numbering) = numbering_of(words) else {
            let problem = "this KenLM file lacks <s> or </s>, or is damaged; use its ARPA file";
            return Err(Error::in_file(ErrorKind::Unsupported, name, problem));
        };
        Ok(Self {
            name,
            bytes,
            counts: header.counts.clone(),
            header,
            numbering,
            distinct_hashes,
            spellings: OnceLock::new(),
        })
    }

    pub fn is_trie(&self) -> bool {
        matches!(self.header.structure, Structure::Trie(_))
    }

    pub fn tables(&self) -> AnyTables<'_> {
        self.parts().tables
    }

    /// Its levels, unless it is a probing file, whose n-grams cannot be listed.
    pub fn trie(&self) -> Option<ReversedTables<TrieLevel<'_>>> {
        match self.tables() {
            AnyTables::Trie(trie) => Some(trie),
            AnyTables::Native(_) | AnyTables::Probing(_) => None,
        }
    }

    pub fn words(&self) -> HashedWords<'_> {
        with_hashes(self.parts().words, self.distinct_hashes.as_deref())
    }

    fn parts(&self) -> KenlmParts<'_> {
        KenlmParts::find(&self.bytes, &self.header, self.numbering)
            .expect("they were found on opening")
    }

    /// The words by our numbers.
    pub fn spellings(&self) -> Result<Vocabulary<'_>> {
        Ok(self.checked_spellings()?.words.view())
    }

    /// The numbers, in order, that no text can have, because their words have another number too.
    pub fn unused_words(&self) -> Result<&[u32]> {
        Ok(&self.checked_spellings()?.unused)
    }

    fn checked_spellings(&self) -> Result<&Spellings> {
        if !self.header.has_spellings {
            let problem = "this KenLM file was built without its words (build_binary -v), so it can score text but not name words";
            return Err(Error::in_file(ErrorKind::Unsupported, &self.name, problem));
        }
        let Some(spellings) = self.spellings.get_or_init(|| self.read_spellings()) else {
            let problem = "its list of words is cut off or inconsistent";
            return Err(Error::damaged(&self.name, problem));
        };
        Ok(spellings)
    }

    fn read_spellings(&self) -> Option<Spellings> {
        let parts = self.parts();
        let mut rest = ByteReader {
            file: &self.bytes,
            at: parts.spellings_at,
        };
        let mut stored = Vec::new();
        for _ in 0..parts.words.count {
            stored.push(rest.string().filter(|spelling| !spelling.is_empty())?);
        }
        let spelling_of = |word: u32| stored[self.numbering.to_stored(word) as usize];
        if spelling_of(UNKNOWN) != MARKERS[UNKNOWN as usize].as_bytes() {
            return None;
        }
        let lexicon = self.words();
        let mut copies = vec![0u8; stored.len()];
        let mut unused = Vec::new();
        for word in 1..stored.len() as u32 {
            let used = lexicon.find(spelling_of(word))?;
            copies[used as usize] += 1;
            if spelling_of(used) != spelling_of(word) || copies[used as usize] > MOST_COPIES {
                return None;
            }
            if used != word {
                unused.push(word);
            }
        }
        // The markers are where their hashes lead, so this follows unless the file is damaged.
        let has_marker = |word: u32| spelling_of(word) == MARKERS[word as usize].as_bytes();
        if !has_marker(BEGIN) || !has_marker(END) {
            return None;
        }
        let words = Interner::stored((0..stored.len() as u32).map(spelling_of));
        Some(Spellings { words, unused })
    }
}

/// `words`, which are searched for in `hashes` if there are any.
fn with_hashes<'a>(mut words: HashedWords<'a>, hashes: Option<&'a [u64]>) -> HashedWords<'a> {
    if let Some(hashes) = hashes {
        words.index = WordIndex::Sorted(bytemuck::cast_slice(hashes));
    }
    words
}

/// The parts, with the file's own numbers for words, if they all fit.
fn checked_parts<'a>(file: &'a [u8], header: &KenlmHeader) -> Option<KenlmParts<'a>> {
    if !(2..=MAX_ORDER).contains(&header.counts.len()) {
        return None;
    }
    let unchanged = Numbering::new(BEGIN, END);
    let parts = KenlmParts::find(file, header, unchanged)?;
    let spellings = &file[parts.spellings_at..];
    let could_be_spellings = spellings.starts_with(FIRST_SPELLING)
        && spellings.len() > LEAST_BYTES_PER_SPELLING * parts.words.count;
    if header.has_spellings && !could_be_spellings {
        return None;
    }
    Some(parts)
}

/// `None` unless `<unk>`, `<s>` and `</s>` are three different words.
fn numbering_of(words: HashedWords<'_>) -> Option<Numbering> {
    let begin = words.find(MARKERS[BEGIN as usize].as_bytes())?;
    let end = words.find(MARKERS[END as usize].as_bytes())?;
    if begin == UNKNOWN || end == UNKNOWN || begin == end {
        return None;
    }
    Some(Numbering::new(begin, end))
}
